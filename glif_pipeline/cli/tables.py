"""What the commands that add columns to a user's table have in common."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

import pandas as pd

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.ownership import check_not_input
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.reading import column_names
from glif_pipeline.tables.writing import check_writable


def check_target(target: Path, inputs: Iterable[str | Path | None], columns: Sequence[str]) -> None:
    """Refuse, before any long work, a `--to` that holds anything but an earlier output of this command.

    `columns` are the names, or patterns such as "probability_*", with which that output ends.
    """
    names = [str(name) for name in inputs if name]
    # Several word lists are joined by commas.
    check_not_input(target, [*names, *(part.strip() for name in names for part in name.split(","))])
    check_writable(target)
    if target.exists() and target.stat().st_size and not _ends_with(target, columns):
        raise GlifError(
            f"{target} exists, and is not an earlier output of this command, so it is not overwritten. "
            "Delete it, or choose another name."
        )


def _ends_with(path: Path, patterns: Sequence[str]) -> bool:
    try:
        names = column_names(path)
    except GlifError:
        return False
    last = list(takewhile(lambda name: any(fnmatchcase(name, pattern) for pattern in patterns), reversed(names)))
    return not names or all(any(fnmatchcase(name, pattern) for name in last) for pattern in patterns)


def check_new_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name in table.columns:
            raise GlifError(f"The table already has a column '{name}', which would be overwritten. Rename it.")


def filled(texts: pd.Series) -> pd.Series:
    kept = texts[texts.str.strip() != ""]
    if kept.empty:
        raise GlifError(f"Every text in the column '{texts.name}' is empty.")
    if len(kept) < len(texts):
        log.info("Rows with an empty text, which get no result: %d", len(texts) - len(kept))
    return kept
