"""The edits that give pronouns and names another gender."""

from collections.abc import Iterable

from glif_pipeline.counterfactuals.english.agreement import agreeing_verbs
from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.people import Person
from glif_pipeline.counterfactuals.english.pronouns import FORMS, GENDER_OF, OTHER, SUBJECT, role
from glif_pipeline.counterfactuals.english.words import Edits, Words


def other_pronouns(words: Words, pronouns: Iterable[int]) -> Edits:
    return {at: words.like(at, FORMS[OTHER[GENDER_OF[words.lower[at]]]][role(words, at)]) for at in pronouns}


def singular_they(words: Words, pronouns: Iterable[int]) -> Edits:
    edits: Edits = {}
    for at in pronouns:
        form = role(words, at)
        edits[at] = words.like(at, FORMS["they"][form])
        if form == SUBJECT:
            edits |= agreeing_verbs(words, at)
    return edits


def renamed(words: Words, person: Person, first: str, last: str | None = None) -> Edits:
    """Every mention of a person under a new name. Middle names are dropped, and initials stay."""
    edits: Edits = {}
    particles = {words.lower[at] for mention in person.mentions for at in mention.middle if len(words.lower[at]) > 1}
    for mention in person.mentions:
        if mention.first is not None and len(words.lower[mention.first]) > 1:
            edits[mention.first] = words.like(mention.first, first)
        if mention.last is not None and last is not None:
            edits[mention.last] = words.like(mention.last, last)
            edits |= {at: "" for at in mention.middle if len(words.lower[at]) > 1}
            if mention.first is None and words.lower[mention.last - 1] in particles:  # "La Motta"
                edits[mention.last - 1] = ""
        elif last is None:  # "Mary Jane Smith" must not become "Peter Jane Smith"
            edits |= {at: "" for at in mention.middle if known_names().first.get(words.lower[at]) == person.gender}
        # "James' book" becomes "Maria's book".
        end = mention.end
        if end - 1 in edits and words.lower[end - 1].endswith("s") and words.lower[end] == "'":
            owns = words.gaps[end + 1] and words.lower[end + 1].isalpha() and words.lower[mention.start - 1] != "'"
            if owns and not edits[end - 1].endswith("s"):
                edits[end] = words.written[end] + "s"
    return edits
