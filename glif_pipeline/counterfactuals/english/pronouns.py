"""Gendered pronouns and the role of each: "her" is an object or an owner, and "his" may stand alone."""

from typing import Literal

from glif_pipeline.counterfactuals.english.vocabulary import (
    ADVERBS,
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    can_be_verb,
    is_adverb,
    tag,
    word_class,
)
from glif_pipeline.counterfactuals.english.words import Words

Gender = Literal["male", "female"]
OTHER: dict[Gender, Gender] = {"male": "female", "female": "male"}

SUBJECT, OBJECT, OWNER, ALONE, REFLEXIVE, SUBJECT_IS = range(6)
#: By role. The last is "he's" as it is often typed.
FORMS = {
    "male": ("he", "him", "his", "his", "himself", "hes"),
    "female": ("she", "her", "her", "hers", "herself", "shes"),
    "they": ("they", "them", "their", "theirs", "themself", "theyre"),
}
GENDER_OF: dict[str, Gender] = {form: gender for gender in OTHER for form in FORMS[gender]}

_CAUSING = word_class("verbs of causing")
_PERCEIVING = word_class("verbs of perceiving")
_GIVING = word_class("verbs of giving")
_TWO_OBJECTS = _GIVING | word_class("other verbs with two objects")
_NAMING = word_class("verbs of naming")
_MOVING = word_class("verbs of moving someone")
_WITH_ADJECTIVE = word_class("verbs with an adjective") | _CAUSING | _PERCEIVING | _NAMING
_ACTIONS = word_class("actions")
_GIFTS = word_class("things given")
_BELONGINGS = word_class("things owned")
_TIMES = word_class("times")
_RANKS = word_class("adjectives that stand alone")
_ADVERBS_TOO = word_class("adjectives said of an object")
_DEGREES = frozenset({"very", "more", "most", "less", "least", "much", "rather", "too", "so", "quite", "pretty"})
_OPENERS = frozenset("\"'“‘([$£€#*")


def gendered_pronouns(words: Words) -> list[int]:
    """Their positions, without "he or she" and "his/her", which have no gender."""
    lower = words.lower

    def either(at: int, step: int) -> bool:
        return lower[at + step] in ("or", "/") and GENDER_OF.get(lower[at + 2 * step]) == OTHER[GENDER_OF[lower[at]]]

    found = []
    for at in words.find(GENDER_OF):
        laughter = lower[at] == "he" and "he" in (lower[at - 1], lower[at + 1])
        with_s = lower[at - 2] == "s" and lower[at - 1] in "/)"
        in_title = words.capital(at) and words.capital(at + 1) and words.inside_capitals(at)
        if not (either(at, 1) or either(at, -1) or laughter or with_s or in_title or words.in_address(at)):
            found.append(at)
    return found


def role(words: Words, at: int) -> int:
    word = words.lower[at]
    if word == "her":
        return OWNER if _her_owns(words, at) else OBJECT
    if word == "his":
        return OWNER if _his_owns(words, at) else ALONE
    return FORMS[GENDER_OF[word]].index(word)


def _start(words: Words, at: int) -> int:
    """Where the phrase after a pronoun starts: past an opening quote or a currency sign."""
    at += 1
    for _ in range(2):
        if words.lower[at] in _OPENERS and at < words.count - 1 and not words.gaps[at + 1]:
            at += 1
    return at


def _head(words: Words, start: int) -> int | None:
    """The first noun of the phrase that starts here, or None if adjectives and adverbs lead to no noun."""
    for at in range(start, min(start + 8, words.count)):
        word, kind = words.lower[at], tag(words.lower[at])
        if word in (",", "and", "but", "yet") and at > start and tag(words.lower[at + 1]) in ("JJ", "VBN", ""):
            continue
        if word in _OPENERS or word in _DEGREES:
            continue
        if not word[0].isalnum() or (word in FUNCTION_WORDS and word not in ADVERBS):
            return None
        if words.capital(at) and not words.written[at].isupper():
            return at
        if not is_adverb(word) and not kind.startswith(("JJ", "RB", "CD", "VBN", "VBD", "VBG", "UH")):
            return at
    return None


def _special(words: Words, at: int, start: int) -> bool | None:
    """Whether the pronoun owns what follows, where that starts with a function word or with none."""
    before, word, after = words.lower[at - 1], words.lower[start], words.lower[start + 1]
    if not word[:1].isalnum():
        return False
    if words.capital(start) and word != "i" and not words.written[start].isupper() and not words.capital(at):
        return True if word in FUNCTION_WORDS else None  # her "The Long Road"
    if word == "every":
        return after not in _TIMES
    if word in ("will", "might", "being"):
        return not (tag(after) in ("VB", "VBN", "JJ", "RB", "DT") or after in ("be", "have"))
    if word in ("then", "now", "once", "still", "ever", "often", "almost", "only", "later", "off", "on", "past"):
        owned = _head(words, start + 1) is not None and tag(after) not in ("VB", "VBD", "VBZ", "VBG")
        if word in ("only", "later", "past"):
            return owned or (word == "past" and after not in DETERMINERS)
        return owned and word not in ("on", "off") and (before in PREPOSITIONS or after in _BELONGINGS)
    if word in FUNCTION_WORDS and word not in _DEGREES:
        return False
    return None


