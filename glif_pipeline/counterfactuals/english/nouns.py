"""Gendered nouns and titles, where they speak of a person."""

from collections.abc import Collection
from dataclasses import dataclass

from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.pronouns import Gender
from glif_pipeline.counterfactuals.english.vocabulary import (
    DETERMINERS,
    FUNCTION_WORDS,
    is_finite_verb,
    sections,
    tag,
    word_class,
)
from glif_pipeline.counterfactuals.english.words import Edits, Words


@dataclass(frozen=True)
class Noun:
    gender: Gender
    partner: str
    #: Said of any gender ("host"), so it is swapped only in a text that calls someone "he".
    needs_pronoun: bool = False


def _plural(noun: str) -> str:
    if noun.endswith("man"):
        return noun[:-3] + "men"
    if noun.endswith("wife"):
        return noun[:-2] + "ves"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + "es" if noun.endswith(("s", "ch", "hero")) else noun + "s"


def _read() -> dict[str, Noun]:
    nouns: dict[str, Noun] = {}
    for heading in ("nouns", "nouns whose male form fits anyone", "nouns with only a female form", "no plural"):
        for entry in sections("gendered.txt")[heading]:
            pair = entry.split("/")
            for male, female in [pair] if heading == "no plural" else [pair, list(map(_plural, pair))]:
                nouns.setdefault(female, Noun("female", male))
                if heading in ("nouns", "no plural"):
                    nouns.setdefault(male, Noun("male", female))
            if heading == "nouns whose male form fits anyone":
                nouns.setdefault(pair[0], Noun("male", pair[1], needs_pronoun=True))
    del nouns["counts"]  # nearly always numbers
    return nouns


NOUNS = _read()
_PHRASES = frozenset(sections("gendered.txt")["fixed phrases"])
_SURNAMES = frozenset(sections("gendered.txt")["also names"])
_NOBILITY = frozenset(sections("gendered.txt")["nobility"])
_RANKS = frozenset(sections("gendered.txt")["ranks"])
_SHARED = frozenset(
    form for noun in sections("gendered.txt")["male forms that women bear too"] for form in (noun, _plural(noun))
)
_SCHOOLS = frozenset({"school", "high", "grammar", "secondary", "college", "academy"})
_INSTITUTIONS = word_class("institutions")
_PREFIXES = frozenset({"ex", "step", "half", "great", "grand", "co", "then", "all", "vice", "non", "anti", "foster"})
_SUFFIXES = ("-in-law", "-like", "-to-be", "-only", "-owned", "-led", "-dominated", "-in-waiting")


def gendered_nouns(words: Words, genders: Collection[Gender]) -> dict[int, Noun]:
    """`genders` are those of the text's pronouns."""
    found = {}
    for at, word in enumerate(words.lower):
        noun = NOUNS.get(word) or ("-" in word and _compound(word))
        if noun and _tells_gender(word, noun, genders) and _is_person(words, at, noun):
            found[at] = _in_context(words, at, noun)
        elif word == "lesbian" and "female" in genders and _in_noun_phrase(words, at) and _ends_phrase(words, at):
            found[at] = Noun("female", "gay man")
    return found


def _tells_gender(word: str, noun: Noun, genders: Collection[Gender]) -> bool:
    """Not so in "she is an actor" or "she coached actors"."""
    if word in _SHARED:
        return "male" in genders or not genders
    return "male" in genders or not noun.needs_pronoun


def _ends_phrase(words: Words, at: int) -> bool:
    return words.lower[at + 1] in FUNCTION_WORDS or not words.lower[at + 1][:1].isalnum()


