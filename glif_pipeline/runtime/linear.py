"""A linear layer and its activation in one pass over the result."""

from functools import cache
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional

Activation = Literal["none", "relu", "gelu"]
_PLAIN: dict[str, Any] = {"none": lambda y: y, "relu": torch.relu_, "gelu": functional.gelu}


@cache
def _uses_onednn(dtype: torch.dtype) -> bool:
    """With AVX2 alone, torch's default is faster: by a seventh, and by half with GELU."""
    if not (torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()):
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def packed(weight: Tensor) -> Tensor:
    """A weight that will not change, in the layout that `linear` would otherwise make at each call."""
    onednn = weight.is_cpu and _uses_onednn(weight.dtype)
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024) if onednn else weight


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, activation: Activation = "none") -> Tensor:
    """activation(x·weightᵀ + bias), in the weight's precision and without a gradient.

    With AVX-512 this calls oneDNN, which on some processors is twice as fast in fp32 as torch's default.
    """
    x = x.to(weight.dtype)
    if x.is_cpu and x.numel() and _uses_onednn(x.dtype):
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, activation, [], "none")
    return _PLAIN[activation](functional.linear(x, weight, bias))


def dense(x: Tensor, weight: Tensor, bias: Tensor | None = None, *, relu: bool = False) -> Tensor:
    """`linear`, with a gradient."""
    return _Dense.apply(x.to(weight.dtype), weight, bias, relu)


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None, relu: bool) -> Tensor:
        y = linear(x, weight, bias, "relu" if relu else "none")
        context.save_for_backward(x, weight, y if relu else None)
        return y

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, y = context.saved_tensors
        if y is not None:
            gradient = torch.ops.aten.threshold_backward(gradient, y, 0)
        rows, wanted = gradient.reshape(-1, len(weight)), context.needs_input_grad
        return (
            gradient @ weight if wanted[0] else None,
            rows.T @ x.reshape(len(rows), weight.shape[1]) if wanted[1] else None,
            rows.sum(0) if wanted[2] else None,
            None,
        )
