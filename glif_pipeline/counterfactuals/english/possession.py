"""Whether "her" or "his" owns what follows: "her book" does, and "let her go" does not."""

import re

from glif_pipeline.counterfactuals.english.vocabulary import (
    ADVERBS,
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    can_be_verb,
    is_adverb,
    is_finite_verb,
    tag,
    word_class,
)
from glif_pipeline.counterfactuals.english.words import Words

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
_SAID_OF_OBJECT = word_class("adjectives said of an object")
_CALLED = word_class("what one is called")
_AMOUNTS = frozenset({"more", "much", "less", "several", "many", "numerous", "two", "three", "four", "five"})
_DESCRIBING = word_class("function words that also describe")
_DEGREES = frozenset({"very", "more", "most", "less", "least", "much", "rather", "too", "so", "quite", "pretty"})
_SPANS = frozenset({"years", "months", "weeks", "days", "hours", "minutes", "ages"})
_ORDINAL = re.compile(r"second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\d+(st|nd|rd|th)")
_OPENERS = frozenset("\"'`“‘«([$£€#*")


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
        following = words.lower[at + 1]
        listed = at > start and following not in FUNCTION_WORDS and tag(following) in ("JJ", "VBN", "VBG", "")
        if word in (",", "and", "but", "yet") and listed:
            continue
        if word in _OPENERS or word in _DEGREES:
            continue
        if not word[0].isalnum() or (word in FUNCTION_WORDS and word not in ADVERBS):
            return None
        if words.capital(at) and not words.written[at].isupper():
            return at
        if words.lower[at - 1] in ("very", "too", "so", "quite") and word not in _BELONGINGS:
            continue
        if not is_adverb(word) and not kind.startswith(("JJ", "RB", "CD", "VBN", "VBD", "VBG", "UH")):
            return at
    return None


def _by_next_word(words: Words, at: int, start: int) -> bool | None:
    """The answer where punctuation or a function word follows, and None where any other word does."""
    before, word, after = words.lower[at - 1], words.lower[start], words.lower[start + 1]
    if not word[:1].isalnum():
        return False
    if word not in FUNCTION_WORDS or word in _DEGREES:
        return None
    shouted = words.written[start].isupper() and words.written[start + 1].isupper() and after.isalpha()
    if words.capital(start) and word != "i" and not shouted and words.written[at] != words.written[at].upper():
        return True  # "her US debut", "his A levels"
    if word == "and":  # "her and Tom's flat"
        return before not in AUXILIARIES and "'s" in words.lower[start + 2 : start + 4] and after not in FUNCTION_WORDS
    if word == "every":
        return after not in _TIMES
    if word in ("will", "might"):
        return not (after in ("be", "have", "not") or (can_be_verb(after) and after not in FUNCTION_WORDS))
    owned = _head(words, start + 1) is not None and tag(after) not in ("VB", "VBD", "VBZ", "VBG")
    if word in ("only", "later"):
        return owned
    # "with her then husband", but "I saw her outside school"
    opens_phrase = before in PREPOSITIONS or not before[:1].isalnum() or after in _BELONGINGS
    return owned and opens_phrase and word in _DESCRIBING


def his_owns(words: Words, at: int) -> bool:
    start = _start(words, at)
    before, word, after = words.lower[at - 1], words.lower[start], words.lower[start + 1]
    may_stand_alone = before in AUXILIARIES or before == "of"
    if word in ("and", "or") and tag(after) == "PRP$":
        return not may_stand_alone
    if word in ("…", "[") or (word, after) == (".", "."):  # the text is cut short
        return not may_stand_alone
    owns = _by_next_word(words, at, start)
    if owns is None:
        return not (before == "of" and tag(word) == "VBD" and _head(words, start) is None)
    # "his" seldom stands alone, so it gets the benefit of the doubt: "his off Broadway play".
    doubtful = word in _DESCRIBING or word in ADVERBS or word in ("in", "on", "off", "up", "out", "over", "no", "all")
    return owns or (doubtful and not may_stand_alone and tag(after) in ("NN", "NNS", "JJ", "VBN"))


