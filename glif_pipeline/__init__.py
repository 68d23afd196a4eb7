"""Measure and enforce individual fairness in text classifiers."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line and the scheduler start without torch.
_PUBLIC = {
    "Encoder": "encoding.encoder",
    "FairClassifier": "training.estimator",
    "FairMetric": "smoothing.fair_metric",
    "GlifError": "runtime.errors",
    "TextClassifier": "deploy.model",
    "audit": "deploy.audit.run",
    "repair": "deploy.repair.run",
    "smooth": "training.smooth",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)
