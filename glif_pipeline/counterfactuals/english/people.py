"""The people whom a text names, with every mention of each."""

from dataclasses import dataclass, field

from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.mentions import (
    Mention,
    find_mentions,
    is_subject,
    mention_of,
    name_like,
    names_a_thing,
)
from glif_pipeline.counterfactuals.english.nouns import NOUNS
from glif_pipeline.counterfactuals.english.pronouns import GENDER_OF, Gender
from glif_pipeline.counterfactuals.english.vocabulary import (
    FUNCTION_WORDS,
    PREPOSITIONS,
    tag,
)
from glif_pipeline.counterfactuals.english.words import Words

#: A text names no more people than this. The rest are left alone, which keeps the time linear.
_MOST_PEOPLE = 50


@dataclass
class Person:
    first: str = ""
    last: str = ""
    mentions: list[Mention] = field(default_factory=list)
    gender: Gender | None = None
    #: Whether the text's pronouns of this gender are taken to mean this person.
    has_pronouns: bool = False
    #: Whether the text is about the person: they have a title, or are the subject of a verb.
    prominent: bool = False


def find_people(words: Words, pronouns: list[int]) -> list[Person]:
    """In order of first mention. `pronouns` are the positions of the text's gendered pronouns."""
    people = _gather(words, find_mentions(words, {GENDER_OF[words.lower[at]] for at in pronouns}))
    _give_genders(words, people, pronouns)
    return people


def _gather(words: Words, mentions: list[Mention]) -> list[Person]:
    """Mentions that share a name are one person's; so are further uses of that name."""
    lower = words.lower
    people: list[Person] = []
    for mention in sorted(mentions, key=lambda mention: mention.first is None or mention.last is None):
        first, last = ("" if at is None else lower[at] for at in (mention.first, mention.last))
        person = next((person for person in people if _same(person, first, last)), None)
        if person is None:
            if len(people) == _MOST_PEOPLE:
                continue
            people.append(person := Person(first, last))
        if not (first and last):
            mention = mention_of(mention.start, mention.end, (first or last) == person.first, mention.title)
        person.mentions.append(mention)
    taken = {at for mention in mentions for at in range(mention.start, mention.end)}
    owners = {name: person for person in people for name in (person.first, person.last) if len(name) > 1}
    for at in words.find(owners) if owners else ():
        person = owners[lower[at]]
        mention = mention_of(at, at + 1, lower[at] == person.first)
        if at not in taken and person.last and (lower[at], lower[at + 1]) == (person.first, person.last):
            taken.add(at + 1)
            person.mentions = [other for other in person.mentions if other.start != at + 1]
            if not names_a_thing(words, whole := mention_of(at, at + 2, True)):
                person.mentions.append(whole)
        elif at not in taken and not person.last and words.capital(at) and name_like(words, at + 1):
            mention = mention_of(at, at + 2, True)
            if not names_a_thing(words, mention):
                person.last = lower[at + 1]
                person.mentions.append(mention)
        elif at not in taken and _repeats_name(words, at) and not names_a_thing(words, mention):
            person.mentions.append(mention)
    for person in people:
        person.mentions.sort(key=lambda mention: mention.start)
    return sorted(people, key=lambda person: person.mentions[0].start)


def _same(person: Person, first: str, last: str) -> bool:
    if first and last:
        return (first, last) == (person.first, person.last)
    return (first or last) in (person.first, person.last)


def _repeats_name(words: Words, at: int) -> bool:
    word, before = words.lower[at], words.lower[at - 1]
    if words.cased and name_like(words, at + 1):  # someone else's name, or a thing's
        return False
    if words.cased:
        return words.capital(at) and (word not in FUNCTION_WORDS or is_subject(words, at + 1))
    if not tag(word) and word not in known_names().places:
        return True
    free = before in PREPOSITIONS or not before[:1].isalpha()
    return free and (words.lower[at + 1] == "'s" or (before not in PREPOSITIONS and is_subject(words, at + 1)))


def _give_genders(words: Words, people: list[Person], pronouns: list[int]) -> None:
    """Each gender's pronouns go to one person: the first prominent one who may have it, else the first before one."""
    for person in people:
        titles = [words.lower[mention.title] for mention in person.mentions if mention.title is not None]
        by_title = [NOUNS[title].gender for title in titles if title in NOUNS]
        person.gender = by_title[0] if by_title else known_names().first.get(person.first)
        person.prominent = bool(titles) or any(_leads_clause(words, mention) for mention in person.mentions)
    for gender in dict.fromkeys(GENDER_OF[words.lower[at]] for at in pronouns):
        own = [at for at in pronouns if GENDER_OF[words.lower[at]] == gender]
        free = [person for person in people if not person.has_pronouns and person.gender in (gender, None)]
        free = [person for person in free if not is_object_of(words, person.mentions[0], own)]
        fitting = [person for person in free if person.prominent]
        fitting += [person for person in free if person.mentions[0].start < own[0] and not _is_listed(words, person)]
        fitting += [person for person in free if _pronoun_follows(words, person, own)]
        if fitting:
            fitting[0].gender, fitting[0].has_pronouns = gender, True


def is_object_of(words: Words, mention: Mention, pronouns: list[int]) -> bool:
    """In "he trained under Dr. Ode", Dr. Ode is someone else."""
    if is_subject(words, mention.end):
        return False
    for at in range(mention.start - 1, max(mention.start - 15, -1), -1):
        if words.ends_sentence(at) or words.lower[at] in ("and", "but", "as", "is", "was"):
            break
        if words.lower[at] in ("he", "she") and at in pronouns:
            return True
    return False


def _is_listed(words: Words, person: Person) -> bool:
    """Named once, in a row of names, as in "by Ada, Tom and Eve"."""
    start, end = person.mentions[0].start, person.mentions[0].end
    after = words.lower[start - 1] == "and" and words.capital_inside(start - 2)
    return len(person.mentions) == 1 and (after or (words.lower[end] in (",", "and") and words.capital(end + 1)))


def _pronoun_follows(words: Words, person: Person, pronouns: list[int]) -> bool:
    """As in "Karen and her husband" and "for Tom's essays, see his site"."""
    end = person.mentions[0].end
    reach = 10 if words.lower[end] in ("'s", "'") or is_subject(words, end) else 2
    return any(end <= at < end + reach for at in pronouns) and not words.ends_sentence(end)


def _leads_clause(words: Words, mention: Mention) -> bool:
    before = words.lower[mention.start - 1]
    if before in PREPOSITIONS or before in NOUNS:
        return False
    owns = words.lower[mention.end] == "'s" and words.starts_sentence(mention.start)
    return owns or is_subject(words, mention.end)
