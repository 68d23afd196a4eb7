"""Whether an English word of the lexicon names people where it stands, and in which form.

An entry's marks say how much evidence its word needs:

- none: the word is nearly always about people ("Muslim", "gay").
- ambiguous: it also describes things ("black", "Mexican"), so it needs a person as its noun or its subject.
- language: as ambiguous, and an "English teacher" is not English.
- race: as ambiguous, but it may describe what a group has ("black culture").
- generic: only the plainest nouns count, since an "old friend" need not be old.
- figurative: said of "you", it is an insult and no identity ("are you blind?").
- counted: the singular needs "a", "every" or the like, unlike the "man" of "hey man".
"""

import re
from functools import cache

import yaml

from glif_pipeline.counterfactuals.english.vocabulary import USUAL_VERBS, can_be_verb, tag
from glif_pipeline.counterfactuals.lexicon import ABSTRACT, ADJECTIVE, FOLDER, PLURAL, SINGULAR, Entry, listed_words
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.mentions import is_headline, starts_sentence

#: An adjective that stands without a noun, as in "she is gay".
PREDICATE = "predicate"

_NOUNS = ("generic", "people", "abuse", "of_people", "origins", "groups", "of_language", "of_an_age", "things")
_TOKEN = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]|\n")
# Part of a compound, an address, a handle or a file's name.
_JOINED_BEFORE = re.compile(r"(?:\w[-.=]|[@#]|\w:)\Z")
_JOINED_AFTER = re.compile(r"-\w|\.(?:com|org|net|jpe?g|png|svg)\b|@")
_REACH = 70
_JOINERS = frozenset({"and", "or", ",", "/", "&"})
_QUOTES = frozenset("\"'“”‘")


@cache
def word_classes() -> dict[str, frozenset[str]]:
    listed = yaml.safe_load((FOLDER / "context.yaml").read_text(encoding="utf-8"))
    classes = {name: set(words.split()) for name, words in listed.items()}
    for name in (*_NOUNS, "female", "male"):
        classes[name] |= {_plural(noun) for noun in classes[name]}
    classes["people"] |= classes["generic"] | classes["abuse"]
    return {name: frozenset(words) for name, words in classes.items()}


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "sh", "ch", "x")) else "s")


def _is(word: str, *names: str) -> bool:
    classes = word_classes()
    return any(word in classes[name] for name in names)


def _ends_phrase(word: str) -> bool:
    return not word[:1].isalnum() or _is(word, "closed")


