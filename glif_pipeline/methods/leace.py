from dataclasses import dataclass

import torch
from concept_erasure import LeaceFitter
from torch.nn import functional

from glif_pipeline.methods.shared.method import Method
from glif_pipeline.methods.shared.network import Affine
from glif_pipeline.methods.shared.training_data import TrainingData

_CHUNK = 16384
_MOST_TERMS = 50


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
        values, concept = concept.unique(return_inverse=True)
        # The package's default tolerance would leave a part of each rare term unerased.
        fitter = LeaceFitter(x.shape[1], len(values), device=x.device, dtype=torch.float64, svd_tol=1e-4)
        for rows, codes in zip(x.split(_CHUNK), concept.split(_CHUNK), strict=True):
            fitter.update(rows, functional.one_hot(codes, len(values)))
        matrix = fitter.eraser.P.T
        return Affine(matrix.float(), (fitter.mean_x - fitter.mean_x @ matrix).float())


def _commonest(terms: torch.Tensor) -> torch.Tensor:
    """The rarer terms count as one. Each term costs a direction, so a long list would erase every feature."""
    values, counts = terms.unique(return_counts=True)
    kept = values[counts.argsort(descending=True, stable=True)[:_MOST_TERMS]]
    return terms.where(torch.isin(terms, kept), -1)
