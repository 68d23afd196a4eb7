"""A text as a row of words that can be looked up and replaced, with the spacing kept."""

import re
from collections.abc import Container, Mapping

from glif_pipeline.counterfactuals.mentions import is_headline

_TOKEN = re.compile(r"((?:[OoDd]['’](?=\w{3}))?\w+(?:-\w+)*(?:['’][tT]\b)?|['’](?i:s|d|ll|re|ve|m)\b|[^\s]|\n)")
_MARGIN = 8
_STOPS = frozenset({"", ".", "!", "?", "\n", ":", ";", "…"})
_OPENERS = frozenset("\"'“‘([*")
_ABBREVIATIONS = frozenset({"dr", "mr", "mrs", "ms", "mx", "prof", "st", "mt", "jr", "sr", "rev", "vs", "ph"})

#: The new word at each position that changes.
Edits = dict[int, str]


class Words:
    """Words, punctuation and endings such as 's. A look a few places past either end finds an empty string."""

    def __init__(self, text: str) -> None:
        parts = _TOKEN.split(text)
        self.gaps = parts[0::2]
        self.count = len(parts) // 2
        self.written = parts[1::2] + [""] * _MARGIN
        self.lower = list(map(str.lower, self.written))
        if "’" in text:
            self.lower = [word.replace("’", "'") for word in self.lower]
        #: Whether capitals tell anything in this text.
        self.cased = not text.islower() and not text.isupper()
        self.headline = self.cased and is_headline(text)

    def find(self, wanted: Container[str]) -> list[int]:
        return [at for at, word in enumerate(self.lower) if word in wanted]

    def capital(self, at: int) -> bool:
        return self.cased and self.written[at][:1].isupper()

    def ends_sentence(self, at: int) -> bool:
        before = self.lower[at - 1]
        if self.lower[at] == "." and (before in _ABBREVIATIONS or (len(before) == 1 and before.isalpha())):
            return False
        return self.lower[at] in _STOPS

    def starts_sentence(self, at: int) -> bool:
        return self.ends_sentence(at - 2 if self.lower[at - 1] in _OPENERS else at - 1)

    def capital_inside(self, at: int) -> bool:
        """A capital that neither the start of a sentence nor a headline explains."""
        return self.capital(at) and not self.headline and not self.starts_sentence(at)

    def inside_capitals(self, at: int) -> bool:
        """After a capitalised word that opens no sentence, as within the title of a film."""
        before = at - 2 if self.lower[at - 1] == "&" else at - 1
        return self.capital_inside(before) and self.written[before].istitle()

    def in_address(self, at: int) -> bool:
        """Part of a link, a handle or a hashtag."""
        if self.gaps[at]:
            return self.lower[at + 1] == "@" and not self.gaps[at + 1]
        return self.lower[at - 1] in ("@", "#", "=") or (self.lower[at - 1] == "/" and self.lower[at - 3] in "./")

    def like(self, at: int, word: str) -> str:
        """A lower-case word in the case of the one that it replaces."""
        old = self.written[at]
        if old.isupper() and len(old) > 1:
            return word.upper()
        return word[:1].upper() + word[1:] if old[:1].isupper() else word

    def rewritten(self, edits: Mapping[int, str]) -> str:
        """An empty word takes the space before it away too."""
        parts = [""] * (2 * self.count + 1)
        parts[0::2], parts[1::2] = self.gaps, self.written[: self.count]
        for at, word in edits.items():
            parts[2 * at + 1] = word
            if not word:
                parts[2 * at] = ""
        return "".join(parts)
