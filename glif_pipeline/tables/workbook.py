"""Reading and writing xlsx."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import as_text, is_blank
from glif_pipeline.tables.formats import unzipped_size
from glif_pipeline.tables.headers import HEADER_SEARCH_ROWS, Row, Wanted
from glif_pipeline.tables.limits import Budget, check_shape

SHEET_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767
# XML cannot hold control characters, so xlsx spells them _x000B_, and escapes text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_workbook(data: bytes, wanted: Wanted, path: Path) -> Iterator[pd.DataFrame]:
    """The one sheet that has the wanted columns."""
    Budget(path).spend(unzipped_size(io.BytesIO(data)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and charts that it skips
        sheets = {sheet.title: _rows(sheet, data, path) for sheet in _load(data, path, data_only=False).worksheets}
        heads = {title: list(islice(rows, HEADER_SEARCH_ROWS)) for title, rows in sheets.items()}
        title, header = _find_header(heads, wanted, path)
        positions = wanted.locate(header.cells, f"{path}, sheet {title!r}, row {header.end}")
        rows = chain(heads[title][header.end :], sheets[title])
        picked = [[row.get(i) for i in positions.values()] for row in rows if not all(map(is_blank, row.values()))]
    yield pd.DataFrame(picked, columns=list(positions), dtype=object)


def write_workbook(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    if len(frame) > SHEET_ROWS:
        raise GlifError(f"An xlsx sheet holds {SHEET_ROWS:,} rows, not {len(frame):,}. Write .csv or .parquet.")
    rows = [list(map(str, frame.columns)), *frame.astype(object).itertuples(index=False, name=None)]
    rows = [[_storable(value, number) for value in row] for number, row in enumerate(rows)]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    for row in rows:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # or "=A1" would be a formula and "#N/A" an error
        sheet.append(cells)
    book.save(stream)


def _storable(value: Any, number: int) -> Any:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    # A spreadsheet keeps 15 digits, which would corrupt a long identifier.
    if isinstance(value, int | float) and abs(value) < 1e15:
        return value
    if hasattr(value, "isoformat") and getattr(value, "tzinfo", None) is None:
        return value
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text) > MAX_CELL_LENGTH:
        raise GlifError(
            f"Data row {number} has a text of {len(text):,} characters, and an xlsx cell holds "
            f"{MAX_CELL_LENGTH:,}. Write .csv or .parquet."
        )
    return text


def _load(data: bytes, path: Path, *, data_only: bool) -> Any:
    try:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
    except KeyError as error:
        raise GlifError(f"{path} is not an xlsx workbook. Save it again as xlsx or CSV.") from error


def _find_header(heads: dict[str, list[dict[int, Any]]], wanted: Wanted, path: Path) -> tuple[str, Row]:
    sheets = {}
    for title, head in heads.items():
        width = 1 + max((i for row in head for i in row), default=0)
        sheets[title] = [Row([as_text(row.get(i)) for i in range(width)], n, n + 1) for n, row in enumerate(head)]
    matches, errors = {}, {}
    for title, rows in sheets.items():
        try:
            matches[title] = wanted.find([rows], f"{path}, sheet {title!r}", lambda row: f"row {row.end}")
        except GlifError as error:
            errors[sum(row.filled for row in rows)] = error
    if not matches:
        raise errors[max(errors)] if errors else wanted.missing([], str(path))
    if len(matches) > 1:
        titles = ", ".join(map(repr, matches))
        raise GlifError(f"{path}: the sheets {titles} all have these columns. Save the one to read by itself.")
    return matches.popitem()


def _rows(sheet: Any, data: bytes, path: Path) -> Iterator[dict[int, Any]]:
    """Each row's values by their column, a formula giving its saved result.

    A formula with no saved result was written by a program that took a text starting with "=" for one,
    so it is read as that text.
    """
    sheet.reset_dimensions()  # Some programs record a size that would cut the sheet short.
    results, budget = None, Budget(path)
    for number, row in enumerate(sheet.iter_rows()):
        check_shape(path, number, len(row) if number == 0 else 1)
        if results is None and any(cell.data_type == "f" for cell in row):
            saved = _load(data, path, data_only=True)[sheet.title]
            saved.reset_dimensions()
            results = islice(saved.iter_rows(), number, None)
        values = {}
        for i, (cell, result) in enumerate(zip(row, next(results) if results else row, strict=True)):
            value = cell.value if result.value is None and result.data_type == "n" else result.value
            if value is not None:
                values[i] = unescape(value) if isinstance(value, str) else value
        # A few bytes can stand for thousands of empty cells, or repeat a long shared text.
        budget.spend(8 * len(row) + sum(len(value) for value in values.values() if isinstance(value, str)))
        yield values