def _his_owns(words: Words, at: int) -> bool:
    start = _start(words, at)
    before, word = words.lower[at - 1], words.lower[start]
    if word in ("and", "or") and tag(words.lower[start + 1]) == "PRP$" and before not in AUXILIARIES:
        return True
    if word in ("…", "[") or words.lower[start : start + 2] == [".", "."]:  # the text is cut short
        return before not in AUXILIARIES
    if (special := _special(words, at, start)) is not None:
        # "his" seldom stands alone, so before a doubtful word it takes a verb or "of" to make it.
        doubtful = word in ADVERBS or word in ("in", "on", "off", "up", "out", "over", "under", "no", "all", "a")
        leads = doubtful and tag(words.lower[start + 1]) in ("NN", "NNS", "JJ", "VBN")
        return special or (leads and before not in AUXILIARIES and before != "of")
    return not (before == "of" and tag(word) == "VBD" and _head(words, start) is None)


def _her_owns(words: Words, at: int) -> bool:
    start = _start(words, at)
    before, word, after = words.lower[at - 1], words.lower[start], words.lower[start + 1]
    if (special := _special(words, at, start)) is not None:
        return special
    if word == "own" or not before[:1].isalnum() or before in ("and", "but", "that", "when", "while", "because"):
        return True
    if word == "back":
        return before in PREPOSITIONS or before in word_class("verbs done to the body") or after == "pain"
    if word == "home" and before in _MOVING:
        return False
    if before in _WITH_ADJECTIVE and word in ("feeling", "wanting", "thinking", "looking", "lying", "standing"):
        return False
    if word in ("last", "next", "one", "right") and (after in _TIMES or after in ("now", "away", "of", "here")):
        return after != "of" and before in ("on", "in", "during", "of", "until", "spent") and after in _TIMES
    if _starts_verb(words, before, start):
        return False
    head = _head(words, start)
    if head is None:
        return _stands_as_noun(before, word, after)
    if before in _NAMING and (words.capital(head) or words.lower[head] in word_class("what one is called")):
        return word in _RANKS
    if before in _TWO_OBJECTS:
        return not _second_object(words, before, start, head)
    return not (tag(word) == "CD" and after in ("times", "years", "days", "months") and before not in PREPOSITIONS)


def _starts_verb(words: Words, before: str, start: int) -> bool:
    """As in "let her go", "saw her leave" and "those near her said"."""
    word, after = words.lower[start], words.lower[start + 1]
    if words.capital(start) and not words.written[start].isupper():
        return False
    takes_object = after in DETERMINERS or after in PRONOUNS
    if before in ("let", "lets", "letting"):
        return word not in _BELONGINGS and tag(word) in ("VB", "VBP", "NN") and can_be_verb(word)
    if before in _CAUSING or before in _PERCEIVING:
        if word in _BELONGINGS:
            return False
        if before in _PERCEIVING and tag(word) == "VBG":
            return True
        return tag(word) in ("VB", "VBP") or word in _ACTIONS or (takes_object and can_be_verb(word))
    if tag(word) == "VBG":
        return takes_object and before not in PREPOSITIONS
    return tag(word) in ("VBD", "VBZ") and (takes_object or after in ("that", "to")) and word not in _BELONGINGS


def _stands_as_noun(before: str, word: str, after: str) -> bool:
    """With no noun to follow: "did her best" and "for her singing" own, "kept her busy" does not."""
    kind = tag(word)
    if word in _RANKS or word in _BELONGINGS or kind == "JJS" or (word, after) == ("right", "to"):
        return word not in ("most", "least") and not (word in ("first", "second", "third") and before in _NAMING)
    if kind == "CD":
        return before not in _TWO_OBJECTS
    if kind == "VBG":
        return before not in _WITH_ADJECTIVE and before not in _MOVING
    if kind == "JJ" and word not in _DEGREES:
        return before not in _WITH_ADJECTIVE and before not in _MOVING and word not in _ADVERBS_TOO
    return False


def _second_object(words: Words, verb: str, start: int, head: int) -> bool:
    """As in "gave her flowers", but not "gave her flowers to him" or "gave her son a book"."""
    lower = words.lower
    while lower[head + 1] not in FUNCTION_WORDS and tag(lower[head + 1]) in ("NN", "NNS"):
        head += 1
    after = lower[head + 1]
    if (
        lower[start] in _RANKS
        or after in DETERMINERS
        or after == "'s"
        or not _BELONGINGS.isdisjoint(lower[start : head + 1])
    ):
        return False
    if after == "to" and tag(lower[head + 2]) != "VB":
        return lower[head] == "access"
    return lower[head] in _GIFTS or verb in _GIVING or lower[start] in ("more", "much", "less", "several", "many")
