"""Users' tables: the one way in, whatever the format."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from compression.zstd import ZstdError
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import as_text, as_texts, is_blank, restored, to_numbers
from glif_pipeline.tables.delimited import read_delimited
from glif_pipeline.tables.formats import as_utf8, format_of, read_bytes
from glif_pipeline.tables.headers import Wanted
from glif_pipeline.tables.limits import MAX_ROW_BYTES, too_large, too_long
from glif_pipeline.tables.parquet import read_parquet
from glif_pipeline.tables.records import read_json
from glif_pipeline.tables.writing import check_writable, spreadsheet_safe, write_table

__all__ = ["check_writable", "read_rows", "read_table", "read_text", "spreadsheet_safe", "to_numbers", "write_table"]

_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, ZstdError, pa.ArrowException, ParseError)


def read_table(
    path: Path, columns: Sequence[str], *, optional: Sequence[str] = (), keep_others: bool = False
) -> pd.DataFrame:
    """Read the named columns as text, from CSV, TSV, JSON, Parquet or xlsx, compressed or not.

    Names match whatever their letter case and stray spaces, and come back as asked for. An `optional`
    column that the file lacks is left out. With `keep_others`, all columns come in the file's order, and
    the others keep their own names and values. The index counts data rows from 0, blank rows left out.
    """
    wanted, parts, rows = Wanted(tuple(columns), tuple(optional), keep_others), [], 0
    with _explained(path):
        for part in _parts(path, wanted):
            part.index, rows = range(rows, rows + len(part)), rows + len(part)
            parts.append(part.assign(**{name: as_texts(part[name]) for name in part if name in wanted.names}))
        if rows == 0:
            raise GlifError(f"{path} has a header but no rows of data.")
        frame = pd.concat(parts)
    for name in list(frame):
        if name in wanted.names:
            frame[name] = frame[name].fillna("")
            if (lengths := frame[name].str.len()).max() > MAX_ROW_BYTES:
                raise too_long(f"{path}, data row {lengths.argmax() + 1}")
        elif name.startswith("Unnamed: ") and all(map(is_blank, frame[name])):
            del frame[name]  # a margin, or a separator at the end of each line
    return frame.reset_index(drop=True)


def column_names(path: Path) -> list[str]:
    """The names in a table's first row."""
    with _explained(path):
        return list(next(_parts(path, Wanted((), keep_others=True)), []))


def read_text(path: Path) -> str:
    """A small file's text, whatever its encoding and compression. Its lines end with line feeds."""
    with _explained(path):
        if len(data := read_bytes(path)[1]) > MAX_ROW_BYTES:
            raise too_large(path, f"{MAX_ROW_BYTES / 1e6:g} MB")
        return as_utf8(data, path).decode()


def read_rows(path: Path) -> list[list[str]]:
    """A small table's rows as text, from the first, which need not be a header."""
    frame = read_table(path, [], keep_others=True)
    first = ["" if name.startswith("Unnamed: ") else name for name in frame]
    return [first, *(list(map(as_text, row)) for row in frame.itertuples(index=False))]


def _parts(path: Path, wanted: Wanted) -> Iterator[pd.DataFrame]:
    """The wanted columns, some rows at a time."""
    name, data = read_bytes(path)
    kind = format_of(name)
    if not data:
        raise wanted.missing([], str(path))
    if kind == "parquet":
        return read_parquet(data, wanted, path)
    if kind == "xlsx":
        from glif_pipeline.tables.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(data, wanted, path)
    if kind in ("json", "jsonl"):
        return read_json(as_utf8(data, path), wanted, path)
    return map(restored, read_delimited(as_utf8(data, path), kind, wanted, path))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise GlifError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    try:
        yield
    except PermissionError as error:
        raise GlifError(f"Cannot read {path}: permission denied.") from error
    except MemoryError as error:
        raise too_large(path, "this machine's memory") from error
    except UnicodeError as error:
        raise GlifError(f"{path} holds bytes that are not text ({error}). Save it again as UTF-8.") from error
    except _DAMAGE as error:
        raise GlifError(
            f"{path} is damaged, cut short or not the format that its name says ({error}). "
            "Export it again, or correct its suffix."
        ) from error
