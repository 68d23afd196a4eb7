"""The classes of English words by which an identity is told from other senses."""

import re
from functools import cache

import yaml

from glif_pipeline.counterfactuals.lexicon import FOLDER

_PERSONS = ("generic", "people", "abuse", "of_an_age", "adults", "female", "male")
_OTHER_NOUNS = ("of_people", "origins", "groups", "of_language", "things", "pages")


@cache
def word_classes() -> dict[str, frozenset[str]]:
    listed = yaml.safe_load((FOLDER / "context.yaml").read_text(encoding="utf-8"))
    classes = {name: set(words.split()) for name, words in listed.items()}
    for name in _PERSONS + _OTHER_NOUNS:
        classes[name] |= {_plural(noun) for noun in classes[name]}
    classes["people"] |= classes["generic"] | classes["abuse"]
    return {name: frozenset(words) for name, words in classes.items()}


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "sh", "ch", "x")) else "s")


def is_in(word: str, *names: str) -> bool:
    classes = word_classes()
    return any(word in classes[name] for name in names)


def ends_phrase(word: str) -> bool:
    return not word[:1].isalnum() or is_in(word, "closed")
