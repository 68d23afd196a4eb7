"""CSV and TSV, parsed by Arrow.

Arrow accepts an unclosed quote, and cannot name a line. So each row is first matched against the header's shape.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import undefused, without_blank_rows
from glif_pipeline.tables.headers import HEADER_SEARCH_ROWS, Row, Wanted
from glif_pipeline.tables.limits import MAX_COLUMNS, MAX_ROW_BYTES, check_shape, too_long

_NO_SEPARATOR = "\x1f"  # In a file of one column, a comma is part of the text.
_BOM = "\ufeff".encode()


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # typed by hand, with a space after each separator

    @cached_property
    def cell(self) -> bytes:
        plain = f"[^{re.escape(self.separator)}\n]*+"
        return (" *+" * self.spaced + (f'(?:"[^"]*+(?:""[^"]*+)*"|(?!"){plain})' if self.quoted else plain)).encode()

    @cached_property
    def gap(self) -> bytes:
        return re.escape(self.separator).encode()

    def split(self, data: bytes, start: int) -> tuple[list[str], int]:
        """The cells of the row at `start`, and where it ends. No cells if its quotes are wrong."""
        pattern, cells, end = re.compile(b"(%b)(%b|\n)" % (self.cell, self.gap)), [], start
        while found := pattern.match(data, end, start + MAX_ROW_BYTES):
            cell, end = found[1].decode().lstrip(" " * self.spaced), found.end()
            cells.append(cell[1:-1].replace('""', '"') if self.quoted and cell[:1] == '"' else cell)
            if found[2] == b"\n" or len(cells) > MAX_COLUMNS:
                return cells, end
        return [], data.index(b"\n", start) + 1


@dataclass(frozen=True)
class _Scan:
    """How far the rows fit the header in one dialect, and where the first row of several lines starts."""

    dialect: _Dialect
    width: int
    end: int
    spanning: int | None


def read_delimited(data: bytes, kind: str, wanted: Wanted, path: Path) -> Iterator[pd.DataFrame]:
    file = _File(data, path, _find_header(data, wanted, path))
    check_shape(path, 0, len(file.header.cells))
    positions = wanted.locate(file.header.cells, file.where(file.header.start))
    scan = file.checked(kind)
    dialect, body = scan.dialect, pa.py_buffer(data)[file.header.end :]
    if dialect.spaced:
        body = pa.py_buffer(re.sub(b" *+(%b(?:%b|\n))" % (dialect.cell, dialect.gap), rb"\1", body.to_pybytes()))
    names = list(map(str, range(scan.width)))
    reader = csv.open_csv(
        body or pa.py_buffer(b"\n"),
        csv.ReadOptions(column_names=names, block_size=MAX_ROW_BYTES + 2, use_threads=False),
        csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char='"' if dialect.quoted else False,
            newlines_in_values=True,
            invalid_row_handler=lambda _: "skip",  # After the scan, only a blank line can have another width.
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    yield pd.DataFrame(columns=list(positions), dtype="str")
    for batch in map(without_blank_rows, reader):
        yield pd.DataFrame({name: batch[i].to_pandas() if i < scan.width else "" for name, i in positions.items()})


def _line(data: bytes, offset: int) -> str:
    return "line " + str(data.count(b"\n", 0, offset) + 1)


def _find_header(data: bytes, wanted: Wanted, path: Path) -> Row:
    if data.find(b"\n") >= MAX_ROW_BYTES:
        raise too_long(f"{path}, line 1")
    declared = re.match(rb'(?i)"?sep=([ -!#-~\t])"?[^\w\n]*\n', data)

    def rows(separator: str) -> Iterator[Row]:
        start, dialect = declared.end() if declared else 0, _Dialect(separator, spaced=separator != " ")
        while start < min(len(data), MAX_ROW_BYTES):
            cells, end = dialect.split(data, start)
            yield Row(list(map(undefused, cells)), start, end, separator)
            start = end

    separators = declared[1].decode() if declared else ",;\t|"
    readings = [list(islice(rows(separator), HEADER_SEARCH_ROWS)) for separator in separators]
    return wanted.find(readings, str(path), lambda row: _line(data, row.start))


@dataclass(frozen=True)
class _File:
    data: bytes
    path: Path
    header: Row

    def where(self, offset: int) -> str:
        return f"{self.path}, {_line(self.data, offset)}"

    @property
    def header_line(self) -> bytes:
        return self.data[self.header.start : self.header.end]

    def checked(self, kind: str) -> _Scan:
        """The reading in which every row fits the header."""
        single, line = len(self.header.cells) == 1, self.header_line.decode().rstrip(" \n")
        separator = _NO_SEPARATOR if single else self.header.separator
        dialect = _Dialect(separator, spaced=line.count(separator) == line.count(f"{separator} ") > 0)
        scan = self._scan(dialect)
        # Such files are often written without quoting, and a text in them may start with a quote.
        may_be_plain = (kind != "csv" if single else separator in "\t|") and '"' not in line
        if may_be_plain and (scan.end < len(self.data) or scan.spanning):
            plain = self._scan(replace(dialect, quoted=False))
            if scan.spanning and scan.end == plain.end == len(self.data):
                raise GlifError(
                    f"{self.where(scan.spanning)}: a double quote here may open a text of several lines, or be part "
                    "of a text of one line; the file fits both readings. If it is part of the text, put quotes around "
                    'that cell and write each quote inside it twice (""). If not, put quotes around each column name.'
                )
            scan = max(scan, plain, key=lambda reading: reading.end)
        if scan.end < len(self.data):
            raise self._misfit(scan)
        return scan

    def _scan(self, dialect: _Dialect) -> _Scan:
        data, start, columns = self.data, self.header.end, len(self.header.cells)
        named = max(i for i, cell in enumerate(self.header.cells) if cell.strip()) + 1
        # Some programs end every data row, or only the header, with a separator.
        filled = re.compile(b"[^\n]").search(data, start)
        first = dialect.split(data, filled.start())[0] if filled else []
        width = len(first) if len(first) >= named and any(first) and not any(first[columns:]) else columns
        cells = b"%b(?:%b%b){%d}" % (dialect.cell, dialect.gap, dialect.cell, min(width, columns) - 1)
        ending = (dialect.gap + b" *") * (width - columns)
        row_or_blank = re.compile(b'%b%b\n|(?:""|[ \t]|%b){0,%d}\n' % (cells, ending, dialect.gap, MAX_COLUMNS))
        repeats = (self.header_line, _BOM + self.header_line) if named > 1 else ()
        rows, spanning = 0, None
        while found := row_or_blank.match(data, start, start + MAX_ROW_BYTES):
            if data.startswith(repeats, start):
                raise GlifError(f"{self.where(start)}: the header appears again. Remove this line.")
            if spanning is None and data.find(b"\n", start) + 1 < found.end():
                spanning = start
            start, rows = found.end(), rows + 1
            if rows % 10_000 == 0:
                check_shape(self.path, rows - 1, width)
        check_shape(self.path, rows - 1, width)  # `as_utf8` has added a blank line.
        return _Scan(dialect, width, start, spanning)

    def _misfit(self, scan: _Scan) -> GlifError:
        where = self.where(scan.end)
        if self.data.find(b"\n", scan.end) - scan.end >= MAX_ROW_BYTES:
            return too_long(where)
        if cells := scan.dialect.split(self.data, scan.end)[0]:
            return GlifError(
                f"{where}: the header has {len(self.header.cells)} cells and this row {len(cells)}. Give each row "
                f"every column, and put double quotes around a text that holds {scan.dialect.separator!r} "
                "or a line break."
            )
        return GlifError(
            f"{where}: a double quote opens a cell and is not closed at that cell's end, within the limit of "
            f'{MAX_ROW_BYTES / 1e6:g} MB. Put quotes around the whole cell, and write each quote inside it twice ("").'
        )
