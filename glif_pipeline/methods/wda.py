from dataclasses import dataclass

import torch
from geomloss import SamplesLoss
from torch import Tensor

from glif_pipeline.methods.shared.alignment import Alignment
from glif_pipeline.methods.shared.method import Batch, setting
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.runtime.linear import dense

_DIAMETER = 64  # In blurs: where the annealing of the blur starts.


def _cost(x: Tensor, y: Tensor) -> Tensor:
    """geomloss's own cost, ‖x − y‖²/2 for points [1, n, d], with a faster product."""
    halves = [torch.linalg.vector_norm(points, dim=2).square() / 2 for points in (x, y)]
    return halves[0].unsqueeze(2) + halves[1].unsqueeze(1) - dense(x, y[0])


def sinkhorn_divergence(source: Tensor, target: Tensor, blur: float) -> Tensor:
    # Left to measure the diameter, geomloss makes a GPU wait, and fails when all points coincide.
    diameter = _DIAMETER * blur
    # It also turns gradients on for good, so put the mode back.
    with torch.autocast(source.device.type, enabled=False), torch.set_grad_enabled(torch.is_grad_enabled()):
        loss = SamplesLoss("sinkhorn", p=2, blur=blur, diameter=diameter, cost=_cost, backend="tensorized")
        # Its own uniform weights would be copied from the host at each step.
        weights = [x.new_ones(len(x)) / len(x) for x in (source, target)]
        return loss(weights[0], source, weights[1], target)


@dataclass(frozen=True)
class WDA(Alignment):
    """Wasserstein alignment (Shen et al., 2018), with the Sinkhorn divergence as in the paper's appendix F."""

    weight: float = setting(ge=0)
    blur: float = setting(gt=0)

    def penalty(self, model: Network, batch: Batch, x: Tensor, representation: Tensor, logits: Tensor) -> Tensor:
        source, target = representation.chunk(2)
        batch.curves["sinkhorn"] = sinkhorn_divergence(source, target, self.blur)
        return self.weight * batch.curves["sinkhorn"]
