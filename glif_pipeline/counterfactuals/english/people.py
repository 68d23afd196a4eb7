"""The people whom a text names, with every mention of each."""

from dataclasses import dataclass, field
from functools import cache

from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.nouns import NOUNS
from glif_pipeline.counterfactuals.english.pronouns import GENDER_OF, Gender
from glif_pipeline.counterfactuals.english.vocabulary import (
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_adverb,
    is_finite_verb,
    sections,
    tag,
    word_class,
)
from glif_pipeline.counterfactuals.english.words import Words

_SHORT_TITLES = frozenset({"dr", "mr", "mrs", "ms", "mx", "prof"})
_TITLES = _SHORT_TITLES | word_class("titles")
_INSTITUTIONS = word_class("institutions")
_BEFORE_PLACES = word_class("before places")
_AFTER_NAMES = word_class("after names")
_LIFE_VERBS = word_class("verbs of a life")
_PARTICLES = frozenset({"de", "del", "della", "di", "da", "van", "von", "der", "bin", "al", "el", "la", "le"})
_FIXED = frozenset(sections("names.txt")["not people"])
#: A text names no more people than this. The rest are left alone, which keeps the time linear.
_MOST_PEOPLE = 50


@dataclass(frozen=True)
class Mention:
    """Positions of the parts of a name. `middle` takes in initials and their full stops."""

    first: int | None
    last: int | None
    middle: range = range(0)
    title: int | None = None

    @property
    def start(self) -> int:
        return min(at for at in (self.first, self.last, *self.middle) if at is not None)

    @property
    def end(self) -> int:
        return max(at for at in (self.first, self.last) if at is not None) + 1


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


@cache
def _cues() -> frozenset[str]:
    return frozenset(known_names().first) - FUNCTION_WORDS | _TITLES | {"will", "may"}


def find_people(words: Words, pronouns: list[int]) -> list[Person]:
    """In order of first mention. `pronouns` are the positions of the text's gendered pronouns."""
    genders = {GENDER_OF[words.lower[at]] for at in pronouns}
    starts = words.find(_cues())
    if genders:
        starts = sorted({*starts, *(at for at in range(words.count) if words.lower[at - 1] in ("", ".", ","))})
    mentions: list[Mention] = []
    for at in starts:
        if mentions and at < mentions[-1].end:
            continue
        mention = _titled(words, at) if words.lower[at] in _TITLES else _untitled(words, at, genders)
        if mention and not _names_a_thing(words, mention):
            mentions.append(mention)
    people = _gather(words, mentions)
    _give_genders(words, people, pronouns)
    return people


def _name_like(words: Words, at: int) -> bool:
    word = words.lower[at]
    if word in FUNCTION_WORDS or word in _AFTER_NAMES or word in _INSTITUTIONS or word in _TITLES:
        return False
    if not word.replace("-", "").replace("'", "").isalpha() or len(word) < 2:
        return False
    if words.cased:
        return words.capital(at) and (not words.written[at].isupper() or word in known_names().common)
    return word in known_names().sure or not (tag(word) or tag(word.rpartition("-")[2]))


def _extent(words: Words, start: int) -> int:
    """One past the last word of the name that starts here."""
    lower, known = words.lower, known_names()
    end = at = start + 1
    while at < min(start + 6, words.count):
        word = lower[at]
        initial = len(word) == 1 and word.isalpha() and (word not in "ai" or lower[at + 1] == ".")
        if initial or word in _PARTICLES or (word == "." and len(lower[at - 1]) == 1):
            at += 1
            continue
        # Without capitals, "white" is a surname in "john white said", and "works" is none in "john works".
        listed = not words.cased and word in known.surnames and word not in FUNCTION_WORDS
        awaited = lower[end - 1] in known.first or len(lower[start]) == 1
        verb = is_finite_verb(word) and not is_finite_verb(lower[at + 1])
        if not (_name_like(words, at) or (listed and awaited and not verb and word not in _INSTITUTIONS)):
            break
        end = at = at + 1
    return end


