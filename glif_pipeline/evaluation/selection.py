"""Choose on validation, and notice when a method has collapsed."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from glif_pipeline.evaluation.records import Candidate

NEAR_CONSTANT = "near-constant classifier"
INERT_ADVERSARY = "inert adversary"
RUNAWAY_DUAL = "runaway dual variable"


def pick(candidates: Sequence[Candidate], min_accuracy: float) -> int:
    """The most consistent candidate that is accurate enough and not near-constant; failing that, the most accurate."""

    def merit(index: int) -> tuple[float, float]:
        metrics = candidates[index].metrics
        fit = metrics["fair_accuracy"] >= min_accuracy and NEAR_CONSTANT not in candidates[index].flags
        return (metrics.get("consistency", 0) if fit else -1), metrics["fair_accuracy"]

    return max(range(len(candidates)), key=merit)


def collapse_flags(rows: pd.DataFrame, history: Mapping[str, Sequence[float]]) -> list[str]:
    def late(curve: str) -> float:
        values = history[curve]
        return float(np.mean(values[len(values) // 2 :]))

    flags = []
    # With the classes weighted equally, so that a model is not flagged for a rare class being rare.
    weights = 1 / rows.groupby("label")["label"].transform("size")
    if weights.groupby(rows["prediction"]).sum().max() > 0.95 * weights.sum():
        flags.append(NEAR_CONSTANT)
    if "adversary_gain" in history and late("adversary_gain") < 1e-3 * late("loss"):
        flags.append(INERT_ADVERSARY)
    if "distance_over_epsilon" in history and not 0.1 < late("distance_over_epsilon") < 10:
        flags.append(RUNAWAY_DUAL)
    return flags