def her_owns(words: Words, at: int) -> bool:
    start = _start(words, at)
    before, word, after = words.lower[at - 1], words.lower[start], words.lower[start + 1]
    if (owns := _by_next_word(words, at, start)) is not None:
        return owns
    if word == "own" or not before[:1].isalnum() or before in ("and", "but", "that", "when", "while", "because"):
        return True
    if word == "back":
        turned = before in ("had", "has", "have") and after == "to"
        return turned or before in PREPOSITIONS or before in word_class("verbs done to the body") or after == "pain"
    if _is_subjects_own(words, at, start):
        return True
    if _starts_adverbial(words, before, start) or _starts_verb(words, before, start) or _starts_clause(words, at):
        return False
    head = _head(words, start)
    if head is None:  # "it is arguably her most famous"
        return (word == "most" and tag(after) == "JJ" and before not in _WITH_ADJECTIVE) or _stands_as_noun(
            before, word, after
        )
    if _is_new_name(words, before, start, head):
        return False
    if before.startswith(("teach", "taught")) and word in word_class("subjects taught"):
        return _in_phrase(after)
    return not (_can_receive(words, at) and _second_object(words, before, start, head))


def _is_subjects_own(words: Words, at: int, start: int) -> bool:
    """In "she won her medals", the object would be "herself". Not so in "she let her go" or "she left her alone"."""
    subject = at - 2
    while words.lower[subject] in AUXILIARIES or is_adverb(words.lower[subject]):
        subject -= 1
    if words.lower[subject] != "she" or words.lower[at - 1].startswith(("let", "help")):
        return False
    word = words.lower[start]
    return (
        tag(word) in ("NN", "NNS") and word not in _CALLED and word != "home" and words.lower[at - 1] not in _PERCEIVING
    )


def _starts_clause(words: Words, at: int) -> bool:
    """As in "those around her say so" and "after meeting her Tom left"."""
    before, word, after = words.lower[at - 1], words.lower[at + 1], words.lower[at + 2]
    if word in _BELONGINGS:
        return False
    if words.capital(at + 1):
        return words.lower[at - 2] == "after" and tag(before) == "VBG" and not tag(word) and tag(after) == "VBD"
    near = before in ("around", "near", "behind", "before", "beside") or words.lower[at - 2 : at] == ["close", "to"]
    return near and tag(word) in ("VB", "VBP", "VBD") and (after in FUNCTION_WORDS or words.capital(at + 2))


def _starts_adverbial(words: Words, before: str, start: int) -> bool:
    """As in "drove her home", "met her last week" and "proved her wrong"."""
    word, after = words.lower[start], words.lower[start + 1]
    if word == "home":
        return before in _MOVING and not _in_phrase(after)
    if words.lower[start : start + 3] == ["face", "to", "face"]:
        return True
    if word in ("first", "best") and before in word_class("verbs of meeting"):
        return not _in_phrase(after)
    if _ORDINAL.fullmatch(word) and before in word_class("verbs of placing"):
        return after == "overall" or not _in_phrase(after)
    if word[0].isdigit() and before.startswith(("beat", "defeat", "upset")):  # a score
        return "-" in word or after in ("-", "–")
    if before in ("took", "takes", "take") and words.lower[start - 3] == "it":
        return not _SPANS.isdisjoint(words.lower[start : start + 3])
    if word in word_class("days") or word in ("hostage", "captive", "prisoner"):
        return before not in PREPOSITIONS and not _in_phrase(after)
    if (before, word) in (("does", "justice"), ("do", "justice"), ("keep", "company"), ("kept", "company")):
        return True
    if word in ("last", "next", "one") and after in _TIMES:
        return before not in ("on", "in", "during", "of", "until") and not before.startswith(
            ("spen", "enjoy", "recall")
        )
    if (word, after) in (("one", "of"), ("right", "now"), ("right", "away"), ("right", "here")):
        return True
    if tag(word) == "CD" or word in _AMOUNTS:
        span = after in _SPANS
        later = words.lower[start + 2] in ("later", "ago", "earlier", "before", "after")
        return after == "times" or (span and (later or before in ("took", "takes", "take")))
    if word.endswith("less") and before in _WITH_ADJECTIVE:
        return not _in_phrase(after)
    if word in ("feeling", "wanting", "thinking", "looking", "lying", "standing"):
        return before in _WITH_ADJECTIVE
    if word == "right":
        return before.startswith("prov")
    listed = after in (",", "and") and before not in _WITH_ADJECTIVE and _head(words, start) is not None
    return word in _SAID_OF_OBJECT and before not in PREPOSITIONS and not (_in_phrase(after) or listed)


def _is_new_name(words: Words, verb: str, start: int, head: int) -> bool:
    """As in "named her Ada" and "made her captain"."""
    noun = words.lower[head]
    if words.lower[start] in _RANKS and not words.capital(start):
        return False
    if verb in _NAMING and not words.lower[start - 1][:1].isalpha():  # a name in quotes
        return True
    if verb in ("tell", "tells", "told"):  # "tell her Tom called"
        return head == start and words.capital(head) and is_finite_verb(words.lower[head + 1])
    if verb in ("make", "makes", "made", "making"):
        alone = not _in_phrase(words.lower[head + 1])
        return head == start and alone and (words.capital(head) or noun in _CALLED)
    return verb in _NAMING and (
        words.capital(head) or not _CALLED.isdisjoint((noun, words.lower[start])) or not tag(noun)
    )


