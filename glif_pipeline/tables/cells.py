"""Cells as text, and text as numbers, the same way for every format."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glif_pipeline.runtime.errors import GlifError

NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_MAYBE_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
# What a spreadsheet would run. Apostrophes before it count too, so that `restored` can tell ours from a text's own.
_FORMULA = re.compile(f"'*(?!{NUMBER}\\Z)[-=+@\t\r\n]")


def as_text(value: Any) -> str:
    """A typed cell as a CSV file would hold it: nothing is "", and 1.0 is "1"."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8")
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return ""
        if float(value).is_integer() and abs(float(value)) < 1e16:
            return str(int(value))
    return str(value)


def as_texts(cells: pd.Series) -> pd.Series:
    if not isinstance(cells.dtype, pd.StringDtype):
        if cells.dtype == object:
            nested = cells.map(lambda cell: isinstance(cell, list | dict))
            refuse_cells(nested, cells, str(cells.name), "is a list or an object. Give one value in each cell.")
        # Through the array, a float32 0.1 stays "0.1".
        cells = pd.Series([as_text(cell) for cell in cells.array], cells.index, dtype="str")
    # The line ends of CSV are read as line feeds, so those of the other formats are too.
    return cells.str.replace("\r\n?", "\n", regex=True) if cells.str.contains("\r").any() else cells


def defused(value: Any) -> Any:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value


def undefused(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def restored(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of text, without the apostrophes that `defused` adds."""
    for name in frame:
        if (marked := frame[name].str.startswith("'")).any():
            frame.loc[marked, name] = frame.loc[marked, name].map(undefused)
    return frame


def without_blank_rows(table: pa.Table | pa.RecordBatch) -> Any:
    blank = np.arange(len(table))
    for column in table.columns:
        if not len(blank):
            return table
        cells = column if len(blank) == len(table) else column.take(blank)
        if cells.type in (pa.string(), pa.large_string()):
            empty = pc.or_(pc.utf8_is_space(cells), pc.equal(cells, "")).fill_null(True)
        else:
            empty = cells.is_null(nan_is_null=True)
        blank = blank[empty.to_numpy(zero_copy_only=False)]
    return table.take(np.delete(np.arange(len(table)), blank)) if len(blank) else table


def is_blank(value: Any) -> bool:
    return not as_text(value).strip()


def refuse_cells(bad: pd.Series, cells: pd.Series, column: str, problem: str) -> None:
    """Raise an error that names the first cell marked as bad, if there is one."""
    if bad.any():
        first = int(bad.to_numpy().argmax())
        more = f" The same holds for {bad.sum() - 1:,} more." if bad.sum() > 1 else ""
        value = str(cells.iloc[first])[:80]
        raise GlifError(f"Column {column!r}, data row {cells.index[first] + 1}: {value!r} {problem}{more}")


def to_numbers(cells: pd.Series, column: str) -> np.ndarray:
    """Text cells as float64, with NaN for an empty one.

    A decimal comma is accepted, but "1,234" only where another cell shows that this column's commas are
    decimal. The index of `cells` counts data rows from 0, as `read_table` gives it.
    """
    text = cells.astype("str").fillna("").str.strip().str.replace("−", "-")
    filled = text != ""
    problem = "is not a number. Write it like 0.25, or leave the cell empty."
    refuse_cells(filled & ~text.str.fullmatch(NUMBER), cells, column, problem)
    comma = text.str.contains(",", regex=False)
    if comma.any():
        point = text.str.contains(".", regex=False)
        doubtful = text.str.fullmatch(_MAYBE_THOUSANDS)
        commas_decimal = (comma & ~doubtful).any() and not (point & ~doubtful).any()
        ambiguous = doubtful & (point if commas_decimal else comma)
        problem = "is ambiguous: the mark could be decimal or for thousands. Use decimal points throughout."
        refuse_cells(ambiguous, cells, column, problem)
        text = text.str.replace(",", ".")
    numbers = text.where(filled, "nan").astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
    refuse_cells(pd.Series(np.isinf(numbers)), cells, column, "is too large a number.")
    return numbers.copy()
