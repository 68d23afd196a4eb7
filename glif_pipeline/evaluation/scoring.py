"""Apply the metrics to a split of a corpus, under the names that the report uses."""

import re

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import Card, Corpus
from glif_pipeline.evaluation import metrics
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.evaluation.outcomes import Outcomes


def core_metrics(found: Outcomes, card: Card) -> dict[str, float]:
    """Those that validation has too."""

    def consistency(swaps: pd.DataFrame) -> float:
        return metrics.consistency(swaps["row"], swaps["changed"])

    rows, pairs, probes = found.rows, found.pairs, found.probes
    swapped = rows[rows["swapped"]]
    kinds = card.kinds if len(card.kinds) > 1 else []
    scores = metrics.defined(
        balanced_accuracy=metrics.balanced_accuracy(rows["label"], rows["correct"]),
        balanced_accuracy_swapped=metrics.balanced_accuracy(swapped["label"], swapped["correct"]),
        fair_accuracy=metrics.balanced_accuracy(rows["label"], rows["correct_with_swaps"]),
        consistency=consistency(pairs),
        consistency_unseen=consistency(pairs[pairs["unseen"]]),
        consistency_never_listed=consistency(found.never_listed),
        logit_gap=metrics.logit_gap(pairs["row"], found.logits(pairs["twin"]), found.logits(pairs["input"])),
        **{kind_metric(kind): consistency(pairs[pairs["kind"] == kind]) for kind in kinds},
    )
    return scores | metrics.probe_metrics(probes["after"], probes["before"], card.positive)


def kind_metric(kind: str) -> str:
    """The name of the consistency under one kind of swap. MLflow takes few signs in a name."""
    return "consistency_under_" + re.sub(r"\W", "_", kind)


def memberships(rows: pd.DataFrame, corpus: Corpus) -> dict[str, pd.DataFrame]:
    """For groups, terms and annotated identities: a line (row, name) for each that one of these rows belongs to."""

    def members(positions: np.ndarray, codes: np.ndarray, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame({"row": positions, "name": np.array(names, object)[codes]})

    groups, annotated = rows["group"].to_numpy(), corpus.annotations.loc[rows.index]
    annotated_rows, columns = np.nonzero(annotated.to_numpy(bool))
    mentions = corpus.mentions[corpus.mentions["row"].isin(rows.index)]
    return {
        "group": members(np.flatnonzero(groups >= 0), groups[groups >= 0], corpus.card.groups),
        "term": members(rows.index.get_indexer(mentions["row"]), mentions["term"].to_numpy(), corpus.card.terms),
        "annotation": members(annotated_rows, columns, list(annotated.columns)),
    }


def recalls(rows: pd.DataFrame, members: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """kind, name, label, count and recall, for each class within each of `memberships`."""
    cells = {kind: metrics.recalls(rows["label"], rows["correct"], table) for kind, table in members.items()}
    return pd.concat(cells, names=["kind"]).reset_index("kind").reset_index(drop=True)


def group_metrics(cells: pd.DataFrame, positive: int | None, min_size: int) -> dict[str, float]:
    """Over the cells of `recalls` that have `min_size` rows or more."""
    large = cells[cells["count"] >= min_size]
    scores = metrics.group_accuracies(large[large["kind"] == "group"]) | {"small_groups": len(cells) - len(large)}
    for kind in ("term", "annotation") if positive is not None else ():
        rates = metrics.true_rates(large[large["kind"] == kind], positive)
        scores |= {f"{name}_{kind}s": rate for name, rate in rates.items()}
    return scores


def score_metrics(
    found: Outcomes, members: dict[str, pd.DataFrame], calibration: Calibration, positive: int | None, min_size: int
) -> dict[str, float]:
    """Calibration; and for two classes the error rates and AUCs, over the most particular identities that there are."""
    rows, logits = found.rows, found.logits(found.rows["input"])
    error = metrics.calibration_error(rows["label"], calibration.probabilities(logits))
    scores = metrics.defined(calibration_error=error)
    if logits.shape[1] == 2:
        scores |= metrics.defined(auc=metrics.auc(rows["label"] == 1, logits[:, 1] - logits[:, 0]))
    if positive is None:
        return scores
    truth, odds = rows["label"] == positive, logits[:, positive] - logits[:, 1 - positive]
    identities = next((members[kind] for kind in ("annotation", "term") if len(members[kind])), members["group"])
    scores |= metrics.error_rates(truth, rows["prediction"] == positive)
    return scores | metrics.mean_bias_aucs(metrics.bias_aucs(truth, odds, identities), min_size)
