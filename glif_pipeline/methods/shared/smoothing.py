"""What a transductive method is: new logits from the old, on the graph of the points that the fair metric joins."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from glif_pipeline.methods.shared.method import setting
from glif_pipeline.smoothing.fair_metric import FairMetric
from glif_pipeline.smoothing.graph import Graph, distinct_rows


@dataclass(frozen=True)
class Smoothing:
    """A transductive method: it changes the logits of `base` on the very points that are scored."""

    kind = "smoothing"

    base: str
    #: τ is this quantile of d² over the training pairs.
    quantile: float = setting(ge=0, le=1)
    #: λ. Far above the bound, rounding would lose the I of I + λL.
    strength: float = setting(ge=0, le=1e9)
    theta: float = setting(ge=0, lt=np.inf)

    def smoothed(self, graph: Graph, logits: np.ndarray) -> np.ndarray:
        """The method's formula, from logits [rows, classes] to the same shape."""
        raise NotImplementedError

    def apply(
        self, logits: np.ndarray, x: Tensor, metric: FairMetric, threshold: float, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Smooth logits [n, classes]. Their features are x, or x[rows] if `rows` is given."""
        distinct, point_of_row = distinct_rows(x)
        if rows is not None:
            point_of_row = point_of_row[rows]
        graph = Graph.of(metric.project(distinct), point_of_row, threshold, self.theta)
        return self.smoothed(graph, logits.astype(np.float64)).astype(np.float32)
