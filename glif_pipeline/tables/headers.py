"""Finding the wanted columns among a file's own column names."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from glif_pipeline.runtime.errors import GlifError

HEADER_SEARCH_ROWS = 100


def folded(name: str) -> str:
    """What is left of a name without its letter case and stray spaces."""
    visible = name.replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFKC", " ".join(visible.split()).casefold())


@dataclass(frozen=True)
class Row:
    """One of a file's first rows, as one separator splits it. It lies from `start` up to `end`."""

    cells: list[str]
    start: int
    end: int
    separator: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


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

    def find(self, readings: Sequence[Sequence[Row]], where: str, place: Callable[[Row], str]) -> Row:
        """The header, among a file's first rows as each separator splits them. `place` names a row's line."""
        rows = sorted((row for rows in readings for row in rows), key=lambda row: (row.start, -len(row.cells)))
        matches = [row for row in rows if self.is_header(row.cells)]
        if not matches:
            raise self.missing(_likely_headers(rows, self), where)
        header = matches[0]
        wide = next((row for row in matches if row.filled > 1), header)
        if self.required and header.filled == 1 and wide is not header:
            raise GlifError(
                f"{where}: {place(header)} and {place(wide)} could each be the header. "
                "Remove what stands above the header, or put the texts in double quotes."
            )
        only_names = 1 < header.filled <= len(self.required)
        if not only_names and (earlier := _table_around(header, readings)):
            raise GlifError(
                f"{self.missing([earlier.cells], where, hint=False)} "
                f"If the header is {place(header)}, remove what stands above it."
            )
        return header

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
        others = [(cell if keys[i] else f"Unnamed: {i}", i) for i, cell in enumerate(header) if i not in taken]
        for name, count in Counter(name for name, _ in others).items():
            if count > 1:
                raise GlifError(f"{where}: duplicate column {name!r}. Rename or remove one.")
        return dict(sorted([*found.items(), *others], key=lambda column: column[1]))

    def missing(self, candidates: Sequence[Sequence[str]], where: str, *, hint: bool = True) -> GlifError:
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
        message = f"{where} has no column {' and no column '.join(absent)}. Its columns are: {listed}."
        if hint and not keys & present.keys():
            message += " If those are data, the file has no header: add a first row that names the columns."
        return GlifError(message)


def _table_around(match: Row, readings: Sequence[Sequence[Row]]) -> Row | None:
    """The header of a table in which `match` is a row of data that happens to hold the wanted names."""
    for rows in readings:
        above = [row for row in rows if row.end <= match.start]
        here, below = [*rows[len(above) :], None, None][:2]
        if not above or here is None or len(here.cells) == 1 < len(match.cells):
            continue
        if not above[-1].filled and here.start == match.start and below and below.filled:
            continue  # A blank row sets it apart from what is above.
        for row in above:
            # A title leaves cells empty. A header fills them, but for that of an index.
            needed = min(here.filled, max(len(row.cells) - 1, 2)) if row.cells[:1] == [""] else here.filled
            if len(row.cells) == len(here.cells) and row.filled >= max(needed, 1) and row.cells[0][:1] != "#":
                return row
    return None


def _likely_headers(rows: Sequence[Row], wanted: Wanted) -> list[list[str]]:
    """For the error message: the first row of the commonest shape, and the first that holds a wanted name."""
    filled = [row for row in rows if row.filled]
    wide = [row for row in filled if row.filled > 1] or filled
    shapes = Counter((row.separator, len(row.cells)) for row in wide)
    likeliest = sorted(wide, key=lambda row: -shapes[row.separator, len(row.cells)])
    named = [row for row in filled if any(Wanted((name,)).is_header(row.cells) for name in wanted.required)]
    return [row.cells for row in named[:1] + likeliest[:1]]
