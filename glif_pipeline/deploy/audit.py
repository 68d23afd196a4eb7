"""How often a classifier changes its answer under a swap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.pairs import make_swaps
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.evaluation.metrics import consistency
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import Progress

_SWAPS_AT_ONCE = 4000


@dataclass(frozen=True)
class Audit:
    #: The model's label for each text that has a swap, by the text's position.
    predictions: pd.Series
    #: row, text, swap, prediction and swap_prediction, for each pair whose labels differ.
    flips: pd.DataFrame
    #: Texts that hold a listed word, and whose swaps leave the model's input as it is.
    unchanged: int

    @property
    def consistency(self) -> float:
        return consistency(self.predictions.index, self.predictions.index.isin(self.flips["row"]))


def audit(model: Scorer, texts: Sequence[str], scheme: Scheme) -> Audit:
    holders = [row for row, text in enumerate(texts) if scheme.held(text)]
    predictions, flips = {}, []
    progress, size = Progress("auditing", len(holders)), max(1, _SWAPS_AT_ONCE // scheme.most)
    for start in range(0, len(holders), size):
        rows = holders[start : start + size]
        own = [model.tokenizer.clip(texts[row]) for row in rows]
        tokens = model.tokenizer(own)
        swaps = make_swaps(own, tokens, range(len(rows)), scheme.counterfactuals, model.tokenizer)
        logits = model.logits(own + [swap.text for swap in swaps], tokens + [swap.tokens for swap in swaps])
        labels, swapped = np.split(model.decision.labels(logits), [len(rows)])
        for swap, label in zip(swaps, swapped, strict=True):
            predictions[rows[swap.owner]] = labels[swap.owner]
            if label != labels[swap.owner]:
                flips.append((rows[swap.owner], own[swap.owner], swap.text, labels[swap.owner], label))
        progress.advance(len(rows))
    if not predictions:
        raise GlifError("There is nothing to swap: no text holds a listed word in the part that the model reads.")
    table = pd.DataFrame(flips, columns=["row", "text", "swap", "prediction", "swap_prediction"])
    return Audit(pd.Series(predictions), table, len(holders) - len(predictions))
