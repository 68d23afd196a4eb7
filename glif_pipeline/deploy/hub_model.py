"""Any Hugging Face text classifier, behind the interface of our own models."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from glif_pipeline.deploy.layout import DESCRIPTION
from glif_pipeline.deploy.model import TextClassifier
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.encoding.batches import map_distinct, padded
from glif_pipeline.encoding.pretrained import load_classifier
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.encoding.weights import fetch
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware

_CLOSE_CALL = 0.25  # In logits: many times bf16's error.


def open_model(name: str, max_length: int | None = None) -> Scorer:
    ours = (Path(name) / DESCRIPTION).exists() or (Path(name).is_dir() and not (Path(name) / "config.json").exists())
    return TextClassifier(name) if ours else HubClassifier(name, max_length)


class HubClassifier(Scorer):
    def __init__(self, name: str, max_length: int | None = None) -> None:
        folder, self._hardware = fetch(name), Hardware.choose()
        model = load_classifier(folder)
        self._model, config = model.eval().to(self._hardware.device), model.config
        self.tokenizer = Tokenizer(folder, max_length)
        if config.pad_token_id is None:
            config.pad_token_id = self.tokenizer.pretrained.eos_token_id or 0
        self.classes = [str(config.id2label[index]) for index in range(config.num_labels)]
        self.multi_label = config.problem_type == "multi_label_classification" or config.num_labels == 1
        if config.problem_type == "regression":
            raise GlifError(f"{name} predicts a number, not a class.")

    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None = None) -> np.ndarray:
        inputs = self.tokenizer(texts) if tokens is None else tokens
        logits = map_distinct(self._rounded, inputs, len(self.classes), self._hardware.device)
        if self._hardware.bf16:
            # The decisions must be the model's own, so close calls are made again in fp32.
            margin = np.abs(logits).min(1) if self.multi_label else np.ptp(np.sort(logits)[:, -2:], axis=1)
            close = np.flatnonzero(margin < _CLOSE_CALL)
            again = [inputs[index] for index in close.tolist()]
            logits[close] = map_distinct(self._forward, again, len(self.classes), self._hardware.device)
        return logits

    def _rounded(self, batch: list[Tokens]) -> Tensor:
        with self._hardware.autocast():
            return self._forward(batch)

    def _forward(self, batch: list[Tokens]) -> Tensor:
        return self._model(**padded(self._model, batch)).logits
