"""Smooth a trained model's logits over the graph of one split's texts and swaps."""

import numpy as np

from glif_pipeline.data.corpus import Features, View
from glif_pipeline.methods.shared.smoothing import Smoothing
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.training.assemble import assemble


def smooth_splits(
    method: Smoothing,
    logits: dict[str, np.ndarray],
    view: View,
    features: Features,
    rows: np.ndarray,
    rank: int,
    hardware: Hardware,
) -> dict[str, np.ndarray]:
    """`logits` has a row for each input of a split. Each split has a graph of its own."""
    data, scaler = assemble(view, features, rows, rank)
    metric = data.metric
    threshold = metric.threshold(data.x, data.swaps, data.owners, method.quantile)
    del data
    corpus, smoothed = view.corpus, {}
    for split, values in logits.items():
        inputs = np.union1d(corpus.rows["input"][corpus.in_split(split)], view.pairs(split)["input"])
        nodes = inputs - corpus.card.spans[split][0]
        smoothed[split] = values.copy()
        x = scaler(features[inputs]).to(hardware.device)
        smoothed[split][nodes] = method.apply(values[nodes], x, metric, threshold)
    return smoothed
