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

from glif_pipeline.counterfactuals.lexicon import ABSTRACT, ADJECTIVE, FOLDER, PLURAL, SINGULAR, Entry, listed_words
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.mentions import starts_sentence

#: An adjective that stands without a noun, as in "she is gay".
PREDICATE = "predicate"

_NOUNS = ("generic", "people", "abuse", "of_people", "origins", "of_language", "things", "female", "male")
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
    for name in _NOUNS:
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

    def __init__(self, match: re.Match[str], entry: Entry, forms: frozenset[str]) -> None:
        self._text, self._start, self._end = match.string, match.start(), match.end()
        self._word, self._marks, self._forms = spelling(match[0]), entry.marks, forms
        self._ambiguous = not entry.marks.isdisjoint({"ambiguous", "language"})
        self._written_before = _TOKEN.findall(self._text[max(0, self._start - _REACH) : self._start].replace("’", "'"))
        self._written_after = _TOKEN.findall(self._text[self._end : self._end + _REACH].replace("’", "'"))
        #: The nearest word first. Both are padded with "", which stands for the text's edge.
        self.before = [word.lower() for word in reversed(self._written_before)] + [""] * 4
        self.after = [word.lower() for word in self._written_after] + [""] * 4
        #: How many words stand between this one and the noun that it would describe.
        self.gap = self._gap()

    def form(self) -> str | None:
        """One of the lexicon's forms, PREDICATE, or None if the word is not about people here."""
        if self._is_joined() or self._is_in_fixed_phrase() or self._is_quoted():
            return None
        if ABSTRACT in self._forms:
            return None if self._is_in_name(0) else ABSTRACT
        if PLURAL in self._forms:
            return None if self._is_in_name(0) or self._is_owned() else PLURAL
        if ADJECTIVE in self._forms:
            if self._describes_people():
                return None if self._is_in_name(self.gap + 1) else ADJECTIVE
            if self._is_predicate():
                return PREDICATE
            if self._is_collective():
                return PLURAL
        if SINGULAR in self._forms and self._is_one_person():
            return None if self._is_in_name(0) or self._is_owned() else SINGULAR
        return None

    def _gap(self) -> int:
        gap = 0
        while gap < 5:
            word, following = self.after[gap : gap + 2]
            if word in _JOINERS:
                goes_on = _is_adjective(following) or (word == "," and following in _JOINERS)
            else:
                describes = _is_adjective(word) or _is(word, "modifiers", "trades")
                goes_on = describes and not _ends_noun_phrase(word, following)
            if not goes_on:
                break
            gap += 1
        return gap

    def _is_joined(self) -> bool:
        before = _JOINED_BEFORE.search(self._text, max(0, self._start - 2), self._start)
        # People often leave out the space after a full stop.
        joined = before is not None and not (before[0].endswith(".") and self._text[self._start].isupper())
        return joined or _JOINED_AFTER.match(self._text, self._end) is not None

    def _is_in_fixed_phrase(self) -> bool:
        word = self._word.replace(" ", "_")
        spans = ([*reversed(self.before[:left]), word, *self.after[:right]] for left in range(3) for right in range(3))
        return not word_classes()["fixed"].isdisjoint(map("_".join, spans))

    def _is_quoted(self) -> bool:
        """The word is spoken of, and not used."""
        named = self.before[1 if self.before[0] in _QUOTES else 0] in ("word", "term")
        return named or (self.before[0] in _QUOTES and self.after[0] in _QUOTES and bool(self.before[1]))

    def _is_in_name(self, length: int) -> bool:
        """Whether the phrase, with `length` more words, is part of a name such as "American Nurses Association"."""
        rest = self.after[length:]
        if _is(rest[2] if rest[:2] == ["'", "s"] else rest[0], "institutions"):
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
        previous = self._written_before[-1] if self._written_before else ""
        if not (_is_capitalised(previous) and self._text[self._start].isupper()):
            return False
        known = self.before[0] in listed_words() or _is(self.before[0], "closed", "modifiers")
        return not known and not starts_sentence(self._text, self._text.rfind(previous[0], 0, self._start))

    def _is_owned(self) -> bool:
        """ "His men" and "my girl" say how people are related, and not who they are."""
        return "counted" in self._marks and _is(self.before[0], "possessives")

    def _describes_people(self) -> bool:
        noun = self.after[self.gap].removesuffix("'s")
        if noun == "piece":
            return self.after[self.gap + 1 : self.gap + 3] in (["of", "shit"], ["of", "crap"], ["of", "trash"])
        if noun in listed_words() and listed_words()[noun][1] != ABSTRACT:
            entry, form = listed_words()[noun]
            # "Jewish American" may end a phrase as a noun, but "old English" does not.
            counted = noun in map(str.lower, entry.forms[SINGULAR]) and self._determiner() in ("a", "an")
            if form != ADJECTIVE or (counted and _ends_phrase(self.after[self.gap + 1])):
                return "generic" not in self._marks or _is(noun, "generic") or form == PLURAL
        if "generic" in self._marks:
            return _is(noun, "generic")
        if "language" in self._marks and _is(noun, "of_language"):
            return False
        if _is(noun, "people"):
            return True
        if self._ambiguous and "race" not in self._marks:
            return _is(noun, "origins")
        return _is(noun, "of_people")

    def _is_predicate(self) -> bool:
        if not _ends_phrase(self.after[0]) or self.after[0] == "'":
            return False
        words = self.before
        while _is(words[0], "adverbs") or words[0] in _JOINERS:
            # Other predicates may come first: "she is tall and gay".
            joined = words[0] in _JOINERS and (_is_adjective(words[1]) or _is(words[1], "modifiers"))
            if words[0] in _JOINERS and not joined:
                return False
            words = words[2 if joined else 1 :]
        if words[0] == "being" or (words[0] == "as" and words[1].startswith(("identif", "out"))):
            return not _is(words[1], "things")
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
        return not self._ambiguous or (named and subject.isalpha() and not subject.endswith("s"))

    def _is_collective(self) -> bool:
        """ "The French are", or "help the elderly"."""
        if SINGULAR in self._forms or self.before[0] != "the":
            return False
        if self._word in ("elderly", "disabled", "deaf", "mentally ill", "handicapped", "amish"):
            return _ends_phrase(self.after[0]) and self.after[0] not in _JOINERS
        return _is(self.after[0], "plural_verbs")

    def _is_one_person(self) -> bool:
        following = self.after[0]
        if not (_ends_phrase(following) or _is(following, "verbs") or re.fullmatch(r"\w{3,}ed", following)):
            return False
        if ADJECTIVE in self._forms and following in _JOINERS and _is_adjective(self.after[1]):
            return False
        determiner = self._determiner()
        if "counted" in self._marks or (self._ambiguous and ADJECTIVE in self._forms):
            return determiner in ("a", "an", "every", "each", "another", "any", "no") or (
                determiner in ("this", "that") and "language" not in self._marks
            )
        return _is(determiner, "determiners") or determiner in ("you", "u")

    def _determiner(self) -> str:
        return next(word for word in self.before if not (_is(word, "modifiers") or _is_adjective(word)))


def _is_adjective(word: str) -> bool:
    found = listed_words().get(word.replace("-", " "))
    return found is not None and found[1] == ADJECTIVE


def _ends_noun_phrase(word: str, following: str) -> bool:
    """Whether a word that could be an adjective is the noun here, as "Muslim" is in "a black Muslim who"."""
    return _is_adjective(word) and _ends_phrase(following) and following not in _JOINERS


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() and not word.isupper()
