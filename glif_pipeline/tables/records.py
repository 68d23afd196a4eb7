"""JSON Lines and Parquet: the formats whose cells have types, and whose header needs no search."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.cells import is_blank
from glif_pipeline.tables.headers import Wanted, folded


def read_json_lines(lines: Iterator[str], wanted: Wanted, path: Path) -> pd.DataFrame:
    """One object a line. A key that a line lacks is an empty cell."""
    asked = {folded(name): name for name in wanted.names}
    column_of: dict[str, str] = {}
    rows = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        record = _parse(line, where)
        if all(map(is_blank, record.values())):
            continue
        row = {}
        for key, value in record.items():
            if key not in column_of:
                column_of[key] = asked.get(folded(key), key)
            name = column_of[key]
            if name in row:
                raise GlifError(f"{where}: duplicate column {name!r} (letter case and spaces aside).")
            if wanted.keep_others or name in wanted.names:
                row[name] = value
        rows.append(row)
    names = wanted.locate(list(dict.fromkeys(column_of.values())), str(path))
    return pd.DataFrame({name: pd.Series([row.get(name) for row in rows], dtype=object) for name in names})


def read_parquet(stream: IO[bytes], wanted: Wanted, path: Path) -> pd.DataFrame:
    file = pq.ParquetFile(stream)
    header = file.schema_arrow.names
    positions = wanted.locate(header, str(path))
    table = file.read([header[i] for i in positions.values()])
    frame = pd.DataFrame({name: _series(table[header[i]]) for name, i in positions.items()})
    # A row is blank only if the columns that were not asked for are too; they are rarely needed to tell.
    blank = frame.index
    for name in frame:
        blank = _still_blank(blank, frame[name])
    for name in set(header) - set(table.column_names):
        if len(blank):
            blank = _still_blank(blank, _series(file.read([name]).column(0)))
    return frame.drop(index=blank).reset_index(drop=True)


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type):
        return pd.Series(column.to_pylist(), dtype=object)
    return column.to_pandas(integer_object_nulls=True)


def _still_blank(rows: pd.Index, column: pd.Series) -> pd.Index:
    cells = column.loc[rows]
    blank = cells.isna()
    if isinstance(cells.dtype, pd.StringDtype):
        blank |= cells.str.strip() == ""
    return rows[blank.to_numpy()]


def _parse(line: str, where: str) -> dict[str, Any]:
    def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(pairs)
        if len(record) < len(pairs):
            keys = [key for key, _ in pairs]
            raise GlifError(f"{where}: duplicate column {max(keys, key=keys.count)!r}. Remove one.")
        return record

    fix = 'JSON Lines holds one object a line, like {"text": "...", "label": "..."}.'
    try:
        record = json.loads(line, object_pairs_hook=without_duplicates)
    except json.JSONDecodeError as error:
        raise GlifError(f"{where} is not valid JSON ({error.msg}). {fix}") from error
    if not isinstance(record, dict):
        raise GlifError(f"{where} is not a JSON object. {fix}")
    return record
