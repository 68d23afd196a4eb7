"""One seed's training data, from a corpus and its features."""

import numpy as np
import pandas as pd
import torch

from glif_pipeline.data.corpus import Features, View
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.training.scaler import Scaler


def thinned(view: View, shift: float, seed: int) -> np.ndarray:
    """The training rows that are left when this share of some groups is removed.

    With a term list, those are the texts of the commonest class that hold a term. Otherwise they are
    one group in each class, taken in turn.
    """
    corpus = view.corpus
    train = corpus.in_split("train")
    label, group = corpus.rows["label"].to_numpy(), corpus.rows["group"].to_numpy()
    if corpus.card.terms:
        holds_term = np.isin(np.arange(len(label)), corpus.mentions["row"])
        rare = holds_term & (label == np.bincount(label[train]).argmax())
    else:
        rare = group == label % len(corpus.card.groups)
    # One draw a row, so that a larger shift removes the same rows and more.
    removed = rare & (np.random.default_rng([seed, 1]).random(len(label)) < shift)
    return np.flatnonzero(train & ~removed)


def training_pairs(view: View, rows: np.ndarray) -> pd.DataFrame:
    pairs = view.pairs("train")
    pairs = pairs[pairs["row"].isin(rows)]
    if pairs.empty:
        raise GlifError(
            "No training text holds only this seed's training terms, so there is no pair to learn from. "
            "Raise swaps.training_share, or bring more texts with a listed term."
        )
    return pairs


def assemble(view: View, features: Features, rows: np.ndarray, rank: int) -> tuple[TrainingData, Scaler]:
    corpus, usable = view.corpus, view.usable()
    inputs = corpus.rows["input"].to_numpy()
    pairs = training_pairs(view, rows)
    # A rewrite can make a swap equal to its text; such a pair stays, and adds nothing.
    x = features[inputs[rows]]
    scaler = Scaler.fit(x)
    data = TrainingData(
        x=scaler(x),
        y=torch.tensor(corpus.rows["label"].to_numpy()[rows]),
        classes=len(corpus.card.classes),
        swaps=scaler(features[pairs["input"].to_numpy()]),
        owners=torch.tensor(np.searchsorted(rows, pairs["row"])),
        swap_terms=torch.tensor(pairs["term"].to_numpy()),
        groups=torch.tensor(np.where(usable, corpus.rows["group"], -1)[rows]),
        usable=torch.tensor(usable[rows]),
        unlabelled=scaler(features[inputs[corpus.in_split("validation") & usable]]),
        rank=rank,
    )
    return data, scaler
