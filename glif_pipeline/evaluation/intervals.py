"""95% intervals that hold with few seeds and with few flips.

Texts are reweighted at random, as in the Bayesian bootstrap, together with one more text that is the worst possible
for the lower end and the best for the upper. For a plain share that is the exact interval of Clopper and Pearson, and
it never shrinks to a point. The spread between seeds enters as Student's t.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

_TAIL = 0.025
_DRAWS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


def share(count: int, total: int) -> Interval:
    """The exact interval of `count` in `total` independent texts."""
    low = betaincinv(count, total - count + 1, _TAIL) if count else 0
    high = betaincinv(count + 1, total - count, 1 - _TAIL) if count < total else 1
    return Interval(count / total, float(low), float(high))


def equal_weights(classes: ArrayLike, groups: ArrayLike = 0) -> np.ndarray:
    """Weights of texts that are equal over the classes, and then over the groups (numbers) within each."""
    outer = pd.factorize(np.asarray(classes))[0]
    cells = outer + (outer.max() + 1) * np.asarray(groups, int)
    weights = 1 / np.bincount(cells)[cells]
    weights /= np.bincount(outer, weights)[outer]
    return weights / weights.sum()


def difference(
    own: ArrayLike, other: ArrayLike, weights: np.ndarray | None = None, *, resamples: int = 2000
) -> Interval:
    """The weighted mean of `own` less that of `other`: scores from 0 to 1 on the same texts, [texts] or [texts, seeds].

    With one seed the interval is about these two models. With more, it is about the methods that trained them.
    """
    change = _by_seed(own) - _by_seed(other)
    weights = np.full(len(change), 1 / len(change)) if weights is None else weights / weights.sum()
    rng, by_seed = np.random.default_rng(0), weights @ change
    changes, total = _reweighted_sums(weights * change.mean(1), weights, resamples, rng)
    extra, noise = weights.max() * rng.exponential(size=resamples), _seed_noise(by_seed, resamples, rng)
    low, high = ((changes + side * extra) / (total + extra) + noise for side in (-1, 1))
    return _interval(by_seed.mean(), low, high, least=-1)


def removed(own: ArrayLike, other: ArrayLike, *, resamples: int = 2000) -> Interval | None:
    """The share of `other`'s flips that `own` is rid of, or None if it has none. Shapes are as in `difference`."""
    after, before = _by_seed(own), _by_seed(other)
    if not before.any():
        return None
    rng, left = np.random.default_rng(0), after.sum() / before.sum()
    afters, befores = _reweighted_sums(after.mean(1), before.mean(1), resamples, rng)
    extra = rng.exponential(size=resamples)
    noise = _seed_noise((after.mean(0) - left * before.mean(0)) / before.mean(), resamples, rng)
    low, high = 1 - (afters + extra) / befores + noise, 1 - afters / (befores + extra) + noise
    return _interval(1 - left, low, high, least=-np.inf)


def _by_seed(scores: ArrayLike) -> np.ndarray:
    values = np.asarray(scores, float)
    return values.reshape(len(values), -1)


def _reweighted_sums(first: np.ndarray, second: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """[2, resamples]: both sums over texts, each text with an exponential weight. Equal texts share one gamma draw."""
    distinct, counts = np.unique(first + 1j * second, return_counts=True)
    blocks = np.array_split(np.arange(resamples), 1 + resamples * len(counts) // _DRAWS_AT_ONCE)
    values = np.c_[distinct.real, distinct.imag]
    return np.concatenate([rng.gamma(counts, size=(len(block), len(counts))) @ values for block in blocks]).T


def _seed_noise(by_seed: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    if (seeds := len(by_seed)) == 1:
        return np.zeros(resamples)
    return by_seed.std(ddof=1) / seeds**0.5 * rng.standard_t(seeds - 1, resamples)


def _interval(value: float, lows: np.ndarray, highs: np.ndarray, least: float) -> Interval:
    low, high = np.quantile(lows, _TAIL), np.quantile(highs, 1 - _TAIL)
    return Interval(float(value), float(np.clip(low, least, value)), float(np.clip(high, value, 1)))
