"""Reading and writing xlsx."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any

import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import as_text, is_blank
from glif_pipeline.tables.headers import HEADER_SEARCH_ROWS, Wanted

MAX_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767
# XML cannot hold control characters, so xlsx spells them _x000B_, and escapes text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_workbook(stream: IO[bytes], wanted: Wanted, path: Path) -> pd.DataFrame:
    """The one sheet that has the wanted columns."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and charts that it skips
        with closing(_load(stream, path, data_only=False)) as book:
            title, number, header = _find_header(book, stream, wanted, path)
            positions = wanted.locate(header, f"{path}, sheet {title!r}, row {number}")
            picked = [
                [row[i] if i < len(row) else None for i in positions.values()]
                for row in islice(_rows(book[title], stream, path), number, None)
                if not all(map(is_blank, row))
            ]
    return pd.DataFrame(picked, columns=list(positions), dtype=object)


def write_workbook(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    if len(frame) > MAX_ROWS:
        raise GlifError(f"An xlsx sheet holds {MAX_ROWS:,} rows, not {len(frame):,}. Write .csv or .parquet.")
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


def _load(stream: IO[bytes], path: Path, *, data_only: bool) -> Any:
    try:
        return openpyxl.load_workbook(stream, read_only=True, data_only=data_only)
    except KeyError as error:
        raise GlifError(f"{path} is not an xlsx workbook. Save it again as xlsx or CSV.") from error


def _find_header(book: Any, stream: IO[bytes], wanted: Wanted, path: Path) -> tuple[str, int, list[str]]:
    matches, seen = [], []
    for sheet in book.worksheets:
        head = [list(map(as_text, row)) for row in islice(_rows(sheet, stream, path), HEADER_SEARCH_ROWS)]
        seen += head
        headers = [(sheet.title, number, row) for number, row in enumerate(head, 1) if wanted.is_header(row)]
        matches += headers[:1]
    if not matches:
        raise wanted.missing(seen, str(path))
    if len(matches) > 1:
        titles = ", ".join(repr(title) for title, _, _ in matches)
        raise GlifError(f"{path}: the sheets {titles} all have these columns. Save the one to read by itself.")
    return matches[0]


def _rows(sheet: Any, stream: IO[bytes], path: Path) -> Iterator[list[Any]]:
    """Each row's values, a formula giving its saved result.

    A formula with no saved result was written by a program that took a text starting with "=" for one,
    so it is read as that text.
    """
    sheet.reset_dimensions()  # Some programs record a size that would cut the sheet short.
    results = None
    for number, row in enumerate(sheet.iter_rows()):
        if results is None and any(cell.data_type == "f" for cell in row):
            saved = _load(stream, path, data_only=True)[sheet.title]
            saved.reset_dimensions()
            results = islice(saved.iter_rows(), number, None)
        values = [
            cell.value if result.value is None and result.data_type == "n" else result.value
            for cell, result in zip(row, next(results) if results else row, strict=True)
        ]
        yield [unescape(value) if isinstance(value, str) else value for value in values]
