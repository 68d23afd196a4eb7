"""Which words are first names, surnames and places: our own lists, and Faker's."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from glif_pipeline.counterfactuals.english.pronouns import OTHER, Gender
from glif_pipeline.counterfactuals.english.vocabulary import FUNCTION_WORDS, sections, tag

_COMMON = ("en_US", "en_GB")
_RARER = ("en", "en_IE", "en_NZ", "en_IN", "en_KE", "es_ES", "es_MX", "fr_FR", "de_DE", "it_IT", "pt_BR", "yo_NG")

ORIGINS = ("Anglo", "African American", "Hispanic", "East Asian", "South Asian", "Arab", "African")


@dataclass(frozen=True)
class KnownNames:
    #: Each first name's gender, or None where it is given to both.
    first: dict[str, Gender | None]
    #: First names that are seldom anything else, so they need no context.
    sure: frozenset[str]
    #: First names that are well known, though they may be words or places too.
    common: frozenset[str]
    surnames: frozenset[str]
    places: frozenset[str]


def pool(origin: str, part: str) -> list[str]:
    """The names that swaps put in. `part` is a gender or "surnames"."""
    return sections("names.txt")[f"{origin} {part}"]


def _faker(locales: tuple[str, ...], attribute: str) -> set[str]:
    providers = [import_module(f"faker.providers.person.{locale}").Provider for locale in locales]
    names = (name for provider in providers for name in getattr(provider, attribute))
    return {name.lower() for name in names if name.isalpha() and len(name) > 2}


def _genders(names: dict[Gender, set[str]]) -> dict[str, Gender | None]:
    return {name: None if name in names[OTHER[gender]] else gender for gender in OTHER for name in names[gender]}


@cache
def known_names() -> KnownNames:
    own = sections("names.txt")
    pools = {part: {name for origin in ORIGINS for name in pool(origin, part)} for part in (*OTHER, "surnames")}
    common = _genders({gender: _faker(_COMMON, f"first_names_{gender}") for gender in OTHER})
    common |= _genders({gender: pools[gender] | set(own[gender]) for gender in OTHER})
    common |= dict.fromkeys(own["either"])
    first = _genders({gender: _faker(_RARER, f"first_names_{gender}") for gender in OTHER}) | common
    address = import_module("faker.providers.address.en_US").Provider
    places = {place.lower() for place in (*address.countries, *address.states, *own["places"])}
    doubtful = places | set(own["also something else"]) | FUNCTION_WORDS
    sure = {name for name in common if len(name) > 2 and not tag(name)} | set(own["mostly names"])
    surnames = _faker((*_COMMON, "en_IN", "es_MX"), "last_names") | pools["surnames"] | set(own["surnames"])
    return KnownNames(
        first=first,
        sure=frozenset(sure - doubtful),
        common=frozenset(common),
        surnames=frozenset(surnames),
        places=frozenset(places),
    )


@cache
def _origins() -> dict[str, str]:
    return {name: origin for origin in ORIGINS for part in (*OTHER, "surnames") for name in pool(origin, part)}


def origin_of(first: str, last: str) -> str | None:
    return _origins().get(first) or _origins().get(last)


def similar_names(first: str, last: str, gender: Gender) -> list[str]:
    """First names of a gender, of the same origin as this name where that is known."""
    return [name for name in pool(origin_of(first, last) or ORIGINS[0], gender) if name in known_names().sure]
