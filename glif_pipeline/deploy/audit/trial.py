"""Put texts and their swaps to one model, and keep what it answered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.deploy.any_model import Model

_TEXTS_AT_ONCE = 256
_CHARACTERS_AT_ONCE = 400_000  # Each text has dozens of swaps in memory.

#: The swaps of each text, by the text's position.
Swaps = Mapping[int, Sequence[Counterfactual]]
Maker = Callable[[str], list[Counterfactual]]


@dataclass(frozen=True)
class Scored:
    #: row, kind, axis, source and target; the labels `before` and `after`; `changed`; and then `swap`, its text.
    swaps: pd.DataFrame
    logits: np.ndarray

    @property
    def flips(self) -> pd.DataFrame:
        return self.swaps[self.swaps["changed"]]

    @staticmethod
    def joined(parts: Sequence["Scored"]) -> "Scored":
        swaps = pd.concat([part.swaps for part in parts], ignore_index=True)
        return Scored(swaps, np.concatenate([part.logits for part in parts]))


class Trial:
    def __init__(self, model: Model, texts: Sequence[str]) -> None:
        self.model, self.texts = model, texts
        self._own: dict[int, np.ndarray] = {}

    def sees(self, swaps: Swaps) -> list[bool]:
        """For each text, whether any of its swaps changes what the model reads."""
        return np.isin(list(swaps), [row for row, _, _ in self._visible(swaps)]).tolist()

    def own(self, rows: Sequence[int]) -> np.ndarray:
        """The logits of the texts themselves, each scored once."""
        new = [row for row in dict.fromkeys(rows) if row not in self._own]
        self._own.update(zip(new, self.logits([self.texts[row] for row in new]), strict=True))
        return np.array([self._own[row] for row in rows]).reshape(len(rows), len(self.model.decision.classes))

    def logits(self, texts: Sequence[str], tokens: Sequence[Any] | None = None) -> np.ndarray:
        return self.model.logits(texts, tokens) if texts else np.empty((0, len(self.model.decision.classes)))

    def score(self, swaps: Swaps) -> Scored:
        """A swap that leaves the model's input as it is, as past its length limit, is left out."""
        visible = self._visible(swaps)
        rows = [row for row, _, _ in visible]
        logits = self.logits([swap.text for _, swap, _ in visible], [tokens for _, _, tokens in visible])
        before, after = self.model.decision.labels(self.own(rows)), self.model.decision.labels(logits)
        table = pd.DataFrame([swap for _, swap, _ in visible], columns=list(Counterfactual._fields), dtype=object)
        table = table.assign(row=np.array(rows, int), before=before, after=after, changed=before != after)
        return Scored(table.assign(swap=table.pop("text").where(table["changed"])), logits)

    def until_flip(self, swaps: Swaps, rounds: Sequence[int | None]) -> Scored:
        """Score so many more swaps of each text in each round, and no more of a text once it has flipped."""
        parts = []
        for size in rounds:
            parts.append(self.score({row: own[:size] for row, own in swaps.items()}))
            flipped = set(parts[-1].flips["row"])
            swaps = {row: own[size:] for row, own in swaps.items() if row not in flipped}
        return Scored.joined(parts)

    def _visible(self, swaps: Swaps) -> list[tuple[int, Counterfactual, Any]]:
        pairs = [(row, swap) for row, own in swaps.items() for swap in own]
        if not pairs:
            return []
        read = dict(zip(swaps, self.model.tokenizer([self.texts[row] for row in swaps]), strict=True))
        tokens = self.model.tokenizer([swap.text for _, swap in pairs])
        return [(row, swap, new) for (row, swap), new in zip(pairs, tokens, strict=True) if new != read[row]]


def in_parts(texts: Sequence[str], rows: Sequence[int], make: Maker) -> Iterator[Swaps]:
    """The swaps of these texts, a few texts at a time."""
    part: dict[int, list[Counterfactual]] = {}
    size = 0
    for row in rows:
        part[row], size = make(texts[row]), size + len(texts[row])
        if len(part) == _TEXTS_AT_ONCE or size > _CHARACTERS_AT_ONCE:
            yield part
            part, size = {}, 0
    if part:
        yield part
