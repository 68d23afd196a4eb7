"""How a classifier's logits become probabilities and a label."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glif_pipeline.data.positive import positive_class
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log

#: The label of a text that is flagged for nothing, and the true label "flagged for something".
NONE, ANY = "none", "any"
_BINARY = dict.fromkeys(["1", "1.0", "true", "yes"], True) | dict.fromkeys(["0", "0.0", "false", "no"], False)


@dataclass(frozen=True)
class Decision:
    """Without outputs or a cut-off: the likeliest class, or for a multi-label model each output above 0.5."""

    classes: tuple[str, ...]
    #: Whether each output has a sigmoid of its own, rather than a share of one softmax.
    multi_label: bool = False
    #: The positions of the outputs that can flag a text. Those of a softmax do so by the sum of their probabilities.
    outputs: tuple[int, ...] = ()
    cutoff: float = 0.5
    #: Of two classes, the one that a cut-off is for.
    positive: int | None = None
    #: What calibration has added to the logits for how common each class is. The plain decision leaves it out.
    offsets: tuple[float, ...] = ()

    def changed(self, outputs: Sequence[str] | str = (), cutoff: float | None = None) -> "Decision":
        """With a user's choices, where there are any."""
        if cutoff is not None and not 0 < cutoff < 1:
            raise GlifError(f"The cut-off is a probability between 0 and 1, such as 0.8, not {cutoff:g}.")
        chosen = tuple(sorted(set(map(self._position, self._listed(outputs))))) or self.outputs
        if not self.multi_label and len(chosen) == len(self.classes):
            raise GlifError("One of this model's classes holds for every text, so --outputs cannot name them all.")
        if not self.multi_label and cutoff is not None and not chosen:
            if len(self.classes) > 2:
                raise GlifError(f"Say with --outputs which class the cut-off is for: {', '.join(self.classes)}.")
            positive = positive_class(self.classes, [1, 1]) if self.positive is None else self.positive
            chosen = (1 if positive is None else positive,)
            log.info("The cut-off is for the class %s. --outputs chooses the other.", self.classes[chosen[0]])
        return replace(self, outputs=chosen, cutoff=self.cutoff if cutoff is None else cutoff)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        logits = logits.astype(float)
        total = np.logaddexp(logits, 0) if self.multi_label else np.logaddexp.reduce(logits, 1, keepdims=True)
        return np.exp(logits - total)

    def labels(self, logits: np.ndarray) -> np.ndarray:
        names = np.array(self.classes, object)
        if self.multi_label:
            names = names[self._chosen]
            return np.array([", ".join(names[row]) or NONE for row in self._excess(logits) > 0], object)
        if not self.outputs:
            return names[self._even(logits).argmax(1)]
        return np.array(self.sides, object)[(self._excess(logits)[:, 0] >= 0).astype(int)]

    def differences(self, logits: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each text, the share of the labels that either gives it which only one does."""
        if not self.multi_label:
            return (self.labels(logits) != self.labels(others)).astype(float)
        one, other = self._excess(logits) > 0, self._excess(others) > 0
        return (one != other).sum(1) / np.maximum((one | other).sum(1), 1)

    def margins(self, logits: np.ndarray) -> np.ndarray:
        """Each text's distance, in logits, from another label."""
        if self.multi_label or self.outputs:
            return np.abs(self._excess(logits)).min(1)
        return np.ptp(np.sort(self._even(logits))[:, -2:], axis=1)

    @property
    def boundary(self) -> np.ndarray:
        """Less these, the logits decide by their sign, or in a softmax by which is larger."""
        if not (self.multi_label or self.outputs):
            return np.array(self.offsets or [0.0] * len(self.classes))
        return np.isin(range(len(self.classes)), self._chosen) * math.log(self.cutoff / (1 - self.cutoff))

    def true_labels(self, cells: pd.Series) -> pd.Series:
        """A column of labels in the words of `labels`, or missing. Compare the two with `agrees`.

        Beside class names, a softmax takes class numbers, and whatever flags texts takes 1 and 0 for flagged or not.
        """
        cleaned = cells.str.strip().str.casefold()
        values = [value for value in cleaned.dropna().unique() if value]
        readers = self._by_name, self._by_flag, self._by_number
        readings = [{value: read(value) for value in values} for read in readers]
        best = max(readings, key=lambda reading: sum(label is not None for label in reading.values()))
        if strange := [value for value, label in best.items() if label is None]:
            cell = cells[cleaned == strange[0]].iloc[0]
            raise GlifError(
                f"The label {cell!r} is none of the model's: {', '.join(self.classes)}. "
                "Rename the labels, or leave out --label."
            )
        return cleaned.map(best)

    def agrees(self, truth: pd.Series, labels: np.ndarray) -> pd.Series:
        return (truth == labels) | ((truth == ANY) & (labels != NONE) & self.multi_label)

    def _even(self, logits: np.ndarray) -> np.ndarray:
        return logits - np.array(self.offsets) if self.offsets else logits

    @property
    def _chosen(self) -> list[int]:
        return list(self.outputs or range(len(self.classes)))

    @property
    def sides(self) -> tuple[str, str]:
        """A softmax's label below the cut-off, and from it up."""
        inside = " or ".join(self.classes[index] for index in self.outputs)
        others = [name for index, name in enumerate(self.classes) if index not in self.outputs]
        return others[0] if len(others) == 1 else f"not {inside}", inside

    def _excess(self, logits: np.ndarray) -> np.ndarray:
        """Log odds above those of the cut-off, [texts, decisions]."""
        odds = logits[:, self._chosen].astype(float)
        if not self.multi_label:
            rest = np.delete(logits, self._chosen, 1).astype(float)
            odds = np.logaddexp.reduce(odds, 1, keepdims=True) - np.logaddexp.reduce(rest, 1, keepdims=True)
        # Rounded, so that a stated probability that equals the cut-off stays equal to it.
        return (odds - math.log(self.cutoff / (1 - self.cutoff))).round(12)

    def _listed(self, outputs: Sequence[str] | str) -> Sequence[str]:
        if not isinstance(outputs, str):
            return outputs
        return [outputs] if outputs in self.classes else [name for name in outputs.split(",") if name.strip()]

    def _position(self, output: str) -> int:
        known = {str(index): index for index in range(len(self.classes))} | self._by_folded_name
        if (index := known.get(str(output).strip().casefold())) is None:
            raise GlifError(f"The model has no output {output!r}. It has: {', '.join(self.classes)}.")
        return index

    @property
    def _by_folded_name(self) -> dict[str, int]:
        return {name.strip().casefold(): index for index, name in enumerate(self.classes)}

    def _by_name(self, value: str) -> str | None:
        known = self._by_folded_name
        if not self.multi_label:
            return self._of_class(known[value]) if value in known else None
        named = [] if value == NONE and NONE not in known else [part.strip() for part in re.split("[,;|]", value)]
        if any(name not in known for name in named):
            return None
        held = {known[name] for name in named}
        return ", ".join(self.classes[index] for index in self._chosen if index in held) or NONE

    def _by_flag(self, value: str) -> str | None:
        if value not in _BINARY:
            return None
        if self.multi_label:
            flag = self.classes[self._chosen[0]] if len(self._chosen) == 1 else ANY
            return flag if _BINARY[value] else NONE
        if self.outputs:
            return self.sides[_BINARY[value]]
        return self.classes[_BINARY[value]] if len(self.classes) == 2 else None

    def _by_number(self, value: str) -> str | None:
        number = value.removesuffix(".0")
        known = not self.multi_label and number.isdecimal() and int(number) < len(self.classes)
        return self._of_class(int(number)) if known else None

    def _of_class(self, index: int) -> str:
        return self.sides[index in self.outputs] if self.outputs else self.classes[index]
