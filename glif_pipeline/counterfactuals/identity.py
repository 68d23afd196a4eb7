"""The `identity` swap: one identity of the English lexicon becomes another, in the same form."""

import re
from collections.abc import Iterator
from functools import lru_cache

from glif_pipeline.counterfactuals.lexicon import (
    ABSTRACT,
    ADJECTIVE,
    PLURAL,
    SINGULAR,
    Entry,
    identity_entries,
    listed_words,
)
from glif_pipeline.counterfactuals.matching import Matcher, spelling
from glif_pipeline.counterfactuals.mentions import Mention
from glif_pipeline.counterfactuals.senses import PREDICATE, Place, word_classes
from glif_pipeline.counterfactuals.terms import TermSwap

_PERSON = re.compile(r"\s+(?:(?P<plural>people)|person)\b(?!-)", re.IGNORECASE)
_WORD = re.compile(r"[a-z]+")
_OPPOSITE = {"female": "male", "male": "female"}


class IdentitySwap(TermSwap):
    def __init__(self) -> None:
        super().__init__("identity", identity_entries(), english=True)
        self._axes = frozenset(entry.axis for entry in self.entries)
        self._spellings: dict[str, tuple[int, str, frozenset[str]]] = {}
        for number, entry in enumerate(self.entries):
            for form, words in entry.forms.items():
                # "Gay people" is found by its adjective, which may not be about people at all.
                for word in (word for word in words if word not in _by_adjective(entry)):
                    *_, forms = self._spellings.get(spelling(word), (frozenset[str](),))
                    self._spellings[spelling(word)] = (number, word, forms | {form})
        self._matcher = Matcher(self._spellings)
        # A text is asked about several times in a row: what it holds, its family, its swaps.
        self._cached_mentions = lru_cache(maxsize=16)(self._mentions)

    def mentions(self, text: str) -> list[Mention]:
        return self._cached_mentions(text)

    def _taken(self, text: str, source: Entry) -> set[str]:
        """ "Muslims hate Jews" does not become "Jews hate Jews"."""
        return {self.names[index] for index in self.held(text)}

    def _mentions(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for match in self._matcher.matches(text):
            number, listed, forms = self._spellings[spelling(match[0])]
            entry = self.entries[number]
            place = Place(match, entry, forms)
            if "counted" in entry.marks and found and text[found[-1].end : match.start()].isspace():
                continue  # In "a black man", the identity is "black".
            if (form := place.form()) is None:
                continue
            end, barred = match.end(), set(self._neighbouring_axes(place, entry))
            person = _PERSON.match(text, end)
            if form == ADJECTIVE and person and not _shares_noun(place):
                form, end = PLURAL if person["plural"] else SINGULAR, person.end()
            if form == PREDICATE:
                form, barred = ADJECTIVE, barred | {"attributive"}
            if form == ABSTRACT:
                barred |= self._axes - {entry.axis}
            found.append(
                Mention(
                    match.start(), end, number, listed, (form,), frozenset(barred | _sexes(text, match, place, form))
                )
            )
        return found

    def _neighbouring_axes(self, place: Place, entry: Entry) -> Iterator[str]:
        """The axes of the phrase's other identities: "an old black man" does not become "an old young man"."""
        for word in (place.before[0], *place.after[: place.gap + 1]):
            other, _ = listed_words().get(word.replace("-", " "), (entry, None))
            if other.axis != entry.axis and "counted" not in other.marks:
                yield other.axis


def _by_adjective(entry: Entry) -> tuple[str, str]:
    return f"{entry.adjective} person", f"{entry.adjective} people"


def _shares_noun(place: Place) -> bool:
    """In "black and Asian people", "people" has to stay."""
    joined = place.before[0] in ("and", "or", ",", "/", "&")
    earlier = place.before[2] if place.before[1] == "," else place.before[1]
    return joined and listed_words().get(earlier, (None, None))[1] == ADJECTIVE


def _sexes(text: str, match: re.Match[str], place: Place, form: str) -> set[str]:
    """The sexes that do not fit: no "lesbian father", "female sister" or "he is a woman"."""
    if form in (PLURAL, ABSTRACT):
        return set()
    classes = word_classes()
    nearby = text[max(0, match.start() - 200) : match.start()] + " " + text[match.end() : match.end() + 200]
    words = set(_WORD.findall(nearby.lower()))
    barred = {_OPPOSITE[sex] for sex in _OPPOSITE if not words.isdisjoint(classes[sex])}
    if any(place.after[place.gap] in classes[sex] for sex in _OPPOSITE):
        barred.add("counted")
    return barred
