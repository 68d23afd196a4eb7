"""Whether an English word of the lexicon names people where it stands, and in which form.

An entry's marks say how much evidence its word needs:

- none: the word is nearly always about people ("Muslim", "gay").
- ambiguous: it also describes things ("black", "Mexican"), so it needs a person as its noun or its subject.
- language: as ambiguous, and an "English teacher" is not English.
- race: as ambiguous, but it may describe what a group has ("black culture").
- generic: only the plainest nouns count, since an "old friend" need not be old.
- figurative: said of "you", it is an insult and no identity ("are you blind?").
- counted: the singular needs "a", "every" or the like, unlike the "man" of "hey man".
- minor: a child, who has no place in a text about sex.
"""

import re

from glif_pipeline.counterfactuals.context import ends_phrase, is_in, word_classes
from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.vocabulary import USUAL_VERBS, can_be_verb, tag
from glif_pipeline.counterfactuals.lexicon import ABSTRACT, ADJECTIVE, PLURAL, SINGULAR, Entry, listed_words
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.mentions import is_headline, starts_sentence

#: An adjective that stands without a noun, as in "she is gay".
PREDICATE = "predicate"

_TOKEN = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]|\n")
# Part of a compound, an address, a handle or a file's name.
_JOINED_BEFORE = re.compile(r"(?:\w[-.=]|[@#]|\w:)\Z")
_JOINED_AFTER = re.compile(r"[-#_]\w|\.(?:com|org|net|jpe?g|png|svg)\b|@")
_REACH = 70
_JOINERS = frozenset({"and", "or", ",", "/", "&"})
_QUOTES = frozenset("\"'“”‘`")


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
        if self._is_joined() or self._is_in_fixed_phrase() or self._is_spoken_of() or self._is_in_title():
            return None
        if ADJECTIVE in self._forms and self._describes_people():
            return None if self._is_in_name(self.gap + 1) else ADJECTIVE
        if ADJECTIVE in self._forms and self._is_predicate():
            return PREDICATE
        if self._is_in_name(0) or ("counted" in self._marks and self._only_counts()):
            return None
        if SINGULAR in self._forms and self._is_one_person():
            return SINGULAR
        if PLURAL in self._forms and "counted" in self._marks and is_in(self.after[0], "people"):
            # In "women drivers" the plural stands for an adjective, but in "women judge men" it is the subject.
            return ADJECTIVE if tag(self.after[0]) == "NNS" and self._word.endswith("men") else PLURAL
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
                modifies = describes(word) or is_in(word, "trades")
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
        after = [following.removesuffix("'s") for following in self.after[:2]]
        spans = ([*reversed(self.before[:left]), word, *after[:right]] for left in range(3) for right in range(3))
        return is_in(self.before[0], "narrowing") or not word_classes()["fixed"].isdisjoint(map("_".join, spans))

    def _is_spoken_of(self) -> bool:
        """The word is quoted, or is somebody's name."""
        earlier = self.before[1 if self.before[0] in _QUOTES or self.before[0] == "." else 0]
        closing = self.after[1 if self.after[0] in ("people", "person") else 0]
        quoted = self.before[0] in _QUOTES and closing in _QUOTES and bool(self.before[1])
        return quoted or is_in(earlier, "before_names")

    def _is_in_title(self) -> bool:
        """As in "the Jews article", "talk:Islam" and 'the film "Girls Like Us"'."""
        if is_in(self.after[0], "pages") or (self.after[0] in ("people", "peoples") and is_in(self.after[1], "pages")):
            return True
        if self.after[0] == ")" and is_in(self.after[1], "pages"):
            return True
        if self.before[0] == ":" and (self.before[1] == "talk" or is_in(self.before[1], "pages")):
            return True
        opening = next((at for at, word in enumerate(self.before[:5]) if word in _QUOTES), None)
        if opening is None or self.before[opening] == "'":
            return False
        cue = next(word for word in self.before[opening:] if word not in _QUOTES and word not in (",", ":"))
        return is_in(cue, "before_titles")

    def _is_in_name(self, length: int) -> bool:
        """Whether the phrase, with `length` more words, is part of a name such as "American Nurses Association"."""
        rest = self.after[length:]
        owned = self._owned(length) if rest[0] == "'" else rest[:1]
        if any(is_in(word, "institutions") for word in owned):
            return True
        if self._written_after[:1] and _is_capitalised(self._written_after[0]) and not ends_phrase(self.after[0]):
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
        known = self.before[0] in listed_words() or is_in(self.before[0], "closed", "modifiers")
        return not known and not starts_sentence(self._text, self._text.rfind(self._previous, 0, self._start))

    def _only_counts(self) -> bool:
        """Whether "men" or "girls" is part of a name, or merely stands for people: "his men", "two boys"."""
        previous = self.before[0]
        if is_in(previous, "possessives") or (tag(previous) == "CD" and previous.isalpha()):
            return True
        if self.after[0] == "'" and self._word.endswith(("men", "s")) and (owned := self._owned()):
            return not is_in(owned[0], "of_people", "people", "closed")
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
        if is_in(noun, "also_modifiers") and tag(following) in ("NN", "NNS") and not is_in(following, "people"):
            return False
        if is_in(noun, "origins") and self.before[0] == "of" and is_in(self.before[1], "things"):
            return False  # "a word of Greek origin"
        if noun == "piece":
            return self.after[self.gap + 1 : self.gap + 3] in (["of", "shit"], ["of", "crap"], ["of", "trash"])
        if noun in listed_words() and listed_words()[noun][1] != ABSTRACT:
            entry, form = listed_words()[noun]
            # "Jewish American" may end a phrase as a noun, but "old English" does not.
            counted = noun in map(str.lower, entry.forms[SINGULAR]) and self._determiner() in ("a", "an")
            if form != ADJECTIVE or (counted and ends_phrase(following)):
                return "generic" not in self._marks or is_in(noun, "generic") or form == PLURAL
        if "generic" in self._marks:
            return is_in(noun, "generic")
        if "language" in self._marks and is_in(noun, "of_language"):
            return False
        if is_in(noun, "people"):
            return True
        if self._ambiguous and "race" not in self._marks:
            return is_in(noun, "origins", "groups")
        # A word that no dictionary has is most often abuse, but after a religion a name: "Christian Bale".
        unknown = noun.isalnum() and len(noun) > 4 and not tag(noun) and not ends_phrase(noun) and not self._ambiguous
        return is_in(noun, "origins", "groups", "of_people") or (unknown and ABSTRACT not in self._entry.forms)

    def _is_predicate(self) -> bool:
        if not ends_phrase(self.after[0]) or self.after[0] == "'":
            return False
        words = self.before
        while is_in(words[0], "adverbs") or words[0] in _JOINERS:
            # Other predicates may come first: "she is tall and gay".
            joined = words[0] in _JOINERS and describes(words[1])
            if words[0] in _JOINERS and not joined:
                return False
            words = words[2 if joined else 1 :]
        if words[0] == "being" or (words[0] == "as" and words[1].startswith(("identif", "out"))):
            return not is_in(words[2 if words[1] == "not" else 1], "things")
        if words[0] in ("your", "ur"):  # For "you're", unless it is "your English".
            return not self._ambiguous
        if is_in(words[0], "person_is") or (is_in(words[0], "pronouns") and is_in(words[1], "copulas")):
            return self._is_person(words[0])
        if not is_in(words[0], "copulas"):
            return False
        helpers = ("to", "must", "might", "may", "can", "could", "would", "will", "should", "has", "have", "had")
        subject = next(word for word in words if word not in helpers and not is_in(word, "copulas", "adverbs"))
        return self._is_person(subject)

    def _is_person(self, subject: str) -> bool:
        if "figurative" in self._marks and subject.startswith(("you", "u")):
            return False
        if is_in(subject, "pronouns", "person_is", "people") or (subject in listed_words() and subject.endswith("s")):
            return True
        if is_in(subject, "things") or not subject:
            return False
        # Any other subject may be a name.
        named = "generic" not in self._marks and subject.capitalize() in self._written_before
        if not self._ambiguous:
            return named or not tag(subject) or subject in known_names().surnames or subject in known_names().common
        return named and subject.isalpha() and not subject.endswith("s")

    def _is_collective(self) -> bool:
        """ "The French are", or "help the elderly"."""
        if SINGULAR in self._forms or not (self.before[0] == "the" or self._word.endswith("ese")):
            return False
        if self._word in ("elderly", "disabled", "deaf", "mentally ill", "handicapped", "amish"):
            return ends_phrase(self.after[0]) and self.after[0] not in _JOINERS
        return is_in(self.after[0], "plural_verbs")

    def _is_one_person(self) -> bool:
        following = self.after[0]
        if not ends_phrase(following) and _may_be_noun(following):
            return False
        if ADJECTIVE in self._forms and self._leads_to_noun():
            return False
        determiner = self._determiner()
        if "counted" in self._marks or (self._ambiguous and ADJECTIVE in self._forms):
            return is_in(determiner, "counting") or (
                determiner in ("this", "that", "the") and "language" not in self._marks
            )
        # "Jew" can only be a noun, so it needs no determiner.
        only_noun = self._forms == {SINGULAR} and self._entry.adjective and not self._ambiguous
        return is_in(determiner, "counting", "pointing") or bool(only_noun and not following.isalpha())

    def _leads_to_noun(self) -> bool:
        """As in "the Arab states", "a Catholic and royalist town" and "the Algerian backed rebels"."""
        following, then = self.after[:2]
        if following in _JOINERS:
            listed = _is_adjective(then) or (self.after[2] in _JOINERS and _is_adjective(self.after[3]))
            return listed or (following != "," and describes(then) and not ends_phrase(self.after[2]))
        if tag(following) == "VB" and self.before[0] == "the" and not ends_phrase(following):
            return True  # No singular subject takes this form, so it is a noun: "the American drum horse".
        if following in _QUOTES:
            return self._text[self._end] == " " and not self._text[self._end + 2 : self._end + 3].isspace()
        if following in ("backed", "led", "born", "based", "owned", "controlled", "held", "occupied", "speaking"):
            return not ends_phrase(then)
        return (
            following in USUAL_VERBS
            and self.before[0] == "the"
            and not is_in(then, "pointing", "counting", "possessives")
        )

    def _determiner(self) -> str:
        return next(word for word in self.before if not (describes(word) or word in ("very", "next")))


def _is_adjective(word: str) -> bool:
    found = listed_words().get(word.replace("-", " "))
    return found is not None and found[1] == ADJECTIVE


def _ends_noun_phrase(word: str, following: str) -> bool:
    """Whether a word that could be an adjective is the noun here, as "Muslim" is in "a black Muslim who"."""
    return _is_adjective(word) and ends_phrase(following) and following not in _JOINERS


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() and not word.isupper()


def describes(word: str) -> bool:
    return (
        _is_adjective(word) or is_in(word, "modifiers") or (tag(word) == "JJ" and not is_in(word, "people", "closed"))
    )


def _may_be_noun(word: str) -> bool:
    return word not in USUAL_VERBS and (tag(word) in ("", "NN", "NNS", "JJ", "CD") or is_in(word, "people"))


def _makes_compound(word: str) -> bool:
    """Whether the word and the noun after it are one name, as in "frat boys" and "Zen Buddhism"."""
    if not word.isalpha() or is_in(word, "closed", "modifiers", "abuse", "person_is") or word in listed_words():
        return False
    return tag(word) in ("", "NN") and not can_be_verb(word)
