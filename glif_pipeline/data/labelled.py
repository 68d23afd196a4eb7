"""A table of labelled texts, checked and put in the one shape that the pipeline reads."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from glif_pipeline.data.labels import Labels, clean_labels, merge_spellings
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import refuse_cells, to_numbers
from glif_pipeline.tables.headers import folded
from glif_pipeline.tables.reading import read_table

MAX_GROUPS = 100
MEMBER_FROM = 0.5

_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "val", "valid", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


@dataclass(frozen=True)
class Columns:
    """Where a table keeps what. With a `threshold`, the label is a score, and 1 from that value up."""

    text: str
    label: str
    group: str | None = None
    split: str | None = None
    threshold: float | None = None
    annotations: tuple[str, ...] = ()
    #: Values of the label that mean "no label", beyond the usual ones, and usual ones that are classes here.
    unlabelled: Labels | None = None
    keep_labels: Labels | None = None


@dataclass(frozen=True)
class Labelled:
    """Labelled texts, and an account of what reading them changed.

    `rows` has `source_row`, `text`, `label`, `group` ("" if unknown) and `split` ("train", "validation" or
    "test"; "" throughout if the source has none). `annotations` has the same index and one Boolean column
    for each identity. `notes` maps a plain phrase to a count above zero.
    """

    rows: pd.DataFrame
    annotations: pd.DataFrame
    notes: dict[str, int]


def read_labelled(path: Path, columns: Columns) -> Labelled:
    """Read a file of labelled texts. Rows without a text or a label are dropped and counted."""
    roles = [name for name in (columns.text, columns.label, columns.group, columns.split) if name is not None]
    keys = [folded(name) for name in roles]
    if len(set(keys)) < len(keys):
        raise GlifError(
            f"The column {max(keys, key=keys.count)!r} is named twice. "
            "The text, label, group and split each need a column of their own."
        )
    table = read_table(path, [*roles, *columns.annotations])
    try:
        return _labelled(table, columns)
    except GlifError as error:
        raise GlifError(f"{path}: {error}") from None


def _labelled(table: pd.DataFrame, columns: Columns) -> Labelled:
    has_text = _filled(table[columns.text])
    notes = {"rows read": len(table), "rows dropped for an empty text": (~has_text).sum()}
    cells = table.loc[has_text, columns.label]
    labels = clean_labels(cells, columns.unlabelled, columns.threshold, columns.keep_labels)
    for marker, count in cells[labels == ""].str.strip().value_counts().sort_index().items():
        notes[f"rows dropped as unlabelled ({marker})" if marker else "rows dropped for a missing label"] = count
    table = table[(labels != "").reindex(table.index, fill_value=False)]
    if table.empty:
        raise GlifError(f"No row has both a text in {columns.text!r} and a label in {columns.label!r}.")

    rows = pd.DataFrame({"source_row": table.index, "text": table[columns.text]})
    rows["label"] = labels[table.index]
    if columns.threshold is None:
        notes["labels merged that differ only in case or spaces"] = merge_spellings(table[columns.label])[1]
    rows["group"] = rows["split"] = ""
    if columns.group is not None:
        rows["group"], notes["groups merged that differ only in case or spaces"] = _groups(table[columns.group])
        notes["rows with no group"] = (rows["group"] == "").sum()
    if columns.split is not None:
        rows["split"] = _splits(table[columns.split])
    members = {name: _members(table[name]) for name in columns.annotations}
    return Labelled(
        rows.reset_index(drop=True),
        pd.DataFrame(members, index=table.index).reset_index(drop=True),
        {phrase: int(count) for phrase, count in notes.items() if count},
    )


def _filled(cells: pd.Series) -> pd.Series:
    return (cells != "") & ~cells.str.isspace()  # Stripping would copy every text.


def _groups(cells: pd.Series) -> tuple[pd.Series, int]:
    groups, merged = merge_spellings(cells)
    if (count := groups[groups != ""].nunique()) > MAX_GROUPS:
        raise GlifError(
            f"Column {cells.name!r} has {count:,} groups, and the limit is {MAX_GROUPS}. "
            "Check that it is the group column, or merge its values into fewer groups."
        )
    return groups, merged


def _splits(cells: pd.Series) -> pd.Series:
    splits = cells.str.strip().str.lower().map(_SPLITS)
    problem = "is not a split. Give every row train, validation or test, or do not name a split column."
    refuse_cells(splits.isna(), cells, str(cells.name), problem)
    return splits


def _members(cells: pd.Series) -> pd.Series:
    shares = cells.str.strip().str.lower().map({"true": "1", "false": "0"}).fillna(cells)
    return pd.Series(to_numbers(shares, str(cells.name)) >= MEMBER_FROM, index=cells.index)
