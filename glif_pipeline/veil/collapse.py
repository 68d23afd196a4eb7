"""Find the directions in which swaps move the token embeddings, and encode without them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.smoothing.fair_metric import FairMetric


def swap_directions(encoder: Encoder, pairs: Sequence[tuple[str, str]], rank: int) -> Tensor:
    """The main directions [at most rank, width] of the change in a text's summed token embeddings."""
    table = encoder.token_embeddings().double()

    def sums(texts: Sequence[str]) -> Tensor:
        return torch.stack([table[torch.tensor(np.frombuffer(t, np.int32))].sum(0) for t in encoder.tokenizer(texts)])

    texts, swaps = zip(*pairs, strict=True)
    # Unit length, so that a text counts once however many words its swap changes.
    shifts = functional.normalize(sums(texts) - sums(swaps), eps=1e-6)
    return FairMetric.from_covariance(shifts.T @ shifts, rank).sensitive_basis.T


def collapsed(encoder: Encoder, directions: Sequence[Sequence[float]]) -> Encoder:
    """A copy of an encoder, with orthonormal directions projected out of all its token embeddings."""
    return encoder.with_token_embeddings(FairMetric(torch.tensor(directions).T).project(encoder.token_embeddings()))