def _mention(start: int, end: int, alone_is_first: bool, title: int | None = None) -> Mention:
    if end > start + 1:
        return Mention(start, end - 1, range(start + 1, end - 1), title)
    return Mention(start, None, title=title) if alone_is_first else Mention(None, start, title=title)


def _titled(words: Words, title: int) -> Mention | None:
    lower, known = words.lower, known_names()
    short = lower[title] in _SHORT_TITLES
    dotted = short and lower[title + 1] == "."
    start = title + 1 + dotted
    word = lower[start]
    if not word[:1].isalpha() or word in _TITLES or (words.cased and words.written[title] in ("MS", "MR", "DR")):
        return None
    if lower[title - 1] in (",", "his", "her", "an", "tl", ";") and lower[title] in ("ms", "dr") and not dotted:
        return None
    end = _extent(words, start)
    if len(word) == 1:
        return _mention(start, end, False, title) if short and end > start + 1 else None
    if words.cased and not words.capital(start):
        found = short and word.isalpha() and not tag(word)
    elif words.cased:
        found = _name_like(words, start) and (short or not tag(word) or word in known.common or word in known.surnames)
    elif short and (dotted or lower[title] in ("mr", "mrs")):
        listed = word in known.surnames or word in known.first
        acts = is_finite_verb(lower[end]) or lower[end] == "'s"
        found = (
            _name_like(words, start)
            or (listed and word not in FUNCTION_WORDS)
            or (dotted and acts and word not in FUNCTION_WORDS)
        )
    else:
        found = word in known.sure or (_name_like(words, start) and (word in known.surnames or lower[title] == "dr"))
    is_first = word in known.sure and word not in known.surnames and not short
    return _mention(start, end, is_first, title) if found else None


def _is_subject(words: Words, end: int) -> bool:
    return is_finite_verb(words.lower[end + 1 if is_adverb(words.lower[end]) else end])


def _untitled(words: Words, start: int, genders: set[Gender]) -> Mention | None:
    lower, known = words.lower, known_names()
    word = lower[start]
    if word not in known.sure and (lower[start - 1] in DETERMINERS - {"that"} or not word[:1].isalpha()):
        return None
    if word not in known.sure and words.cased and not words.capital(start):
        return None
    if word not in known.first and (tag(word) or not _name_like(words, start)):
        return None
    end = _extent(words, start)
    full, last = end > start + 1, lower[end - 1]
    if word in known.sure:
        return _mention(start, end, True)
    opens = words.starts_sentence(start) or lower[start - 1] == ","
    acts = bool(genders) and opens and _is_subject(words, end)
    verb = lower[end + 1 if is_adverb(lower[end]) else end]
    if word in known.places or (last in known.places and last not in known.surnames) or word in ("will", "may"):
        listed = full and word in known.common and last in known.surnames and last not in known.sure
        asks = word in ("will", "may") and not (_is_subject(words, end) or (words.capital(start) and not opens))
        found = (listed and not asks and not tag(last)) or (acts and word in known.common and _lives(words, end, verb))
    elif word in known.common:
        surname = full and (not tag(last) if words.cased else last in known.surnames and not tag(last))
        inside = words.capital(start) and not words.starts_sentence(start) and not words.capital(start - 1)
        agrees = known.first[word] in (*genders, None)
        found = surname or (inside and not full and word not in _FIXED) or (acts and agrees)
        found = found or (full and words.cased and last in known.surnames)
    elif word in known.first and not tag(word):
        surname = full and (last in known.surnames or (words.cased and not tag(last)))
        found = (surname and (words.cased or not tag(last))) or (acts and (words.cased or _lives(words, end, verb)))
    else:
        plain = any(
            tag(lower[at]) and lower[at] not in known.surnames for at in range(start, end) if len(lower[at]) > 1
        )
        found = acts and not plain and _lives(words, end, verb)
    is_first = word in known.common or (word in known.first and word not in known.surnames and word not in known.places)
    return _mention(start, end, is_first) if found else None


