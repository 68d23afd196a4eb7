"""Divide points into cells, so that a point is compared only with the cells that could hold a neighbour of it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from glif_pipeline.runtime.linear import linear

_MOST_CELLS = 512
_SAMPLE_PER_CELL, _ITERATIONS = 32, 4
_BLOCK = 4096
_SLACK = 2**-12  # Of the squared lengths. It exceeds all rounding, so no neighbour is lost.


@dataclass(frozen=True)
class Cells:
    """Of two points within the radius of each other, at least one visits the other's home."""

    #: [points]: the cell with the nearest centre.
    home: Tensor
    #: [cells, points]. A point visits its own home too.
    visits: Tensor


def divide(points: Tensor, radius: float, size: int) -> Cells:
    """Cells of about `size` points, or larger ones if those would be very many.

    The way between two cells' points crosses the plane halfway between their centres, so one of two neighbours is
    within half the radius of that plane, and both are within the radius.
    """
    count = max(1, min(len(points) // size, _MOST_CELLS))
    order = torch.randperm(len(points), generator=torch.Generator().manual_seed(0))
    sample = points[order[: count * _SAMPLE_PER_CELL]]
    centres = _k_means(sample, count)
    apart = torch.cdist(centres, centres, compute_mode="donot_use_mm_for_euclid_dist")
    slack = _SLACK * float(torch.linalg.vector_norm(points, dim=1).max()) ** 2
    later = torch.ones_like(apart, dtype=torch.bool).triu()
    # Where the radius is wide, it is cheaper for one side to come all the way than for both to come half of it.
    both_sides, one_side = apart * radius / 2 + slack, (apart * radius + slack).where(later, -math.inf)
    reach = min(both_sides, one_side, key=lambda reach: _comparisons(*_visits(sample, centres, reach)))
    homes, visits = zip(*(_visits(block, centres, reach) for block in points.split(_BLOCK)), strict=True)
    return Cells(torch.cat(homes), torch.cat(visits, 1))


def _nearness(points: Tensor, centres: Tensor) -> Tensor:
    """[points, cells]: −d²/2, but for a constant of each point."""
    return linear(points, centres, -centres.square().sum(1) / 2)


def _visits(points: Tensor, centres: Tensor, reach: Tensor) -> tuple[Tensor, Tensor]:
    """A point's loss in nearness is its distance from the halfway plane times the distance between the centres."""
    nearness = _nearness(points, centres)
    best, home = nearness.max(1)
    return home, (nearness.add_(reach.index_select(0, home)) >= best[:, None]).T


def _comparisons(home: Tensor, visits: Tensor) -> int:
    return int(visits.sum(1)[home].sum())


def _k_means(sample: Tensor, count: int) -> Tensor:
    centres = sample[:count].clone()
    for _ in range(_ITERATIONS):
        home = _nearness(sample, centres).argmax(1)
        # A centre counts as one of its points, so an empty cell keeps it.
        centres = centres.index_add(0, home, sample) / (1 + home.bincount(minlength=count)[:, None])
    return centres
