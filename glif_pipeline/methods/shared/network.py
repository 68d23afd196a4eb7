"""The one network: linear layers with ReLU between them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from glif_pipeline.runtime.linear import dense


@dataclass(frozen=True)
class Affine:
    """x ↦ x @ matrix + shift."""

    matrix: Tensor
    shift: Tensor | float = 0.0

    def __call__(self, x: Tensor) -> Tensor:
        return (x @ self.matrix).add_(self.shift)


def _through(layers: Sequence[Any], x: Tensor) -> Tensor:
    for layer in layers:
        x = dense(x, layer.weight, layer.bias, relu=True)
    return x


class Network(nn.Module):
    def __init__(self, widths: Sequence[int], generator: torch.Generator | None = None) -> None:
        """Initialised as torch does, but from `generator`, so that the global seed is neither used nor moved."""
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b, device="meta") for a, b in pairwise(widths))
        for layer, (a, b) in zip(self.layers, pairwise(widths), strict=True):
            for name, shape in (("weight", (b, a)), ("bias", (b,))):
                values = torch.empty(shape)
                if generator is not None:
                    values.uniform_(-(a**-0.5), a**-0.5, generator=generator)
                setattr(layer, name, nn.Parameter(values))

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> "Network":
        shapes = [weights[f"layers.{index}.weight"].shape for index in range(len(weights) // 2)]
        network = cls([shapes[0][1], *(shape[0] for shape in shapes)])
        network.load_state_dict(weights)
        return network

    @property
    def first(self) -> nn.Linear:
        return self.get_submodule("layers.0")  # type: ignore[return-value]

    def forward(self, x: Tensor) -> Tensor:
        """Logits in fp32, [rows, classes]."""
        return self._from(0, x)

    def preactivation(self, x: Tensor) -> Tensor:
        return dense(x, self.first.weight, self.first.bias)

    def after_first(self, activation: Tensor) -> Tensor:
        """Logits, from the first layer's output after its ReLU."""
        return self._from(1, activation)

    def _from(self, start: int, x: Tensor) -> Tensor:
        *hidden, last = list(self.layers)[start:]
        return last(_through(hidden, x)).float()

    def split_forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The representation that enters the last two layers, and the logits."""
        x = _through(list(self.layers)[:-2], x)
        return x.float(), self._from(-2, x)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """For passes that need only the input's gradient: it spares them that of the weights."""
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        try:
            for parameter in trained:
                parameter.requires_grad = False
            yield
        finally:
            for parameter in trained:
                parameter.requires_grad = True

    @torch.no_grad()
    def absorb(self, affine: Affine) -> None:
        """Make `affine` a part of the first layer."""
        weight = self.first.weight
        self.first.bias.add_(weight @ (weight.new_zeros(weight.shape[1]) + affine.shift))
        weight.copy_(weight @ affine.matrix.T)

    @torch.no_grad()
    def logits(self, x: Tensor) -> Tensor:
        """Predictions on the CPU, computed in fp32 a block at a time."""
        return torch.cat([self(block.to(self.first.weight.device)).cpu() for block in x.split(1024)])
