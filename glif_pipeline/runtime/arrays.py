"""Callers' NumPy arrays, tables and tensors as checked float32 tensors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.runtime.errors import GlifError


def as_matrix(values: Any, name: str, *, dimensions: tuple[int, ...] = (2,)) -> Tensor:
    if not isinstance(values, Tensor):
        try:
            values = torch.from_numpy(np.require(values, np.float32, ["C", "W"]))
        except (TypeError, ValueError):
            raise GlifError(f"{name} must be an array of numbers. Encode texts with Encoder first.") from None
    if values.dim() not in dimensions or values.numel() == 0:
        raise GlifError(f"{name} must be a non-empty array [rows, columns], not of shape {tuple(values.shape)}.")
    values = values.detach().float()
    if not torch.stack(values.aminmax()).isfinite().all():
        raise GlifError(f"{name} holds NaN or infinite values.")
    return values
