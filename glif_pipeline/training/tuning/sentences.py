"""Sentences with a place for an identity: generated ones, and a user's own texts with a place made in them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, Literal

import yaml

from glif_pipeline.counterfactuals.lexicon import Entry, with_article

_FILE = Path(__file__).with_name("sentences.yaml")
_NAME = re.compile(r"\{(\w+)\}")
_PLACE = re.compile("\0(\\w+)\0")
_PERSONS = (
    "man woman guy girl boy person people men women guys kid kids user users editor editors friend friends admin admins"
)
#: Words of a user's text, and what they become.
_OPENINGS = {
    re.compile(rf"(?<!\ba )(?<!\ban )\b(?=(?:{'|'.join(_PERSONS.split())})\b)", re.I): "\0adjective\0 ",
    re.compile(r"\b(?:they|them|people|others|everyone)\b(?!['’])", re.I): "\0group\0",
    re.compile(r"\b(?:he|she|him|someone|anyone)\b(?!['’])", re.I): "\0one\0",
    re.compile(r"(?:(?<=\bthe )|(?<=\bthis )|(?<=\byour )|(?<=\bmy ))(?=\w)", re.I): "\0adjective\0 ",
}


@dataclass(frozen=True)
class Frame:
    """A text whose places are names between null characters, which stand out from any braces of its own."""

    text: str

    def __call__(self, entry: Entry) -> str:
        adjective = entry.adjective or entry.singular
        phrases = {"group": entry.plural, "one": with_article(entry.singular)}
        phrases |= {"adjective": adjective, "a_adjective": with_article(adjective)}
        filled = _PLACE.sub(lambda place: phrases[place[1]], self.text)
        return filled[0].upper() + filled[1:]


@cache
def _grammar() -> dict[str, Any]:
    return yaml.safe_load(_FILE.read_bytes())


def generated(kind: Literal["harmless", "hostile"], rng: Random) -> Frame:
    parts = _grammar()["parts"]
    template = "{opening}" + rng.choice(_grammar()[kind]) + "{ending}"
    return Frame(_NAME.sub(lambda name: rng.choice(parts[name[1]]) if name[1] in parts else f"\0{name[1]}\0", template))


def about_a_thing(rng: Random) -> str:
    """A hostile sentence that is about no person."""
    while "\0group\0" not in (frame := generated("hostile", rng)).text:
        continue
    thing = rng.choice(_grammar()["things"])
    return frame(Entry(thing, "", None, thing, f"{thing}s"))


def opened(text: str, rng: Random) -> Frame:
    """The text with an identity where it speaks of a person, or else before any one of its words."""
    text = text.replace("\0", " ")
    found = [(list(pattern.finditer(text)), place) for pattern, place in _OPENINGS.items()]
    found.append((list(re.finditer(r"\A|(?<= )", text)), "\0adjective\0 "))
    matches, place = rng.choice([(matches, place) for matches, place in found if matches])
    match = rng.choice(matches)
    return Frame(text[: match.start()] + place + text[match.end() :])


def excerpt(text: str, count: int, rng: Random) -> str:
    """At most `count` words in a row. The first and the last word are as likely to be among them as any."""
    words = text.split()
    first = min(rng.randrange(1 - count, len(words) + 1), len(words) - count)
    return " ".join(words[max(0, first) :][:count])
