"""From tokens to a text classifier's logits: at the speed of bf16, with the decisions of fp32."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.encoding.batches import map_distinct
from glif_pipeline.encoding.bert import Bert, bert_of, read_bert
from glif_pipeline.encoding.config import check_sequence_head, read_config
from glif_pipeline.encoding.general import General
from glif_pipeline.encoding.packed import PackedBert
from glif_pipeline.encoding.pretrained import load_classifier
from glif_pipeline.encoding.tokenizer import TOKEN_BYTES, Segments, Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware

_CLOSE_CALL = 0.25  # In logits, until a model's own errors are known: several times the largest in a usual one.
_SAFETY = 2  # Then a call is close within this many times the largest error seen,
_DOUBT = 96  # and this over the number of errors seen as many times more, since a few say little of the largest.
_FIRST_SAMPLE = 8
_FEW_TOKENS = 256  # Up to here, fp32 is done before the weights would be rounded.

Forward = Callable[[Sequence[Tokens]], Tensor]
#: From logits [texts, classes] to each text's distance, in logits, from another decision.
Margins = Callable[[np.ndarray], np.ndarray]


class Classifier:
    def __init__(self, model: Any, hardware: Hardware, segments: Segments | None = None) -> None:
        """`model` is a `Bert`, or a transformers classifier in evaluation mode that no longer changes."""
        if not isinstance(model, Bert):
            model = (None if segments else bert_of(model, head=True)) or model.to(hardware.device)
        if isinstance(model, Bert):
            assert model.head is not None
            self.width = len(model.head.out.bias)
        else:
            self.width = model.config.num_labels
        self._model, self._segments, self.hardware = model, segments, hardware

    @classmethod
    def open(cls, folder: Path, hardware: Hardware, segments: Segments | None = None) -> "Classifier":
        check_sequence_head(folder, read_config(folder))
        if segments is None and (bert := read_bert(folder, head=True)):
            return cls(bert, hardware)
        model = load_classifier(folder)
        if getattr(model.config, "pad_token_id", None) is None:
            model.config.pad_token_id = -1  # No token's: a decoder takes no batch without one.
        return cls(model, hardware, segments)

    def logits(self, tokens: Sequence[Tokens], margins: Margins | None = None) -> np.ndarray:
        """[texts, classes]. With `margins`, close calls are made again in fp32."""
        if not self.hardware.bf16 or sum(map(len, tokens)) <= _FEW_TOKENS * TOKEN_BYTES:
            return self._run(self._exact, tokens)
        logits = self._run(self._rounded, tokens)
        if margins is not None:
            self._settle(logits, tokens, margins(logits))
        return logits

    def _settle(self, logits: np.ndarray, tokens: Sequence[Tokens], margins: np.ndarray) -> None:
        """Make calls again in fp32, closest first, until the next is safe from the rounding errors that this shows."""
        order = margins.argsort(stable=True)
        done, error = 0, 0.0
        wanted = max(int(np.count_nonzero(margins < _CLOSE_CALL)), 1 + len(order) // 64)
        while done < wanted:
            close = order[done : min(wanted, max(2 * done, _FIRST_SAMPLE))]
            exact = self._run(self._exact, [tokens[index] for index in close])
            error = max(error, np.abs(exact - logits[close]).max())
            logits[close] = exact
            done += len(close)
            safe = min((_SAFETY + _DOUBT / done) * error, max(_CLOSE_CALL, 2 * _SAFETY * error))
            wanted = int(np.count_nonzero(margins <= safe))

    def _run(self, forward: Forward, tokens: Sequence[Tokens]) -> np.ndarray:
        logits = map_distinct(forward, tokens, self.width, self.hardware.device)
        if not np.isfinite(logits).all():
            raise GlifError("The model's scores are not finite numbers, so its weights are damaged.")
        return logits

    @cached_property
    def _exact(self) -> Forward:
        if isinstance(self._model, Bert):
            exact = Hardware(self.hardware.device, torch.float32)
            return PackedBert(self._model, exact, reorder=not self.hardware.bf16).logits
        return General(self._model, self._segments).logits

    @cached_property
    def _rounded(self) -> Forward:
        if isinstance(self._model, Bert):
            return PackedBert(self._model, self.hardware).logits
        exact = self._exact

        def rounded(batch: Sequence[Tokens]) -> Tensor:
            with self.hardware.autocast():
                return exact(batch)

        return rounded
