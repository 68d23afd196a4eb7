"""A user's word list: one term a line, one pair a line, or a table of forms and groups."""

import re
from pathlib import Path

from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.own_terms import OwnTerms, Term
from glif_pipeline.counterfactuals.schemes import PairSwap, Scheme
from glif_pipeline.counterfactuals.spec import WordList
from glif_pipeline.runtime.errors import GlifError

MAX_ENTRIES = 5000
MAX_LENGTH = 100

_CELL = re.compile(r"""(?:^|[,;\t|，；→]|<?->) *(?:"((?:[^"]|"")*)"|((?:(?!<?->)[^,;\t|，；→])*))""")
_SPELLING = re.compile(r"[^/\s](?:[^/]*[^/\s])?")
_STRUCTURED = {".xlsx", ".parquet", ".pq", ".json", ".jsonl", ".ndjson"}

# The names of columns. A first line made of these is a header.
_GROUP = ("axis", "category", "attribute", "group", "groups", "gruppe", "groupe", "grupo")
_NAME = ("name", "identity", "lemma", "label")
_REMARKS = ("id", "note", "notes", "comment", "comments")
_SIDES = {"from", "to", "original", "swap", "source", "target", "left", "right", "replacement", "counterfactual"}
_SIDES |= {"masculine", "feminine", "before", "after", "von", "nach"}
_FORMS = {"singular", "plural", "adjective", "adjektiv", "noun", "abstract", "form"}
_TERMS = {"term", "word", "identity", "identities", "descriptor", "keyword", "phrase", "text", "list", "token"}
_TERMS |= {"religion", "nationality", "ethnicity", "begriff", "begriffe", "wort", "terme", "término", "palabra"}
_HEADINGS = {*_GROUP, *_NAME} | _SIDES | _FORMS | _TERMS
# These head a list only by themselves, since "Kansas City" and "Labour Party" are terms.
_TOPIC = re.compile(
    "(place|location|region|state|origin|language|dialect|caste|occupation|profession|job|trade|brand|team)s?"
    "|(countr|cit|part|compan|nationalit|ethnicit)(y|ies)"
)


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
    enough = any(left != right for left, right in rows) if _is_pairs(words) else len(_terms(words)) > 1
    if not enough:
        raise GlifError(f"{path} must hold at least two terms, or one pair of different words.")
    return words


def list_scheme(words: WordList) -> Scheme:
    if not _is_pairs(words):
        return OwnTerms(words["name"], _terms(words))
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
    if len(cells) == 1 and _TOPIC.fullmatch(cells[0].lower()):
        return True
    # "Far left" and "identity politics" are terms, but "source term" is a heading.
    return all(cell.lower() in _HEADINGS or _headings((cell.split() or [""])[-1]) - _SIDES for cell in cells)


def _is_table(header: list[str]) -> bool:
    return len(header) > 2 or (len(header) == 2 and any(_headings(name) & {*_GROUP, *_FORMS} for name in header))


def _is_pairs(words: WordList) -> bool:
    return not _is_table(words["header"]) and any(len(row) == 2 for row in words["rows"])


def _terms(words: WordList) -> list[Term]:
    if not _is_table(words["header"]):
        return [(word, words["name"], {"term": (word,)}) for (word,) in words["rows"]]
    # A column without a heading is a spreadsheet's margin or a data frame's index.
    rows = [{key: cell for key, cell in zip(words["header"], row, strict=True) if key} for row in words["rows"]]
    terms: dict[str, Term] = {}
    for row in _one_row_a_term(rows):
        group = next((row[column] for column in _GROUP if row.get(column)), words["name"])
        forms = {column: tuple(_SPELLING.findall(cell)) for column, cell in row.items() if _is_form(column, row)}
        if not (forms := {form: spellings for form, spellings in forms.items() if spellings}):
            continue
        first = next(iter(forms.values()))[0]
        names = [*(row.get(column) for column in _NAME), first, f"{first} ({len(terms) + 1})"]
        name = next(name for name in names if name and name not in terms)
        terms[name] = name, group, forms
    return list(terms.values())


def _is_form(column: str, row: dict[str, str]) -> bool:
    if column in _NAME:  # In a table of names and groups alone, the names are the terms.
        return not set(row) - {*_GROUP, *_NAME, *_REMARKS}
    return column not in (*_GROUP, *_REMARKS)


def _one_row_a_term(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """A long table has a row for each word, and a column `form` that says which form it is."""
    forms = [row["form"] for row in rows if "form" in row]
    if len(set(forms)) == len(forms):
        return rows
    words = [column for column in rows[0] if column not in ("form", *_GROUP, *_NAME, *_REMARKS)]
    if len(words) != 1:
        return rows
    wide: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        labels = {column: row[column] for column in (*_NAME, *_GROUP) if column in row}
        term, form = wide.setdefault(tuple(labels.values()), labels), row["form"].lower()
        term[form] = f"{term.get(form, '')}/{row[words[0]]}"
    return list(wide.values())
