"""The scheme that a `swap` setting names: a built-in one, or a user's file of terms or word pairs."""

import re
from pathlib import Path

from glif_pipeline.counterfactuals.dixon import DixonSwap
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.schemes import PairSwap, Scheme
from glif_pipeline.counterfactuals.spec import WordList
from glif_pipeline.runtime.errors import GlifError

MAX_LINES = 1000
_SEPARATOR = re.compile(r"[,;\t|]|<?->")
_HEADERS = {"term", "terms", "word", "words", "identity", "from", "to", "original", "swap"}


def read_word_list(swap: Path) -> WordList:
    try:
        lines = swap.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise GlifError(f"swap must be gender, identity or a UTF-8 word list; {swap}: {error}") from None
    rows: dict[tuple[str, ...], list[str]] = {}
    for number, line in enumerate(lines, 1):
        words = [word for cell in _SEPARATOR.split(line) if spelling(word := cell.strip().strip('"')).strip()]
        key = tuple(map(spelling, words))
        if not words or line.lstrip().startswith("#") or (not rows and set(key) <= _HEADERS):
            continue
        if len(words) > 2 or len(words) != len(next(iter(rows), words)):
            raise GlifError(
                f"{swap}, line {number}: every line must hold one term, or every line one pair, such as "
                "'he,she'. Start a title or a comment with #."
            )
        rows.setdefault(key, words)
    if len({word for key in rows for word in key}) < 2:
        raise GlifError(f"{swap} must hold at least two terms, or one pair of different words.")
    if len(rows) > MAX_LINES:
        raise GlifError(f"{swap} holds {len(rows):,} entries; the limit is {MAX_LINES:,}.")
    return WordList(name=swap.stem, header=[], rows=list(rows.values()))


def list_scheme(words: WordList) -> Scheme:
    if len(words["rows"][0]) == 2:
        return PairSwap(words["rows"], kind=words["name"])
    return DixonSwap([term for (term,) in words["rows"]], words["name"])
