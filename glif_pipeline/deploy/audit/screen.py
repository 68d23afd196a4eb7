"""Which swaps of a text are likeliest to flip it, judged by what each identity did to other texts."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.deploy.audit.trial import Scored, Swaps, Trial

_MOST_SCREENED = 8
#: A swap is tried early if it is expected within this many of the guesses' usual errors from a flip.
_NEAR = 1.5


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
        guesses = trial.own(swaps["row"].tolist()) + self._change(self._sums, swaps["source"], swaps["target"])
        self._error = float(np.sqrt(np.mean((guesses - whole.logits) ** 2)))

    def split(self, swaps: Swaps) -> tuple[Swaps, Swaps]:
        """For each text, the swaps to try first and the others, each with the likeliest to flip it in front."""
        first, rest = {}, {}
        for row, own in zip(swaps, self._trial.own(list(swaps)), strict=True):
            margins = self._margins(row, swaps[row], own)
            ranked = [swaps[row][index] for index in np.argsort(margins, kind="stable")]
            count = np.clip((margins < _NEAR * self._error).sum(), 1, _MOST_SCREENED)
            first[row], rest[row] = ranked[:count], ranked[count:]
        return first, rest

    def _margins(self, row: int, swaps: Sequence[Counterfactual], own: np.ndarray) -> np.ndarray:
        """How far each swap is expected to stay from another label, in logits. Below 0 it is expected to flip."""
        # A text's own answers do not rank its swaps, so the first texts are screened no better than the later ones.
        sums, mine = self._sums.copy(), self._rows == row
        np.subtract.at(sums, self._names[mine], self._moves[mine])
        guesses = own + self._change(sums, [swap.source for swap in swaps], [swap.target for swap in swaps])
        decision = self._trial.model.decision
        stays = decision.labels(guesses) == decision.labels(own[None])[0]
        return decision.margins(guesses) * np.where(stays, 1, -1)

    def _change(self, sums: np.ndarray, sources: Iterable[str], targets: Iterable[str]) -> np.ndarray:
        effects = sums[:, :-1] / (sums[:, -1:] + 1)
        taken_out, put_in = ([self._codes.get(name, -1) for name in names] for names in (sources, targets))
        return effects[put_in] - effects[taken_out]
