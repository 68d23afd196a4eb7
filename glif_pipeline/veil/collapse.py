"""Find the directions in which swaps move the token embeddings, and encode without them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.encoding.packed import PackedBert, can_pack
from glif_pipeline.encoding.pretrained import load_encoder
from glif_pipeline.smoothing.fair_metric import FairMetric


def _load_model(encoder: Encoder) -> Any:
    return load_encoder(encoder.folder).requires_grad_(False)


def token_embeddings(encoder: Encoder) -> Tensor:
    """[tokens, width], on the CPU."""
    return _load_model(encoder).get_input_embeddings().weight.data


def swap_directions(encoder: Encoder, pairs: Sequence[tuple[str, str]], rank: int) -> Tensor:
    """The main directions [at most rank, width] of the change in a text's summed token embeddings."""
    table = token_embeddings(encoder).double()

    def sums(texts: Sequence[str]) -> Tensor:
        return torch.stack([table[np.frombuffer(t, np.int32).copy()].sum(0) for t in encoder.tokenizer(texts)])

    texts, swaps = zip(*pairs, strict=True)
    # Unit length, so that a text counts once however many words its swap changes.
    shifts = functional.normalize(sums(texts) - sums(swaps), eps=1e-6)
    return FairMetric.from_covariance(shifts.T @ shifts, rank).sensitive_basis.T


class Collapsed(Encoder):
    """A copy of an encoder, with orthonormal directions projected out of all its token embeddings."""

    def __init__(self, encoder: Encoder, directions: Sequence[Sequence[float]]) -> None:
        vars(self).update(vars(encoder))
        model = _load_model(encoder)
        table = model.get_input_embeddings().weight
        table.data = FairMetric(torch.tensor(directions).T).project(table.data)
        self._forward = PackedBert(model, self.hardware) if can_pack(model.config) else self._padded(model)
