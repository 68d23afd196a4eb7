from dataclasses import dataclass

import numpy as np

from glif_pipeline.methods.shared.smoothing import Smoothing
from glif_pipeline.smoothing.graph import Graph, scaled


@dataclass(frozen=True)
class GLIFNRW(Smoothing):
    """GLIF with the normalised random-walk Laplacian: f = (I + λL)⁻¹ŷ with L = I − D̃⁻¹W̃ and W̃ = D^-½ W D^-½.

    The authors take the symmetric part of L, which can be indefinite and then flips labels on which all neighbours
    agree. With L itself, each f is a weighted mean of ŷ.
    """

    def smoothed(self, graph: Graph, logits: np.ndarray) -> np.ndarray:
        weights = scaled(graph.weights, graph.row_sums(graph.weights) ** -0.5)
        degrees = graph.row_sums(weights)
        # Multiplied by D̃, the system is symmetric: (D̃ + λD̃ − λW̃)f = D̃ŷ
        targets = degrees[graph.point_of_row, None] * logits
        return graph.solve((1 + self.strength) * degrees, minus=self.strength * weights, equals=targets)
