"""The outcomes of made-up methods, each given by its true rates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from glif_pipeline.evaluation.advice import Scored


@dataclass(frozen=True)
class Rates:
    flips: float
    accuracy: float = 0.9
    #: Plain accuracy, where it is not the fair one.
    plain: float | None = None
    probes: float = 0.1


def scored(rates: Rates, hard: np.ndarray, rng: np.random.Generator, luck: float = 1) -> Scored:
    """`hard` is [2, texts]: what makes a text flip or err for every model. A tenth of that is the model's own."""
    flip, err = np.where(rng.random(hard.shape) < 0.9, hard, rng.random(hard.shape))
    columns = {
        "label": np.arange(len(flip)) % 2,
        "group": -1,
        "correct": err < (rates.plain or rates.accuracy),
        "correct_with_swaps": err < rates.accuracy,
        "swapped": True,
        "flipped": flip < rates.flips * luck,
        "swapped_never_listed": False,
    }
    metrics = {
        "consistency": 1 - columns["flipped"].mean(),
        "fair_accuracy": columns["correct_with_swaps"].mean(),
        "balanced_accuracy": columns["correct"].mean(),
        "probes_changed": rates.probes,
    }
    return Scored(pd.DataFrame(columns), metrics)


def split(methods: dict[str, Rates], texts: int, luck: np.ndarray, rng: np.random.Generator) -> dict[str, list[Scored]]:
    """`luck` is [methods, seeds], and scales the flips."""
    hard = rng.random((2, texts))
    return {
        name: [scored(rates, hard, rng, scale) for scale in scales]
        for (name, rates), scales in zip(methods.items(), luck, strict=True)
    }