def swap_noun(words: Words, at: int, noun: Noun) -> Edits:
    edits = {at: words.like(at, noun.partner)}
    if words.lower[at - 1] in ("a", "an"):
        edits[at - 1] = words.like(at - 1, "an" if noun.partner.startswith((*"aeiou", "heir")) else "a")
    if noun.partner == "miss" and words.lower[at + 1] == ".":
        edits[at + 1] = ""
    # "the ladies' team" and "the gentlemen's team"
    if words.lower[at + 1] == "'s" and noun.partner == "ladies":
        edits[at + 1] = words.written[at + 1][0]
    elif (
        words.lower[at + 1] == "'"
        and noun.partner.endswith("men")
        and words.gaps[at + 2]
        and words.lower[at + 2].isalpha()
    ):
        edits[at + 1] = words.written[at + 1] + "s"
    return edits


def _compound(word: str) -> Noun | None:
    """Such as "ex-wife" and "son-in-law"."""
    suffix = next((suffix for suffix in _SUFFIXES if word.endswith(suffix)), "")
    prefix, dash, core = word.removesuffix(suffix).rpartition("-")
    noun = NOUNS.get(core)
    if noun is None or (prefix and prefix.rpartition("-")[2] not in _PREFIXES):
        return None
    return Noun(noun.gender, prefix + dash + noun.partner + suffix, noun.needs_pronoun)


def _in_context(words: Words, at: int, noun: Noun) -> Noun:
    """Before a name, "Lady" answers to "Lord" and "Sir" to "Dame"."""
    titles = {"lady": "lord", "sir": "dame"}
    word, after = words.lower[at], words.lower[at + 1]
    named = words.capital(at) and (words.capital(at + 1) or after == "of")
    if word == "countess" and _is_british(words):
        return Noun(noun.gender, "earl")
    if word in titles and (named or (after.isalpha() and not tag(after))):
        return Noun(noun.gender, titles[word])
    if word in ("lady", "ladies") and not _NOBILITY.isdisjoint(words.lower[max(at - 20, 0) : at + 20]):
        return Noun(noun.gender, "lord" if word == "lady" else "lords")
    return noun


def _is_british(words: Words) -> bool:
    """A count is called an earl there."""
    return not {"lord", "lords", "lady", "sir", "dame", "england", "scotland", "british", "peerage"}.isdisjoint(
        words.lower
    )


def _is_person(words: Words, at: int, noun: Noun) -> bool:
    lower = words.lower
    word, after = lower[at], lower[at + 1]
    around = ((-1, 0), (0, 1), (-2, -1, 0), (-1, 0, 1), (0, 1, 2), (0, 1, 2, 3))
    if words.in_address(at) or any(" ".join(lower[at + step] for step in steps) in _PHRASES for steps in around):
        return False
    if _beside_partner(words, at, noun) or (lower[at - 2 : at] == ["*", "*"] and word == "king"):  # "f**king"
        return False
    if word == "sir" and words.written[at] == "SIR" and words.cased:
        return False
    if word in ("mr", "ms", "miss", "mister"):
        return _before_name(words, at)
    if word == "count":  # "the count and his son", but "the count is wrong"
        titled = after in ("of", "de", "von") and words.capital(at + 2)
        return words.capital(at) or titled or lower[at + 1 : at + 3] == ["and", "his"]
    if word == "lord" and lower[at - 1] == "the" and after != "of" and not words.capital(at + 1):  # God
        return words.cased and not words.capital(at)
    if word in ("man", "boy", "dude", "bro", "guys", "lord", "host"):
        office = after == "of" or (word == "lord" and words.capital(at))
        if not (office or _in_noun_phrase(words, at)) or (word == "host" and tag(after) == "NN"):
            return False
    if word in ("duke", "king", "queen", "prince", "earl", "baron") and _is_bare(words, at):
        return False
    return not _in_proper_name(words, at)


def _is_bare(words: Words, at: int) -> bool:
    """With no article or name, a rank is itself a name: "Duke said", "she studied at Duke"."""
    before, after = words.lower[at - 1], words.lower[at + 1]
    if after == "of" or (_in_noun_phrase(words, at) and not words.starts_sentence(at)):
        return False
    if after.isalpha() and (words.capital(at + 1) or not tag(after) or after in known_names().sure):
        return False
    return before in ("at", "from") or is_finite_verb(after)


