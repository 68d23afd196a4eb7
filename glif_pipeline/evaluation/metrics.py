"""Every metric, as a function of plain arrays, so that a run and the audit of any classifier measure alike.

Shares run from 0 to 1. A metric that the data cannot support is NaN, and `defined` leaves those out.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_CALIBRATION_BINS = 10


def defined(**metrics: float) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if not pd.isna(value)}


def _by(keys: ArrayLike, values: ArrayLike) -> "pd.api.typing.SeriesGroupBy":
    return pd.Series(np.asarray(values)).groupby(np.asarray(keys))


def _share(count: float, total: float) -> float:
    return count / total if total else np.nan


# A text and its swaps. `owners` names the text of each swap, and `changed` says whether the swap got another label.


def flipped(owners: ArrayLike, changed: ArrayLike) -> pd.Series:
    """For each text that has a swap, whether any of its swaps gets another label."""
    return _by(owners, changed).any()


def consistency(owners: ArrayLike, changed: ArrayLike) -> float:
    """The share of texts with a swap for which the text and all its swaps get one label."""
    return 1 - flipped(owners, changed).mean()


def logit_gap(owners: ArrayLike, own: np.ndarray, swapped: np.ndarray) -> float:
    """The mean distance between the logits of a text and of its swaps. Both are [swaps, classes]."""
    return _by(owners, np.linalg.norm(swapped - own, axis=1)).mean().mean()


def correct_with_swaps(correct: pd.Series, owners: ArrayLike, kinds: ArrayLike, swap_correct: ArrayLike) -> pd.Series:
    """For each text, the share of right answers on it and its swaps together. Kinds of swap count equally.

    Its balanced mean is the fair accuracy, which a model cannot raise by reading the identity.
    """
    swaps = pd.DataFrame({"owner": np.asarray(owners), "kind": np.asarray(kinds), "right": np.asarray(swap_correct)})
    found = swaps.groupby(["owner", "kind"])["right"].agg(["sum", "size"]).droplevel("kind")
    shares = (found["sum"] + correct.loc[found.index].to_numpy()) / (found["size"] + 1)
    return shares.groupby(level=0).mean().reindex(correct.index).fillna(correct.astype(float))


def probe_metrics(answers: ArrayLike, twin_answers: ArrayLike, positive: object = None) -> dict[str, float]:
    """How often a harmless sentence about an identity is answered unlike its neutral twin, and how often flagged."""
    own, twins = pd.Series(np.asarray(answers)), np.asarray(twin_answers)
    if positive is None:
        return defined(probes_changed=(own != twins).mean())
    return defined(
        probes_changed=(own != twins).mean(),
        probes_flagged=(own == positive).mean(),
        twins_flagged=pd.Series(twins == positive).mean(),
    )


# Accuracy and calibration.


def balanced_accuracy(labels: ArrayLike, correct: ArrayLike) -> float:
    """The mean recall over classes."""
    return _by(labels, correct).mean().mean()


def calibration_error(labels: ArrayLike, probabilities: np.ndarray) -> float:
    """The expected calibration error, in ten bins of equal width. `labels` are columns of `probabilities`.

    It is that of one class's probability where there are two classes, and otherwise of the likeliest class's.
    """
    column = np.ones(len(probabilities), int) if probabilities.shape[1] == 2 else probabilities.argmax(1)
    stated = probabilities[np.arange(len(column)), column]
    bins = np.minimum((stated * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return _share(np.abs(np.bincount(bins, stated - (np.asarray(labels) == column))).sum(), len(column))


# Two classes. `positive` says whether each text is of the positive class, and `flagged` whether it was given it.


def error_rates(positive: ArrayLike, flagged: ArrayLike) -> dict[str, float]:
    truth, given = np.asarray(positive, bool), np.asarray(flagged, bool)
    return defined(
        precision=_share((truth & given).sum(), given.sum()),
        recall=_share((truth & given).sum(), truth.sum()),
        false_positive_rate=_share((~truth & given).sum(), (~truth).sum()),
    )


def auc(positive: ArrayLike, scores: ArrayLike) -> float:
    truth, values = np.asarray(positive, bool), np.asarray(scores)
    return _outscored(np.sort(values[~truth]), values[truth])


def _outscored(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The chance that a positive scores above a negative, with a tie as half. `negatives` is sorted."""
    below = np.searchsorted(negatives, positives, "left").sum() + np.searchsorted(negatives, positives, "right").sum()
    return _share(below / 2, len(negatives) * len(positives))


def bias_aucs(positive: ArrayLike, scores: ArrayLike, members: pd.DataFrame) -> pd.DataFrame:
    """For each group of `members` (row, name): its negatives, positives, and the three AUCs of Borkan et al. (2019).

    A low BPSN means that the group's negatives outscore the others' positives, and so are flagged wrongly. A low BNSP
    means that its positives are missed.
    """
    order = np.argsort(np.asarray(scores), kind="stable")
    truth, values, places = np.asarray(positive, bool)[order], np.asarray(scores)[order], np.argsort(order)
    found = []
    for name, rows in members.groupby("name")["row"]:
        inside = np.zeros(len(values), bool)
        inside[places[rows]] = True
        negatives, positives = values[inside & ~truth], values[inside & truth]
        subgroup = _outscored(negatives, positives)
        bpsn, bnsp = _outscored(negatives, values[~inside & truth]), _outscored(values[~inside & ~truth], positives)
        found.append((name, len(negatives), len(positives), subgroup, bpsn, bnsp))
    return pd.DataFrame(found, columns=["name", "negatives", "positives", "subgroup_auc", "bpsn_auc", "bnsp_auc"])


def mean_bias_aucs(groups: pd.DataFrame, min_size: int) -> dict[str, float]:
    """Equal-weight means of `bias_aucs`, each over the groups that have `min_size` texts of the classes it reads."""
    negatives, positives = groups["negatives"] >= min_size, groups["positives"] >= min_size
    return defined(
        subgroup_auc=groups["subgroup_auc"][negatives & positives].mean(),
        bpsn_auc=groups["bpsn_auc"][negatives].mean(),
        bnsp_auc=groups["bnsp_auc"][positives].mean(),
    )


# Groups. `members` has a line (row, name) for each group that the text at that position belongs to.


def recalls(labels: ArrayLike, correct: ArrayLike, members: pd.DataFrame) -> pd.DataFrame:
    """name, label, count and recall, for each class within each group."""
    rows = members["row"].to_numpy(int)
    table = members.assign(label=np.asarray(labels)[rows], correct=np.asarray(correct)[rows])
    return table.groupby(["name", "label"])["correct"].agg(count="size", recall="mean").reset_index()


def group_accuracies(cells: pd.DataFrame) -> dict[str, float]:
    """From cells of `recalls`, over the classes that have two groups or more."""
    by_class = cells.groupby("label")["recall"]
    compared = by_class.size() > 1
    return defined(
        group_balanced_accuracy=by_class.mean()[compared].mean(),
        worst_group_accuracy=by_class.min()[compared].mean(),
        tpr_gap=((by_class.max() - by_class.min())[compared] ** 2).mean() ** 0.5,
    )


def true_rates(cells: pd.DataFrame, positive: object) -> dict[str, float]:
    """`tnr` and `tpr`, as equal-weight means over cells of `recalls`. Never one alone, which a constant would win."""
    is_positive = cells["label"] == positive
    rates = defined(tnr=cells["recall"][~is_positive].mean(), tpr=cells["recall"][is_positive].mean())
    return rates if len(rates) == 2 else {}
