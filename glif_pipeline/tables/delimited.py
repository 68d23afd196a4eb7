"""CSV and TSV.

The standard library's strict reader is used because the faster ones pad short rows, accept an unclosed
quote or cannot name the line, and each of those loses rows in silence.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.headers import HEADER_SEARCH_ROWS, Wanted

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # In a file of one column, a comma is part of the text.
_BATCH_ROWS = 10_000


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    separator: str
    line: int  # where it ends, counted from 1
    spaced: bool = False  # typed by hand, with a space after each separator


def read_delimited(lines: Iterator[str], wanted: Wanted, path: Path) -> pd.DataFrame:
    csv.field_size_limit(2**31 - 1)
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    header = _find_header(head, wanted, path)
    positions = wanted.locate(header.cells, f"{path}, line {header.line}")
    records = _records(chain(head[header.line :], lines), header, path)
    picked = ([cells[i] for i in positions.values()] for cells in records)
    # Python strings take several times the memory of packed ones, so only a batch of them lives at once.
    batches = [pd.DataFrame(columns=list(positions), dtype="str")]
    while batch := list(islice(picked, _BATCH_ROWS)):
        batches.append(pd.DataFrame(batch, columns=list(positions), dtype="str"))
    return pd.concat(batches, ignore_index=True)


def _find_header(head: list[str], wanted: Wanted, path: Path) -> _Header:
    declared = re.fullmatch(r'"?sep=([^"\n])"?\W*', head[0], re.IGNORECASE) if head else None
    rows = []
    for separator in declared[1] if declared else SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=separator != " ")
        rows += [_Header(cells, separator, reader.line_num) for cells in reader]
    rows.sort(key=lambda row: (row.line, -len(row.cells)))
    matches = [row for row in rows if wanted.is_header(row.cells)]
    if not matches:
        raise wanted.missing(_likely_headers(rows, wanted), str(path))
    first = matches[0]
    if len(first.cells) > 1:
        typed = head[first.line - 1]
        return replace(first, spaced=typed.count(first.separator) == typed.count(first.separator + " ") > 0)
    if rival := next((row for row in matches if len(row.cells) > 1), None):
        raise GlifError(
            f"{path}: line {first.line} and line {rival.line} could each be the header. "
            "Remove what stands above the header, or put the texts in double quotes."
        )
    return _Header(first.cells, _NO_SEPARATOR, first.line)


def _likely_headers(rows: list[_Header], wanted: Wanted) -> list[list[str]]:
    """For the error message: the first row of the commonest shape, and rows that hold a wanted name."""
    shapes = [(row.separator, len(row.cells)) for row in rows]
    filled = [i for i, row in enumerate(rows) if "".join(row.cells).strip()]
    wide = [i for i in filled if len(rows[i].cells) > 1]
    if not filled:
        return []
    likeliest = max(wide or filled, key=lambda i: shapes.count(shapes[i]))
    named = [row.cells for row in rows if any(Wanted((name,)).is_header(row.cells) for name in wanted.required)]
    return [*named[:1], rows[likeliest].cells]


def _records(lines: Iterable[str], header: _Header, path: Path) -> Iterator[list[str]]:
    """The data rows, each at least as wide as the header."""
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
    columns = len(header.cells)
    named = max(i for i, cell in enumerate(header.cells) if cell.strip()) + 1
    width = None
    line = header.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                # Some programs end every data row, or only the header, with a separator.
                if width is None:
                    width = len(cells) if len(cells) >= named and not any(cells[columns:]) else columns
                if len(cells) != width or any(cells[columns:]):
                    raise GlifError(
                        f"{path}, line {line}: the header has {columns} cells and this row {len(cells)}. "
                        f"Give each row every column, and put double quotes around a text that holds "
                        f"{header.separator!r} or a line break."
                    )
                if named > 1 and cells == header.cells:
                    raise GlifError(f"{path}, line {line}: the header appears again. Remove this line.")
                yield cells + [""] * (columns - width) if width < columns else cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise GlifError(
            f"{path}, line {line}: a double quote opens a cell and is not closed at that cell's end. "
            'Put quotes around the whole cell, and write each quote inside it twice ("").'
        ) from error
