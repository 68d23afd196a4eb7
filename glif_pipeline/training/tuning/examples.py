"""What the loop learns from: texts, or several versions of one text, each with the answer that it should get."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glif_pipeline.encoding.tokenizer import Tokens


@dataclass(frozen=True)
class Texts:
    """What a user has to learn from."""

    texts: Sequence[str]
    tokens: Sequence[Tokens]
    #: Some swaps of each text that may be paired, by its position.
    swaps: Mapping[int, Sequence[Tokens]]
    labels: np.ndarray | None = None
    #: Listed terms that must not be learnt from.
    unseen: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Example:
    #: Inputs that should all get the same logits.
    versions: tuple[Tokens, ...]
    #: The probability of each output or, if `taught`, a teacher's logits.
    target: np.ndarray
    #: Of the target. The versions are paired even where this is 0.
    weight: float = 1.0
    taught: bool = False


Step = Sequence[Example]


def labelled(tokens: Sequence[Tokens], labels: np.ndarray, classes: int) -> list[Example]:
    """Weighted so that each class counts the same."""
    sizes, targets = np.bincount(labels, minlength=classes), np.eye(classes, dtype=np.float32)
    weights = len(labels) / np.count_nonzero(sizes) / sizes[labels]
    rows = list(targets)
    return [Example((item,), rows[label], weight) for item, label, weight in zip(tokens, labels, weights, strict=True)]


def in_turn(count: int, wanted: int, rng: np.random.Generator) -> np.ndarray:
    """`wanted` numbers below `count`, in which none comes again before all have come."""
    return np.concatenate([rng.permutation(count) for _ in range(max(1, math.ceil(wanted / count)))])[:wanted]


def shuffled(examples: Sequence[Example], steps: int, size: int, rng: np.random.Generator) -> list[Step]:
    return [
        [examples[index] for index in step] for step in in_turn(len(examples), steps * size, rng).reshape(steps, size)
    ]
