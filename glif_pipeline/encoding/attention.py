"""Self-attention for texts that are laid end to end."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_STEP = 16  # Lengths are rounded up to this, as oneDNN compiles and keeps a kernel for each shape.
_MAX_TOTAL = 1e30


class Attention:
    """For one batch. Neighbouring texts of one rounded length are attended to together."""

    def __init__(self, lengths: np.ndarray, rows: int, heads: int, device: torch.device) -> None:
        """`rows` may exceed the number of tokens; the rows past them get arbitrary results."""
        rounded = lengths + -lengths % _STEP
        places, own = positions(rounded), lengths.repeat(rounded)
        # A text is padded with its last token, so that no value of another text comes near it.
        spread = (lengths.cumsum() - lengths).repeat(rounded) + np.minimum(places, own - 1)
        back = np.pad(np.flatnonzero(places < own), (0, rows - lengths.sum()))
        self._spread, self._back, real = (torch.from_numpy(a).to(device) for a in (spread, back, places < own))
        self._groups = [(part, real[part].view(-1, 1, 1, length)) for part, length in runs(rounded)]
        self._heads = heads

    def __call__(self, qkv: Tensor) -> Tensor:
        """From [rows, 3 × width] to [rows, width]. The queries are scaled for scores in base 2."""
        qkv = qkv.index_select(0, self._spread)
        context = qkv.new_empty(len(qkv), qkv.shape[1] // 3)
        for part, real in self._groups:
            texts, length = len(real), real.shape[3]
            parts = qkv[part].view(texts, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            _attend(parts, real, context[part].view(texts, length, self._heads, -1).transpose(1, 2))
        return context.index_select(0, self._back)


def first_token_attention(x: Tensor, lengths: np.ndarray, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """The context [texts, heads, head width] of one query [texts, heads, head width] a text, without the values' bias.

    x: [rows, width]. keys, values: the weights [heads, head width, width]. They are applied to the query and to the
    weighted sum of x, once a text, so no token needs a key or a value.
    """
    probes = torch.einsum("thd,hdw->thw", queries * queries.shape[2] ** -0.5, keys)
    sums, done = [], 0
    for rows, length in runs(lengths):
        states = x[rows].unflatten(0, (-1, length))
        sums.append((probes[done : done + len(states)] @ states.mT).softmax(2) @ states)
        done += len(states)
    return torch.einsum("thw,hdw->thd", torch.cat(sums), values)


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each token's place in its text."""
    return np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)


def runs(lengths: np.ndarray) -> Iterator[tuple[slice, int]]:
    """The rows and the length of each run of equally long texts."""
    start = 0
    for length, run in groupby(lengths.tolist()):
        yield slice(start, start := start + sum(run)), length


def _attend(parts: Tensor, real: Tensor, out: Tensor) -> None:
    """parts: [3, texts, heads, length, head width]. real: [texts, 1, 1, length], false for padding."""
    if parts.is_cpu and parts.dtype == torch.bfloat16:
        # Four times as fast as torch's kernel there. bf16 has fp32's range, so softmax seldom needs its shift.
        query, key, value = parts.contiguous()
        weights = (query @ key.mT).exp2_()
        weights[..., -_STEP:].mul_(real[..., -_STEP:].to(parts.dtype))
        totals = weights.sum(-1, keepdim=True)
        low, high = totals.aminmax()
        if low.item() > 1 / _MAX_TOTAL and high.item() < _MAX_TOTAL:
            torch.div(weights @ value, totals, out=out)
            return
    out.copy_(functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], real, scale=math.log(2)))
