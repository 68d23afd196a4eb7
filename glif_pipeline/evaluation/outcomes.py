"""What a model did on each text of a split, and on its swaps. Every metric is computed from this."""

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import View


def outcomes(view: View, split: str, logits: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One table of rows and one of pairs. `logits` has a row for each input of the split."""
    corpus = view.corpus
    first = corpus.card.spans[split][0]
    rows, pairs = corpus.rows[corpus.in_split(split)], view.pairs(split)
    own, swapped = logits[rows["input"].loc[pairs["row"]] - first], logits[pairs["input"] - first]
    pairs = pairs.assign(
        prediction=swapped.argmax(1),
        flipped=swapped.argmax(1) != own.argmax(1),
        gap=np.linalg.norm(swapped - own, axis=1),
        unseen=view.unseen(pairs["term"]),
    )
    prediction = logits[rows["input"] - first].argmax(1)
    rows = rows.drop(columns="split").assign(
        prediction=prediction,
        correct=prediction == rows["label"],
        swapped=rows.index.isin(pairs["row"]),
        flipped=rows.index.isin(pairs["row"][pairs["flipped"]]),
    )
    return rows, pairs
