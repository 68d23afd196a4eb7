"""What a method is. Its dataclass fields are its block of params.yaml."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.methods.shared.network import Affine, Network
from glif_pipeline.methods.shared.sampling import Draws
from glif_pipeline.methods.shared.training_data import TrainingData


def setting(**bounds: float) -> Any:
    """A field with bounds (ge, gt, le, lt), which are checked before any work starts."""
    return field(metadata=bounds)


@dataclass(frozen=True)
class Batch:
    """One step's class-balanced rows, and the means to draw more."""

    data: TrainingData
    rows: Tensor
    x: Tensor
    y: Tensor
    #: A stream of the method's own, so that its draws do not change the batches.
    draws: Draws
    #: From 0 at the first step towards 1 at the last.
    progress: float
    #: Whatever the method's `start` returned.
    state: Any
    #: Scalars to record beside the loss.
    curves: dict[str, Tensor] = field(default_factory=dict)

    def pairs(self, count: int) -> tuple[Tensor, Tensor]:
        """Random texts and a swap of each, both [count, d]."""
        chosen = self.draws.integers(len(self.data.swaps), count)
        return self.data.x[self.data.owners[chosen]], self.data.swaps[chosen]


@dataclass(frozen=True)
class Method:
    """Plain training. A method overrides the steps in which it differs."""

    #: Which rule runs the method. The scheduler reads it from the source, so it must be a plain string.
    kind: ClassVar[str] = "features"

    def transform(self, data: TrainingData) -> Affine | None:
        """A map of the features, applied before training and then folded into the first layer."""
        return None

    def hidden_widths(self, hidden: int) -> list[int]:
        return [hidden]

    def start(self, data: TrainingData, draws: Draws) -> Any:
        """State that lasts over the steps. If it is a torch Module, its parameters are trained too."""
        return None

    def loss(self, model: Network, batch: Batch) -> Tensor:
        return classification_loss(model, batch)


def classification_loss(model: Network, batch: Batch) -> Tensor:
    return functional.cross_entropy(model(batch.x), batch.y)


def logit_distance(first: Tensor, second: Tensor) -> Tensor:
    return torch.linalg.vector_norm(first - second, dim=1)
