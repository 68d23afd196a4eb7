"""GLIF on a caller's own arrays."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.methods.shared.smoothing import Smoothing
from glif_pipeline.runtime.arrays import as_matrix
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.smoothing.fair_metric import FairMetric
from glif_pipeline.training.registry import build


def smooth(
    logits: Any,
    x: Any,
    metric: FairMetric,
    *,
    threshold: float,
    strength: float | None = None,
    theta: float | None = None,
    normalised: bool = False,
) -> Any:
    """Smooth logits [n] or [n, classes] over W = exp(−θ·d²)·[d² ≤ threshold]. `normalised` is GLIF-NRW.

    `strength` and `theta` default to the pipeline's for that variant. The result is a tensor if `logits` is one, and
    a NumPy array otherwise.
    """
    scores, points = as_matrix(logits, "logits", dimensions=(1, 2)), as_matrix(x, "x")
    if len(scores) != len(points) or points.shape[1] != len(metric.sensitive_basis):
        raise GlifError(
            f"logits has {len(scores)} rows and the metric {len(metric.sensitive_basis)} dimensions, "
            f"but x has shape {tuple(points.shape)}."
        )
    if not 0 <= threshold < np.inf:
        raise GlifError("threshold must be finite and not negative.")
    method = smoothing_method("glif_nrw" if normalised else "glif", strength=strength, theta=theta)
    columns = scores.reshape(len(scores), -1).cpu().numpy()
    result = method.apply(columns, points, metric, threshold).reshape(scores.shape)
    return torch.from_numpy(result).to(logits.device) if isinstance(logits, Tensor) else result


def smoothing_method(name: str, **settings: float | None) -> Smoothing:
    """The method as the default params.yaml sets it, but for the settings that are not None."""
    block = resolve(name, read_params()["methods"])
    given = {key: float(value) for key, value in settings.items() if value is not None}
    return build(block.module, block.candidates(1)[0] | given, name)
