"""What kind of word a word is: Brill's part-of-speech lexicon, and our own word classes in lists/."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

_FOLDER = Path(__file__).parent / "lists"


@cache
def sections(file: str) -> dict[str, list[str]]:
    """The entries under each [heading] of a list, which white space separates. An underscore stands for a space."""
    found: dict[str, list[str]] = {}
    for line in (_FOLDER / file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entries = found[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            entries += [entry.replace("_", " ") for entry in line.split()]
    return found


@cache
def word_class(*headings: str) -> frozenset[str]:
    return frozenset(word for heading in headings for word in sections("classes.txt")[heading])


DETERMINERS = word_class("determiners")
PREPOSITIONS = word_class("prepositions")
CONJUNCTIONS = word_class("conjunctions")
PRONOUNS = word_class("pronouns")
AUXILIARIES = word_class("auxiliaries")
ADVERBS = word_class("adverbs")
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | PRONOUNS | AUXILIARIES | ADVERBS
#: Forms such as "works", which after a subject are far more often verbs than plural nouns.
USUAL_VERBS = word_class("usual verbs")


@cache
def _lexicon() -> dict[str, str]:
    # Importing textblob would bring in nltk, scipy and scikit-learn, which takes seconds.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    lines = path.read_text(encoding="utf-8").splitlines()
    return dict(line.split()[:2] for line in lines if not line.startswith(";"))


def base_form(verb: str) -> str:
    """Of a verb in -s: "tries" gives "try", and "dies" gives "die"."""
    if verb.endswith("ies"):
        return verb[:-1] if len(verb) == 4 or verb in ("unties", "belies", "underlies") else verb[:-3] + "y"
    if verb.endswith(("sses", "shes", "ches", "xes", "zzes", "oes", "focuses", "biases")):
        return verb[:-1] if verb in ("aches", "caches", "canoes", "tiptoes", "axes") else verb[:-2]
    return verb[:-1]


@lru_cache(maxsize=1 << 16)
def tag(word: str) -> str:
    """The most frequent Penn Treebank tag of a lower-case word, or "" for what is no ordinary English word."""
    lexicon = _lexicon()
    found = lexicon.get(word, "")
    if found and not found.startswith(("NNP", "FW")):
        return found
    if word[:1].isdigit():
        return "CD"
    for ending, guess in (("ed", "VBN"), ("ing", "VBG"), ("ly", "RB")):
        stem = word.removesuffix(ending)
        if stem != word and len(stem) > 4 and (stem in lexicon or stem + "e" in lexicon):
            return guess
    if word.endswith(("ises", "izes")):
        return "VBZ"
    if word.endswith("s") and len(word) > 4 and lexicon.get(base_form(word), "") in ("NN", "VB", "VBP"):
        return "NNS" if lexicon[base_form(word)] == "NN" else "VBZ"
    return ""


def is_english_word(word: str) -> bool:
    """An ordinary word, or an adjective with a capital, such as "Bavarian"."""
    return bool(tag(word)) or _lexicon().get(word.capitalize(), "").startswith("JJ")


def can_be_verb(word: str) -> bool:
    """The lexicon calls "work" a noun, but it also has "worked"."""
    forms = (word + "ed", word + "d", word + word[-1:] + "ed", word[:-1] + "ied", word + "ing", word[:-1] + "ing")
    return tag(word) in ("VB", "VBP") or any(_lexicon().get(form, "").startswith("VB") for form in forms)


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and tag(word) == "RB")


def is_finite_verb(word: str) -> bool:
    """Whether the word, where it follows a subject, is that subject's verb."""
    return word in AUXILIARIES or word in USUAL_VERBS or tag(word) in ("VBZ", "VBD", "VBN")
