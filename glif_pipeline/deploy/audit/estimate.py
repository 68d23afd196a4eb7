"""Consistency from a sample in two phases, with its interval.

Many texts are screened with a few swaps. A text is then FLIPPED, CLEAR (it has no more swaps) or OPEN. The first of
the open texts are settled with all their swaps, and tell how many of the other open ones would flip.
"""

from dataclasses import dataclass

import numpy as np

from glif_pipeline.evaluation.intervals import Interval

CLEAR, FLIPPED, OPEN = range(3)
_DRAWS = 4000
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
    draws = _drawn_flip_shares(tally, tally.population)
    return [_around(1 - share, 1 - own, tail) for share, own in zip(tally.flip_shares, draws.T, strict=True)]


def consistency_gain(tally: Tally) -> Interval:
    """The first model's consistency less the second's, on texts like these."""
    draws = _drawn_flip_shares(tally, _ENDLESS)
    return _around(tally.flip_shares[1] - tally.flip_shares[0], draws[:, 1] - draws[:, 0], 0.025)


def _around(value: float, draws: np.ndarray, tail: float) -> Interval:
    low, high = np.quantile(draws, [tail, 1 - tail])
    return Interval(float(value), float(min(low, value)), float(max(high, value)))


def _drawn_flip_shares(tally: Tally, population: int) -> np.ndarray:
    """[draws, models]: the population's share of flips, with the unscored texts drawn like the scored ones.

    Each phase has Jeffreys' prior, half a text that flips and half a text that holds. Without it, a sample with no
    late flip would rule them out.
    """
    rng, models = np.random.default_rng(0), tally.states.shape[1]
    patterns, counts = np.unique(tally.states, axis=0, return_counts=True)
    patterns = np.r_[patterns, [[CLEAR] * models, [FLIPPED] * models]]
    shares = rng.dirichlet(np.r_[counts, 0.5, 0.5], _DRAWS)
    texts = np.r_[counts, 0, 0] + rng.multinomial(population - len(tally.states), shares)
    settled, late = tally.second_phase
    known, unsettled = texts @ (patterns == FLIPPED) + late, texts @ (patterns == OPEN) - settled
    rates = rng.beta(late + 0.5, settled - late + 0.5, (_DRAWS, models))
    return (known + rng.binomial(unsettled, rates)) / population
