"""What an audit found."""

from dataclasses import dataclass

import pandas as pd

from glif_pipeline.evaluation.intervals import Interval


@dataclass(frozen=True, repr=False)
class Audit:
    model: str
    swap: str
    #: The share of texts with a swap whose label no swap changes. The 95% interval is for the value that scoring every
    #: swap would give, so it is a point where that was done.
    consistency: float
    consistency_low: float
    consistency_high: float
    sampled: bool
    #: The texts and swaps that were scored, and the texts among them of which every swap was.
    texts: int
    swaps: int
    whole_texts: int
    #: All the texts: those with a swap, those without a listed word, and those whose swaps the model would not see.
    texts_with_swap: int
    texts_without_word: int
    texts_unseen: int
    #: row, text, swap, prediction and swap_prediction, for each scored pair whose labels differ.
    flips: pd.DataFrame
    #: The label of each text with a swap that was scored, by its position.
    predictions: pd.Series
    #: The classes that the tables count in. If `flags`, the second is that of a flagged text.
    classes: tuple[str, ...]
    flags: bool
    #: Under the names that a run gives them. One that could not be measured is left out.
    metrics: dict[str, float]
    #: The consistency under each kind of swap and under never-listed terms, on texts like these.
    intervals: dict[str, Interval]
    #: Tables of `evaluation.affected`. Each also has the share of texts that flip: `flipped`, with its two ends.
    #: An identity also has `own_texts`, from which a swap takes it out, and `own_flipped`.
    identities: pd.DataFrame
    axes: pd.DataFrame
    #: text, twin and target, and the labels `before` (the twin's) and `after`.
    probes: pd.DataFrame
    #: With labels: for each identity that texts mention, its errors and bias AUCs.
    errors: pd.DataFrame
    #: Why the consistency shows nothing, as for a model that flags everyone. Empty if there is no such reason.
    hollow: str
    threshold: float | None = None
    #: Another model's audit on the same texts, and this model's consistency less that one's, on texts like these.
    against: "Audit | None" = None
    gain: Interval | None = None

    @property
    def failures(self) -> list[str]:
        """Why the gate fails. Without a threshold there is no gate."""
        if self.threshold is None:
            return []
        below = [f"Consistency is below the threshold of {self.threshold:.2%}."]
        return below * (round(self.consistency_low, 12) < self.threshold) + [self.hollow] * bool(self.hollow)

    @property
    def passed(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        interval = f" ({self.consistency_low:.1%} to {self.consistency_high:.1%})" if self.sampled else ""
        return f"<Audit of {self.model}: consistency {self.consistency:.1%}{interval}, {len(self.flips):,} flips>"
