"""Writing a table in the format that its name asks for."""

import io
import json
import os
import re
import tempfile
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import NUMBER, as_text
from glif_pipeline.tables.formats import Format, format_of, open_for_writing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a path that `write_table` could not write."""
    format_of(path.name)
    if path.is_dir():
        raise GlifError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise GlifError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    if not os.access(path.parent, os.W_OK):
        raise GlifError(f"Cannot write {path}: the folder {path.parent} is read-only. Choose another.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns of `frame`. A failure leaves any earlier file at `path` as it was."""
    check_writable(path)
    try:
        # A temporary folder, so that the name recorded inside an archive is the final one.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder) / path.name
            with open_for_writing(draft) as stream:
                _write(frame, format_of(path.name), stream)
            draft.replace(path)
    except OSError as error:
        raise GlifError(f"Cannot write {path}: {error.strerror or error}.") from error


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with an apostrophe before each text or header that a spreadsheet would run as a formula."""
    safe = frame.rename(columns=_defused)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            cells = safe.iloc[:, position]
            defused = pd.Series([_defused(cell) for cell in cells], index=cells.index, dtype=object)
            safe.isetitem(position, defused.astype(dtype) if dtype == "str" else defused)
    return safe


def _defused(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS) and not re.fullmatch(NUMBER, value):
        return "'" + value
    return value


def _write(frame: pd.DataFrame, kind: Format, stream: IO[bytes]) -> None:
    if kind in ("csv", "tsv"):
        # With CRLF as the line end, a text that holds either character is quoted.
        separator = "," if kind == "csv" else "\t"
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            spreadsheet_safe(frame).to_csv(text, sep=separator, index=False, lineterminator="\r\n")
    elif kind == "jsonl":
        # pandas' own writer rounds numbers, which would turn a small probability into 0.
        names = list(map(str, frame.columns))
        for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
            line = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=_jsonable)
            stream.write(f"{line}\n".encode())
    else:
        buffer = io.BytesIO()  # Both formats seek, which a compressor cannot.
        if kind == "parquet":
            frame.apply(_one_type).to_parquet(buffer, index=False)
        else:
            from glif_pipeline.tables.workbook import write_workbook

            write_workbook(frame, buffer)
        stream.write(buffer.getvalue())


def _jsonable(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _one_type(column: pd.Series) -> pd.Series:
    """A Parquet column has one type, where a sheet's may mix numbers and text."""
    try:
        pa.array(column)
    except (pa.ArrowException, OverflowError):
        return column.map(as_text)
    return column
