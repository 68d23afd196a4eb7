"""Which one model to ship, if any. Validation picks it; the test split can only confirm or withhold that pick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean, mode

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from glif_pipeline.evaluation.differences import difference_in
from glif_pipeline.evaluation.records import Rules

#: About ten probes of a thousand. A rise this small is no harm.
PROBE_MARGIN = 0.01
#: However few the test texts, noise excuses no more of a loss of accuracy than this beyond the limit.
_MOST_NOISE = 0.02


class Objection(StrEnum):
    CONSTANT = "nearly constant"
    PROBES = "fails the probes"
    ACCURACY = "costs accuracy"
    NO_GAIN = "no fewer flips"
    UNSURE_COST = "may cost accuracy"
    FEW_TEXTS = "gain not confirmed"
    FEW_SEEDS = "gain within seed noise"


@dataclass(frozen=True)
class Scored:
    """One model on one split: its `Outcomes.rows` and its metrics."""

    rows: pd.DataFrame
    metrics: Mapping[str, float]
    constant: bool = False


#: For each method, its model of each seed.
Models = Mapping[str, Sequence[Scored]]


@dataclass(frozen=True)
class Advice:
    #: The pick on validation, or None if every method met an objection there.
    pick: str | None
    seed: int
    #: What the pick is measured against, and the model to keep if there is no recommendation.
    reference: str
    #: Why the test split withholds the pick, if it does.
    withheld: Objection | None
    #: Why validation ruled out a method.
    objections: dict[str, Objection]

    @property
    def method(self) -> str | None:
        return None if self.withheld else self.pick


def advise(validation: Models, test: Models, references: Mapping[str, str], baseline: str, rules: Rules) -> Advice:
    """`references` has each method that may be shipped. It must beat its reference, and the `baseline` too."""
    rivals = {method: list(dict.fromkeys([reference, baseline])) for method, reference in references.items()}
    fit: dict[str, int] = {}
    objections = {}
    for method, others in rivals.items():
        models = validation[method]
        found = [
            _on_validation(model, [validation[other][seed] for other in others], rules)
            for seed, model in enumerate(models)
        ]
        if found.count(None) > len(found) / 2:
            fit[method] = min((_flips(models[seed]), seed) for seed, why in enumerate(found) if why is None)[1]
        else:
            objections[method] = mode(filter(None, found))
    if not fit:
        return Advice(None, 0, baseline, None, objections)
    pick = _best(validation, fit, rules)
    for other in rivals[pick]:
        if withheld := _on_test(test, pick, other, fit[pick], len(rivals), rules):
            return Advice(pick, fit[pick], other, withheld, objections)
    return Advice(pick, fit[pick], references[pick], None, objections)


def _flips(model: Scored) -> float:
    """Listed and never-listed terms count equally, so that a gain which ends with the list counts half."""
    listed = model.metrics.get("consistency", 0)
    return 1 - (listed + model.metrics.get("consistency_never_listed", listed)) / 2


def flags_neutral_sentences(metrics: Mapping[str, float]) -> bool:
    """If so, as with a positive sentiment, a flagged probe says nothing about its identity."""
    return metrics.get("twins_flagged", 0) > 0.5


def fails_probes(own: Mapping[str, float], reference: Mapping[str, float]) -> bool:
    names = ["probes_changed"] if flags_neutral_sentences(reference) else ["probes_changed", "probes_flagged"]
    return any(own[name] > reference[name] + PROBE_MARGIN for name in names if name in own)


def _on_validation(model: Scored, others: Sequence[Scored], rules: Rules) -> Objection | None:
    if model.constant:
        return Objection.CONSTANT
    for other in others:
        if fails_probes(model.metrics, other.metrics):
            return Objection.PROBES
        if model.metrics.get("consistency", 0) <= other.metrics.get("consistency", 1):
            return Objection.NO_GAIN
        change = difference_in("fair_accuracy", [model.rows], [other.rows], rules)
        # Halfway to the interval's end is about one standard error.
        if (change.value + change.high) / 2 < -rules.max_accuracy_loss:
            return Objection.ACCURACY
    return None


def _best(validation: Models, seeds: Mapping[str, int], rules: Rules) -> str:
    """The method with the fewest flips, unless one that cannot be told from it in flips is surely more accurate."""

    def rank(method: str) -> tuple[float, float]:
        models = validation[method]
        return fmean(map(_flips, models)), -fmean(model.metrics["fair_accuracy"] for model in models)

    first, *others = sorted(seeds, key=rank)
    for other in others:
        own, best = ([validation[method][seeds[first]].rows] for method in (other, first))
        accuracy, consistency = (difference_in(metric, own, best, rules) for metric in ("fair_accuracy", "consistency"))
        if accuracy.low > 0 and consistency.high >= 0:
            return other
    return first


def _on_test(test: Models, method: str, reference: str, seed: int, competing: int, rules: Rules) -> Objection | None:
    own, other = test[method][seed], test[reference][seed]
    accuracy, gain = (difference_in(name, [own.rows], [other.rows], rules) for name in ("fair_accuracy", "consistency"))
    if fails_probes(own.metrics, other.metrics):
        return Objection.PROBES
    if accuracy.high < -rules.max_accuracy_loss:
        return Objection.ACCURACY
    if accuracy.value < -rules.max_accuracy_loss - _MOST_NOISE:
        return Objection.UNSURE_COST
    if gain.low <= 0:
        return Objection.FEW_TEXTS
    # A lucky seed is as lucky on the test texts, so they cannot tell it from a better method. The spread between
    # seeds can: pooled over the methods, and allowing for the pick being the best of several.
    # It is taken on the root of the flip rate, as a method that flips more also varies more.
    flips = pd.DataFrame(
        {name: [1 - model.metrics["consistency"] for model in models] for name, models in test.items()}
    )
    if (seeds := len(flips)) > 1:
        roots = flips**0.5
        quantile = stdtrit(len(test) * (seeds - 1), 1 - 0.025 / competing)
        luck = quantile * (2 * roots.var().mean() / seeds) ** 0.5
        before, after = roots[reference].mean(), roots[method].mean()
        if before - after <= np.hypot(luck, (gain.value - gain.low) / (before + after)):
            return Objection.FEW_SEEDS
    return None
