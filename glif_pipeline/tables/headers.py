"""Finding the wanted columns among a file's own column names."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from glif_pipeline.runtime.errors import GlifError

HEADER_SEARCH_ROWS = 100


def folded(name: str) -> str:
    """What is left of a name without its letter case and stray spaces."""
    visible = name.replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFKC", " ".join(visible.split()).casefold())


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks for."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    keep_others: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.required + self.optional

    def is_header(self, cells: Sequence[str]) -> bool:
        present = {folded(cell) for cell in cells}
        return any(present) and all(folded(name) in present for name in self.required)

    def locate(self, header: Sequence[str], where: str) -> dict[str, int]:
        """The name and position of each column to read: in the file's order if others are kept."""
        if not self.is_header(header):
            raise self.missing([header], where)
        found: dict[str, int] = {}
        keys = [folded(cell) for cell in header]
        for name in self.names:
            positions = [i for i, key in enumerate(keys) if key == folded(name)]
            if len(positions) > 1:
                raise GlifError(
                    f"{where}: duplicate column {name!r}, as columns {positions[0] + 1} and "
                    f"{positions[1] + 1} (letter case and spaces aside). Rename or remove one."
                )
            if positions:
                found[name] = positions[0]
        if not self.keep_others:
            return found
        taken = set(found.values())
        others = [(cell if keys[i] else unnamed(i), i) for i, cell in enumerate(header) if i not in taken]
        for name, count in Counter(name for name, _ in others).items():
            if count > 1:
                raise GlifError(f"{where}: duplicate column {name!r}. Rename or remove one.")
        return dict(sorted([*found.items(), *others], key=lambda column: column[1]))

    def missing(self, candidates: Sequence[Sequence[str]], where: str) -> GlifError:
        """The error for a file in which none of the candidate rows is the header."""
        rows = [names for row in candidates if (names := [cell.strip() for cell in row if cell.strip()])]
        if not rows:
            return GlifError(f"{where} is empty. It needs a header row and at least one row of data.")
        keys = {folded(name) for name in self.required}
        header = max(rows, key=lambda row: (len(keys & {folded(cell) for cell in row}), len(row)))
        present = {folded(cell): cell[:60] for cell in header}
        absent = []
        for name in self.required:
            if folded(name) not in present:
                spare = [key[:60] for key in present if key not in keys and len(key) <= 60]
                close = difflib.get_close_matches(folded(name), spare, n=1, cutoff=0.5)
                absent.append(repr(name) + (f" (did you mean {present[close[0]]!r}?)" if close else ""))
        listed = ", ".join(map(repr, list(present.values())[:60]))
        return GlifError(f"{where} has no column {' and no column '.join(absent)}. Its columns are: {listed}.")


def unnamed(position: int) -> str:
    """The name given to a column that has values but no header."""
    return f"Unnamed: {position}"
