"""Where a text names an identity, and how another is written in its place: case, article and possessive."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glif_pipeline.counterfactuals.lexicon import PLURAL, article

_ARTICLE = re.compile(r"""(?<![\w'’-])(an?)(\s+["'“‘(]?)\Z""", re.IGNORECASE)
_SENTENCE_START = re.compile(r"""(?:\A|[.!?\n]|:\s+["“])[\s"'“‘(*]*\Z""")
_POSSESSIVE = re.compile(r"(?<![sS])['’][sS]\b|(?<=[sS])['’](?=\s\w)")
_OPEN_QUOTE = re.compile(r"(?<!\w)['‘]\w")
_NEARBY = 40
_HEADLINE_WORDS = 20


class Mention(NamedTuple):
    start: int
    end: int
    #: The number of the entry, and its spelling as the list has it.
    entry: int
    listed: str
    #: The forms that the words may be, the likeliest first.
    forms: tuple[str, ...]
    #: Marks and axes of the entries that do not fit here.
    barred: frozenset[str] = frozenset()


class Slot:
    """A mention's place in its text, widened to the article and the possessive ending that depend on it."""

    def __init__(self, text: str, mention: Mention, *, english: bool) -> None:
        self.start, self.end = mention.start, mention.end
        self._case = _case_of(text, mention)
        self._shouts = self._case is str.upper
        self._article = _ARTICLE.search(text, max(0, self.start - _NEARBY), self.start) if english else None
        self._possessive = None
        if english and PLURAL in mention.forms and not _OPEN_QUOTE.search(text[: self.start + 1][-_NEARBY:]):
            self._possessive = _POSSESSIVE.match(text, self.end)
        if self._article:
            self.start = self._article.start()
        if self._possessive:
            self.end = self._possessive.end()

    def filled(self, phrase: str) -> str:
        written = self._case(phrase)
        if self._possessive:
            ending = "" if phrase.endswith("s") else "S" if self._shouts else "s"
            written += self._possessive[0][0] + ending
        if self._article:
            old, gap = self._article.groups()
            ending = "" if article(phrase) == "a" else "N" if self._shouts and old.isupper() else "n"
            written = old[0] + ending + gap + written
        return written


def fill(text: str, slots: Sequence[Slot], phrases: Sequence[str]) -> str:
    pieces, end = [], 0
    for slot, phrase in zip(slots, phrases, strict=True):
        pieces += [text[end : slot.start], slot.filled(phrase)]
        end = slot.end
    return "".join(pieces) + text[end:]


def starts_sentence(text: str, position: int) -> bool:
    return _SENTENCE_START.search(text, max(0, position - _NEARBY), position) is not None


def is_headline(text: str) -> bool:
    """Whether Each Word Has A Capital, so that a capital says nothing of names."""
    words = text.split(maxsplit=_HEADLINE_WORDS)
    return 4 <= len(words) <= _HEADLINE_WORDS and all(not word[0].islower() for word in words)


def _case_of(text: str, mention: Mention) -> Callable[[str], str]:
    """A capital that belongs to the word, as in "Muslim", is not handed on. One that the writer chose is."""
    found, listed = text[mention.start : mention.end], mention.listed
    if found.isupper() and len(found) > 1 and (not listed.isupper() or text.isupper()):
        return str.upper
    if found.islower() and (not listed.islower() or text.islower()):
        return str.lower
    if found[0].isupper() and is_headline(text):
        return _in_headline
    if found[0].isupper() and (listed[0].islower() or starts_sentence(text, mention.start)):
        return _capitalised
    return str


def _in_headline(phrase: str) -> str:
    return " ".join(map(_capitalised, phrase.split()))


def _capitalised(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]
