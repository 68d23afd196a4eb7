"""The metrics. Shares run from 0 to 1; a metric that the data cannot support is left out."""

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import Corpus


def balanced_accuracy(rows: pd.DataFrame) -> float:
    return rows.groupby("label")["correct"].mean().mean()


def core_metrics(rows: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, float]:
    swapped = rows[rows["swapped"]]
    return _defined(
        balanced_accuracy=balanced_accuracy(rows),
        balanced_accuracy_swapped=balanced_accuracy(swapped),
        consistency=1 - swapped["flipped"].mean(),
        consistency_unseen=1 - pairs[pairs["unseen"]].groupby("row")["flipped"].any().mean(),
        logit_gap=pairs.groupby("row")["gap"].mean().mean(),
    )


def recalls(rows: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """kind, name, label, count and recall, for each class within each group, term and annotated identity."""
    card, annotated = corpus.card, corpus.annotations.loc[rows.index]
    mentions = corpus.mentions[corpus.mentions["row"].isin(rows.index)]
    grouped, (positions, columns) = rows[rows["group"] >= 0], np.nonzero(annotated.to_numpy(bool))
    members = {
        "group": (grouped.index, grouped["group"], card.groups),
        "term": (mentions["row"], mentions["term"], card.terms),
        "annotation": (rows.index[positions], columns, list(annotated.columns)),
    }
    table = pd.concat(
        rows.loc[index, ["label", "correct"]].assign(kind=kind, name=np.array(names, object)[np.asarray(codes)])
        for kind, (index, codes, names) in members.items()
    )
    return table.groupby(["kind", "name", "label"])["correct"].agg(count="size", recall="mean").reset_index()


def group_metrics(cells: pd.DataFrame, classes: list[str], min_size: int) -> dict[str, float]:
    """Averages with equal weights over the cells of `recalls` that have `min_size` rows or more."""
    large = cells[cells["count"] >= min_size]
    by_class = large[large["kind"] == "group"].groupby("label")["recall"]
    compared = by_class.size() > 1
    metrics = {
        "group_balanced_accuracy": by_class.mean()[compared].mean(),
        "worst_group_accuracy": by_class.min()[compared].mean(),
        "tpr_gap": ((by_class.max() - by_class.min())[compared] ** 2).mean() ** 0.5,
        "small_groups": len(cells) - len(large),
    }
    if len(classes) == 2:
        for kind in ("term", "annotation"):
            rates = large[large["kind"] == kind].groupby("label")["recall"].mean().reindex([0, 1])
            # A true-negative rate alone would reward a model that never says yes.
            if rates.notna().all():
                negative = negative_class(classes)
                metrics |= {f"tnr_{kind}s": rates[negative], f"tpr_{kind}s": rates[1 - negative]}
    return _defined(**metrics)


def negative_class(classes: list[str]) -> int:
    """Of two classes, the first in sorted order, unless the second is plainly the harmless one."""
    second = classes[1].lower().replace("_", " ").replace("-", " ")
    return int(second.startswith(("non", "not ")) or second in ("ok", "normal", "neutral", "safe"))


def _defined(**metrics: float) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if not pd.isna(value)}
