"""Cells as text, and text as numbers, the same way for every format."""

import math
from typing import Any

import numpy as np
import pandas as pd

from glif_pipeline.runtime.errors import GlifError

NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_MAYBE_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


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
        if value.is_integer() and abs(float(value)) < 1e16:
            return str(int(value))
    return str(value)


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
