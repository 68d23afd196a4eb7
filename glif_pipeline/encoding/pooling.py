"""From the states of a text's tokens to its features."""

from collections.abc import Sequence

import torch
from torch import Tensor


def pool(states: Tensor, mask: Tensor | None, modes: Sequence[str]) -> Tensor:
    """From states [texts, length, width] to fp32 [texts, modes × width]. `mask` is 0 for the padding at the end."""
    if mask is None:
        if list(modes) == ["mean"]:
            return states.float().mean(1)
        mask = states.new_ones(states.shape[:2], dtype=torch.int64)
    return torch.cat([_pool(states.float(), mask.unsqueeze(-1), mode) for mode in modes], 1)


def _pool(states: Tensor, mask: Tensor, mode: str) -> Tensor:
    match mode:
        case "cls":
            return states[:, 0]
        case "lasttoken":
            return (states * (mask * (mask.cumsum(1) == mask.sum(1, keepdim=True)))).sum(1)
        case "max":
            return states.masked_fill(mask == 0, -torch.inf).amax(1)
        case "mean_sqrt_len_tokens":
            return (states * mask).sum(1) / mask.sum(1).sqrt()
    weights = mask * mask.cumsum(1) if mode == "weightedmean" else mask
    return (states * weights).sum(1) / weights.sum(1)
