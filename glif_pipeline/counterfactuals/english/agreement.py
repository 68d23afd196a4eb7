"""The verbs of a subject that becomes "they"."""

from glif_pipeline.counterfactuals.english.vocabulary import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    USUAL_VERBS,
    base_form,
    can_be_verb,
    is_adverb,
    tag,
    word_class,
)
from glif_pipeline.counterfactuals.english.words import Edits, Words

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_PLURAL |= {one + end: many + end for one, many in _PLURAL.items() for end in ("n't", "nt")}
_QUESTIONS = frozenset({"what", "why", "how", "where", "when", "who"})
_JOINS = frozenset({"and", "but", "or", "yet", "then", "nor", ",", "&"})
_SUBJECTS = frozenset({"i", "he", "she", "we", "they", "who", "which"})
_BETWEEN = frozenset({"himself", "herself", "both", "either", "neither", "first", "further", "kinda", "too", "*"})
_ALSO_NOUNS = word_class("verbs whose plural is a noun")
_PERFECT = word_class("participles after has")
_STATES = word_class("participles after is")
#: Words after which coordinated verbs are no longer looked for. It keeps the time linear in text without full stops.
_REACH = 80


def agreeing_verbs(words: Words, subject: int) -> Edits:
    if _inverted(words, subject):
        return _plural(words, subject - 1, _skip_adverbs(words, subject + 1))
    verb = _verb_of(words, subject)
    edits = _plural(words, verb, _skip_adverbs(words, verb + 1))
    present = bool(edits) and not words.lower[verb].startswith("was")
    for at in _coordinated(words, verb, present):
        edits |= _plural(words, at, at + 1)
    return edits


def _skip_adverbs(words: Words, at: int) -> int:
    lower = words.lower
    while at < words.count:
        if (lower[at], lower[at + 1]) in (("no", "longer"), ("of", "course"), ("in", "fact"), ("at", "least")):
            at += 2
        elif is_adverb(lower[at]) or lower[at] in _BETWEEN or tag(lower[at]) == "RB" or lower[at] == "fucking":
            at += 1
        else:
            break
    return at


def _verb_of(words: Words, subject: int) -> int:
    at = _skip_adverbs(words, subject + 1)
    if closing := {",": ",", "(": ")", "—": "—"}.get(words.lower[at]):
        aside = words.lower[at + 1 : at + 14]
        if closing in aside:
            return _skip_adverbs(words, at + aside.index(closing) + 2)
    return _skip_adverbs(words, at + 1) if words.lower[at] == "who" else at


def _inverted(words: Words, subject: int) -> bool:
    """As in "is she here?", but not "the trouble is she left"."""
    verb, before = words.lower[subject - 1], words.lower[subject - 2]
    if verb == "'s":
        return before in _QUESTIONS
    following = words.lower[_skip_adverbs(words, subject + 1)]
    if verb not in _PLURAL or tag(following) == "VBZ" or (following in AUXILIARIES and following not in ("have", "do")):
        return False
    if not before[:1].isalnum() or before in CONJUNCTIONS or before in _QUESTIONS or verb.startswith("does"):
        return True
    return tag(following) not in ("VBD", "VBN") and following not in USUAL_VERBS


def _plural(words: Words, at: int, following: int) -> Edits:
    word, written = words.lower[at], words.written[at]
    if word == "'s":
        ending = "ve" if _means_has(words, following) else "re"
        new = written[0] + (ending.upper() if written.isupper() else ending)
        if words.lower[at - 1] in _QUESTIONS:
            new = " do" if tag(words.lower[following]) == "VB" else {"ve": " have", "re": " are"}[ending]
        return {at: new}
    if word in _PLURAL:
        return {at: words.like(at, _PLURAL[word].replace("'", "’" if "’" in written else "'"))}
    if word.endswith("s") and not word.endswith(("ss", "us")) and word not in FUNCTION_WORDS and len(word) > 3:
        return {at: words.like(at, base_form(word))}
    return {}


def _means_has(words: Words, at: int) -> bool:
    """Whether the 's before this word is "has": "she's written a book", but "she's known for it"."""
    word, after = words.lower[at], words.lower[at + 1]
    if word in _PERFECT:
        return True
    if word in _STATES or tag(word) not in ("VBN", "VBD"):
        return False
    return after not in ("by", "as") and after[:1].isalnum()


def _coordinated(words: Words, verb: int, present: bool) -> list[int]:
    """Later verbs of the same subject: "she lives here and works there"."""
    lower, found = words.lower, []
    # In "she has a dog that barks and bites", the verbs are the dog's.
    inner_clause = False
    at = verb + 1
    while at < min(words.count, verb + _REACH) and not words.ends_sentence(at):
        word = lower[at]
        if word in _JOINS:
            following = _skip_adverbs(words, at + 1)
            if not inner_clause and _is_verb(words, at, following, present):
                found.append(following)
                at = following
            elif word == "," and lower[following] in ("and", "but"):
                inner_clause = False
        elif word in ("he", "she") or (word in _PLURAL and not inner_clause and _after_new_subject(words, at)):
            break
        elif word in _SUBJECTS or _other_verb(words, at):
            inner_clause = True
        at += 1
    return found


def _after_new_subject(words: Words, verb: int) -> bool:
    """As in "..., and her work has": later verbs are the new subject's."""
    return any(words.lower[at] == "and" and words.lower[at + 1] in DETERMINERS for at in range(verb - 5, verb - 2))


def _other_verb(words: Words, at: int) -> bool:
    word, before = words.lower[at], words.lower[at - 1]
    if word in _PLURAL or word in ("are", "were"):
        return True
    if before in ("that", "it", "this"):
        return word in USUAL_VERBS or tag(word) in ("VBZ", "VBD", "MD")
    return False


def _is_verb(words: Words, join: int, at: int, present: bool) -> bool:
    """Whether the word after "and" or a comma is a verb in -s, and no plural noun."""
    word, after, before = words.lower[at], words.lower[at + 1], words.lower[join - 1]
    if word in _PLURAL:
        return after not in ("it", "there", "this", "that", "he", "she")
    if not word.endswith("s") or word in FUNCTION_WORDS or (words.capital(at) and not words.written[at].isupper()):
        return False
    if tag(word) == "VBZ":
        ends_list = tag(before) == "NNS" and at == join + 1 and (after == "of" or not after[:1].isalnum())
        return not (ends_list and base_form(word) in _ALSO_NOUNS)
    if not can_be_verb(base_form(word)) or after == "of" or after in AUXILIARIES:
        return False
    if after in DETERMINERS - {"that"} or after in PRONOUNS - _SUBJECTS:
        return present or word in USUAL_VERBS
    if word not in USUAL_VERBS:
        return False
    after_verb = words.lower[join - 2] in ("he", "she", ",") and before in USUAL_VERBS
    in_list = tag(before) == "NNS" and words.lower[join] != "but" and at == join + 1
    return after_verb or not in_list or (after in PREPOSITIONS and word in ("lives", "works", "practices"))
