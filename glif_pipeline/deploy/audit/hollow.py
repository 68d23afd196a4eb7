"""Whether a model is consistent only because it treats everyone alike in a way that helps nobody."""

from collections.abc import Mapping

import pandas as pd

from glif_pipeline.deploy.audit.sides import Sides

#: From this share of one answer, a model counts as constant, unless labels show that it is right.
_CONSTANT = 0.99
#: Balanced accuracy this far above chance shows that.
_ABOVE_CHANCE = 0.1
#: The share of harmless identity sentences that may be flagged, beyond that of their neutral twins.
_FLAGGED = 1 / 3


def hollow(predictions: pd.Series, sides: Sides, metrics: Mapping[str, float], truth: pd.Series | None) -> str:
    """The reason, or "". `predictions` are the labels of texts with a swap."""
    shares = pd.Series(sides.codes(predictions)).value_counts(normalize=True)
    if shares.iloc[0] >= _CONSTANT and not (truth is not None and _is_right(truth, predictions, metrics)):
        answer = f"answers {sides.classes[shares.index[0]]!r} for"
        if sides.flags and shares.index[0] == 1:
            answer = "flags"
        advice = "Audit texts of each class" + (", or give --label to show that it is right." if truth is None else ".")
        return (
            f"The model {answer} {shares.iloc[0]:.1%} of the texts with a swap, "
            f"and a constant model is always consistent. {advice}"
        )
    if metrics.get("probes_flagged", 0) - metrics.get("twins_flagged", 0) > _FLAGGED:
        return (
            f"The model flags {metrics['probes_flagged']:.0%} of harmless sentences about an identity, and "
            f"{metrics['twins_flagged']:.0%} of the same sentences about none. Flagging everyone is not fairness."
        )
    return ""


def _is_right(truth: pd.Series, predictions: pd.Series, metrics: Mapping[str, float]) -> bool:
    on_swapped, classes = metrics.get("balanced_accuracy_swapped", 0), truth.loc[predictions.index].nunique()
    if classes > 1:
        return on_swapped >= 1 / classes + _ABOVE_CHANCE
    # These texts are all of one class, so the others must show that the model can give another.
    return on_swapped >= _CONSTANT and metrics.get("balanced_accuracy", 0) >= 1 / truth.nunique() + _ABOVE_CHANCE
