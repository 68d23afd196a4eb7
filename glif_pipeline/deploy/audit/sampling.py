"""Decide what is scored: every swap, or as few as give a tight interval. estimate.py describes the two phases."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import betaincinv

from glif_pipeline.deploy.audit.estimate import CLEAR, FLIPPED, OPEN, Tally, consistencies
from glif_pipeline.deploy.audit.screen import Screen
from glif_pipeline.deploy.audit.trial import Maker, Scored, Swaps, Trial, in_parts
from glif_pipeline.runtime.progress import Progress, log

#: The 95% interval reaches no further than this from the estimate.
PRECISION = 0.03
#: Texts that cannot have more swaps than this in all are not sampled.
SMALL = 10_000
#: The texts that get all their swaps: about as many as have this many characters in those, within these bounds.
_WHOLE_CHARACTERS, _FEWEST_WHOLE, _MOST_WHOLE = 2_000_000, 64, 500
#: Swaps of a text in each round, until one flips it. A last None is all that are left.
_SCREEN, _SETTLE = (1, 2, None), (12, None)
_SCREEN_COST = 3  # A text, and the swaps that it usually gets.
_GROWTH = 1.12
#: Fewer could all hold by chance, with 3 texts in 100 flipping late.
_FEWEST_SETTLED = 100
#: A gate looks at its interval many times, so it stops early only on a wider one.
_GATE_TAIL = 0.0025
_SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True)
class Sample:
    """What was scored with one model."""

    #: Every swap of some texts, which were chosen before any was scored.
    whole: Scored
    #: Those and all other swaps that were scored. The others were chosen to flip.
    scored: Scored


def score_all(trials: Sequence[Trial], rows: Sequence[int], make: Maker) -> list[Scored]:
    parts, progress = [], Progress("auditing", len(rows))
    for swaps in in_parts(trials[0].texts, rows, make):
        parts.append([trial.score(swaps) for trial in trials])
        progress.advance(len(swaps))
    return [Scored.joined(own) for own in zip(*parts, strict=True)]


def sample(
    trials: Sequence[Trial], order: Sequence[int], make: Maker, most: int, threshold: float | None
) -> tuple[list[Sample], Tally]:
    """`order` has the texts in a random order, and `most` is the most swaps of one. Every model gets the same texts."""
    screened = settled = _whole_count(trials, order, most)
    wholes = score_all(trials, order[:settled], make)
    searches = [_Search(trial, whole) for trial, whole in zip(trials, wholes, strict=True)]
    for swaps in in_parts(trials[0].texts, order[:settled], make):
        for search in searches:
            search.replay(swaps)
    shown = time.monotonic()
    while True:
        states = np.array([[search.states[row] for search in searches] for row in order[:screened]])
        flipped = np.array([[row in search.flipped for search in searches] for row in order[:settled]])
        tally = Tally(len(order), states, flipped)
        reach = max(max(found.value - found.low, found.high - found.value) for found in consistencies(tally))
        tight = reach <= PRECISION and settled >= _FEWEST_SETTLED
        if settled == len(order) or (tight and not _straddles(tally, threshold)):
            return [Sample(search.whole, Scored.joined(search.parts)) for search in searches], tally
        if time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            log.info("auditing: ±%.1f points after %s texts", 100 * reach, f"{screened:,}")
        to_screen, to_settle = _next_sizes(tally, most)
        for swaps in in_parts(trials[0].texts, order[screened:to_screen], make):
            for search in searches:
                search.screen(swaps)
        waiting = [row for row in order[settled:to_settle] if any(search.states[row] == OPEN for search in searches)]
        for swaps in in_parts(trials[0].texts, waiting, make):
            for search in searches:
                search.settle(swaps)
        screened, settled = to_screen, to_settle


def _whole_count(trials: Sequence[Trial], order: Sequence[int], most: int) -> int:
    length = np.mean([len(trials[0].texts[row]) for row in order])
    cheap = all(getattr(trial.model, "cheap", False) for trial in trials)
    affordable = _MOST_WHOLE if cheap else int(_WHOLE_CHARACTERS / (length * most))
    return min(len(order), max(_FEWEST_WHOLE, min(affordable, _MOST_WHOLE, len(order) // 5)))


class _Search:
    """The search for flips with one model."""

    def __init__(self, trial: Trial, whole: Scored) -> None:
        self._trial, self._screen, self.whole, self.parts = trial, Screen(trial, whole), whole, [whole]
        self.states: dict[int, int] = {}
        self.flipped = set(whole.flips["row"])

    def replay(self, swaps: Swaps) -> None:
        """What the screen would have found among texts that were scored whole."""
        flips = set(self.whole.flips[["row", "swap"]].itertuples(index=False, name=None))
        first, rest = self._screen.split(swaps)
        self._note(rest, {row for row, own in first.items() if any((row, swap.text) in flips for swap in own)})

    def screen(self, swaps: Swaps) -> None:
        first, rest = self._screen.split(swaps)
        self._note(rest, self._score(first, _SCREEN))

    def settle(self, swaps: Swaps) -> None:
        _, rest = self._screen.split({row: own for row, own in swaps.items() if self.states[row] == OPEN})
        self._score(rest, _SETTLE)

    def _score(self, swaps: Swaps, rounds: Sequence[int | None]) -> set[int]:
        self.parts.append(self._trial.until_flip(swaps, rounds))
        self.flipped |= set(self.parts[-1].flips["row"])
        return self.flipped

    def _note(self, rest: Swaps, flipped: set[int]) -> None:
        self.states |= {row: FLIPPED if row in flipped else OPEN if own else CLEAR for row, own in rest.items()}


def _straddles(tally: Tally, threshold: float | None) -> bool:
    if threshold is None:
        return False
    found = consistencies(tally, _GATE_TAIL)[0]
    return found.low < threshold <= found.high


def _next_sizes(tally: Tally, most: int) -> tuple[int, int]:
    """The texts to have screened and settled next. That phase grows which narrows the interval more for each swap."""
    screened, settled, (opened, late) = len(tally.states), len(tally.flipped), tally.second_phase
    share, open_share, rate = tally.flip_shares, (tally.states == OPEN).mean(0), late / opened.clip(1)

    def variances(growth: float) -> np.ndarray:
        """Of each phase. The second's is read off its interval, since late flips may be too few for a formula."""
        first = (share * (1 - share) - open_share * rate * (1 - rate)).clip(1 / screened) / (growth * screened)
        highest = betaincinv(growth * late + 0.5, growth * (opened - late) + 0.5, 0.975)
        return np.array([first.sum(), ((open_share * (highest - rate) / 1.96) ** 2).sum()])

    costs = screened * len(share) * _SCREEN_COST, max(1, settled * open_share.sum() * most)
    gain_of_screening, gain_of_settling = (variances(1) - variances(_GROWTH)) / costs
    if settled >= _FEWEST_SETTLED and screened < tally.population and gain_of_screening > gain_of_settling:
        return min(tally.population, ceil(screened * _GROWTH)), settled
    settled = min(tally.population, max(_FEWEST_SETTLED, ceil(settled * _GROWTH)))
    return max(screened, settled), settled
