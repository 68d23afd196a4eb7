"""One score for a text and all its swaps, where a table says which rows these are."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit, softmax

_FLOOR = 1e-6  # Probabilities of exactly 0 and 1 have no logit.


def family_means(logits: np.ndarray, texts: pd.Series, rows: pd.Series) -> np.ndarray:
    """GLIF at infinite strength, on the graph that joins equal texts, and texts that were made from the same row."""
    text_codes, row_codes = pd.factorize(texts)[0], pd.factorize(rows, use_na_sentinel=False)[0] + len(texts)
    edges = coo_array((np.ones(len(texts)), (text_codes, row_codes)), shape=(2 * len(texts),) * 2)
    families = connected_components(edges, directed=False)[1][text_codes]
    return pd.DataFrame(logits).groupby(families).transform("mean").to_numpy()


def on_logits(smooth: Callable[[np.ndarray], np.ndarray], scores: np.ndarray, *, probabilities: bool) -> np.ndarray:
    """Smooth scores [texts, columns], and return them on their own scale. A row that did not move stays exact."""
    exclusive = probabilities and scores.shape[1] > 1 and np.allclose(scores.sum(1), 1, atol=0.02)
    logits = (np.log if exclusive else logit)(scores.clip(_FLOOR, 1 - _FLOOR)) if probabilities else scores
    smoothed = smooth(logits)
    untouched = (smoothed == logits.astype(smoothed.dtype)).all(1, keepdims=True)
    if probabilities:
        smoothed = softmax(smoothed.astype(float), axis=1) if exclusive else expit(smoothed.astype(float))
    return np.where(untouched, scores, smoothed)
