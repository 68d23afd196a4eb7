"""The graph of a table's rows. Rows with the same features share one point, so that copies add no edges."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from glif_pipeline.smoothing.neighbours import near_pairs
from glif_pipeline.smoothing.solver import solve


@dataclass(frozen=True)
class Graph:
    """Matrices [points, points] and vectors [points] stand for those over all rows: a row has its point's entries."""

    #: W = exp(−θ·d²) where d² ≤ τ, with ones on the diagonal.
    weights: sparse.csr_array
    point_of_row: np.ndarray
    #: How many rows each point has.
    copies: np.ndarray

    @classmethod
    def of(cls, points: Tensor, point_of_row: np.ndarray, threshold: float, theta: float) -> "Graph":
        upper = near_pairs(points, threshold).tocsr()
        upper.data = np.exp(-theta * upper.data.astype(np.float64))
        upper += sparse.eye_array(len(points)) / 2
        return cls(upper + upper.T, point_of_row, np.bincount(point_of_row).astype(np.float64))

    def row_sums(self, matrix: sparse.csr_array) -> np.ndarray:
        return matrix @ self.copies

    def solve(self, diagonal: np.ndarray, *, minus: sparse.csr_array, equals: np.ndarray) -> np.ndarray:
        """The f [rows, classes] for which (diag(diagonal) − minus)·f = equals.

        The equations of a point's rows, added up, are one equation in their mean. `minus` is the same for all those
        rows, so only the diagonal acts on how they differ from that mean.
        """
        point = self.point_of_row
        sums = sparse.csr_array((np.ones(len(point)), (point, np.arange(len(point))))) @ equals
        system = sparse.diags_array(self.copies * diagonal, format="csr") - scaled(minus, self.copies)
        deviations = equals - (sums / self.copies[:, None])[point]
        return solve(system, sums)[point] + deviations / diagonal[point, None]


def scaled(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """diag(factors)·matrix·diag(factors), which shares the matrix's indices."""
    values = np.repeat(factors, np.diff(matrix.indptr))
    values *= factors[matrix.indices]
    values *= matrix.data
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def distinct_rows(x: Tensor) -> tuple[Tensor, np.ndarray]:
    """The distinct rows of x, and the place of each row among them."""
    seen: dict[bytes, int] = {}
    places = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in x.cpu().numpy()])
    if len(seen) == len(x):
        return x, places
    firsts = np.unique(places, return_index=True)[1]
    return x[torch.from_numpy(firsts).to(x.device)], places
