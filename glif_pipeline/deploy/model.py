"""A model that predicts from raw text: an export of either kind, or any Hugging Face text classifier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from glif_pipeline.deploy.frozen_model import FrozenModel
from glif_pipeline.deploy.hub_model import HubModel
from glif_pipeline.deploy.layout import read_description
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.encoding.weights import fetch
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware


class TextClassifier(Scorer):
    def __init__(
        self,
        folder: str | Path,
        *,
        device: str = "auto",
        max_length: int | None = None,
        multi_label: bool | None = None,
        outputs: Sequence[str] | str = (),
        cutoff: float | None = None,
    ) -> None:
        """`folder` may also be a name on the hub. What is left out is as the model states it."""
        self.folder = fetch(folder)
        #: The content of glif.json, which is empty for a model that is not an export.
        self.description = described = read_description(self.folder)
        self._model: FrozenModel | HubModel
        if described and not (self.folder / "config.json").exists():
            if multi_label:
                raise GlifError(f"{folder} was trained to give each text one class, so it is not multi-label.")
            self._model = FrozenModel(self.folder, described, device)
        else:
            length = described.get("max_length") if max_length is None else max_length
            self._model = HubModel(self.folder, length, Hardware.choose(device), multi_label)
        self.tokenizer = self._model.tokenizer
        stated = self._model.decision
        positive = stated.classes.index(described["positive"]) if described.get("positive") else None
        stated = replace(stated, positive=positive, offsets=tuple(described.get("offsets", ())))
        self.decision = stated.changed(outputs, cutoff)

    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None = None) -> np.ndarray:
        return self._model.logits(texts, tokens, self.decision.margins)
