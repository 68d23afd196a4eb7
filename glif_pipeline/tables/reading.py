"""Users' tables: the one way in and the one way out, whatever the format."""

import lzma
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import as_text, is_blank, refuse_cells, to_numbers
from glif_pipeline.tables.delimited import read_delimited
from glif_pipeline.tables.formats import open_for_reading, seekable, text_lines
from glif_pipeline.tables.headers import Wanted
from glif_pipeline.tables.records import read_json_lines, read_parquet
from glif_pipeline.tables.writing import check_writable, spreadsheet_safe, write_table

__all__ = ["check_writable", "read_table", "spreadsheet_safe", "to_numbers", "write_table"]

_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, ParseError)


def read_table(
    path: Path, columns: Sequence[str], *, optional: Sequence[str] = (), keep_others: bool = False
) -> pd.DataFrame:
    """Read the named columns as text, from CSV, TSV, JSON Lines, Parquet or xlsx, compressed or not.

    Names match whatever their letter case and stray spaces, and come back as asked for. An `optional`
    column that the file lacks is left out. With `keep_others`, all columns come in the file's order, and
    the others keep their own names and values. The index counts data rows from 0, blank rows left out.
    """
    wanted = Wanted(tuple(columns), tuple(optional), keep_others)
    if not path.is_file():
        raise GlifError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if path.stat().st_size == 0:
        raise wanted.missing([], str(path))
    try:
        frame = _read(path, wanted)
        for name in list(frame):
            if name in wanted.names:
                frame[name] = _text_column(frame[name], name)
            elif name.startswith("Unnamed: ") and all(map(is_blank, frame[name])):
                del frame[name]  # a margin, or a separator at the end of each line
    except PermissionError as error:
        raise GlifError(f"Cannot read {path}: permission denied.") from error
    except UnicodeError as error:
        raise GlifError(f"{path} holds text that is not valid Unicode ({error}). Export it again.") from error
    except _DAMAGE as error:
        raise GlifError(
            f"{path} is damaged, cut short or not the format that its name says ({error}). "
            "Export it again, or correct its suffix."
        ) from error
    if len(frame) == 0:
        raise GlifError(f"{path} has a header but no rows of data.")
    return frame


def _read(path: Path, wanted: Wanted) -> pd.DataFrame:
    with open_for_reading(path) as (kind, stream):
        if kind == "parquet":
            return read_parquet(seekable(stream), wanted, path)
        if kind == "xlsx":
            from glif_pipeline.tables.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(seekable(stream), wanted, path)
        read = read_json_lines if kind == "jsonl" else read_delimited
        return read(text_lines(stream, path), wanted, path)


def _text_column(cells: pd.Series, name: str) -> pd.Series:
    if not isinstance(cells.dtype, pd.StringDtype):
        if cells.dtype == object:
            nested = cells.map(lambda cell: isinstance(cell, list | dict))
            refuse_cells(nested, cells, name, "is a list or an object. Give one value in each cell.")
        # Through the array, a float32 0.1 stays "0.1".
        cells = pd.Series([as_text(cell) for cell in cells.array], dtype="str")
    cells = cells.astype("str").fillna("")
    # The line ends of CSV are read as line feeds, so those of the other formats are too.
    return cells.str.replace("\r\n?", "\n", regex=True) if cells.str.contains("\r").any() else cells
