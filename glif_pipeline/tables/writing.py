"""Writing a table in the format that its name asks for."""

import csv
import io
import json
import os
import tempfile
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import as_text, defused
from glif_pipeline.tables.formats import format_of, through_codec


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
            with draft.open("wb") as file, through_codec(file, path, "wb") as (_, stream):
                _write(frame, format_of(path.name), stream)
            draft.replace(path)
    except OSError as error:
        raise GlifError(f"Cannot write {path}: {error.strerror or error}.") from error


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with an apostrophe before each text or header that a spreadsheet would run as a formula."""
    safe = frame.rename(columns=defused)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            cells = pd.Series(list(map(defused, safe.iloc[:, position])), index=safe.index, dtype=object)
            safe.isetitem(position, cells.astype(dtype) if dtype == "str" else cells)
    return safe


def _write(frame: pd.DataFrame, kind: str, stream: IO[bytes]) -> None:
    if kind in ("csv", "txt", "tsv"):
        safe, separator = spreadsheet_safe(frame), "\t" if kind == "tsv" else ","
        # A quoted header tells a reader that quotes enclose cells, which in TSV or in one column they need not.
        spanning = kind != "csv" and any("\n" in str(cell) or "\r" in str(cell) for cell in safe.to_numpy().flat)
        quoting = csv.QUOTE_NONNUMERIC if spanning else csv.QUOTE_MINIMAL
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            # With CRLF as the line end, a text that holds either character is quoted.
            safe.to_csv(text, sep=separator, index=False, lineterminator="\r\n", quoting=quoting)
    elif kind in ("json", "jsonl"):
        # pandas' own writer rounds numbers, which would turn a small probability into 0.
        rows = frame.rename(columns=str).astype(object).where(frame.notna().to_numpy(), None).to_dict("records")
        lines = [json.dumps(row, ensure_ascii=False, default=_jsonable) for row in rows]
        content = "[\n" + ",\n".join(lines) + "\n]\n" if kind == "json" else "".join(f"{line}\n" for line in lines)
        stream.write(content.encode())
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
