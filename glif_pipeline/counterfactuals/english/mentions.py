"""Where a text names a person, and not a place, an institution or an ordinary thing."""

import re
from dataclasses import dataclass
from functools import cache

from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.pronouns import GENDER_OF, Gender
from glif_pipeline.counterfactuals.english.vocabulary import (
    DETERMINERS,
    FUNCTION_WORDS,
    can_be_verb,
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
_OCCUPATIONS = word_class("occupations")
_PARTICLES = frozenset({"de", "del", "della", "di", "da", "van", "von", "der", "bin", "al", "el", "la", "le"})
# Abuse beside a name carries the label, so it must never be taken for a surname and replaced.
_ABUSE = re.compile("|".join(sections("names.txt")["abuse"]))
_GREETINGS = frozenset({"hi", "hello", "hey", "ur", "ya", "yeah", "everyone", "thanks", "congratulations"})
_FIXED = frozenset(sections("names.txt")["not people"])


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

    def introducers(self, words: Words) -> list[int]:
        """Where a noun that names the same person may stand: "Ms. Ode", "my aunt Ada", "his father, Tom"."""
        before = self.start - 2 if words.lower[self.start - 1] == "," else self.start - 1
        return [before] if self.title is None else [self.title, self.title - 1]


@cache
def _cues() -> frozenset[str]:
    return frozenset(known_names().first) - FUNCTION_WORDS | _TITLES | {"will", "may"}


def find_mentions(words: Words, genders: set[Gender]) -> list[Mention]:
    """`genders` are those of the text's pronouns."""
    starts = sorted({*words.find(_cues()), *(at + 2 for at in words.find({"name"}) if at + 2 < words.count)})
    if genders:
        starts = sorted({*starts, *(at for at in range(words.count) if words.lower[at - 1] in ("", ".", ","))})
    mentions: list[Mention] = []
    for at in starts:
        if mentions and at < mentions[-1].end:
            continue
        mention = _titled(words, at) if words.lower[at] in _TITLES else _untitled(words, at, genders)
        if mention and not names_a_thing(words, mention):
            mentions.append(mention)
    return mentions


def name_like(words: Words, at: int) -> bool:
    word = words.lower[at]
    if word in FUNCTION_WORDS or word in _AFTER_NAMES or word in _INSTITUTIONS or word in _TITLES:
        return False
    if not word.replace("-", "").replace("'", "").isalpha() or len(word) < 2:
        return False
    if _ABUSE.search(word) and word not in known_names().surnames:
        return False
    if words.cased:
        return words.capital(at) and (not words.written[at].isupper() or word in known_names().common)
    return word in known_names().sure or not (tag(word) or tag(word.rpartition("-")[2]))


def _extent(words: Words, start: int) -> int:
    """One past the last word of the name that starts here."""
    lower = words.lower
    titled = not _SHORT_TITLES.isdisjoint((lower[start - 1], lower[start - 2]))
    end = start + 1
    for at in range(start + 1, min(start + 6, words.count)):
        word = lower[at]
        marked = titled or lower[at + 1] == "." or (word == "a" and words.capital(at) and words.capital(at + 1))
        initial = len(word) == 1 and word.isalpha() and (word not in "ai" or marked)
        if initial or word in _PARTICLES or (word == "." and len(lower[at - 1]) == 1):
            continue
        if word == lower[start] or not _continues_name(words, start, end, at):
            break
        end = at + 1
    return end


def _continues_name(words: Words, start: int, end: int, at: int) -> bool:
    lower, known = words.lower, known_names()
    word, after = lower[at], lower[at + 1]
    listed = word in known.surnames and word not in FUNCTION_WORDS
    surname_due = lower[end - 1] in known.first or len(lower[start]) == 1
    if word in _INSTITUTIONS:  # "Amy Hall said", but "at Amy Hall"
        return listed and (after == "'s" or is_finite_verb(after)) and (words.capital(at) or not words.cased)
    if words.cased:
        return name_like(words, at) and (end == start + 1 or lower[end - 1] in known.common or listed or not tag(word))
    # Without capitals, "white" is a surname in "john white said", but not in "is john white?".
    verb = is_finite_verb(word) and not is_finite_verb(after)
    return name_like(words, at) or (listed and surname_due and not verb and lower[start - 1] not in ("is", "was"))


def mention_of(start: int, end: int, alone_is_first: bool, title: int | None = None) -> Mention:
    if end > start + 1:
        return Mention(start, end - 1, range(start + 1, end - 1), title)
    return Mention(start, None, title=title) if alone_is_first else Mention(None, start, title=title)


def _titled(words: Words, title: int) -> Mention | None:
    lower, known = words.lower, known_names()
    short = lower[title] in _SHORT_TITLES
    dotted = short and lower[title + 1] == "."
    start = title + 1 + dotted
    word = lower[start]
    if not word[:1].isalpha() or (words.cased and words.written[title] in ("MS", "MR", "DR")):
        return None
    if lower[title] in ("ms", "dr") and not dotted and lower[title - 1] in ("his", "her", "an", "tl", ";"):
        return None
    end = _extent(words, start)
    if len(word) == 1:
        return mention_of(start, end, False, title) if short and end > start + 1 else None
    listed = word in known.surnames or word in known.first
    acts = is_subject(words, end) or lower[end] == "'s"
    if (
        word in _SHORT_TITLES
        or (lower[title] == "miss" and word in known.places)
        or (word in FUNCTION_WORDS and not (listed and acts))
    ):
        found = False
    elif word in _TITLES or word in _INSTITUTIONS:  # "Dr. Park", but "Mr. President"
        found = short and end == start + 1 and (listed or (dotted and acts))
    elif words.cased and words.capital(start):
        found = short or listed or not tag(word)
    elif words.cased:
        found = short and word.isalpha() and not tag(word)
    elif dotted or lower[title] in ("mr", "mrs", "dr"):
        found = name_like(words, start) or listed or acts
    else:
        found = word in known.sure or (name_like(words, start) and word in known.surnames)
    is_first = word in known.sure and word not in known.surnames and not short
    return mention_of(start, end, is_first, title) if found else None


def is_subject(words: Words, end: int) -> bool:
    return is_finite_verb(words.lower[end + 1 if is_adverb(words.lower[end]) else end])


def _untitled(words: Words, start: int, genders: set[Gender]) -> Mention | None:
    lower, known = words.lower, known_names()
    word = lower[start]
    in_abbreviation = lower[start - 1] == "." and not words.gaps[start] and len(lower[start - 2]) == 1  # "M.Ed."
    in_word = lower[start - 1] == "'" and not words.gaps[start - 1] and lower[start - 2].isalpha()  # "Cam'ron"
    acronym = words.written[start].isupper() and (len(word) < 4 or words.written[start - 1].islower())
    foreign = not words.capital(start) and words.capital(start + 1)  # "Bandung dan Bogor"
    if in_abbreviation or in_word or (words.cased and (acronym or foreign)):
        return None
    if word in known.sure:
        return mention_of(start, _extent(words, start), True)
    if lower[start - 1] in DETERMINERS and lower[start - 1] != "that":
        return None
    if (words.cased and not words.capital(start)) or not (word in known.first or name_like(words, start)):
        return None
    end = _extent(words, start)
    if lower[start - 3 : start] == ["my", "name", "is"] and (words.cased or not tag(word)):
        return mention_of(start, end, True)
    if not (_spelt_as_name(words, start, end) or _acts_as_person(words, start, end, genders)):
        return None
    is_first = word in known.common or (word in known.first and word not in known.surnames and word not in known.places)
    return mention_of(start, end, is_first)


def _spelt_as_name(words: Words, start: int, end: int) -> bool:
    """A doubtful first name, such as Mark or Georgia, that its surname or its capital shows to be one."""
    known = known_names()
    word, last = words.lower[start], words.lower[end - 1]
    inside = words.capital(start) and not words.starts_sentence(start)
    if end == start + 1:
        plain = word in known.common and word not in known.places and word not in _FIXED
        return plain and inside and not words.capital(start - 1) and not words.capital(end)
    if word in ("will", "may") and not (inside or is_subject(words, end)):  # "Will Smith come?"
        return False
    if word not in known.common and (word not in known.first or tag(word) or word in known.places):
        return False
    if last in known.surnames:
        return words.cased or not tag(last)
    return words.cased and not tag(last) and word not in known.places and last not in known.places


def _acts_as_person(words: Words, start: int, end: int, genders: set[Gender]) -> bool:
    """Any other word is a name only as the subject of a sentence. A rare one also needs a "he" or "she"."""
    lower, known = words.lower, known_names()
    word = lower[start]
    if not (words.starts_sentence(start) or lower[start - 1] == ",") or not is_subject(words, end):
        return False
    if word in known.places or lower[end - 1] in known.places or word in _FIXED or word == "will":
        return word in known.common and _has_a_life(words, end)
    if word in known.common:
        agrees = bool(genders) and known.first[word] in (*genders, None)
        return agrees or (words.cased and not tag(word)) or _has_a_life(words, end)
    if not genders:
        return word in known.first and not tag(word) and _has_a_life(words, end)
    doubtful = [word] if words.cased else lower[start:end]
    if any(tag(part) and part not in known.surnames for part in doubtful if len(part) > 1):
        return False
    return (not tag(word) and (word in known.first or word in known.surnames)) or _has_a_life(words, end)


def _has_a_life(words: Words, end: int) -> bool:
    """Whether what is said of a subject shows that it is a person: "... graduated", "... is a nurse"."""
    verb, *said = [word for word in words.lower[end : end + 7] if not is_adverb(word)] + ["", ""]
    if verb in _LIFE_VERBS or (verb in ("has", "had", "is", "was") and said[0] in _LIFE_VERBS):
        return True
    if verb in ("is", "was") and said[0] in ("a", "an", "the"):
        return any(word.endswith(("ist", "ian", "eon")) or word in _OCCUPATIONS for word in said)
    return not GENDER_OF.keys().isdisjoint(said[:2]) and verb in ("said", "says", "thinks", "loves", "knows", "wants")


def _is_label(words: Words, at: int) -> bool:
    """A lone first name that is part of something else: "george iii", "pauline theology", "Dayton, Mason, Troy"."""
    before, after = words.lower[at - 1], words.lower[at + 1]
    if after in ("ii", "iii", "iv", "vi", "vii", "viii") or words.lower[at - 2 : at] == ["talk", ":"]:
        return True
    if words.cased:
        listed = before in (",", "(") and after == "," and words.capital_inside(at - 2) and words.capital(at + 2)
        return listed and not any(words.lower[beside] in known_names().sure for beside in (at - 2, at + 2))
    if before in ("the", "a", "prince", "king", "queen") and words.lower[at - 2] != ".":
        return True
    if before.isalpha() and len(before) > 3 and not (tag(before) or before in FUNCTION_WORDS or before in _GREETINGS):
        return True  # A surname, after a first name that no list has.
    return tag(after) == "NN" and after not in _GREETINGS and not can_be_verb(after) and not _ABUSE.search(after)


def names_a_thing(words: Words, mention: Mention) -> bool:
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
        if before in ("a", "an") and words.cased and not words.capital(start - 1):  # "a Ted Talk"
            return True
        if before in _BEFORE_PLACES or lower[start] in _BEFORE_PLACES:
            return True
        if before == "of" and (lower[start - 2] in _INSTITUTIONS or lower[start - 2] in ("book", "gospel")):
            return True
        if before == "of" and end == start + 1 and words.inside_capitals(start - 1):  # "the Feast of Stephen"
            return True
        if (before == ":" and lower[start - 2] in ("file", "image")) or lower[end + 1] in ("jpg", "png"):
            return True
        if lower[end] == "," and lower[end + 1] in ("inc", "llc", "ltd"):
            return True
        if words.capital(end) and tag(lower[end]) in ("NN", "NNS") and lower[end] not in _AFTER_NAMES:  # "... Rentals"
            return True
        if end == start + 1 and (lower[end].isdigit() or (before.endswith("th") and before[0].isdigit())):  # "15th jan"
            return True
        if end == start + 1 and _is_label(words, start):
            return True
        if any(" ".join(lower[at : at + 2]) in _FIXED for at in (start - 1, start)):
            return True
        if before == "in" and end == start + 1 and lower[end] != "'s" and tag(lower[start - 2]) != "VB":
            return True
        if before in ("from", "of", "to", "near") and lower[end] == "," and lower[end + 1] in known.places:
            return True
    elif is_subject(words, end):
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
