"""Length-sorted batches under a token budget."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.encoding.tokenizer import TOKEN_BYTES, Tokens
from glif_pipeline.runtime.hardware import steady_attention
from glif_pipeline.runtime.parallel import across_cores
from glif_pipeline.runtime.progress import Progress

# On a processor a batch's activations should stay in cache; a GPU needs far more to be busy.
TOKEN_BUDGET = {"cpu": 2048, "cuda": 65536}
_MIN_TOKENS = 768  # In a smaller batch, reading the weights takes longer than using them.


def by_budget(tokens: Sequence[Tokens], device: torch.device) -> list[np.ndarray]:
    """Batches of about equal size, and equally many for each core where that leaves them large enough."""
    lengths = np.array([len(item) // TOKEN_BYTES for item in tokens], np.int64)
    order, total = np.argsort(-lengths, stable=True)[: np.count_nonzero(lengths)], int(lengths.sum())
    count, cores = max(1, -(-total // TOKEN_BUDGET[device.type])), torch.get_num_threads()
    if device.type == "cpu" and total >= cores * _MIN_TOKENS:
        count += -count % cores
    cuts = np.searchsorted(lengths[order].cumsum() - lengths[order] / 2, np.arange(1, count) * total / count)
    return [batch for batch in np.split(order, cuts) if len(batch)]


def map_distinct(
    forward: Callable[[list[Tokens]], Tensor], tokens: Sequence[Tokens], width: int, device: torch.device
) -> np.ndarray:
    """`forward` of each text, as float32 [texts, width]. Equal inputs are computed once, and one of no tokens is 0."""
    rows: dict[Tokens, int] = {}
    inverse = [rows.setdefault(item, len(rows)) for item in tokens]
    distinct = list(rows)
    result = np.zeros((len(distinct), width), np.float32)
    progress = Progress(f"encoding {len(distinct):,} texts", sum(map(len, distinct)))

    @torch.inference_mode()
    def compute(indices: np.ndarray) -> int:
        batch = [distinct[index] for index in indices]
        with steady_attention(device):
            result[indices] = forward(batch).float().cpu().numpy()
        return sum(map(len, batch))

    for done in across_cores(compute, by_budget(distinct, device), device):
        progress.advance(done)
    return result if len(distinct) == len(tokens) else result[inverse]


def flatten(batch: Sequence[Tokens]) -> tuple[np.ndarray, np.ndarray]:
    """All ids [tokens], and the texts' lengths [texts]."""
    ids = np.frombuffer(b"".join(batch), np.int32).astype(np.int64)
    return ids, np.array([len(item) // TOKEN_BYTES for item in batch])
