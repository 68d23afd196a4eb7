"""Random draws. Rows are drawn on the CPU, so that a seed gives the same batches on any device."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

_RESERVE = 2**18  # Numbers that go to a GPU in one copy, which serves a hundred steps or more.


class Draws:
    def __init__(self, seed: int, stream: int, device: torch.device) -> None:
        self._seed = int(np.random.SeedSequence([seed, stream]).generate_state(1)[0])
        self.generator = torch.Generator().manual_seed(self._seed)
        self._device = device
        self._reserve = torch.empty(0, dtype=torch.float64, device=device)
        self._ahead = 0  # At first, as a method's `start` may go on to draw weights from the generator.

    def uniform(self, count: int) -> Tensor:
        if self._device.type == "cpu":
            return self._uniform(count)
        if len(self._reserve) < count:
            more = self._uniform(max(count, self._ahead)).pin_memory().to(self._device, non_blocking=True)
            self._reserve, self._ahead = torch.cat([self._reserve, more]), _RESERVE
        drawn, self._reserve = self._reserve[:count], self._reserve[count:]
        return drawn

    def normal(self, *shape: int) -> Tensor:
        """Drawn where it is used, as the host would take longer to draw it than a GPU takes for the step."""
        return torch.randn(shape, generator=self._noise, device=self._device)

    def integers(self, high: int | Tensor, count: int) -> Tensor:
        return (self.uniform(count) * high).long()

    def _uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self.generator, dtype=torch.float64)

    @cached_property
    def _noise(self) -> torch.Generator:
        return self.generator if self._device.type == "cpu" else torch.Generator(self._device).manual_seed(self._seed)


class Balanced:
    """Draws positions in `labels`, where `among` holds, with each label equally often."""

    def __init__(self, labels: Tensor, among: Tensor | None = None) -> None:
        positions = torch.arange(len(labels), device=labels.device)
        positions = positions if among is None else positions[among]
        self._sorted = positions[labels[positions].argsort(stable=True)]
        self._sizes = labels[positions].unique(return_counts=True)[1]
        self._starts = self._sizes.cumsum(0) - self._sizes

    def draw(self, count: int, draws: Draws) -> Tensor:
        kinds = len(self._sizes)
        label = (torch.arange(count, device=self._sorted.device) + draws.integers(kinds, 1)) % kinds
        return self._sorted[self._starts[label] + draws.integers(self._sizes[label], count)]
