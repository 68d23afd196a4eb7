"""Train, validation and test, with no text or swap on two sides."""

from collections import Counter

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import SPLITS
from glif_pipeline.runtime.errors import GlifError

MIN_CLASS_SIZE = 5


def drop(rows: pd.DataFrame, unwanted: pd.Series, why: str, notes: Counter[str]) -> pd.DataFrame:
    if unwanted.any():
        notes[why] += int(unwanted.sum())
    return rows[~unwanted]


def _stratified(rows: pd.DataFrame, shares: list[float], seed: int) -> pd.Series:
    """Each class is dealt out in these shares, and its groups as evenly as their sizes allow."""
    shuffled = rows.sample(frac=1, random_state=seed)
    label, group = (pd.Series(pd.factorize(shuffled[name])[0], shuffled.index) for name in ("label", "group"))
    cells = label.groupby([label, group])
    place = ((cells.cumcount() + 0.5) / cells.transform("size")).groupby(label)
    quantile = (place.rank(method="first") - 0.5) / place.transform("size")
    cuts = np.cumsum(shares)[:-1] / sum(shares)
    return pd.Series(np.array(SPLITS)[np.searchsorted(cuts, quantile)], shuffled.index)


def split(rows: pd.DataFrame, shares: list[float], seed: int, notes: Counter[str]) -> pd.DataFrame:
    """`rows` has label, group, split, tokens and families (one a kind of swap). The result is sorted by split."""
    rows = drop(rows, rows.duplicated(["tokens", "label", "split"]), "duplicate rows dropped", notes)
    if conflicts := int(rows.duplicated(["tokens", "split"], keep=False).sum()):
        notes["rows kept whose text also has another label"] = conflicts
    if (rows["split"] == "").all():
        pool = rows["split"] == ""
    else:
        for needed in ("train", "test"):
            if not (rows["split"] == needed).any():
                raise GlifError(f"The split column has no '{needed}' rows.")
        pool = rows["split"] == "train"
        shares = [] if (rows["split"] == "validation").any() else shares[:2]
    sizes = rows["label"][pool].value_counts()
    small = rows["label"].map(sizes).fillna(0) < MIN_CLASS_SIZE
    names = sorted(set(rows["label"][small]))
    listed = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
    rows = drop(rows, small, f"rows dropped in classes too small to split ({listed})", notes)
    if rows["label"].nunique() < 2:
        raise GlifError(
            f"At least two classes need {MIN_CLASS_SIZE} or more distinct texts to train on. "
            f"Too small: {listed or 'none'}. Large enough: {', '.join(set(rows['label'])) or 'none'}."
        )
    if shares:
        rows = rows.assign(split=_stratified(rows[pool[rows.index]], shares, seed)).fillna({"split": "test"})
    order = rows["split"].map(SPLITS.index)
    leaks = pd.Series(False, rows.index)
    for keys in (rows["tokens"], *zip(*rows["families"], strict=True)):
        leaks |= order < order.groupby(pd.Series(keys, rows.index)).transform("max")
    rows = drop(rows, leaks, "rows dropped because they, or a swap of them, are in a later split", notes)
    for name in SPLITS:
        if not (rows["split"] == name).any():
            raise GlifError(f"No row is left in the {name} split: the texts are copies or swaps of each other.")
    if lost := set(rows["label"]) - set(rows["label"][rows["split"] == "train"]):
        raise GlifError(f"Every training text of class {min(lost)!r} is a copy or a swap of a held-out text.")
    return rows.loc[order[rows.index].sort_values(kind="stable").index]
