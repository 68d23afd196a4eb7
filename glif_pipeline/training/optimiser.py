"""Adam in mixed precision."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

_ALIGN = 64  # The kernel rounds a vector's ragged end differently, so leave it none.


class Adam:
    """Keeps the weights in one fp32 vector, and rounds `rounded` to `dtype` until `finish`.

    It calls torch's fused kernel without the Optimizer class, whose first use costs a second of imports.
    """

    def __init__(self, rounded: Sequence[Tensor], exact: Sequence[Tensor], dtype: torch.dtype, rate: float) -> None:
        self._parameters, self._rounded = [*rounded, *exact], list(rounded)
        weights = torch.cat([functional.pad(p.detach().flatten(), (0, -p.numel() % _ALIGN)) for p in self._parameters])
        gradient, mean, square = (torch.zeros_like(weights) for _ in range(3))
        self._weights, self._gradients = self._views(weights), self._views(gradient)
        self._state: Any = [weights], [gradient], [mean], [square], [], [weights.new_zeros(())]
        self._settings: Any = {"lr": rate, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
        for index, (parameter, values) in enumerate(zip(self._parameters, self._weights, strict=True)):
            parameter.data = values.to(dtype) if index < len(rounded) else values

    def _views(self, vector: Tensor) -> list[Tensor]:
        parts = vector.split([p.numel() + -p.numel() % _ALIGN for p in self._parameters])
        return [part[: p.numel()].view_as(p) for part, p in zip(parts, self._parameters, strict=True)]

    def step(self, loss: Tensor) -> None:
        self.take(torch.autograd.grad(loss, self._parameters, allow_unused=True, materialize_grads=True))
        self.move(self._settings["lr"])

    def take(self, gradients: Sequence[Tensor]) -> Tensor:
        """Gives them as the one vector that `move` will follow."""
        torch._foreach_copy_(self._gradients, list(gradients))
        return self._state[1][0]

    def move(self, rate: float) -> None:
        settings = self._settings | {"lr": rate}
        adam(*self._state, **settings, fused=True, amsgrad=False, maximize=False)  # type: ignore[misc]
        self._round()

    @torch.no_grad()
    def _round(self) -> None:
        torch._foreach_copy_(self._rounded, self._weights[: len(self._rounded)])

    def state(self) -> dict[str, Tensor]:
        (weights,), _, (mean,), (square,), _, (count,) = self._state
        return {"weights": weights, "mean": mean, "square": square, "count": count}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, values in self.state().items():
            values.copy_(state[name])
        self._round()

    def finish(self) -> None:
        for parameter, values in zip(self._parameters, self._weights, strict=True):
            parameter.data = values.clone()
