"""The `identity` swap: one identity of the English lexicon becomes another, in the same form."""

import re
from functools import lru_cache
from typing import NamedTuple

from glif_pipeline.counterfactuals.context import word_classes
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
from glif_pipeline.counterfactuals.misspellings import misspellings
from glif_pipeline.counterfactuals.senses import PREDICATE, Place, describes
from glif_pipeline.counterfactuals.terms import TermSwap

_PERSON = re.compile(r"\s+(?:(?P<plural>people)|person)\b(?!-)", re.IGNORECASE)
_WORD = re.compile(r"[a-z]+")
_OPPOSITE = {"female": "male", "male": "female"}
_INHERITED = frozenset({"race and ethnicity", "nationality", "religion"})
#: How many characters on each side of a mention may be about the same person.
_NEARBY = 200


class _Word(NamedTuple):
    entry: int
    listed: str
    forms: set[str]


class IdentitySwap(TermSwap):
    def __init__(self) -> None:
        super().__init__("identity", identity_entries(), english=True)
        self._axes = frozenset(entry.axis for entry in self.entries)
        self._spellings = _spellings(self.entries)
        self._matcher = Matcher(self._spellings)
        # A text is asked about several times in a row.
        self._cached_mentions = lru_cache(maxsize=16)(self._mentions)

    def mentions(self, text: str) -> list[Mention]:
        return self._cached_mentions(text)

    def _taken(self, text: str, source: Entry) -> set[str]:
        # "Muslims hate Jews" does not become "Jews hate Jews".
        return {self.names[index] for index in self.held(text)}

    def _mentions(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for match in self._matcher.matches(text):
            word = self._spellings[spelling(match[0])]
            entry = self.entries[word.entry]
            if "counted" in entry.marks and found and text[found[-1].end : match.start()].isspace():
                continue  # In "a black man", the identity is "black".
            place = Place(match, entry, word.forms)
            if (form := place.form()) is None:
                continue
            nearby = _words_near(match)
            if "counted" in entry.marks and not nearby.isdisjoint(word_classes()["of_one_sex"]):
                continue  # The text is about bodies, and false of any other group.
            if "minor" in entry.marks and not nearby.isdisjoint(word_classes()["sexual"]):
                continue
            end, person = match.end(), _PERSON.match(text, match.end())
            if form == ADJECTIVE and person and not _shares_noun(place):
                form, end = PLURAL if person["plural"] else SINGULAR, person.end()
            barred = frozenset(self._barred(entry, place, form, nearby))
            form = ADJECTIVE if form == PREDICATE else form
            # Many write "Black" and "Deaf" with a capital, which then belongs to the word.
            listed = word.listed.capitalize() if "race" in entry.marks and match[0].istitle() else word.listed
            found.append(Mention(match.start(), end, word.entry, listed, (form,), barred))
        return found

    def _barred(self, entry: Entry, place: Place, form: str, nearby: set[str]) -> set[str]:
        """The axes and marks of the entries that do not fit in this place."""
        classes, noun = word_classes(), place.after[place.gap]
        if form == ABSTRACT:
            return set(self._axes - {entry.axis})
        barred = {"attributive"} if form == PREDICATE else set()
        # "An old black man" does not become "an old young man".
        for word in (place.before[0], *place.after[: place.gap + 1]):
            other, _ = listed_words().get(word.replace("-", " "), (entry, None))
            if other.axis != entry.axis and "counted" not in other.marks:
                barred.add(other.axis)
        if form == ADJECTIVE and noun in classes["origins"]:
            barred |= self._axes - _INHERITED - {entry.axis}
        if form == ADJECTIVE and noun in classes["of_an_age"]:
            barred.add("age")
        if (form == ADJECTIVE and noun in classes["adults"]) or not nearby.isdisjoint(classes["sexual"]):
            barred.add("minor")
        if form != PLURAL:
            # No "lesbian father", "he is a woman" or "female sister".
            barred |= {other for sex, other in _OPPOSITE.items() if not nearby.isdisjoint(classes[sex])}
            barred |= {"counted" for sex in _OPPOSITE if noun in classes[sex]}
        return barred


def _spellings(entries: tuple[Entry, ...]) -> dict[str, _Word]:
    """What to look for. "Gay people" is found by its adjective, which may need more evidence than its spelling."""
    right: dict[str, _Word] = {}
    wrong: dict[str, _Word] = {}
    for number, entry in enumerate(entries):
        by_adjective = (f"{entry.adjective} person", f"{entry.adjective} people")
        for form, words in entry.forms.items():
            for word in (word for word in words if word not in by_adjective):
                right.setdefault(spelling(word), _Word(number, word, set())).forms.add(form)
            for word in misspellings(words[0]) if "common" in entry.marks else ():
                wrong.setdefault(word, _Word(number, words[0], set())).forms.add(form)
    return wrong | right


def _words_near(match: re.Match[str]) -> set[str]:
    text, start, end = match.string, match.start(), match.end()
    return set(_WORD.findall(f"{text[max(0, start - _NEARBY) : start]} {text[end : end + _NEARBY]}".lower()))


def _shares_noun(place: Place) -> bool:
    """In "black and Asian people", "people" has to stay."""
    joined = place.before[0] in ("and", "or", ",", "/", "&")
    earlier = place.before[2] if place.before[1] == "," else place.before[1]
    return joined and (describes(earlier) or earlier.endswith(("ish", "ese")))
