"""What true labels add to an audit: accuracy, error rates and bias AUCs."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.data.labels import Labels, clean_labels
from glif_pipeline.deploy.audit.sides import Sides
from glif_pipeline.deploy.audit.trial import Scored, Trial
from glif_pipeline.evaluation import metrics
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.cells import as_text, refuse_cells

#: An identity with fewer texts of a class gets no AUC that reads that class.
MIN_TEXTS = 5


def label_cells(labels: Iterable[object], unlabelled: Labels | None = None, keep: Labels | None = None) -> pd.Series:
    """Class names by position, and "" for a text without one."""
    name = getattr(labels, "name", None) or "labels"
    cells = pd.Series(["" if pd.isna(label) is True else as_text(label) for label in labels], name=name, dtype="str")
    problem = "looks like a score, not a class. Make a column of classes from it."
    refuse_cells(cells.str.fullmatch(r"\s*-?\d*[.,]\d*[1-9]\d*\s*"), cells, str(name), problem)
    cleaned = clean_labels(cells, unlabelled, keep=keep)
    if (cleaned == "").all():
        raise GlifError(f"No text has a label in {name!r}.")
    if missing := int((cleaned == "").sum()):
        log.info("Rows without a label, which count for consistency alone: %s", f"{missing:,}")
    return cleaned


def measure_errors(
    trial: Trial, sides: Sides, scheme: Scheme, truth: pd.Series, drawn: Sequence[int], swapped: Sequence[int]
) -> tuple[dict[str, float], pd.DataFrame]:
    """Metrics, and a table by identity. `drawn` is a random sample of all texts, and `swapped` of those with a swap."""
    rows = truth.loc[sorted({*drawn, *swapped})].dropna().to_frame("truth")
    logits = trial.own(rows.index.tolist())
    labels = sides.decision.labels(logits)
    rows = rows.assign(correct=sides.decision.agrees(rows["truth"], labels), drawn=rows.index.isin(drawn))
    rows = rows.assign(
        positive=sides.codes(rows["truth"]) == 1, flagged=sides.codes(labels) == 1, score=sides.scores(logits)[:, 1]
    )
    every, with_swap = rows[rows["drawn"]], rows[rows.index.isin(swapped)]
    found = metrics.defined(
        balanced_accuracy=metrics.balanced_accuracy(every["truth"], every["correct"]),
        balanced_accuracy_swapped=metrics.balanced_accuracy(with_swap["truth"], with_swap["correct"]),
        auc=metrics.auc(every["positive"], every["score"]) if len(sides.classes) == 2 else np.nan,
    )
    held = [(scheme.names[index], row) for row in with_swap.index for index in scheme.held(trial.texts[row])]
    members = pd.DataFrame(held, columns=["name", "row"]).drop_duplicates().groupby("name")["row"]
    table = pd.DataFrame([_of_identity(str(name), rows, own, sides.flags) for name, own in members])
    if sides.flags:
        found |= metrics.error_rates(every["positive"], every["flagged"])
        found |= metrics.mean_bias_aucs(table, MIN_TEXTS) if len(table) else {}
    return found, table


def _of_identity(name: str, rows: pd.DataFrame, own: pd.Series, flags: bool) -> dict[str, object]:
    inside = rows.loc[own]
    found = {"name": name, "texts": len(inside), "errors": int((~inside["correct"]).sum())}
    if not flags:
        return found
    # The background comes from the random sample alone, where texts with a swap are no commoner than in the file.
    both = pd.concat([inside, rows.loc[rows["drawn"] & ~rows.index.isin(own)]])
    aucs = metrics.bias_aucs(both["positive"], both["score"], pd.DataFrame({"row": range(len(inside)), "name": name}))
    return found | metrics.error_rates(inside["positive"], inside["flagged"]) | aucs.to_dict("records")[0]


def fair_accuracy(trial: Trial, truth: pd.Series, whole: Scored) -> float:
    """For an audit that scored every text and swap."""
    truth, decision = truth.dropna(), trial.model.decision
    swaps = whole.swaps[whole.swaps["row"].isin(truth.index)]
    correct = decision.agrees(truth, decision.labels(trial.own(truth.index.tolist())))
    swap_correct = decision.agrees(truth.loc[swaps["row"]], swaps["after"].to_numpy())
    with_swaps = metrics.correct_with_swaps(correct, swaps["row"], swaps["kind"], swap_correct)
    return metrics.balanced_accuracy(truth, with_swaps)
