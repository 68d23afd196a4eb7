"""What `predict` and `audit` need from a classifier of texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import torch

from glif_pipeline.encoding.encoder import as_texts
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.progress import Progress

_TEXTS_AT_ONCE = 20_000


class Scorer(ABC):
    classes: list[str]
    tokenizer: Tokenizer
    #: Whether each class is a yes or no of its own.
    multi_label = False

    @abstractmethod
    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None = None) -> np.ndarray:
        """[texts, classes]. `tokens` are those of the texts, if the caller has them."""

    def labels(self, logits: np.ndarray) -> np.ndarray:
        names = np.array(self.classes, object)
        if self.multi_label:
            return np.array([", ".join(names[row]) or "none" for row in logits > 0], object)
        return names[logits.argmax(1)]

    def columns(self) -> list[str]:
        return ["prediction", *(f"probability_{name}" for name in self.classes)]

    def predict(self, texts: Iterable[str]) -> pd.DataFrame:
        """`prediction`, and a `probability_<class>` for each class."""
        listed = as_texts(texts)
        logits, progress = (
            np.empty((len(listed), len(self.classes)), np.float32),
            Progress("predicting", len(listed)),
        )
        for start in range(0, len(listed), _TEXTS_AT_ONCE):
            logits[start : start + _TEXTS_AT_ONCE] = self.logits(listed[start : start + _TEXTS_AT_ONCE])
            progress.advance(_TEXTS_AT_ONCE)
        scores = torch.from_numpy(logits).double()
        table = pd.DataFrame((scores.sigmoid() if self.multi_label else scores.softmax(1)).numpy())
        table.insert(0, "prediction", self.labels(logits))
        return table.set_axis(self.columns(), axis=1)
