"""Gendered pronouns and the role of each: "her" is an object or an owner, and "his" may stand alone."""

from typing import Literal

from glif_pipeline.counterfactuals.english.possession import her_owns, his_owns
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
_STYLES = frozenset({"majesty", "royal", "highness", "imperial", "serene", "excellency", "grace", "honour", "honor"})


def gendered_pronouns(words: Words) -> list[int]:
    """Their positions, without "he or she" and "his/her", which have no gender."""
    lower = words.lower

    def either(at: int, step: int) -> bool:
        return lower[at + step] in ("or", "/") and GENDER_OF.get(lower[at + 2 * step]) == OTHER[GENDER_OF[lower[at]]]

    found = []
    for at in words.find(GENDER_OF):
        laughter = lower[at] == "he" and "he" in (lower[at - 1], lower[at + 1])
        with_s = lower[at - 2] == "s" and lower[at - 1] in "/)"
        if not (either(at, 1) or either(at, -1) or laughter or with_s or _in_title(words, at) or words.in_address(at)):
            found.append(at)
    return found


def _in_title(words: Words, at: int) -> bool:
    """As in "Death Becomes Her" and "Dolly Dawn and Her Dawn Patrol", but not "Her Majesty"."""
    if not (words.capital_inside(at) and words.written[at].istitle()) or words.lower[at + 1] in _STYLES:
        return False
    if words.capital(at + 1):
        return words.inside_capitals(at) or (words.lower[at - 1] == "and" and words.capital(at - 2))
    return words.inside_capitals(at) and not words.lower[at + 1][:1].isalnum()


def role(words: Words, at: int) -> int:
    word = words.lower[at]
    if word == "her":
        return OWNER if her_owns(words, at) else OBJECT
    if word == "his":
        return OWNER if his_owns(words, at) else ALONE
    return FORMS[GENDER_OF[word]].index(word)
