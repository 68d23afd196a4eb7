"""A Hugging Face text classifier, be it ours or another's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glif_pipeline.deploy.decision import Decision
from glif_pipeline.encoding.classifier import Classifier, Margins
from glif_pipeline.encoding.config import class_names, read_config
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.progress import log

_BLAND = ["Thank you, see you tomorrow.", "The table is by the window."]
# Of the log of the summed odds of all outputs. Training a softmax does not push all of them down; sigmoids it does.
_SURELY_SIGMOID, _PERHAPS_SIGMOID = -2.0, -1.0


class HubModel:
    def __init__(self, folder: Path, max_length: int | None, hardware: Hardware, multi_label: bool | None) -> None:
        config = read_config(folder)
        self.tokenizer = Tokenizer(folder, max_length)
        self._classifier = Classifier.open(folder, hardware, self.tokenizer.segments)
        classes = class_names(config)
        if len(set(classes)) < len(classes):
            raise GlifError(f"{folder} gives two outputs one name. Mend id2label in its config.json.")
        if multi_label is None:
            multi_label = self._has_sigmoids(folder, config)
        self.decision = Decision(tuple(classes), multi_label or len(classes) == 1)

    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None, margins: Margins | None) -> np.ndarray:
        return self._classifier.logits(self.tokenizer(texts) if tokens is None else tokens, margins)

    def _has_sigmoids(self, folder: Path, config: dict[str, Any]) -> bool:
        problem, function = config.get("problem_type"), str(config.get("function_to_apply")).lower()
        if function in ("sigmoid", "softmax"):
            return function == "sigmoid"
        if problem == "regression":
            raise GlifError(f"{folder} predicts a number, not a class. If that is a logit, give --multi-label.")
        if problem is not None or self._classifier.width == 1:
            return problem != "single_label_classification"
        levels = np.logaddexp.reduce(self.logits(_BLAND, None, None), 1)
        if levels.max() < _SURELY_SIGMOID:
            log.info("The model is read as multi-label, as it gives harmless texts no class. Else give --single-label.")
            return True
        if levels.min() < _PERHAPS_SIGMOID:
            raise GlifError(
                f"{folder} states no problem_type, and its scores do not show whether a text has exactly one class. "
                "Give --single-label if it has, and --multi-label if each output is a yes or no of its own "
                "(multi_label=False or True in Python)."
            )
        return False
