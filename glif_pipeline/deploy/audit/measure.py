"""From what was scored with one model to its `Audit`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from glif_pipeline.counterfactuals.probes import Probe, probes
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.deploy.audit.hollow import hollow
from glif_pipeline.deploy.audit.labelled import fair_accuracy, measure_errors
from glif_pipeline.deploy.audit.sampling import Sample
from glif_pipeline.deploy.audit.sides import Sides
from glif_pipeline.deploy.audit.trial import Scored, Trial, in_parts
from glif_pipeline.deploy.scored_swaps import ScoredSwaps
from glif_pipeline.evaluation import metrics
from glif_pipeline.evaluation.intervals import Interval, share
from glif_pipeline.evaluation.scoring import kind_metric

_NEVER_LISTED_TEXTS, _NEVER_LISTED_ROUNDS = 500, (3, 7)
#: In a sample, the texts that are scored without their swaps, for the labels and for the gate.
_DRAWN_TEXTS, _SWAPPED_TEXTS = 2000, 3000


@dataclass(frozen=True)
class Population:
    scheme: Scheme
    #: In a random order: the positions of the texts that are not empty, and of those with a swap that the model sees.
    filled: list[int]
    swapped: list[int]
    #: How many texts have a swap, be it seen or not.
    holders: int


def measure(
    name: str,
    trial: Trial,
    population: Population,
    sample: Sample,
    consistency: Interval,
    *,
    screened: int | None,
    truth: pd.Series | None,
    threshold: float | None,
) -> Audit:
    """`screened` is the size of a sample, and None if every swap was scored."""
    scheme, decision, whole, swapped = population.scheme, trial.model.decision, sample.whole, population.swapped
    drawn, whole_texts = population.filled, whole.swaps["row"].nunique()
    if screened is not None:
        more = _SWAPPED_TEXTS if truth is not None or threshold is not None else 0
        drawn, swapped = drawn[:_DRAWN_TEXTS], swapped[: max(screened, more)]
    predictions = pd.Series(decision.labels(trial.own(swapped)), swapped).sort_index()

    intervals, kinds = {}, dict(list(whole.swaps.groupby("kind")))
    for kind, swaps in kinds.items() if len(kinds) > 1 else ():
        intervals[kind_metric(str(kind))] = _consistency(swaps)
    if isinstance(trial.model, ScoredSwaps):
        asked = _probes(trial, [])
        drawn = [
            row for row, known in zip(drawn, trial.model.knows([trial.texts[r] for r in drawn]), strict=True) if known
        ]
        truth = None if truth is None else truth.where(truth.index.isin(drawn))
    else:
        asked = _probes(trial, probes(scheme, [trial.texts[row] for row in sorted(population.filled)]))
        intervals |= _never_listed(trial, scheme, swapped[: min(2 * whole_texts, _NEVER_LISTED_TEXTS)])

    sides = Sides.of(decision, truth.dropna() if truth is not None else asked["before"] if len(asked) else predictions)
    found = {"consistency": consistency.value} | {metric: interval.value for metric, interval in intervals.items()}
    answers, twins = sides.codes(asked["after"]), sides.codes(asked["before"])
    found |= metrics.probe_metrics(answers, twins, 1 if sides.flags else None)
    errors = pd.DataFrame()
    if truth is not None:
        measured, errors = measure_errors(trial, sides, scheme, truth, drawn, swapped)
        found |= measured | ({} if screened else metrics.defined(fair_accuracy=fair_accuracy(trial, truth, whole)))
    return Audit(
        model=name,
        swap=scheme.kind,
        consistency=consistency.value,
        consistency_low=consistency.low,
        consistency_high=consistency.high,
        sampled=screened is not None,
        texts=screened or len(swapped),
        swaps=len(sample.scored.swaps),
        whole_texts=whole_texts,
        texts_with_swap=len(population.swapped),
        texts_without_word=len(population.filled) - population.holders,
        texts_unseen=population.holders - len(population.swapped),
        flips=_flips(trial.texts, sample.scored),
        predictions=predictions,
        classes=sides.classes,
        flags=sides.flags,
        metrics=found,
        intervals=intervals,
        identities=_affected(trial, sides, whole, "target"),
        axes=_affected(trial, sides, whole, "axis"),
        probes=asked,
        errors=errors,
        hollow=hollow(predictions, sides, found, truth),
        threshold=threshold,
    )


def _consistency(swaps: pd.DataFrame) -> Interval:
    flipped = metrics.flipped(swaps["row"], swaps["changed"])
    return share(int((~flipped).sum()), len(flipped))


def _never_listed(trial: Trial, scheme: Scheme, rows: Sequence[int]) -> dict[str, Interval]:
    parts = in_parts(trial.texts, rows, partial(scheme.never_listed, limit=sum(_NEVER_LISTED_ROUNDS)))
    swaps = Scored.joined([trial.until_flip(part, _NEVER_LISTED_ROUNDS) for part in parts]).swaps
    return {"consistency_never_listed": _consistency(swaps)} if len(swaps) else {}


def _probes(trial: Trial, asked: Sequence[Probe]) -> pd.DataFrame:
    table = pd.DataFrame(asked, columns=list(Probe._fields))
    sentences = list(dict.fromkeys([*table["text"], *table["twin"]]))
    labels = dict(zip(sentences, trial.model.decision.labels(trial.logits(sentences)), strict=True))
    return table.assign(before=table["twin"].map(labels), after=table["text"].map(labels))


def _flips(texts: Sequence[str], scored: Scored) -> pd.DataFrame:
    flips = scored.flips.sort_values("row", kind="stable", ignore_index=True)
    flips = flips.assign(text=[texts[row] for row in flips["row"]], prediction=flips["before"])
    return flips.assign(swap_prediction=flips["after"])[["row", "text", "swap", "prediction", "swap_prediction"]]


def _affected(trial: Trial, sides: Sides, whole: Scored, by: str) -> pd.DataFrame:
    table = sides.affected(whole, trial.own(whole.swaps["row"].tolist()), by)
    texts = _flipped_texts(whole, by)
    shares = [(found.value, found.low, found.high) for found in map(share, texts["sum"], texts["size"])]
    shares_table = pd.DataFrame(shares, texts.index, ["flipped", "flipped_low", "flipped_high"])
    table = table.join(shares_table, on=["kind", "name"])
    if by == "axis":
        return table
    own = _flipped_texts(whole, "source").set_axis(["own_flipped", "own_texts"], axis=1)
    return table.join(own, on=["kind", "name"]).fillna(dict.fromkeys(own, 0)).astype(dict.fromkeys(own, int))


def _flipped_texts(whole: Scored, by: str) -> pd.DataFrame:
    """`sum` of `size` texts flip. A text's swaps flip together, so it is texts that are counted."""
    return whole.swaps.groupby(["kind", by, "row"])["changed"].any().groupby(level=[0, 1]).agg(["sum", "size"])
