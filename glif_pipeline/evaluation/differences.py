"""How a method differs from a reference on the same texts. Each has a table of `Outcomes.rows` for each seed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glif_pipeline.evaluation.intervals import Interval, difference, equal_weights, removed
from glif_pipeline.evaluation.records import Rules

Seeds = Sequence[pd.DataFrame]

#: Each metric as a mean over texts: its column, the keys that are weighted equally, and the texts that count.
_MEANS = {
    "balanced_accuracy": ("correct", ["label"], None),
    "balanced_accuracy_swapped": ("correct", ["label"], "swapped"),
    "group_balanced_accuracy": ("correct", ["label", "group"], None),
    "fair_accuracy": ("correct_with_swaps", ["label"], None),
    "consistency": ("flipped", [], "swapped"),
    "consistency_never_listed": ("flipped_never_listed", [], "swapped_never_listed"),
}


def differences(own: Seeds, other: Seeds, rules: Rules) -> dict[str, Interval]:
    """In each metric that both have; and for a consistency, the share of the reference's flips that is removed."""
    found = {}
    for metric in _MEANS:
        if all(_counted(metric, seeds[0], rules).any() for seeds in (own, other)):
            found[metric] = difference_in(metric, own, other, rules)
            if metric.startswith("consistency") and (
                gone := removed(*_paired(metric, own, other, rules), resamples=rules.resamples)
            ):
                found[metric.replace("consistency", "inconsistency_removed")] = gone
    return found


def difference_in(metric: str, own: Seeds, other: Seeds, rules: Rules) -> Interval:
    first, second = _paired(metric, own, other, rules)
    if metric.startswith("consistency"):
        return difference(second, first, resamples=rules.resamples)
    rows = own[0][_counted(metric, own[0], rules)]
    return difference(
        first, second, equal_weights(*(rows[key] for key in _MEANS[metric][1])), resamples=rules.resamples
    )


def _paired(metric: str, own: Seeds, other: Seeds, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """[texts, seeds] for each method."""
    column, counted = _MEANS[metric][0], _counted(metric, own[0], rules)
    first, second = (np.array([rows[column].to_numpy()[counted] for rows in seeds]).T for seeds in (own, other))
    return first, second


def _counted(metric: str, rows: pd.DataFrame, rules: Rules) -> np.ndarray:
    _, keys, among = _MEANS[metric]
    if "group" in keys:
        sizes = rows.groupby(keys)["label"].transform("size")
        large = (rows["group"] >= 0) & (sizes >= rules.min_group_size)
        return (large & (rows["group"].where(large).groupby(rows["label"]).transform("nunique") > 1)).to_numpy()
    return rows[among].to_numpy() if among else np.ones(len(rows), bool)