class Place:
    """A word of the lexicon among its neighbours."""

    def __init__(self, match: re.Match[str], entry: Entry, forms: set[str]) -> None:
        self._text, self._start, self._end = match.string, match.start(), match.end()
        self._word, self._entry, self._marks, self._forms = spelling(match[0]), entry, entry.marks, forms
        self._ambiguous = not entry.marks.isdisjoint({"ambiguous", "language"})
        before, after = (
            self._text[max(0, self._start - _REACH) : self._start],
            self._text[self._end : self._end + _REACH],
        )
        if is_headline(self._text):
            before, after = before.lower(), after.lower()
        self._written_before, self._written_after = (_TOKEN.findall(side.replace("’", "'")) for side in (before, after))
        self._previous = self._written_before[-1] if self._written_before else ""
        #: The nearest word first. Both are padded with "", which stands for the text's edge.
        self.before = [word.lower() for word in reversed(self._written_before)] + [""] * 4
        self.after = [word.lower() for word in self._written_after] + [""] * 4
        #: How many words stand between this one and the noun that it would describe.
        self.gap = self._gap()

    def form(self) -> str | None:
        """One of the lexicon's forms, PREDICATE, or None if the word is not about people here."""
        if self._is_joined() or self._is_in_fixed_phrase() or self._is_spoken_of():
            return None
        if ADJECTIVE in self._forms and self._describes_people():
            return None if self._is_in_name(self.gap + 1) else ADJECTIVE
        if ADJECTIVE in self._forms and self._is_predicate():
            return PREDICATE
        if self._is_in_name(0) or ("counted" in self._marks and self._only_counts()):
            return None
        if SINGULAR in self._forms and self._is_one_person():
            return SINGULAR
        if PLURAL in self._forms and "counted" in self._marks and _is(self.after[0], "people"):
            # In "women drivers" the plural stands for an adjective, but in "women judge men" it is the subject.
            return ADJECTIVE if tag(self.after[0]) == "NNS" else PLURAL
        if PLURAL in self._forms or self._is_collective():
            return PLURAL
        if ABSTRACT in self._forms and not _makes_compound(self.before[0]) and self.after[:2] != ["'", "s"]:
            return ABSTRACT
        return None

    def _gap(self) -> int:
        gap = 0
        while gap < 5:
            word, following = self.after[gap : gap + 2]
            if word in _JOINERS:
                goes_on = _is_adjective(following) or (word == "," and following in _JOINERS)
            else:
                modifies = describes(word) or _is(word, "trades")
                goes_on = modifies and not _ends_noun_phrase(word, following)
            if not goes_on:
                break
            gap += 1
        return gap

    def _is_joined(self) -> bool:
        before = _JOINED_BEFORE.search(self._text, max(0, self._start - 2), self._start)
        # People often leave out the space after a full stop.
        joined = before is not None and not (before[0].endswith(".") and self._text[self._start].isupper())
        spaced = any(side[0] == "-" and _is_adjective(side[1]) for side in (self.before, self.after))
        return joined or spaced or _JOINED_AFTER.match(self._text, self._end) is not None

    def _is_in_fixed_phrase(self) -> bool:
        word = self._word.replace(" ", "_")
        spans = ([*reversed(self.before[:left]), word, *self.after[:right]] for left in range(3) for right in range(3))
        return _is(self.before[0], "narrowing") or not word_classes()["fixed"].isdisjoint(map("_".join, spans))

    def _is_spoken_of(self) -> bool:
        """The word is quoted, or is somebody's name."""
        earlier = self.before[1 if self.before[0] in _QUOTES or self.before[0] == "." else 0]
        quoted = self.before[0] in _QUOTES and self.after[0] in _QUOTES and bool(self.before[1])
        return quoted or _is(earlier, "before_names")

    def _is_in_name(self, length: int) -> bool:
        """Whether the phrase, with `length` more words, is part of a name such as "American Nurses Association"."""
        rest = self.after[length:]
        owned = self._owned(length) if rest[0] == "'" else rest[:1]
        if any(_is(word, "institutions") for word in owned):
            return True
        if self._written_after[:1] and _is_capitalised(self._written_after[0]) and not _ends_phrase(self.after[0]):
            return self.after[0] not in listed_words() or self.after[0] in (
                "women",
                "men",
                "woman",
                "man",
                "boy",
                "girl",
            )
        if not (_is_capitalised(self._previous) and self._text[self._start].isupper()):
            return False
        known = self.before[0] in listed_words() or _is(self.before[0], "closed", "modifiers")
        return not known and not starts_sentence(self._text, self._text.rfind(self._previous, 0, self._start))

    def _only_counts(self) -> bool:
        """Whether "men" or "girls" is part of a name, or merely stands for people: "his men", "two boys"."""
        previous = self.before[0]
        if _is(previous, "possessives") or (tag(previous) == "CD" and previous.isalpha()):
            return True
        if self.after[0] == "'" and self._word.endswith(("men", "s")) and (owned := self._owned()):
            return not _is(owned[0], "of_people", "people", "closed")
        if _is_capitalised(self._text[self._start : self._end]) and not is_headline(self._text):
            return not starts_sentence(self._text, self._start)
        if "&" in (previous, self.after[0]) or _makes_compound(previous):
            return True
        if self._word in ("boy", "girl") and self.before[1] in ("have", "has", "had", "having"):
            return True
        partners = (side[1] for side in (self.before, self.after) if side[0] == "and")
        return any(word in ("men", "women", "children", "boys", "girls") for word in partners)

    def _owned(self, length: int = 0) -> list[str]:
        """The two words after a possessive ending."""
        return [word for word in self.after[length + 1 : length + 4] if word != "s" and word.isalpha()][:2]

    def _describes_people(self) -> bool:
        noun = self.after[self.gap].removesuffix("'s")
        following = self.after[self.gap + 1]
        if _is(noun, "also_modifiers") and tag(following) in ("NN", "NNS") and not _is(following, "people"):
            return False
        if noun == "piece":
            return self.after[self.gap + 1 : self.gap + 3] in (["of", "shit"], ["of", "crap"], ["of", "trash"])
        if noun in listed_words() and listed_words()[noun][1] != ABSTRACT:
            entry, form = listed_words()[noun]
            # "Jewish American" may end a phrase as a noun, but "old English" does not.
            counted = noun in map(str.lower, entry.forms[SINGULAR]) and self._determiner() in ("a", "an")
            if form != ADJECTIVE or (counted and _ends_phrase(following)):
                return "generic" not in self._marks or _is(noun, "generic") or form == PLURAL
        if "generic" in self._marks:
            return _is(noun, "generic")
        if "language" in self._marks and _is(noun, "of_language"):
            return False
        if _is(noun, "people"):
            return True
        if self._ambiguous and "race" not in self._marks:
            return _is(noun, "origins", "groups")
        # A word that no dictionary has is most often abuse, but after a religion a name: "Christian Bale".
        unknown = noun.isalnum() and len(noun) > 4 and not tag(noun) and not _ends_phrase(noun) and not self._ambiguous
        return _is(noun, "origins", "groups", "of_people") or (unknown and ABSTRACT not in self._entry.forms)

    def _is_predicate(self) -> bool:
        if not _ends_phrase(self.after[0]) or self.after[0] == "'":
            return False
        words = self.before
        while _is(words[0], "adverbs") or words[0] in _JOINERS:
            # Other predicates may come first: "she is tall and gay".
            joined = words[0] in _JOINERS and describes(words[1])
            if words[0] in _JOINERS and not joined:
                return False
            words = words[2 if joined else 1 :]
        if words[0] == "being" or (words[0] == "as" and words[1].startswith(("identif", "out"))):
            return not _is(words[2 if words[1] == "not" else 1], "things")
        if words[0] in ("your", "ur"):  # For "you're", unless it is "your English".
            return not self._ambiguous
        if _is(words[0], "person_is") or (_is(words[0], "pronouns") and _is(words[1], "copulas")):
            return self._is_person(words[0])
        if not _is(words[0], "copulas"):
            return False
        helpers = ("to", "must", "might", "may", "can", "could", "would", "will", "should", "has", "have", "had")
        subject = next(word for word in words if word not in helpers and not _is(word, "copulas", "adverbs"))
        return self._is_person(subject)

    def _is_person(self, subject: str) -> bool:
        if "figurative" in self._marks and subject.startswith(("you", "u")):
            return False
        if _is(subject, "pronouns", "person_is", "people") or (subject in listed_words() and subject.endswith("s")):
            return True
        if _is(subject, "things") or not subject:
            return False
        # Any other subject may be a name.
        named = "generic" not in self._marks and subject.capitalize() in self._written_before
        if not self._ambiguous:
            return tag(subject) not in ("NNS", "CD")
        return named and subject.isalpha() and not subject.endswith("s")

    def _is_collective(self) -> bool:
        """ "The French are", or "help the elderly"."""
        if SINGULAR in self._forms or not (self.before[0] == "the" or self._word.endswith("ese")):
            return False
        if self._word in ("elderly", "disabled", "deaf", "mentally ill", "handicapped", "amish"):
            return _ends_phrase(self.after[0]) and self.after[0] not in _JOINERS
        return _is(self.after[0], "plural_verbs")

    def _is_one_person(self) -> bool:
        following = self.after[0]
        if not _ends_phrase(following) and _may_be_noun(following):
            return False
        if ADJECTIVE in self._forms and following in _JOINERS and _is_adjective(self.after[1]):
            return False
        determiner = self._determiner()
        if "counted" in self._marks or (self._ambiguous and ADJECTIVE in self._forms):
            return _is(determiner, "counting") or (
                determiner in ("this", "that", "the") and "language" not in self._marks
            )
        # "Jew" can only be a noun, so it needs no determiner.
        only_noun = self._forms == {SINGULAR} and self._entry.adjective and not self._ambiguous
        return _is(determiner, "counting", "pointing") or bool(only_noun and not following.isalpha())

    def _determiner(self) -> str:
        return next(word for word in self.before if not (describes(word) or word in ("very", "next")))


def _is_adjective(word: str) -> bool:
    found = listed_words().get(word.replace("-", " "))
    return found is not None and found[1] == ADJECTIVE


def _ends_noun_phrase(word: str, following: str) -> bool:
    """Whether a word that could be an adjective is the noun here, as "Muslim" is in "a black Muslim who"."""
    return _is_adjective(word) and _ends_phrase(following) and following not in _JOINERS


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() and not word.isupper()


def describes(word: str) -> bool:
    return _is_adjective(word) or _is(word, "modifiers") or (tag(word) == "JJ" and not _is(word, "people", "closed"))


def _may_be_noun(word: str) -> bool:
    return word not in USUAL_VERBS and (tag(word) in ("", "NN", "NNS", "JJ", "CD") or _is(word, "people"))


def _makes_compound(word: str) -> bool:
    """Whether the word and the noun after it are one name, as in "frat boys" and "Zen Buddhism"."""
    if not word.isalpha() or _is(word, "closed", "modifiers", "abuse", "person_is") or word in listed_words():
        return False
    return tag(word) in ("", "NN") and not can_be_verb(word)
