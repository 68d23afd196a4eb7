"""Consistency from a sample in two phases, with its interval.

Many texts are screened with a few swaps. A text is then FLIPPED, CLEAR (it has no more swaps) or OPEN. The first of
the open texts are settled with all their swaps, and tell how many of the other open ones would flip.
"""

from dataclasses import dataclass

import numpy as np

from glif_pipeline.evaluation.intervals import Interval

CLEAR, FLIPPED, OPEN = range(3)
_DRAWS = 8000
_ENDLESS = 10**9


@dataclass(frozen=True)
class Tally:
    #: The texts that the sample was drawn from.
    population: int
    #: [screened texts, models]: the state after the screen.
    states: np.ndarray
    #: [settled texts, models]: whether any swap flips it. These are the first of the screened texts.
    flipped: np.ndarray

    @property
    def second_phase(self) -> tuple[np.ndarray, np.ndarray]:
        """For each model: the open texts that were settled, and how many of them flipped."""
        was_open = self.states[: len(self.flipped)] == OPEN
        return was_open.sum(0), (was_open & self.flipped).sum(0)

    @property
    def flip_shares(self) -> np.ndarray:
        settled, late = self.second_phase
        return (self.states == FLIPPED).mean(0) + (self.states == OPEN).mean(0) * late / settled.clip(1)


def consistencies(tally: Tally, tail: float = 0.025) -> list[Interval]:
    """For each model, of all the texts of the population. It shrinks to a point when all are settled."""
    fewest, most = _flip_shares(tally, tally.population)
    ends = zip(tally.flip_shares, np.quantile(most, 1 - tail, axis=0), np.quantile(fewest, tail, axis=0), strict=True)
    return [_around(1 - value, 1 - high, 1 - low) for value, high, low in ends]


def consistency_gain(tally: Tally) -> Interval:
    """The first model's consistency less the second's, on texts like these."""
    fewest, most = _flip_shares(tally, _ENDLESS)
    low, high = np.quantile(fewest[:, 1] - most[:, 0], 0.025), np.quantile(most[:, 1] - fewest[:, 0], 0.975)
    return _around(tally.flip_shares[1] - tally.flip_shares[0], low, high)


def _around(value: float, low: float, high: float) -> Interval:
    return Interval(float(value), float(min(low, value)), float(max(high, value)))


def _flip_shares(tally: Tally, population: int) -> np.ndarray:
    """[2, draws, models]: the population's share of flips, with the unscored texts drawn like the scored ones.

    Late flips are few, so the first set of draws adds an open text that holds and the second one that flips, as the
    exact binomial interval does. Otherwise a sample without a late flip would rule them out.
    """
    rng, models = np.random.default_rng(0), tally.states.shape[1]
    patterns, counts = np.unique(tally.states, axis=0, return_counts=True)
    patterns = np.r_[patterns, [[CLEAR] * models, [FLIPPED] * models]]
    shares = rng.dirichlet(np.r_[counts, 0.5, 0.5], _DRAWS)
    texts = np.r_[counts, 0, 0] + rng.multinomial(population - len(tally.states), shares)
    settled, late = tally.second_phase
    known, unsettled = texts @ (patterns == FLIPPED) + late, texts @ (patterns == OPEN) - settled
    flips, holds, extra = (rng.gamma(count, size=(_DRAWS, models)) for count in (late, settled - late, 1))
    rates = np.array([flips, flips + extra]) / (flips + holds + extra)
    return (known + rng.binomial(unsettled, rates.clip(0, 1))) / population
