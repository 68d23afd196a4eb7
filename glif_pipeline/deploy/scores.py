"""GLIF over the scores of any model, with a fair metric learnt from the swaps of the scored texts."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch

from glif_pipeline.counterfactuals.pairs import make_swaps
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.deploy.families import on_logits
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.methods.shared.smoothing import Smoothing
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.smoothing.fair_metric import FairMetric
from glif_pipeline.training.scaler import Scaler

_PAIRS, _SWAPS_PER_TEXT = 4000, 8  # Enough for a metric of a few dozen directions.


def smooth_scores(
    texts: Sequence[str],
    scores: np.ndarray,
    scheme: Scheme,
    encoder: Encoder,
    method: Smoothing,
    rank: int,
    *,
    probabilities: bool,
) -> np.ndarray:
    """Scores [texts, columns] on the scale that they came in. A row without neighbours keeps its own."""
    texts, tokens, rows = _distinct(texts, encoder)
    rng = np.random.default_rng(0)
    holders = rng.permutation([row for row, text in enumerate(texts) if scheme.held(text)])
    holders = holders[: _PAIRS // min(_SWAPS_PER_TEXT, scheme.most)]
    make = partial(scheme.sample, count=_SWAPS_PER_TEXT, rng=rng)
    if not (swaps := make_swaps(texts, tokens, holders.tolist(), make, encoder.tokenizer)):
        raise GlifError("There is nothing to swap: no text holds a listed word, so no fair metric can be learnt.")
    features = encoder.encode_tokens(tokens + [swap.tokens for swap in swaps])
    x, swapped = Scaler.fit(features[: len(texts)])(features).to(encoder.hardware.device).tensor_split([len(texts)])
    owners = torch.tensor([swap.owner for swap in swaps], device=x.device)
    metric = FairMetric.from_pairs(x, swapped, rank, owners=owners)

    threshold = metric.threshold(x, swapped, owners, method.quantile)
    return on_logits(
        lambda logits: method.apply(logits, x, metric, threshold, rows), scores, probabilities=probabilities
    )


def _distinct(texts: Sequence[str], encoder: Encoder) -> tuple[list[str], list[Any], np.ndarray]:
    """The texts that the encoder can tell apart, their tokens, and the place of each of `texts` among them.

    A copy that was encoded in another batch would differ by rounding, and so not be known for a copy.
    """
    rows, spellings = pd.factorize(pd.Series([encoder.tokenizer.clip(text) for text in texts], dtype=object))
    tokens = encoder.tokenizer(spellings.tolist())
    places = pd.factorize(pd.Series([np.asarray(ids).tobytes() for ids in tokens], dtype=object))[0]
    firsts = np.unique(places, return_index=True)[1]
    return spellings[firsts].tolist(), [tokens[first] for first in firsts], places[rows]