def _can_receive(words: Words, at: int) -> bool:
    """Not so in "she won her medals", "was awarded her degree" and "given her record"."""
    verb, before = words.lower[at - 1], words.lower[at - 2]
    passive = before in ("was", "is", "been", "got", "being") and tag(verb) in ("VBN", "VBD")
    if verb not in _TWO_OBJECTS or passive or before == "she":
        return False
    return verb != "given" or before in ("has", "have", "had")


def _in_phrase(word: str) -> bool:
    return word[:1].isalnum() and word not in FUNCTION_WORDS


def _starts_verb(words: Words, before: str, start: int) -> bool:
    """As in "let her go", "saw her leave" and "those near her said"."""
    word, after = words.lower[start], words.lower[start + 1]
    if words.capital(start) and not words.written[start].isupper():
        return False
    takes_object = after in DETERMINERS or after in PRONOUNS
    if before.startswith(("let", "help")) and word in _ACTIONS:
        return True
    if before in ("let", "lets", "letting"):
        return word not in _BELONGINGS and tag(word) in ("VB", "VBP", "NN") and can_be_verb(word)
    if before in ("have", "has", "had") and tag(word) == "VB":
        return word not in _BELONGINGS and (takes_object or word in ("come", "go", "get"))
    if before in _CAUSING or before in _PERCEIVING:
        if word in _BELONGINGS or after in ("debut", "career") or (word, after) in (("start", "in"), ("start", "as")):
            return False
        if before in _PERCEIVING and tag(word) == "VBG":
            return True
        return tag(word) in ("VB", "VBP") or word in _ACTIONS or (takes_object and can_be_verb(word))
    if tag(word) == "VBG" and before == "of" and words.lower[start - 3] in word_class("pictures"):
        return word not in _BELONGINGS
    if tag(word) == "VBG":
        return word not in _BELONGINGS and (takes_object or word in ("being", "having", "saying", "trying", "using"))
    return tag(word) in ("VBD", "VBZ") and (takes_object or after in ("that", "to")) and word not in _BELONGINGS


def _stands_as_noun(before: str, word: str, after: str) -> bool:
    """With no noun to follow: "did her best" and "for her singing" own, "kept her busy" does not."""
    kind = tag(word)
    if word in _RANKS or word in _BELONGINGS or word == "cool" or kind == "JJS" or (word, after) == ("right", "to"):
        return word not in ("most", "least") and not (word in ("first", "second", "third") and before in _NAMING)
    if kind == "CD":
        return before not in _TWO_OBJECTS
    if kind == "VBG":
        return before not in _WITH_ADJECTIVE and before not in _MOVING
    if kind == "JJ" and word not in _DEGREES:
        return before not in _WITH_ADJECTIVE and before not in _MOVING and word not in _SAID_OF_OBJECT
    return kind in ("VBD", "VBN") and after in _BELONGINGS


def _second_object(words: Words, verb: str, start: int, head: int) -> bool:
    """As in "gave her flowers", but not "gave her flowers to him" or "gave her son a book"."""
    lower = words.lower
    while lower[head + 1] not in FUNCTION_WORDS and tag(lower[head + 1]) in ("NN", "NNS"):
        head += 1
    after = lower[head + 1]
    if verb.startswith(("offer", "den", "promis")) and lower[start : head + 1] == ["work"]:
        return after != "to"
    if (
        (lower[start] in _RANKS and not words.capital(start))
        or after in DETERMINERS
        or after == "'s"
        or not _BELONGINGS.isdisjoint(lower[start : head + 1])
    ):
        return False
    if after == "to" and tag(lower[head + 2]) != "VB":
        return lower[head] == "access"
    if words.capital(start) and lower[start] in _RANKS:  # "earned her First Prize"
        return verb.startswith(("earn", "won", "win", "garner"))
    # A second object has no article here, so it is a plural or a mass noun.
    given = verb in _GIVING and (tag(lower[head]) == "NNS" or lower[head] in word_class("things without a plural"))
    return (
        given
        or lower[head] in _GIFTS
        or lower[start] in _AMOUNTS
        or (verb.startswith("cost") and tag(lower[start]) == "CD")
    )
