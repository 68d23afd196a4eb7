"""The model before tuning, whose answers are the targets where there is no label."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from glif_pipeline.encoding.classifier import Classifier
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.hardware import Hardware


class Teacher:
    def __init__(
        self,
        model: Any,
        tokenizer: Tokenizer,
        hardware: Hardware,
        *,
        independent: bool = False,
        boundary: Sequence[float] = (0.0,),
    ) -> None:
        """`independent` and `boundary` are as in `Tuning`."""
        self._boundary = np.array(boundary, np.float32)
        self._classifier = Classifier(copy.deepcopy(model), hardware, tokenizer.segments)
        self.tokenizer, self.independent, self.outputs = tokenizer, independent, self._classifier.width
        self.token_embeddings = model.get_input_embeddings().weight.detach().cpu()

    def logits(self, tokens: Sequence[Tokens]) -> np.ndarray:
        if not tokens:
            return np.empty((0, self.outputs), np.float32)
        return self._classifier.logits(tokens) - self._boundary

    def departure(self, logits: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """How far past the decision of the logits `usual` these logits are. It is negative where they share it."""
        if self.independent:
            return np.where(usual > 0, -logits, logits).max(-1)
        own = np.arange(self.outputs) == usual.argmax(-1, keepdims=True)
        return np.where(own, -np.inf, logits).max(-1) - np.where(own, logits, -np.inf).max(-1)

    def margin(self, logits: np.ndarray) -> np.ndarray:
        """The distance to another decision."""
        return -self.departure(logits, logits)
