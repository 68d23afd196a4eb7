"""Texts to mean-pooled features."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from glif_pipeline.encoding.batches import map_distinct, mean_pooled
from glif_pipeline.encoding.packed import PackedBert, can_pack
from glif_pipeline.encoding.pretrained import load_encoder
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.encoding.weights import fetch
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware


class Encoder:
    """A frozen transformers encoder, named by its hub repository or its folder."""

    def __init__(
        self,
        name: str | Path = "sentence-transformers/all-MiniLM-L6-v2",
        *,
        max_length: int = 128,
        revision: str | None = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        self.hardware = Hardware.choose(device, precision)
        self.folder = fetch(str(name), revision)
        self.tokenizer = Tokenizer(self.folder, max_length)
        model = load_encoder(self.folder).requires_grad_(False)
        if model.config.is_encoder_decoder:
            raise GlifError(f"{name} is an encoder-decoder model. Use an encoder, such as BERT or RoBERTa.")
        self.width: int = model.config.hidden_size
        self._forward = PackedBert(model, self.hardware) if can_pack(model.config) else self._padded(model)

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        """Features as float32 [texts, width]."""
        return self.encode_tokens(self.tokenizer(as_texts(texts)))

    def encode_tokens(self, tokens: Sequence[Tokens]) -> np.ndarray:
        return map_distinct(self._forward, tokens, self.width, self.hardware.device)

    def _padded(self, model: Any) -> Callable[[Sequence[Tokens]], Tensor]:
        model.to(self.hardware.device, self.hardware.dtype)
        return lambda batch: mean_pooled(model, batch)


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise GlifError("Give a list of texts, not a single string.")
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise GlifError(f"Text number {position} is {text!r}, not a string.")
    return listed
