"""From a column as people fill it in to class names, with the rows that have no label told apart."""

import re
from collections.abc import Iterable

import pandas as pd

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import NUMBER, refuse_cells, to_numbers
from glif_pipeline.tables.headers import folded

MAX_CLASSES = 1_000

# What pandas, R, databases and spreadsheets write for a missing value.
_MISSING = {"", "na", "n/a", "<na>", "nan", "null", "\\n", "?", "unlabelled", "unlabeled"}
_MISSING |= {"#n/a", "#nv", "#null!", "#value!", "#ref!", "#div/0!", "#name?", "#num!"}
# Beside words these may be classes, as in "racism, sexism, none".
_MISSING_NUMBERS = {"none", "unknown", "missing", "-", "."}
_SENTINELS = {"-1", "-9", "-99", "-100", "-999", "-9999"}
_THREE_WAY = re.compile("sentiment|polarity|stance|valence")
_YES_OR_NO = re.compile("toxic|hate|abus|offens|obscene|insult|threat|spam|^is[_ ]")
# One or two zeros only, since "1,000" may well be a thousand.
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0+|,00?)")

Labels = Iterable[str | int]


def clean_labels(
    cells: pd.Series, unlabelled: Labels | None = None, threshold: float | None = None, keep: Labels | None = None
) -> pd.Series:
    """Class names, and "" where a row has none. With a `threshold`, scores become "1" from it up, and else "0".

    `cells` is a column of `read_table`. `unlabelled` adds to the values that mean no label; those in `keep` never do.
    """
    column, keys = str(cells.name), {cell: _key(cell) for cell in cells.unique()}
    missing = _markers(set(keys.values()), column, {*map(_key, unlabelled or ())}, {*map(_key, keep or ())}, threshold)
    present = cells[~cells.isin([cell for cell, key in keys.items() if key in missing])]
    if threshold is None:
        labels = merge_spellings(present)[0]
        _check_classes(labels, present, column)
    else:
        labels = pd.Series(to_numbers(present, column) >= threshold, present.index).map({False: "0", True: "1"})
    return labels.astype("str").reindex(cells.index, fill_value="").rename(cells.name)


def _markers(values: set[str], column: str, unlabelled: set[str], keep: set[str], threshold: float | None) -> set[str]:
    """Those of a column's values that mean no label."""
    missing = (_MISSING - keep) | unlabelled | {""}
    others = values - missing - _MISSING_NUMBERS
    if others and all(re.fullmatch(f"{NUMBER}|true|false", value) for value in others):
        missing |= _MISSING_NUMBERS - keep
    real = values - missing - _SENTINELS
    if any(re.fullmatch(NUMBER, value) and value.startswith("-") for value in real):
        return missing  # A scale with negative values.
    missing |= _SENTINELS - keep - {"-1"}
    if "-1" not in values - missing - keep or real <= {"1", "+1"} or (threshold is not None and threshold <= 0):
        return missing
    if real <= {"0", "1", "+1"} and not _YES_OR_NO.search(folded(column)):
        if _THREE_WAY.search(folded(column)) or "+1" in real:
            return missing
        raise GlifError(
            f"Column {column!r} holds -1 beside {' and '.join(sorted(real))}. That may be a class, as in sentiment, "
            "or mark the rows without a label. Say which: --keep-labels=-1, or --unlabelled=-1 "
            "(in Python or params.yaml, `keep_labels` or `unlabelled`, as [-1])."
        )
    return missing | {"-1"}


def _check_classes(labels: pd.Series, cells: pd.Series, column: str) -> None:
    numeric = labels.astype("str").str.fullmatch(NUMBER)
    if len(labels) and numeric.mean() > 0.5:
        problem = "looks like a score, not a class. Give --threshold, such as 0.5, to make two classes of scores."
        refuse_cells(numeric & labels.str.contains("[.,eE]"), cells, column, problem)
    if (count := labels.nunique()) > MAX_CLASSES:
        raise GlifError(
            f"Column {column!r} has {count:,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check that it is the label column; if it holds scores, give --threshold."
        )


def merge_spellings(cells: pd.Series) -> tuple[pd.Series, int]:
    """Each cell in the commonest spelling of its value, and how many cells were spelled otherwise."""
    counts = cells.value_counts()
    tidy = counts.index.to_series().map(_tidy)
    commonest: dict[str, str] = {}
    # Ties go by the alphabet, so that the order of the rows does not matter.
    for spelling in counts.groupby(tidy).sum().sort_values(ascending=False, kind="stable").index:
        commonest.setdefault(folded(spelling), spelling)
    names = tidy.map(lambda spelling: commonest[folded(spelling)])
    spelled_alike = counts.groupby(names).max()
    merged = (counts.groupby(names).sum() - spelled_alike).drop("", errors="ignore").sum()
    return cells.map(names), int(merged)


def _tidy(spelling: str) -> str:
    spelling = " ".join(spelling.replace("−", "-").split())
    whole = _WHOLE_NUMBER.fullmatch(spelling)
    return whole[1] if whole else spelling


def _key(label: str | int) -> str:
    return folded(_tidy(str(label)))
