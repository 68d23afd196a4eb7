"""The trained methods behind scikit-learn's interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Self

import numpy as np
import torch
from annotated_types import Ge
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
from torch import Tensor

from glif_pipeline.methods.shared.method import Method
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.arrays import as_matrix
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.settings.schema import Count, Optimisation
from glif_pipeline.settings.validation import validate
from glif_pipeline.smoothing.fair_metric import as_pairs
from glif_pipeline.training.loop import Training, train
from glif_pipeline.training.registry import build
from glif_pipeline.training.scaler import Scaler


@dataclass(frozen=True)
class _Options(Optimisation):
    steps: Count
    batch_size: Annotated[int, Ge(4)]


class FairClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of features, trained by one of the inductive methods.

    `settings` are the method's own, such as `weight=3`. Whatever is not given, or is None, comes from params.yaml.
    """

    def __init__(
        self,
        method: str = "clp",
        *,
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        hidden: int | None = None,
        metric_rank: int | None = None,
        random_state: int = 0,
        device: str = "auto",
        precision: str = "auto",
        **settings: Any,
    ) -> None:
        self.method = method
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.hidden = hidden
        self.metric_rank = metric_rank
        self.random_state = random_state
        self.device = device
        self.precision = precision
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._settings = self._settings | params
        return super().set_params(**own)

    def fit(
        self,
        x: Any,
        y: Any,
        *,
        counterfactuals: Any = None,
        owners: Any = None,
        sensitive: Any = None,
        unlabelled: Any = None,
    ) -> Self:
        """x is [n, d], and `counterfactuals` [n, d], [n, swaps, d], or [pairs, d] with their rows of x in `owners`.

        `sensitive` gives each row's group, and `unlabelled` [m, d] holds rows of the target distribution.
        """
        params, features = read_params(), self._features(x, reset=True)
        for table in (counterfactuals, unlabelled):
            if hasattr(table, "columns") and hasattr(x, "columns"):
                self._features(table)
        method = self._method(params["methods"], paired_only=sensitive is None and counterfactuals is not None)
        defaults = params["training"] | {key: params["studies"]["custom"][key] for key in ("steps", "batch_size")}
        chosen = {key: default if (value := getattr(self, key)) is None else value for key, default in defaults.items()}
        training = Training(**asdict(validate(_Options, chosen, "FairClassifier")))
        with _as_glif_error():
            y = column_or_1d(_on_host(y), warn=True)
            check_classification_targets(y)
        classes, labels = _coded(y, "y", len(features))
        if len(classes) < 2:
            raise GlifError("y holds only one class.")
        swaps, rows = features[:0], labels[:0]
        if counterfactuals is not None:
            swaps, rows = as_pairs(features, counterfactuals, owners)
        target = features[:0] if unlabelled is None else as_matrix(unlabelled, "unlabelled").cpu()
        if target.shape[1] != features.shape[1]:
            raise GlifError(f"unlabelled has {target.shape[1]} columns, but x has {features.shape[1]}.")
        data = TrainingData(
            x=features,
            y=labels,
            classes=len(classes),
            swaps=swaps,
            owners=rows,
            swap_terms=torch.full_like(rows, -1),
            groups=torch.full_like(labels, -1) if sensitive is None else _coded(sensitive, "sensitive", len(labels))[1],
            usable=torch.ones_like(labels, dtype=torch.bool),
            unlabelled=target,
            rank=training.metric_rank,
        )
        scaler, hardware = Scaler.fit(features.numpy()), Hardware.choose(self.device, self.precision)
        scaled = data.mapped(lambda values: scaler(values.numpy().copy()))
        network, self.history_ = train(method, scaled, training, self.random_state or 0, hardware)
        # In fp32 a row's rounding would depend on the other rows, on some processors.
        self.network_ = network.double()
        self.scaler_, self.classes_ = scaler, classes
        return self

    def logits(self, x: Any) -> np.ndarray:
        """[n, classes], also for two classes."""
        check_is_fitted(self, "network_")
        return self.network_.logits(self.scaler_(self._features(x).numpy().copy())).numpy()

    def decision_function(self, x: Any) -> np.ndarray:
        logits = self.logits(x)
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits

    def predict_proba(self, x: Any) -> np.ndarray:
        return torch.from_numpy(self.logits(x)).double().softmax(1).numpy()

    def predict(self, x: Any) -> np.ndarray:
        best = self.logits(x).argmax(1)
        return self.classes_[best]

    def _features(self, x: Any, *, reset: bool = False) -> Tensor:
        """x, checked by scikit-learn against the columns of `fit`, or recorded as those columns."""
        with _as_glif_error():
            return as_matrix(validate_data(self, _on_host(x), reset=reset, dtype=np.float32), "x")

    def _method(self, blocks: dict[str, Any], *, paired_only: bool) -> Method:
        block = resolve(self.method, blocks)
        if block.kind == "smoothing":
            raise GlifError(f"{self.method} is transductive. Fit a baseline, and pass its logits to smooth().")
        if block.kind != "features":
            raise GlifError(f"{self.method} works on texts, not features. Train it with `glif run`.")
        values = block.candidates(1)[0]
        if paired_only and "domains" in values:
            values["domains"] = "counterfactuals"
        given = {name: value for name, value in self._settings.items() if value is not None}
        return build(block.module, values | given, self.method)


@contextmanager
def _as_glif_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise GlifError(str(error)) from None


def _on_host(values: Any) -> Any:
    if not isinstance(values, Tensor):
        return values
    return (values.float() if values.is_floating_point() else values).detach().cpu().numpy()


def _coded(values: Any, name: str, rows: int) -> tuple[np.ndarray, Tensor]:
    names, codes = np.unique(column_or_1d(_on_host(values), warn=True), return_inverse=True)
    if len(codes) != rows:
        raise GlifError(f"{name} has {len(codes)} rows, but x has {rows}.")
    return names, torch.from_numpy(codes).long()
