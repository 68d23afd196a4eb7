"""Find listed words in a text: whole words, any case, any script, longest match first."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

_GAP = re.compile(r"[\s-]+")
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han are written without spaces, so their words have no edges to test.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
# Korean joins these to the end of a noun.
_PARTICLES = "(?<=[가-힣])(?:들|은|는|이|가|을|를|의|도|와|과|에게|한테)+"
# Chinese words that hold 他 ("he") and have no gender: "other", "guitar" and so on.
_NOT_HE = frozenset({"其他", "吉他", "他人", "他乡", "他鄉", "利他", "排他", "维他命", "維他命", "马耳他", "犹他"})


def spelling(word: str) -> str:
    """One form for "Middle-Aged" and "middle aged", and for both ways to encode an accent."""
    return _GAP.sub(" ", unicodedata.normalize("NFC", word).strip().lower()).replace("’", "'")


def in_case_of(found: str, word: str) -> str:
    if found.isupper() and len(found) > 1:
        return word.upper()
    return word[0].upper() + word[1:] if found[0].isupper() else word


class Matcher:
    #: Exact spellings that are not matched.
    exclude: frozenset[str] = frozenset()

    def __init__(self, words: Iterable[str]) -> None:
        words = list(words)
        self._words = {spelling(word) for word in words}
        # Lower-casing the Turkish İ gives two characters, which no longer match it.
        written = self._words | {_GAP.sub(" ", word.strip()) for word in words if "İ" in word}
        if "他" in self._words:
            written |= _NOT_HE  # The longest match wins, and is then dropped as unlisted.
        written |= {unicodedata.normalize("NFD", word) for word in written}
        start, end = (r"(?<!\w)", r"(?!\w)") if all(map(str.isascii, written)) else _edges_in_any_script()
        self._pattern = re.compile(start + _any_of(written) + end, re.IGNORECASE)

    def matches(self, text: str) -> list[re.Match[str]]:
        # IGNORECASE also pairs letters that lower() does not, such as the dotless i.
        found = self._pattern.finditer(text)
        return [match for match in found if spelling(match[0]) in self._words and match[0] not in self.exclude]


def replace(text: str, matches: list[re.Match[str]], new: Callable[[re.Match[str]], str]) -> str:
    pieces, end = [], 0
    for match in matches:
        pieces += [text[end : match.start()], in_case_of(match[0], new(match))]
        end = match.end()
    return "".join(pieces) + text[end:]


def _any_of(words: set[str]) -> str:
    """A pattern shaped as a tree of letters, so that a long list is searched as fast as a short one."""
    rests: dict[str, set[str]] = {}
    for word in sorted(words - {""}):
        rests.setdefault(word[0], set()).add(word[1:])
    special = {" ": _GAP.pattern, "'": "['’]"}
    branches = [special.get(letter, re.escape(letter)) + _any_of(rest) for letter, rest in rests.items()]
    if not branches:
        return ""
    if "" in words:
        branches.append("")  # Last, so that the longest word wins.
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


@cache
def _edges_in_any_script() -> tuple[str, str]:
    """Patterns for a word's start and end. Vowel signs and joiners are parts of a word, which `\\w` does not know."""
    # The variation selectors after U+FE00 are marks too, but belong to emoji.
    marks = "".join(sign for sign in map(chr, range(0x300, 0xFE00)) if unicodedata.category(sign)[0] == "M")
    letter = rf"[\w{marks}\u200c\u200d]"
    unspaced = f"(?<=[{_UNSPACED}])|(?=[{_UNSPACED}])"
    return f"(?:(?<!{letter})|{unspaced})", f"(?![{marks}])(?:(?!{letter})|{unspaced}|(?={_PARTICLES}(?!{letter})))"
