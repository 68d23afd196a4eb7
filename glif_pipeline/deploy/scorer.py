"""What `predict` and `audit` need from a classifier of texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from glif_pipeline.deploy.decision import Decision
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens, as_texts
from glif_pipeline.runtime.progress import Progress

_TEXTS_AT_ONCE = 20_000


class Scorer(ABC):
    decision: Decision
    tokenizer: Tokenizer

    @abstractmethod
    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None = None) -> np.ndarray:
        """[texts, classes]. `tokens` are those of the texts, if the caller has them."""

    @property
    def classes(self) -> list[str]:
        return list(self.decision.classes)

    def columns(self) -> list[str]:
        return ["prediction", *(f"probability_{name}" for name in self.classes)]

    def predict(self, texts: Iterable[str | None]) -> pd.DataFrame:
        """`prediction`, and a `probability_<class>` for each class. They are missing where a text is empty."""
        listed = as_texts(texts, missing="")
        filled = [row for row, text in enumerate(listed) if text.strip()]
        logits, progress = np.empty((len(filled), len(self.classes)), np.float32), Progress("predicting", len(filled))
        for start in range(0, len(filled), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            logits[part] = self.logits([listed[row] for row in filled[part]])
            progress.advance(_TEXTS_AT_ONCE)
        table = pd.DataFrame(self.decision.probabilities(logits), index=filled)
        table.insert(0, "prediction", self.decision.labels(logits))
        return table.set_axis(self.columns(), axis=1).reindex(pd.RangeIndex(len(listed)))
