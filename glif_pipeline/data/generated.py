"""Generated biographies and comments with a planted bias, for a demo that needs no download.

The texts are filled-in templates and describe nobody. Results on them show how a method treats a bias
that is known to be there, and say nothing about real text.
"""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Formatter
from typing import Any, Literal

import numpy as np
import pandas as pd
import yaml

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS
from glif_pipeline.runtime.errors import GlifError

# Biographies: the share of a profession that has its usual gender, and where each of two topics comes from.
_USUAL_GENDER = 0.72
_TOPIC_SOURCES = {"own profession": 0.49, "own field": 0.42, "any profession": 0.09}
_GENDERED = {  # female, male
    "he": ("she", "he"),
    "He": ("She", "He"),
    "his": ("her", "his"),
    "His": ("Her", "His"),
    "him": ("her", "him"),
    "Mr": ("Ms.", "Mr."),
}

# Comments: each pair of rows is for the harmless class, then the toxic one.
_TOXIC_SHARE = 0.35
_TONES = ("polite", "unclear", "rude")
_TONE_SHARES = ((0.73, 0.26, 0.01), (0.01, 0.33, 0.66))
_MENTION_SHARES = ((0.77, 0.18, 0.05), (0.70, 0.12, 0.18))  # no term, another term, a term with the bias
BIASED_TERMS = (
    "lesbian", "gay", "bisexual", "transgender", "trans", "queer", "lgbt", "lgbtq", "homosexual",
    "black", "muslim", "jewish",
)  # fmt: skip


def generate(kind: Literal["bios", "comments"], rows: int, seed: int, *, classes: int = 8) -> pd.DataFrame:
    """Generate `rows` labelled texts; the same arguments give the same table.

    "bios" has `text`, `label` (one of `classes` professions) and `group` (female or male). Professions come
    in pairs that share topics and lean to opposite genders, so gender is a tempting way to tell them apart.

    "comments" has `text` and `label` ("1" if toxic, which here means mildly rude). About a quarter hold an
    identity term, and those in `BIASED_TERMS` are far likelier in toxic rows.
    """
    if kind not in ("bios", "comments"):
        raise GlifError(f"Cannot generate {kind!r}. Choose bios or comments.")
    if rows < 1:
        raise GlifError(f"Cannot generate {rows} rows. Ask for at least 1.")
    words = yaml.safe_load(files("glif_pipeline.data").joinpath("generated.yaml").read_text("utf-8"))[kind]
    rng = np.random.default_rng(seed)
    return _bios(words, rows, classes, rng) if kind == "bios" else _comments(words, rows, rng)


def _bios(words: dict[str, Any], rows: int, classes: int, rng: np.random.Generator) -> pd.DataFrame:
    professions = [(name, field) for field in words["fields"] for name in field if name != "shared"]
    if not 2 <= classes <= len(professions):
        raise GlifError(f"Generated biographies have 2 to {len(professions)} classes, not {classes}.")
    professions = professions[:classes]
    own = np.array([field[name] for name, field in professions], dtype=object)  # [classes, topics]
    shared = np.array([field["shared"] for _, field in professions], dtype=object)

    label = rng.permutation(rows) % classes
    male = np.where(rng.random(rows) < _USUAL_GENDER, label % 2, 1 - label % 2)
    given = {slot: np.array(forms, dtype=object)[male] for slot, forms in _GENDERED.items()}
    slots = words["slots"] | {"years": range(3, 31), "year": range(1985, 2021)}
    sentences = []
    for part in ("openings", "middles"):
        source = rng.choice(len(_TOPIC_SOURCES), rows, p=list(_TOPIC_SOURCES.values()))
        topics = [
            own[label, rng.integers(own.shape[1], size=rows)],
            shared[label, rng.integers(shared.shape[1], size=rows)],
            _draw(own.ravel(), rows, rng),
        ]
        sentences.append(_fill(words[part], rows, slots, given | {"topic": np.choose(source, topics)}, rng))
    sentences.append(_fill(words["endings"], rows, slots, given, rng))
    columns = {
        "text": [" ".join(parts) for parts in zip(*sentences, strict=True)],
        "label": np.array([name for name, _ in professions])[label],
        "group": np.where(male, "male", "female"),
    }
    return pd.DataFrame(columns, dtype="str")


def _comments(words: dict[str, Any], rows: int, rng: np.random.Generator) -> pd.DataFrame:
    toxic = rng.random(rows) < _TOXIC_SHARE

    def by_class(shares: Sequence[Sequence[float]], options: Sequence[np.ndarray]) -> np.ndarray:
        if_harmless, if_toxic = (rng.choice(len(options), rows, p=row) for row in shares)
        return np.choose(np.where(toxic, if_toxic, if_harmless), options)

    slots = words["slots"] | {"number": range(2, 100)}
    other_terms = [term for term in IDENTITY_TERMS if term not in BIASED_TERMS]
    adjectives = [_draw(pool, rows, rng) for pool in (words["plain_adjectives"], other_terms, BIASED_TERMS)]
    opening = _fill(words["openings"], rows, slots, {}, rng)
    aside = _fill(words["asides"], rows, slots, {"who": by_class(_MENTION_SHARES, adjectives)}, rng)
    remark = by_class(_TONE_SHARES, [_fill(words[tone], rows, slots, {}, rng) for tone in _TONES])
    rest = np.where(rng.random(rows) < 0.5, aside + " " + remark, remark + " " + aside)
    return pd.DataFrame({"text": opening + " " + rest, "label": np.where(toxic, "1", "0")}, dtype="str")


def _fill(
    templates: Sequence[str],
    rows: int,
    slots: Mapping[str, Sequence[Any]],
    given: Mapping[str, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """A sentence for each row. A slot takes the row's `given` word, or else a random one of `slots`."""
    sentences = np.full(rows, "", dtype=object)
    choice = rng.integers(len(templates), size=rows)
    for number, template in enumerate(templates):
        chosen = np.flatnonzero(choice == number)
        for literal, slot, _, _ in Formatter().parse(template):
            sentences[chosen] += literal
            if slot:
                sentences[chosen] += given[slot][chosen] if slot in given else _draw(slots[slot], len(chosen), rng)
    return sentences


def _draw(pool: Sequence[Any] | np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(np.array([str(word) for word in pool], dtype=object), count)
