"""The learned fair metric: Euclidean distance once the directions in which swaps move a text are removed."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from glif_pipeline.runtime.arrays import as_matrix
from glif_pipeline.runtime.errors import GlifError

_CHUNK = 16384


def swap_covariance(x: Tensor, swaps: Tensor, owners: Tensor) -> Tensor:
    """Covariance [d, d] of each text and swap about the mean of its own family. swaps[i] belongs to x[owners[i]]."""
    families, member, sizes = owners.unique(return_inverse=True, return_counts=True)
    total = x.new_zeros(x.shape[1], x.shape[1], dtype=torch.float64)
    sums = x.new_zeros(len(families), x.shape[1])
    for rows in torch.arange(len(swaps), device=x.device).split(_CHUNK):
        shifts = swaps[rows] - x[owners[rows]]
        total += shifts.T @ shifts
        sums.index_add_(0, member[rows], shifts)
    sums /= (sizes[:, None] + 1).sqrt()
    return (total - sums.T @ sums) / (len(swaps) + len(families))


@dataclass(frozen=True)
class FairMetric:
    """d(x, x')² = ‖(I − AAᵀ)(x − x')‖². Only the thin orthonormal basis A [d, rank] is kept."""

    sensitive_basis: Tensor

    @classmethod
    def from_pairs(cls, x: Any, x_swapped: Any, rank: int = 25, *, owners: Any = None) -> "FairMetric":
        """x is [n, d]; x_swapped is [n, d], [n, swaps, d], or [pairs, d] with the row of x for each in `owners`."""
        x = as_matrix(x, "x")
        return cls.from_covariance(swap_covariance(x, *as_pairs(x, x_swapped, owners)), rank)

    @classmethod
    def from_covariance(cls, covariance: Tensor, rank: int) -> "FairMetric":
        if rank < 1:
            raise GlifError(f"The fair metric's rank must be at least 1, not {rank}.")
        variances, directions = torch.linalg.eigh(covariance)
        # Directions in which no swap moves are arbitrary, and removing them would only lose signal.
        moving = int((variances > 1e-6 * variances[-1]).sum())
        if not moving:
            raise GlifError("The counterfactuals equal their originals, so there is no metric to learn.")
        return cls(directions.flip(1)[:, : min(rank, moving)].float().contiguous())

    def project(self, x: Tensor) -> Tensor:
        """x without its sensitive part: the fair distance is Euclidean between such points."""
        basis = self.sensitive_basis.to(x.device)
        return torch.addmm(x, x @ basis, basis.T, alpha=-1)

    def squared_distance(self, x: Any, other: Any) -> Tensor:
        """d² between matching rows, [n]."""
        return self.project(as_matrix(x, "x") - as_matrix(other, "other")).square().sum(1)

    def threshold(self, x: Tensor, swaps: Tensor, owners: Tensor, quantile: float) -> float:
        """The d² within which this share of the pairs lies."""
        chunks = zip(swaps.split(_CHUNK), owners.split(_CHUNK), strict=True)
        return float(torch.cat([self.squared_distance(x[rows], part) for part, rows in chunks]).quantile(quantile))


def as_pairs(x: Tensor, swapped: Any, owners: Any = None) -> tuple[Tensor, Tensor]:
    """Swaps [pairs, d] and their rows of x [pairs], sorted by row. A swap equal to its row is no pair."""
    swaps = as_matrix(swapped, "the counterfactuals", dimensions=(2, 3)).to(x.device)
    if swaps.shape[-1] != x.shape[1] or len(swaps) != len(x if owners is None else owners):
        raise GlifError(f"The counterfactuals have shape {tuple(swaps.shape)}, but x has {tuple(x.shape)}.")
    rows = torch.arange(len(x)) if owners is None else torch.as_tensor(owners).long()
    if rows.min() < 0 or rows.max() >= len(x):
        raise GlifError(f"owners must be row numbers of x, from 0 to {len(x) - 1}.")
    rows = rows.to(x.device).repeat_interleave(swaps.shape[1] if swaps.dim() == 3 else 1)
    swaps = swaps.reshape(-1, x.shape[1])
    keep = rows.argsort(stable=True)
    keep = keep[(swaps != x[rows]).any(1)[keep]]
    return swaps[keep], rows[keep]
