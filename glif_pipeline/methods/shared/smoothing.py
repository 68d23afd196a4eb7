"""GLIF (Petersen et al., 2021): f = (I + λL)⁻¹ŷ on the graph of the points that the fair metric calls close."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from glif_pipeline.methods.shared.method import setting
from glif_pipeline.runtime.arrays import as_matrix
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.smoothing.fair_metric import FairMetric
from glif_pipeline.smoothing.graph import near_pairs
from glif_pipeline.smoothing.solver import solve


@dataclass(frozen=True)
class Smoothing:
    """A transductive method: it changes the logits of `base` on the very points that are scored."""

    normalised: ClassVar[bool]

    base: str
    #: τ is this quantile of d² over the training pairs.
    quantile: float = setting(ge=0, le=1)
    strength: float = setting(ge=0)
    theta: float = setting(ge=0)

    def apply(self, logits: np.ndarray, x: Tensor, metric: FairMetric, threshold: float) -> np.ndarray:
        options = {"threshold": threshold, "strength": self.strength, "theta": self.theta}
        return smooth(logits, x, metric, **options, normalised=self.normalised)


def smooth(
    logits: Any,
    x: Any,
    metric: FairMetric,
    *,
    threshold: float,
    strength: float = 10.0,
    theta: float = 1e-4,
    normalised: bool = False,
) -> Any:
    """Smooth logits [n] or [n, classes] over W = exp(−θ·d²)·[d² ≤ threshold]. `normalised` is GLIF-NRW.

    The result is a tensor if `logits` is one, and a NumPy array otherwise.
    """
    scores, points = as_matrix(logits, "logits", dimensions=(1, 2)), as_matrix(x, "x")
    if len(scores) != len(points) or points.shape[1] != len(metric.sensitive_basis):
        raise GlifError(
            f"logits has {len(scores)} rows and the metric {len(metric.sensitive_basis)} dimensions, "
            f"but x has shape {tuple(points.shape)}."
        )
    if not all(0 <= value < np.inf for value in (threshold, strength, theta)):
        raise GlifError("threshold, strength and theta must be finite and not negative.")
    upper = near_pairs(metric.project(points), threshold)
    upper.data = np.exp(-theta * upper.data.astype(np.float64))
    weights = (upper + upper.T).tocsr()
    laplacian = _random_walk_laplacian(weights) if normalised else sparse.diags_array(weights.sum(1)) - weights
    system = (sparse.eye_array(len(points)) + strength * laplacian).tocsr()
    solution = solve(system, scores.reshape(len(scores), -1).cpu().double().numpy())
    result = solution.astype(np.float32).reshape(scores.shape)
    return torch.from_numpy(result).to(logits.device) if isinstance(logits, Tensor) else result


def _random_walk_laplacian(weights: sparse.csr_array) -> sparse.csr_array:
    """(L + Lᵀ)/2 for L = I − D̃⁻¹W̃ and W̃ = D^-½ W D^-½, with self-loops in W."""
    identity = sparse.eye_array(weights.shape[0])
    weights = weights + identity
    scale = sparse.diags_array(weights.sum(1) ** -0.5)
    weights = scale @ weights @ scale
    walk = sparse.diags_array(1 / weights.sum(1)) @ weights
    return identity - (walk + walk.T) / 2
