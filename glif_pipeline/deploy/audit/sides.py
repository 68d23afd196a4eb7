"""A model's answers as the metrics read them. Wherever a text can be flagged, class 1 is "flagged"."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glif_pipeline.data.positive import positive_class
from glif_pipeline.deploy.audit.trial import Scored
from glif_pipeline.deploy.decision import NONE, Decision
from glif_pipeline.evaluation.affected import affected

ANY_FLAG = "any flag"


@dataclass(frozen=True)
class Sides:
    decision: Decision
    #: The label of an unflagged text and of a flagged one, or else the model's classes.
    classes: tuple[str, ...]
    flags: bool

    @classmethod
    def of(cls, decision: Decision, usual: ArrayLike) -> "Sides":
        """Of two classes whose names do not tell, the one that is rarer among the `usual` labels flags a text."""
        names = decision.classes
        if decision.multi_label:
            chosen = [names[index] for index in decision.outputs] or names
            return cls(decision, (NONE, chosen[0] if len(chosen) == 1 else ANY_FLAG), True)
        if decision.outputs:
            return cls(decision, decision.sides, True)
        counts = [int((np.asarray(usual) == name).sum()) for name in names]
        positive = positive_class(names, counts) if decision.positive is None else decision.positive
        if positive is None:
            return cls(decision, names, False)
        return cls(decision, (names[1 - positive], names[positive]), True)

    def codes(self, labels: ArrayLike) -> np.ndarray:
        if self.flags:
            return (np.asarray(labels, object) != self.classes[0]).astype(int)
        return pd.Index(self.classes).get_indexer(labels)

    def scores(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities [texts, classes]. A multi-label model's for a flag is the highest of its outputs'."""
        decision, probabilities = self.decision, self.decision.probabilities(logits)
        if decision.multi_label:
            flag = probabilities[:, list(decision.outputs) or slice(None)].max(1)
        elif decision.outputs:
            flag = probabilities[:, list(decision.outputs)].sum(1)
        else:
            return probabilities[:, [decision.classes.index(name) for name in self.classes]]
        return np.c_[1 - flag, flag]

    def affected(self, scored: Scored, own: np.ndarray, by: str) -> pd.DataFrame:
        """`evaluation.affected`, where `own` has the logits of each swap's text."""
        swaps = scored.swaps
        before, after = self.codes(swaps["before"]), self.codes(swaps["after"])
        if self.decision.multi_label:  # One more flag beside another raises a text too.
            flags = [(self.decision.probabilities(part) > self.decision.cutoff).sum(1) for part in (own, scored.logits)]
            after = np.where(swaps["changed"], flags[1] >= flags[0], after)
            before = np.where(swaps["changed"], 1 - after, before)
        return affected(swaps.assign(before=before, after=after), self.scores(own), self.scores(scored.logits), by)
