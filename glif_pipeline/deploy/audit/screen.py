"""Which swaps of a text are likeliest to flip it, judged by what each identity did to other texts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.deploy.audit.trial import Scored, Swaps, Trial


class Screen:
    """Takes a swap to move the logits by the effect of the identity put in, less that of the one taken out."""

    def __init__(self, trial: Trial, whole: Scored) -> None:
        """`whole` has every swap of some texts."""
        self._trial, swaps = trial, whole.swaps
        texts = swaps.drop_duplicates(["row", "source"])
        rows, names = np.r_[swaps["row"], texts["row"]], np.r_[swaps["target"], texts["source"]]
        logits = pd.DataFrame(np.r_[whole.logits, trial.own(texts["row"].tolist())])
        moves = (logits - logits.groupby(rows).transform("median")).assign(count=1)
        codes, distinct = pd.factorize(names)
        self._codes = {name: code for code, name in enumerate(distinct)}
        self._rows, self._names, self._moves = rows, codes, moves.to_numpy(float)
        # The last line stays empty, for an identity that was not met.
        self._sums = np.zeros((len(distinct) + 1, moves.shape[1]))
        np.add.at(self._sums, codes, self._moves)

    def ranked(self, swaps: Swaps) -> Swaps:
        own = self._trial.own(list(swaps))
        return {row: self._ranked(row, swaps[row], logits) for row, logits in zip(swaps, own, strict=True)}

    def _ranked(self, row: int, swaps: Sequence[Counterfactual], own: np.ndarray) -> list[Counterfactual]:
        # A text's own answers do not rank its swaps, so the first texts are screened no better than the later ones.
        sums, mine = self._sums.copy(), self._rows == row
        np.subtract.at(sums, self._names[mine], self._moves[mine])
        effects = sums[:, :-1] / (sums[:, -1:] + 1)
        targets = [self._codes.get(swap.target, -1) for swap in swaps]
        sources = [self._codes.get(swap.source, -1) for swap in swaps]
        guesses, decision = own + effects[targets] - effects[sources], self._trial.model.decision
        stays = decision.labels(guesses) == decision.labels(own[None])[0]
        order = np.argsort(decision.margins(guesses) * np.where(stays, 1, -1), kind="stable")
        return [swaps[index] for index in order]