def _beside_partner(words: Words, at: int, noun: Noun) -> bool:
    """Phrases such as "men and women" and "Mr. and Mrs." hold both genders already."""
    word = words.lower[at]
    for step in (-1, 1):
        beside = [words.lower[at + distance * step] for distance in range(1, 4)]
        join, other = beside[1:] if beside[0] == "." else beside[:2]
        other = beside[2] if other == "." else other
        paired = other == noun.partner or (other in NOUNS and NOUNS[other].partner == word)
        if paired and join in ("and", "or", "/", "&"):
            return True
    return False


def _before_name(words: Words, at: int) -> bool:
    """MS is also a degree, MR a scan, and miss a verb."""
    name = at + 2 if words.lower[at + 1] == "." and words.lower[at] != "miss" else at + 1
    word = words.lower[name]
    if words.cased and words.written[at].istitle():
        return words.capital(name) or (word.isalpha() and not tag(word))
    if words.cased and words.written[at].isupper():
        return False
    if not word.isalpha() or word in FUNCTION_WORDS or words.lower[at - 1] in DETERMINERS | {"i", "to", "we", "you"}:
        return False
    if words.lower[at] == "miss":
        return word in known_names().sure or (word in known_names().surnames and not tag(word))
    return name == at + 2 or not tag(word) or (words.lower[at] == "mr" and word != "imaging")


def _in_noun_phrase(words: Words, at: int) -> bool:
    """Not so in "thanks, man", "you guys" or "to man the desk"."""
    for before in range(at - 1, at - 5, -1):
        word = words.lower[before]
        if word in DETERMINERS or word in ("'s", "one", "two") or tag(word) == "PRP$":
            return not (
                word in ("that", "this") and not words.lower[at + 1][:1].isalpha() and words.lower[at] != "guys"
            )
        if word in FUNCTION_WORDS or not word[:1].isalnum() or tag(word) in ("UH", "VBP", "VBZ"):
            break
        if tag(word) == "VB" and words.lower[at] != "boy":  # "a delivery boy", but "the crew must man it"
            break
    described = tag(words.lower[at - 1]) == "JJ" and words.lower[at - 1] not in ("sorry", "cool", "ok", "sure")
    return described or (words.starts_sentence(at) and tag(words.lower[at + 1]) in ("VBZ", "VBN", "VBD"))


def _in_title(words: Words, at: int) -> bool:
    """Among other capitals, as in "Army Wives" and "Rao and Sons". "Crown Prince" and "Best Actor" are people."""
    word, before, after = words.lower[at], words.lower[at - 1], words.lower[at + 1]
    if not words.capital_inside(at) or after in ("'s", "'", "of") or word in _RANKS:
        return False
    if word in ("male", "female") or word in _SHARED or (word in NOUNS and NOUNS[word].partner in _SHARED):
        return False
    joined = before == "and" and words.capital(at - 2) and word in ("sons", "daughters", "brothers")
    return words.inside_capitals(at) or joined


def _in_proper_name(words: Words, at: int) -> bool:
    lower = words.lower
    before, word = lower[at - 1], lower[at]
    if words.cased and not words.capital(at):
        return False
    if word in ("boys", "girls") and not _SCHOOLS.isdisjoint(lower[at + 1 : at + 3]):
        return False  # The school goes with its pupil.
    if _in_title(words, at):
        return True
    if word in _SURNAMES:
        after_name = before in known_names().common or (before.isalpha() and not tag(before))
        after_name = after_name and not (words.cased and _in_noun_phrase(words, at) and lower[at - 2] != "the")
        if after_name and (words.capital(at - 1) or not words.cased) and not words.capital(at + 1):
            return True
    for following in range(at + 1, at + 5):
        if lower[following] in _INSTITUTIONS:
            # Without capitals, "the girl's school" is a girl's, and "queen's university" is not a queen's.
            return words.capital(following) or word in _SURNAMES or lower[following] == "hospital"
        if lower[following] not in ("'s", "'") and not (words.capital(following) or tag(lower[following]) == ""):
            break
    return False
