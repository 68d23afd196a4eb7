from dataclasses import dataclass

import numpy as np

from glif_pipeline.methods.shared.smoothing import Smoothing
from glif_pipeline.smoothing.graph import Graph


@dataclass(frozen=True)
class GLIF(Smoothing):
    """Graph Laplacian individual fairness (Petersen et al., 2021): f = (I + λL)⁻¹ŷ with L = D − W."""

    def smoothed(self, graph: Graph, logits: np.ndarray) -> np.ndarray:
        degrees = graph.row_sums(graph.weights)
        # (I + λD − λW)f = ŷ
        return graph.solve(1 + self.strength * degrees, minus=self.strength * graph.weights, equals=logits)
