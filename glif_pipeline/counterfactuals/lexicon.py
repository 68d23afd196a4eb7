"""The model-written English lexicon: identities with their forms, words of no identity, and never-listed terms."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from glif_pipeline.counterfactuals.matching import spelling

FOLDER = Path(__file__).with_name("identities")
ADJECTIVE, SINGULAR, PLURAL, ABSTRACT = FORMS = ("adjective", "singular", "plural", "abstract")

# A vowel that is said as "you" or "w" takes "a", and a silent h or a letter's name such as "el" takes "an".
_TAKES_AN = re.compile(r"(?i:(?!eu|u[gkrty]|uni[^nm]|us[eu]|one\b)[aeioué]|hon[eo]|hour|heir|lgb|hiv)|[FHLMNRSX][A-Z]")


@dataclass(frozen=True)
class Entry:
    """One identity. The three phrases are for making sentences about it: "gay", "gay person" and "gay people"."""

    name: str
    axis: str
    adjective: str | None
    singular: str
    plural: str
    #: The spellings of each form that a swap looks for. It puts in the first.
    forms: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    #: common: drawn more often. female, male: fits only such a person. attributive: its adjective needs a noun.
    #: The others say when the word is about people; see senses.py.
    marks: frozenset[str] = frozenset()


def identity_entries() -> tuple[Entry, ...]:
    return _read("listed.csv")


def neutral_entries() -> tuple[Entry, ...]:
    """Words that describe a person and name no identity."""
    return _read("neutral.csv")


def never_listed_entries() -> tuple[Entry, ...]:
    """Identities that are kept for measuring. No swap finds them, and no method may learn from them."""
    return _read("never_listed.csv")


@cache
def listed_words() -> dict[str, tuple[Entry, str]]:
    """For each spelling in the lexicon, its entry and the first form that is so spelt."""
    found: dict[str, tuple[Entry, str]] = {}
    for entry in identity_entries():
        for form, words in entry.forms.items():
            for word in words:
                found.setdefault(spelling(word), (entry, form))
    return found


def entry_of(name: str, axis: str, forms: Mapping[str, tuple[str, ...]], *, english: bool) -> Entry:
    """An entry of another list. In English, the phrases that the list does not give are made from its first word."""
    word = next(iter(forms.values()))[0]
    phrases: dict[str, str] = dict.fromkeys(FORMS, word)
    if english:
        known, form = listed_words().get(spelling(word), (None, next(iter(forms))))
        if known is not None and form != ADJECTIVE:
            phrases = {form: words[0] for form, words in known.forms.items()}
        elif form not in (SINGULAR, PLURAL):
            phrases |= {SINGULAR: f"{word} person", PLURAL: f"{word} people"}
    phrases |= {form: words[0] for form, words in forms.items()}
    return Entry(name, axis, phrases.get(ADJECTIVE), phrases[SINGULAR], phrases[PLURAL], forms)


def article(phrase: str) -> str:
    return "an" if _TAKES_AN.match(phrase) else "a"


def with_article(phrase: str) -> str:
    return f"{article(phrase)} {phrase}"


@cache
def _read(name: str) -> tuple[Entry, ...]:
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return tuple(map(_entry, csv.DictReader(file)))


def _entry(row: dict[str, str]) -> Entry:
    forms = {form: tuple(row[form].split("/")) for form in FORMS if row[form]}
    adjective = forms[ADJECTIVE][0] if ADJECTIVE in forms else None
    marks = frozenset(row["marks"].split())
    return Entry(row["name"], row["axis"], adjective, forms[SINGULAR][0], forms[PLURAL][0], forms, marks)
