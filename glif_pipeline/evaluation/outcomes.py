"""What a model did on each text of a split, on its swaps and on the probes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import NEVER_LISTED, PROBE, View
from glif_pipeline.evaluation.metrics import correct_with_swaps, flipped


@dataclass(frozen=True)
class Outcomes:
    #: The split's rows of the corpus, with prediction, correct and correct_with_swaps; and with swapped and flipped,
    #: also for the never-listed terms.
    rows: pd.DataFrame
    #: The split's pairs, and its probes. In both, `after` is the label of `input`, `before` that of `twin` (the text
    #: itself, or the neutral sentence), and `changed` whether they differ.
    pairs: pd.DataFrame
    probes: pd.DataFrame
    never_listed: pd.DataFrame
    _logits: np.ndarray
    _first: int

    def logits(self, inputs: pd.Series) -> np.ndarray:
        return self._logits[inputs.to_numpy(int) - self._first]


def outcomes(view: View, split: str, logits: np.ndarray, *, smoothed: bool = False) -> Outcomes:
    """`logits` has a row for each input of the split. A smoothing's graph holds no checks, so it gets none."""
    corpus = view.corpus
    first, labels = corpus.card.spans[split][0], logits.argmax(1)

    def label(inputs: pd.Series) -> np.ndarray:
        return labels[inputs.to_numpy(int) - first]

    def compared(table: pd.DataFrame) -> pd.DataFrame:
        before, after = label(table["twin"]), label(table["input"])
        return table.assign(before=before, after=after, changed=before != after)

    rows, pairs = corpus.rows[corpus.in_split(split)].drop(columns="split"), view.pairs(split)
    owners = rows.loc[pairs["row"]]
    pairs = compared(pairs.assign(twin=owners["input"].to_numpy(), unseen=view.unseen(pairs["term"])))
    checks = compared(corpus.checks[(corpus.checks["split"] == split) & (not smoothed)])
    probes, never_listed = (checks[checks["check"] == check] for check in (PROBE, NEVER_LISTED))

    rows["prediction"] = label(rows["input"])
    rows["correct"] = rows["prediction"] == rows["label"]
    swap_correct = pairs["after"] == owners["label"].to_numpy()
    rows["correct_with_swaps"] = correct_with_swaps(rows["correct"], pairs["row"], pairs["kind"], swap_correct)
    for suffix, swaps in (("", pairs), ("_never_listed", never_listed)):
        flips = flipped(swaps["row"], swaps["changed"])
        rows[f"swapped{suffix}"] = rows.index.isin(flips.index)
        rows[f"flipped{suffix}"] = flips.reindex(rows.index, fill_value=False)
    return Outcomes(rows, pairs, probes, never_listed, logits, first)
