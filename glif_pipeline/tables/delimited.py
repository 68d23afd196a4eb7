"""CSV and TSV, parsed by Arrow.

Arrow accepts an unclosed quote, and cannot name a line. So each row is first matched against the header's shape.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import undefused, without_blank_rows
from glif_pipeline.tables.headers import HEADER_SEARCH_ROWS, Row, Wanted
from glif_pipeline.tables.limits import MAX_COLUMNS, MAX_ROW_BYTES, MAX_ROWS, check_shape, too_long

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
    header, separator, first, start = _find_header(data, wanted, path)
    check_shape(path, 0, len(header))
    positions = wanted.locate(header, _line(data, first, path))
    line, mark = data[first:start].rstrip(b" \n"), separator.encode()
    dialect = _Dialect(separator, spaced=line.count(mark) == line.count(mark + b" ") > 0)
    scan = _scan(data, start, header, line, dialect, path)
    # Such files are often written without quoting, and a text in them may start with a quote.
    if separator in "\t|" or (len(header) == 1 and kind != "csv"):
        scan = _choose(scan, data, start, header, line, path)
    if scan.end < len(data):
        raise _misfit(data, scan, header, path)
    body = pa.py_buffer(data)[start:]
    if dialect.spaced:
        body = pa.py_buffer(re.sub(b" *+(%b(?:%b|\n))" % (scan.dialect.cell, dialect.gap), rb"\1", body.to_pybytes()))
    names, quote = list(map(str, range(scan.width))), scan.dialect.quoted and '"'
    reader = csv.open_csv(
        # The line feed keeps Arrow from refusing a table without rows.
        body if body.size else io.BytesIO(b"\n"),
        csv.ReadOptions(column_names=names, block_size=MAX_ROW_BYTES + 2, use_threads=False),
        # After the scan, only a blank line can have another width.
        csv.ParseOptions(delimiter=separator, quote_char=quote, newlines_in_values=True, invalid_row_handler=_skip),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    yield pd.DataFrame(columns=list(positions), dtype="str")
    for batch in map(without_blank_rows, reader):
        yield pd.DataFrame({name: batch[i].to_pandas() if i < scan.width else "" for name, i in positions.items()})


def _skip(_: object) -> str:
    return "skip"


def _line(data: bytes, offset: int, path: Path) -> str:
    number = data.count(b"\n", 0, offset) + 1
    return f"{path}, line {number}"


def _find_header(data: bytes, wanted: Wanted, path: Path) -> tuple[list[str], str, int, int]:
    """Its cells, its separator, and where it starts and ends."""

    def rows(separator: str) -> Iterator[Row]:
        start = declared.end() if declared else 0
        while start < min(len(data), MAX_ROW_BYTES):
            cells, end = _Dialect(separator, spaced=separator != " ").split(data, start)
            yield Row(list(map(undefused, cells)), start, end, separator)
            start = end

    if data.find(b"\n") >= MAX_ROW_BYTES:
        raise too_long(_line(data, 0, path))
    declared = re.match(rb'(?i)"?sep=([ -!#-~\t])"?[^\w\n]*\n', data)
    separators = declared[1].decode() if declared else ",;\t|"
    readings = [list(islice(rows(separator), HEADER_SEARCH_ROWS)) for separator in separators]
    header = wanted.find(readings, str(path), lambda row: "line %d" % (data.count(b"\n", 0, row.start) + 1))  # noqa: UP031
    return header.cells, header.separator if header.cells[1:] else _NO_SEPARATOR, header.start, header.end


def _scan(data: bytes, start: int, header: list[str], header_line: bytes, dialect: _Dialect, path: Path) -> _Scan:
    blank = re.compile(b'(?:""|[ \t]|%b)*?\n' % dialect.gap)
    columns, named = len(header), max(i for i, cell in enumerate(header) if cell.strip()) + 1
    # Some programs end every data row, or only the header, with a separator.
    first = dialect.split(data, start)[0] if start < len(data) else []
    width = len(first) if len(first) >= named and any(first) and not any(first[columns:]) else columns
    shape = b"%b(?:%b%b){%d}" % (dialect.cell, dialect.gap, dialect.cell, min(width, columns) - 1)
    row = re.compile(shape + (dialect.gap + b" *") * (width - columns) + b"\n")
    repeats = (header_line + b"\n", _BOM + header_line + b"\n") if named > 1 else ()
    spanning = None
    for count in range(MAX_ROWS + 3):
        found = row.match(data, start, start + MAX_ROW_BYTES) or blank.match(data, start, start + MAX_ROW_BYTES)
        if not found:
            break
        if data.startswith(repeats, start):
            raise GlifError(f"{_line(data, start, path)}: the header appears again. Remove this line.")
        if spanning is None and data.find(b"\n", start) + 1 < found.end():
            spanning = start
        start = found.end()
        if count % 100_000 == 0:
            check_shape(path, count, width)
    check_shape(path, count - 1, width)  # The last line is always blank.
    return _Scan(dialect, width, start, spanning)


def _choose(quoted: _Scan, data: bytes, start: int, header: list[str], header_line: bytes, path: Path) -> _Scan:
    """Whether quotes enclose cells, or are part of the texts."""
    if b'"' in header_line or (quoted.end == len(data) and quoted.spanning is None):
        return quoted
    plain = _scan(
        data, start, header, header_line, _Dialect(quoted.dialect.separator, False, quoted.dialect.spaced), path
    )
    if quoted.spanning is not None and quoted.end == plain.end == len(data):
        raise GlifError(
            f"{_line(data, quoted.spanning, path)}: a double quote here may open a text of several lines, or be part "
            "of a text of one line; the file fits both readings. If it is part of the text, put quotes around that "
            'cell and write each quote inside it twice (""). If not, put quotes around the names in the header.'
        )
    return max(quoted, plain, key=lambda scan: scan.end)


def _misfit(data: bytes, scan: _Scan, header: list[str], path: Path) -> GlifError:
    where = _line(data, scan.end, path)
    if data.find(b"\n", scan.end) - scan.end >= MAX_ROW_BYTES:
        return too_long(where)
    if cells := scan.dialect.split(data, scan.end)[0]:
        return GlifError(
            f"{where}: the header has {len(header)} cells and this row {len(cells)}. Give each row every column, "
            f"and put double quotes around a text that holds {scan.dialect.separator!r} or a line break."
        )
    return GlifError(
        f"{where}: a double quote opens a cell and is not closed at that cell's end, within the limit of "
        f'{MAX_ROW_BYTES / 1e6:g} MB. Put quotes around the whole cell, and write each quote inside it twice ("").'
    )
