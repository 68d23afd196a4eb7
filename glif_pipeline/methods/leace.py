from dataclasses import dataclass

import torch
from torch import Tensor

from glif_pipeline.methods.shared.method import Method
from glif_pipeline.methods.shared.network import Affine
from glif_pipeline.methods.shared.training_data import TrainingData

_CHUNK = 16384
_MOST_TERMS = 50
_LEAST_SIGNAL = 1e-4  # In standard deviations. Any higher, and a part of each rare term would be left.


@dataclass(frozen=True)
class LEACE(Method):
    """Least-squares concept erasure (Belrose et al., 2023) of the swap's term, or else of the group."""

    def transform(self, data: TrainingData) -> Affine:
        if (data.swap_terms >= 0).any():
            x, concept = data.swaps, _commonest(data.swap_terms)
        else:
            data.need_groups()
            known = data.usable & (data.groups >= 0)
            x, concept = data.x[known], data.groups[known]
        mean, covariance, cross = _moments(x, concept)
        variances, axes = torch.linalg.eigh(_shrunk(covariance, len(x)))
        scales = variances.clamp_min(1e-20).sqrt()
        whiten = axes / scales
        directions, signal, _ = torch.linalg.svd(whiten.T @ cross, full_matrices=False)
        directions = directions[:, signal > _LEAST_SIGNAL]
        erased = whiten @ directions @ directions.T @ (axes * scales).T
        identity = torch.eye(len(erased), device=x.device)
        return Affine((identity - erased).float(), (mean @ erased).float())


def _moments(x: Tensor, concept: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The mean of x, its covariance, and its covariance with the one-hot concept."""
    values, codes = concept.unique(return_inverse=True)
    mean = torch.stack([rows.double().sum(0) for rows in x.split(_CHUNK)]).sum(0) / len(x)
    squares, sums = mean.new_zeros(len(mean), len(mean)), mean.new_zeros(len(values), len(mean))
    for rows, part in zip(x.split(_CHUNK), codes.split(_CHUNK), strict=True):
        centred = rows - mean
        squares += centred.T @ centred
        sums.index_add_(0, part, centred)
    return mean, squares / len(x), sums.T / len(x)


def _shrunk(covariance: Tensor, rows: int) -> Tensor:
    """Towards a sphere (Bodnar et al., 2014), so that it has an inverse with fewer rows than features."""
    trace = covariance.trace()
    sphere = (trace / len(covariance)).expand(len(covariance)).diag()
    share = trace**2 / rows / (covariance - sphere).square().sum()
    return covariance.lerp(sphere, share.nan_to_num(1).clamp_max(1))


def _commonest(terms: Tensor) -> Tensor:
    """The rarer terms count as one. Each term costs a direction, so a long list would erase every feature."""
    values, counts = terms.unique(return_counts=True)
    kept = values[counts.argsort(descending=True, stable=True)[:_MOST_TERMS]]
    return terms.where(torch.isin(terms, kept), -1)
