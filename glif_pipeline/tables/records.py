"""JSON, as an array of objects or as one object a line. pandas and Arrow change or refuse mixed types."""

import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.cells import is_blank
from glif_pipeline.tables.headers import Wanted, folded
from glif_pipeline.tables.limits import MAX_ROW_BYTES, check_shape, too_long

_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_OBJECT_STARTS = (b'{"', b'{ "', b"{\n", b"{}")  # Counting them is far quicker than parsing.
_HALF_ESCAPE, _HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]"), re.compile("[\ud800-\udfff]")
_FIX = 'Give one object a row, like {"text": "...", "label": "..."}, in an array or each on a line.'


def read_json(data: bytes, wanted: Wanted, path: Path) -> Iterator[pd.DataFrame]:
    """A key that a row lacks is an empty cell."""
    check_shape(path, sum(map(data.count, _OBJECT_STARTS)))
    asked, column_of = {folded(name): name for name in wanted.names}, dict[str, str]()

    def rows() -> Iterator[dict[str, Any]]:
        for number, (line, record) in enumerate(_objects(data, wanted, path), 1):
            if new := [key for key in record if key not in column_of]:
                column_of.update({key: asked.get(folded(key), key) for key in new})
            if new or number % 1000 == 0:
                check_shape(path, number, len(column_of))
            row = {column_of[key]: value for key, value in record.items()}
            if len(row) < len(record):
                raise GlifError(f"{path}, line {line}: duplicate column (letter case and spaces aside). Remove one.")
            if not all(map(is_blank, row.values())):
                yield row

    remaining = rows()
    while batch := list(islice(remaining, 10_000)):
        names = [name for name in dict.fromkeys(column_of.values()) if wanted.keep_others or name in wanted.names]
        yield pd.DataFrame({name: pd.Series([row.get(name) for row in batch], dtype=object) for name in names})
    if column_of or wanted.required:
        wanted.locate(list(dict.fromkeys(column_of.values())), str(path))


def _objects(data: bytes, wanted: Wanted, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row with its line. A window moves over the text, which bounds what one row can cost."""
    text, decoder = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8"),
        json.JSONDecoder(object_pairs_hook=_unique, strict=False),
    )
    window, start, line, more = "", 0, 1, True
    while more or start < len(window):
        if more and len(window) - start < MAX_ROW_BYTES:
            block = text.read(MAX_ROW_BYTES)
            window, start, more = window[start:] + block, 0, bool(block)
            continue
        if window[start] != "{" and (end := _BETWEEN.match(window, start).end()) > start:  # type: ignore[union-attr]
            line, start = line + window.count("\n", start, end), end
            continue
        try:
            record, end = decoder.raw_decode(window, start)
        except (ValueError, RecursionError) as error:
            limit = f", or past the limit of {MAX_ROW_BYTES / 1e6:g} MB for one row" if more else ""
            cause = getattr(error, "msg", error)
            raise GlifError(f"{path}, line {line} is not valid JSON ({cause}){limit}. {_FIX}") from None
        if end - start > MAX_ROW_BYTES:
            raise too_long(f"{path}, line {line}")
        if not isinstance(record, dict):
            raise GlifError(f"{path}, line {line} is not a JSON object. {_FIX}")
        if _HALF_ESCAPE.search(window, start, end):
            mended, halves = _HALF_CHARACTER.subn("\ufffd", json.dumps(record, ensure_ascii=False))
            if halves:
                log.warning("%s, line %d: half of a character, as of a cut emoji, is read as \ufffd.", path, line)
                record = json.loads(mended)
        whole_file = end - start > len(window) / 2 and not more and window.strip() == window[start:end]
        for row in _unwrapped(record, wanted) if whole_file else [record]:
            yield line, row
        line, start = line + window.count("\n", start, end), end
    if re.match(rb"\s*\[", data) and not data[-1000:].rstrip().endswith(b"]"):
        raise GlifError(f"{path} is cut short: its array is not closed. Export it again.")


def _unwrapped(record: dict[str, Any], wanted: Wanted) -> list[dict[str, Any]]:
    """The rows of a file that is one object: {"data": [rows]}, or columns as pandas writes them by default."""
    tables = [rows for rows in record.values() if isinstance(rows, list) and rows and {*map(type, rows)} == {dict}]
    if len(tables) == 1 and not wanted.is_header(list(record)):
        return tables[0]
    if {*map(type, record.values())} in ({dict}, {list}) and len({*map(len, record.values())}) == 1:
        return pd.DataFrame(record, dtype=object).to_dict("records")
    return [record]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = pd.Index([key for key, _ in pairs])
        raise ValueError(f"duplicate column {keys[keys.duplicated()][0]!r}")
    return record
