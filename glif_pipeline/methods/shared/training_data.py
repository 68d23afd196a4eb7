"""All that a method may learn from. No test text and no unseen term is in a pair, group or target row."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import torch
from torch import Tensor

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.smoothing.fair_metric import FairMetric, swap_covariance


@dataclass(frozen=True)
class TrainingData:
    x: Tensor  # [n, d]
    y: Tensor  # [n]
    classes: int
    swaps: Tensor  # [pairs, d]
    owners: Tensor  # [pairs], the row of x that each swap belongs to, ascending
    swap_terms: Tensor  # [pairs], the term that each swap puts in; -1 for word pairs
    groups: Tensor  # [n], -1 where unknown
    usable: Tensor  # [n], False for a row that holds an unseen term: it counts in the plain loss alone
    unlabelled: Tensor  # [m, d], rows of the target distribution
    rank: int  # of the fair metric

    def to(self, device: torch.device) -> "TrainingData":
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return TrainingData(**{name: v.to(device) if hasattr(v, "to") else v for name, v in values.items()})

    def mapped(self, function: Callable[[Tensor], Tensor]) -> "TrainingData":
        return replace(self, x=function(self.x), swaps=function(self.swaps), unlabelled=function(self.unlabelled))

    def need_pairs(self) -> None:
        if not len(self.swaps):
            raise GlifError("This method needs counterfactuals, and no training text has one.")

    def need_groups(self) -> None:
        if len(self.groups[self.groups >= 0].unique()) < 2:
            raise GlifError(
                "This method needs groups, and the training rows have fewer than two. Give groups, leave the "
                "method out, or for an alignment method use the one whose name ends in _swaps."
            )

    def need_unlabelled(self) -> None:
        if not len(self.unlabelled):
            raise GlifError("This method needs unlabelled rows of the target distribution, and there are none.")

    @cached_property
    def swap_covariance(self) -> Tensor:
        self.need_pairs()
        return swap_covariance(self.x, self.swaps, self.owners)

    @cached_property
    def metric(self) -> FairMetric:
        return FairMetric.from_covariance(self.swap_covariance, self.rank)

    @cached_property
    def swap_shift(self) -> float:
        """Root mean square distance between a text and its swap, from at most 16,384 evenly spread pairs."""
        self.need_pairs()
        stride = -(-len(self.swaps) // 16384)
        return float((self.swaps[::stride] - self.x[self.owners[::stride]]).square().sum(1).mean().sqrt())