def _lives(words: Words, end: int, verb: str) -> bool:
    """Whether what is said of an unknown word shows that it is a person: "... graduated", "... is a nurse"."""
    if verb in _LIFE_VERBS:
        return True
    said = words.lower[end + 1 : end + 6]
    if verb in ("is", "was") and said[0] in ("a", "an", "the", "born"):
        return any(word.endswith(("ist", "ian", "eon")) or word in word_class("occupations") for word in said)
    return verb in ("said", "says", "told", "thinks", "loves") and not GENDER_OF.keys().isdisjoint(said[:2])


def _names_a_thing(words: Words, mention: Mention) -> bool:
    """A place, an institution or a thing that is named after someone."""
    lower, known = words.lower, known_names()
    start, end = mention.start, mention.end
    name = " ".join(lower[start:end])
    if words.in_address(start) or (name in known.places and name not in known.common):
        return mention.title is None
    if mention.title is None:
        before = (
            lower[start - 2] if lower[start - 1] == "." and not words.ends_sentence(start - 1) else lower[start - 1]
        )
        if before in _BEFORE_PLACES or (before == "of" and lower[start - 2] in _INSTITUTIONS):
            return True
        if any(" ".join(lower[at : at + 2]) in _FIXED for at in (start - 1, start)):
            return True
        if before == "in" and end == start + 1 and lower[end] != "'s" and tag(lower[start - 2]) != "VB":
            return True
        if before in ("from", "of", "to", "near") and lower[end] == "," and lower[end + 1] in known.places:
            return True
    elif _is_subject(words, end):
        return False
    owns = lower[end] in ("'s", "'")
    if owns and not words.capital(end + 1):
        return not words.cased and lower[end + 1] in ("hospital", "university", "college", "day", "disease", "law")
    for at in range(end + owns, end + 4):
        if lower[at] in _INSTITUTIONS:
            return at == end or words.capital(at) or not words.cased
        plain = lower[at] in FUNCTION_WORDS or not lower[at][:1].isalnum() or is_finite_verb(lower[at])
        if (plain and lower[at] not in ("'s", "&")) or (words.cased and not words.capital(at)):
            break
    return False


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
            mention = _mention(mention.start, mention.end, (first or last) == person.first, mention.title)
        person.mentions.append(mention)
    taken = {at for mention in mentions for at in range(mention.start, mention.end)}
    owners = {name: person for person in people for name in (person.first, person.last) if len(name) > 1}
    for at in words.find(owners) if owners else ():
        person = owners[lower[at]]
        mention = _mention(at, at + 1, lower[at] == person.first)
        if at not in taken and _repeats_name(words, at) and not _names_a_thing(words, mention):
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
    if words.cased:
        return words.capital(at) and (word not in FUNCTION_WORDS or _is_subject(words, at + 1))
    if not tag(word) and word not in known_names().places:
        return True
    free = before in PREPOSITIONS or not before[:1].isalpha()
    return free and (words.lower[at + 1] == "'s" or (before not in PREPOSITIONS and _is_subject(words, at + 1)))


def _give_genders(words: Words, people: list[Person], pronouns: list[int]) -> None:
    """Each gender's pronouns go to one person: the first prominent one who may have it, else the first before one."""
    for person in people:
        titles = [words.lower[mention.title] for mention in person.mentions if mention.title is not None]
        by_title = [NOUNS[title].gender for title in titles if title in NOUNS]
        person.gender = by_title[0] if by_title else known_names().first.get(person.first)
        person.prominent = bool(titles) or any(_leads_clause(words, mention) for mention in person.mentions)
    for gender in dict.fromkeys(GENDER_OF[words.lower[at]] for at in pronouns):
        first = next(at for at in pronouns if GENDER_OF[words.lower[at]] == gender)
        free = [person for person in people if not person.has_pronouns and person.gender in (gender, None)]
        fitting = [person for person in free if person.prominent]
        fitting += [person for person in free if person.mentions[0].start < first]
        if fitting:
            fitting[0].gender, fitting[0].has_pronouns = gender, True


def _leads_clause(words: Words, mention: Mention) -> bool:
    before = words.lower[mention.start - 1]
    if before in PREPOSITIONS or before in NOUNS:
        return False
    owns = words.lower[mention.end] == "'s" and words.starts_sentence(mention.start)
    return owns or _is_subject(words, mention.end)
