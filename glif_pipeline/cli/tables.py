"""What the commands that add columns to a user's table have in common."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.writing import check_writable


def check_target(source: Path, target: Path) -> None:
    check_writable(target)
    if target.exists() and source.exists() and target.samefile(source):
        raise GlifError(f"--to would overwrite the input, {source}. Choose another name.")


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
