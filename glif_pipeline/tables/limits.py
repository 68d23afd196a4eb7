"""How large a table may be. Kaggle's largest toxicity file has 816 MB, 1.8 million rows and 81 million cells."""

from dataclasses import dataclass
from pathlib import Path

from glif_pipeline.runtime.errors import GlifError

MAX_BYTES = 1_000_000_000
#: Text shrinks about fivefold. Beyond FREE_BYTES, a file may not expand to more than MAX_RATIO times its size.
MAX_RATIO, FREE_BYTES = 100, 250_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
#: For one row of CSV or JSON, and one cell of any format.
MAX_ROW_BYTES = 10_000_000


@dataclass
class Budget:
    """Counts the bytes that a file expands to while they are read, and stops the reading past the limit."""

    path: Path
    spent: int = 0

    def __post_init__(self) -> None:
        self.allowed = min(MAX_BYTES, max(FREE_BYTES, MAX_RATIO * self.path.stat().st_size))

    def spend(self, count: int) -> None:
        self.spent += count
        if self.spent > self.allowed:
            raise too_large(self.path, f"{self.allowed / 1e6:,.0f} MB when unpacked")


def check_shape(path: Path, rows: int, columns: int = 1) -> None:
    limits = {"rows": (rows, MAX_ROWS), "columns": (columns, MAX_COLUMNS), "cells": (rows * columns, MAX_CELLS)}
    for unit, (count, limit) in limits.items():
        if count > limit:
            raise too_large(path, f"{limit:,} {unit}")


def too_large(path: Path, limit: str) -> GlifError:
    return GlifError(f"{path} is too large: it is past the limit of {limit}. Use a sample of it, or split it.")


def too_long(where: str) -> GlifError:
    return GlifError(f"{where} is longer than the limit of {MAX_ROW_BYTES / 1e6:g} MB for one row. Shorten it.")
