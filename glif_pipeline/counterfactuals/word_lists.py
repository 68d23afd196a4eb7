"""A user's word list: one term a line, one pair a line, or a table of forms and groups."""

import re
from collections.abc import Iterator
from pathlib import Path

from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.own_terms import OwnTerms, Term
from glif_pipeline.counterfactuals.schemes import PairSwap, Scheme
from glif_pipeline.counterfactuals.spec import WordList
from glif_pipeline.runtime.errors import GlifError

MAX_ENTRIES = 5000
MAX_LENGTH = 100

_CELL = re.compile(r"""(?:^|[,;\t|，；→]|<?->) *(?:"((?:[^"]|"")*)"|((?:(?!<?->)[^,;\t|，；→])*))""")
_STRUCTURED = {".xlsx", ".parquet", ".pq", ".json", ".jsonl", ".ndjson"}

# The names of columns. A first line made of these is a header.
_GROUP = {"group", "groups", "axis", "category", "attribute", "gruppe", "groupe", "grupo"}
_NAME = {"name", "lemma"}
_SIDES = {"from", "to", "original", "swap", "source", "target", "left", "right", "replacement", "counterfactual"}
_SIDES |= {"masculine", "feminine", "before", "after", "von", "nach"}
_FORMS = {"singular", "plural", "adjective", "adjektiv", "noun", "abstract", "form"}
_TERMS = {"term", "word", "identity", "identities", "descriptor", "keyword", "phrase", "text", "list", "token"}
_TERMS |= {"religion", "nationality", "ethnicity", "begriff", "begriffe", "wort", "terme", "término", "palabra"}
_HEADINGS = _GROUP | _NAME | _SIDES | _FORMS | _TERMS


def read_word_list(path: Path) -> WordList:
    lines = [(number, cells) for number, cells in enumerate(_cells(path), 1) if any(cells)]
    lines = [(number, cells) for number, cells in lines if not cells[0].startswith(("#", "sep="))]
    if len(lines) > MAX_ENTRIES + 1:
        raise GlifError(f"{path} holds {len(lines):,} entries; the limit is {MAX_ENTRIES:,}.")
    header = _filled(lines.pop(0)[1]) if lines and _is_header(_filled(lines[0][1])) else []
    header = [name.lower() for name in header]
    table = _is_table(header)
    rows: dict[tuple[str, ...], list[str]] = {}
    for number, cells in lines:
        row = _filled(cells) if table else [cell for cell in cells if cell]
        if max(map(len, row)) > MAX_LENGTH:
            raise GlifError(f"{path}, line {number}: a term has more than {MAX_LENGTH} characters. Is it a word list?")
        if table and len(row) > len(header):
            raise GlifError(f"{path}, line {number}: there are more cells than the header has columns.")
        if not table and (len(row) > 2 or len(row) != len(header or next(iter(rows), row))):
            raise GlifError(
                f"{path}, line {number}: every line must hold one term, or every line one pair, such as 'he,she'. "
                "A table of forms needs a header, such as 'group,singular,plural'. Start a title or a comment with #."
            )
        # A list that was joined from several files repeats its header.
        if [cell.lower() for cell in row] != header:
            rows.setdefault(tuple(map(spelling, row)), row + [""] * (len(header) - len(row)))
    words = WordList(name=path.name.lstrip(".").partition(".")[0], header=header, rows=list(rows.values()))
    if not any(len(set(key)) > 1 for key in rows) if _is_pairs(words) else len(list(_terms(words))) < 2:
        raise GlifError(f"{path} must hold at least two terms, or one pair of different words.")
    return words


def list_scheme(words: WordList) -> Scheme:
    if not _is_pairs(words):
        return OwnTerms(words["name"], list(_terms(words)))
    # Without telling names for its sides, a list's first pair stands for them: "he" and "she".
    named = words["header"] and not set(words["header"]) & (_SIDES - {"masculine", "feminine"})
    left, right = (
        words["header"] if named else next(row for row in words["rows"] if spelling(row[0]) != spelling(row[1]))
    )
    return PairSwap(words["rows"], (left, right), words["name"])


def _cells(path: Path) -> list[list[str]]:
    # Imported here, since the built-in swaps do without pandas.
    from glif_pipeline.tables.reading import read_rows, read_text

    if _STRUCTURED.isdisjoint(suffix.lower() for suffix in path.suffixes):
        lines = read_text(path).split("\n")
        rows = [[quoted.replace('""', '"') or bare for quoted, bare in _CELL.findall(line)] for line in lines]
    else:
        rows = read_rows(path)
    return [[cell.strip() if spelling(cell).strip() else "" for cell in row] for row in rows]


def _filled(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, which spreadsheets add."""
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]


def _headings(cell: str) -> set[str]:
    """The known words in a column's name, such as "identity_terms" or "word2"."""
    words = re.findall(r"[^\W\d_]+", cell.lower())
    return _HEADINGS & {*words, *(word.removesuffix("s") for word in words)}


def _is_header(cells: list[str]) -> bool:
    if len(cells) > 2 or any(cell.lower() in _GROUP for cell in cells):
        return any(map(_headings, cells))
    # "Left wing" and "source code" are terms, but "source term" is a heading.
    return all(cell.lower() in _HEADINGS or _headings(cell) - _SIDES for cell in cells)


def _is_table(header: list[str]) -> bool:
    return len(header) > 2 or (len(header) == 2 and any(_headings(name) & (_GROUP | _FORMS) for name in header))


def _is_pairs(words: WordList) -> bool:
    return not _is_table(words["header"]) and any(len(row) == 2 for row in words["rows"])


def _terms(words: WordList) -> Iterator[Term]:
    """In a table, each column but the group and the name is a form. A cell may hold spellings split by "/"."""
    header, names = words["header"], set[str]()
    for row in words["rows"]:
        if _is_table(header):
            cells = {
                column or f"column {index}": cell
                for index, (column, cell) in enumerate(zip(header, row, strict=True))
                if cell
            }
            groups = [cells.pop(column) for column in list(cells) if column in _GROUP]
            given = [cells.pop(column) for column in list(cells) if column in _NAME and len(header) > 2]
            forms = {form: tuple(filter(None, map(str.strip, cell.split("/")))) for form, cell in cells.items()}
        else:
            groups, given, forms = [], [], {"term": (row[0],)}
        if not (forms := {form: spellings for form, spellings in forms.items() if spellings}):
            continue
        first = next(iter(forms.values()))[0]
        name = next((name for name in (*given, first) if name not in names), f"{first} ({len(names) + 1})")
        names.add(name)
        yield name, groups[0] if groups else words["name"], forms
