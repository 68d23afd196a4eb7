"""All pairs of points within a squared distance: exact, and never in an n × n array."""

import math
from itertools import product

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.linear import linear
from glif_pipeline.runtime.parallel import across_cores
from glif_pipeline.runtime.progress import Progress
from glif_pipeline.smoothing.cells import divide

MAX_EDGES = 50_000_000
_TILE = {"cpu": 1024, "cuda": 16384}
_SAMPLE = 1024
_FOLD = 32
_ROWS_MULTIPLE = 128  # oneDNN compiles a kernel for each shape, so keep the shapes few.
_RECHECK_COST = 200  # Of one pair's exact distance, relative to the same pair inside a matrix product.


def near_pairs(points: Tensor, threshold: float) -> sparse.coo_array:
    """d² for each i < j with d² ≤ threshold. `points` [n, d] is centred in place.

    Cells rule out most pairs unseen, and a lower bound on d² nearly all others. The rest are measured.
    """
    points -= points.mean(0)
    _check_edges(_fewest_edges(points, threshold))
    n, tile, edges = len(points), _TILE[points.device.type], 0
    sketch = _sketch(points, threshold)
    cells = divide(sketch, math.sqrt(threshold), tile // 2)
    left, right = _factors(sketch, threshold)
    del sketch

    def measured(a: Tensor, b: Tensor) -> Tensor:
        return torch.linalg.vector_norm(points.index_select(0, a).sub_(points.index_select(0, b)), dim=1).square_()

    def tiles(chosen: Tensor, size: int) -> tuple[Tensor, ...]:
        rows = chosen.nonzero()[:, 0]
        return functional.pad(rows, (0, -len(rows) % _ROWS_MULTIPLE), value=n).split(size)

    def of_cell(cell: int) -> list[np.ndarray]:
        """d², i and j of the edges between the cell's points and its visitors."""
        nonlocal edges
        found = []
        for own, visitors in product(tiles(cells.home == cell, tile), tiles(cells.visits[cell], 2 * tile)):
            rows, columns = _non_negative(left.index_select(0, visitors) @ right.index_select(0, own).T)
            i, j = visitors[rows], own[columns]
            # A pair whose points visit each other's homes is met twice.
            (once,) = ((i < j) | ~cells.visits[cells.home[i], j]).nonzero(as_tuple=True)
            i, j = torch.minimum(i, j)[once].int(), torch.maximum(i, j)[once].int()
            distances = torch.cat([measured(a, b) for a, b in zip(i.split(tile // 8), j.split(tile // 8), strict=True)])
            (keep,) = (distances <= threshold).nonzero(as_tuple=True)
            found.append([values[keep].cpu().numpy() for values in (distances, i, j)])
            edges += len(keep)
            _check_edges(edges)
        return [np.concatenate(part) for part in zip(*found, strict=True)]

    filled = cells.home.unique().tolist()
    parts, progress = [], Progress(f"graph of {n:,} points", len(filled))
    for found in across_cores(of_cell, filled, points.device):
        parts.append(found)
        progress.advance()
    values, rows, columns = (np.concatenate(part) for part in zip(*parts, strict=True))
    return sparse.coo_array((values, (rows, columns)), shape=(n, n))


def _factors(sketch: Tensor, threshold: float) -> tuple[Tensor, Tensor]:
    """Two rows for each point, with left·right = (threshold − d²)/2, and then two for padding, which is near none."""
    dtype = Hardware.choose(sketch.device.type).dtype
    # The slack exceeds all rounding, so the bound never rejects a true edge.
    slack = 2**-6 if dtype == torch.bfloat16 else 2**-12
    half = sketch.square().sum(1, keepdim=True) * (1 - slack) / 2
    ones = torch.ones_like(half)
    left = torch.cat([part.to(dtype) for part in (sketch, threshold * (1 + slack) / 2 - half, ones)], 1)
    right = torch.cat([part.to(dtype) for part in (sketch, ones, -half)], 1)
    left, right = (functional.pad(rows, (0, 0, 0, 1)) for rows in (left, right))
    left[-1, -2], left[-1, -1], right[-1, -1] = -1, 1, -1
    return left, right


def _check_edges(count: float) -> None:
    if count > MAX_EDGES:
        raise GlifError(
            f"The graph has over {MAX_EDGES:,} edges: that many pairs of different rows count as close. "
            "Lower the quantile (in Python, the threshold), or smooth fewer rows at a time."
        )


def _fewest_edges(points: Tensor, threshold: float) -> float:
    """A low estimate from a sample, so that a graph far past the limit is refused before it is built."""
    n = len(points)
    if n * (n - 1) // 2 <= MAX_EDGES:
        return 0
    sample = points[torch.randperm(n, generator=torch.Generator().manual_seed(0))[:_SAMPLE]]
    # The margin is for the rounding of cdist.
    close = torch.cdist(sample, sample).square() + 1e-5 * sample.square().sum(1).max() <= threshold
    found = int(close.triu(1).sum())
    return max(found / 2 - 50, 0) * (n / len(sample)) ** 2


def _non_negative(scores: Tensor) -> tuple[Tensor, Tensor]:
    """Row and column of each entry ≥ 0. Few are, and the maximum of some entries is far cheaper than a search."""
    # As integers they have the same signs, and are faster.
    folded = scores.view(torch.int16 if scores.element_size() == 2 else torch.int32).view(_FOLD, -1)
    (places,) = (folded.amax(0) >= 0).nonzero(as_tuple=True)
    fold, which = (folded[:, places] >= 0).nonzero(as_tuple=True)
    flat = fold * folded.shape[1] + places[which]
    return flat // scores.shape[1], flat % scores.shape[1]


def _sketch(points: Tensor, threshold: float) -> Tensor:
    """Short vectors whose distances are at most those of `points`: some principal coordinates, and the rest's norm."""
    n, width = points.shape
    if n <= 2 * _SAMPLE or width <= 64:
        return points
    generator = torch.Generator().manual_seed(0)
    sample, trial = points[torch.randperm(n, generator=generator)[: 2 * _SAMPLE]].chunk(2)
    directions = torch.linalg.eigh(sample.T @ sample)[1].flip(1).T.contiguous()

    def shortened(x: Tensor, length: int) -> Tensor:
        head = linear(x, directions[:length])
        rest = linear(head, directions[:length].T).sub_(x)
        return torch.cat([head, rest.norm(dim=1, keepdim=True)], 1)

    def cost(length: int) -> float:
        short = shortened(trial, length)
        survivors = (torch.cdist(short, short) <= math.sqrt(threshold)).float().mean()
        return length + _RECHECK_COST * width * float(survivors)

    length = min((length for length in (29, 61, 125, 189, 253, 381) if length < width), key=cost)
    return torch.cat([shortened(block, length) for block in points.split(4096)])
