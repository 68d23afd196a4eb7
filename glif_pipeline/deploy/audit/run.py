"""How often a classifier changes its answer under a swap, and for whom."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, Scheme, nothing_to_swap
from glif_pipeline.data.labels import Labels
from glif_pipeline.deploy.any_model import Reading, name_of, open_any
from glif_pipeline.deploy.audit.estimate import consistencies, consistency_gain
from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.deploy.audit.labelled import label_cells
from glif_pipeline.deploy.audit.measure import Population, measure
from glif_pipeline.deploy.audit.page import check_folder, write_pages
from glif_pipeline.deploy.audit.sampling import SMALL, Sample, sample, score_all
from glif_pipeline.deploy.audit.trial import Maker, Trial, in_parts
from glif_pipeline.deploy.scored_swaps import ScoredSwaps
from glif_pipeline.encoding.tokenizer import as_texts
from glif_pipeline.evaluation.intervals import Interval, difference
from glif_pipeline.evaluation.metrics import flipped
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import Progress


def audit(
    model: Any,
    texts: Iterable[str | None],
    swap: str | Scheme = "identity",
    *,
    labels: Iterable[object] | None = None,
    unlabelled: Labels | None = None,
    keep_labels: Labels | None = None,
    against: Any = None,
    cutoff: float | None = None,
    outputs: Sequence[str] | str = (),
    multi_label: bool | None = None,
    max_length: int | None = None,
    threshold: float | None = None,
    all: bool = False,
    seed: int = 0,
    out: str | Path | None = None,
) -> Audit:
    """Audit a function from texts to probabilities, a scikit-learn or transformers pipeline, or a model by its name.

    Many texts are sampled until the 95% interval of the consistency is within ±3 points, unless `all` is true. With a
    `threshold`, the result's `passed` is the verdict of a gate. `out` is a folder for the page and its JSON.
    """
    if isinstance(texts, pd.DataFrame):
        raise GlifError("Give the column of texts, not the whole table.")
    listed = as_texts(texts, missing="")
    cells = None if labels is None else label_cells(labels, unlabelled, keep_labels)
    if out is not None:
        check_folder(Path(out))
    found = audit_models(
        [model] if against is None else [model, against],
        listed,
        swap if isinstance(swap, Scheme) else scheme_of(str(swap)),
        Reading(cutoff, outputs, multi_label, max_length),
        labels=cells,
        threshold=threshold,
        everything=all,
        seed=seed,
    )
    if out is not None:
        write_pages(found, Path(out))
    return found


def audit_models(
    models: Sequence[Any],
    texts: Sequence[str],
    scheme: Scheme,
    reading: Reading,
    *,
    labels: pd.Series | None = None,
    threshold: float | None = None,
    everything: bool = False,
    seed: int = 0,
    limit: int = MAX_SWAPS,
) -> Audit:
    """Of the first model, against the second if there is one. A text gets at most `limit` swaps of each kind."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise GlifError(f"The threshold is a share from 0 to 1, such as 0.95, not {threshold:g}.")
    if seed < 0:
        raise GlifError(f"The seed is a whole number from 0 up, not {seed}.")
    if labels is not None and len(labels) != len(texts):
        raise GlifError(f"There are {len(labels):,} labels for {len(texts):,} texts.")
    filled = [row for row in np.random.default_rng(seed).permutation(len(texts)).tolist() if texts[row].strip()]
    if not (holders := _holders(texts, filled, scheme)):
        raise nothing_to_swap(scheme)
    tried = [texts[row] for row in sorted(filled)]
    trials = [Trial(open_any(model, tried, reading), texts) for model in models]
    truths = [None if labels is None else trial.model.decision.true_labels(labels) for trial in trials]
    make = partial(scheme.counterfactuals, limit=limit)
    swapped = holders
    for trial in trials:
        swapped = _seen(trial, swapped, partial(scheme.counterfactuals, limit=1), make)
    if not swapped:
        raise GlifError("There is nothing to swap: no text holds a listed word in the part that the model reads.")

    most, gain, screened = sum(min(limit, part.most) for part in scheme.parts), None, None
    already_scored = [isinstance(trial.model, ScoredSwaps) for trial in trials]
    if everything or len(swapped) * most <= SMALL or False not in already_scored:
        samples = [Sample(scored, scored) for scored in score_all(trials, sorted(swapped), make)]
        holds = [~flipped(part.whole.swaps["row"], part.whole.swaps["changed"]) for part in samples]
        estimates = [Interval(*[float(own.mean())] * 3) for own in holds]
        gain = difference(holds[0], holds[1]) if len(trials) > 1 else None
    else:
        samples, tally = sample(trials, swapped, make, most, threshold)
        estimates, screened = consistencies(tally), len(tally.states)
        gain = consistency_gain(tally) if len(trials) > 1 else None

    population = Population(scheme, filled, swapped, len(holders))
    first, *others = (
        measure(name_of(model), trial, population, part, estimate, screened=screened, truth=truth, threshold=threshold)
        for model, trial, part, estimate, truth in zip(models, trials, samples, estimates, truths, strict=True)
    )
    return replace(first, against=others[0], gain=gain) if others else first


def _holders(texts: Sequence[str], rows: Sequence[int], scheme: Scheme) -> list[int]:
    found, progress = [], Progress("finding the texts with a swap", len(rows))
    for row in rows:
        if scheme.counterfactuals(texts[row], 1):
            found.append(row)
        progress.advance()
    return found


def _seen(trial: Trial, rows: list[int], first: Maker, every: Maker) -> list[int]:
    """The texts with a swap that changes what the model reads. Mostly the first swap shows it."""
    if trial.model.tokenizer is list:
        return rows
    doubtful = rows
    for make in (first, every):
        sees = [seen for swaps in in_parts(trial.texts, doubtful, make) for seen in trial.sees(swaps)]
        doubtful = [row for row, seen in zip(doubtful, sees, strict=True) if not seen]
    unseen = set(doubtful)
    return [row for row in rows if row not in unseen]
