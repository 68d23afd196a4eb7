"""Texts to pooled features."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from glif_pipeline.encoding.batches import map_distinct
from glif_pipeline.encoding.bert import Bert, bert_of, read_bert
from glif_pipeline.encoding.config import read_pooling
from glif_pipeline.encoding.general import General
from glif_pipeline.encoding.packed import PackedBert
from glif_pipeline.encoding.pretrained import load_encoder
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens, as_texts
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
        self.folder = fetch(name, revision)
        self.tokenizer, self.pooling = Tokenizer(self.folder, max_length), read_pooling(self.folder)
        self._use(self._load())

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        """Features as float32 [texts, width]."""
        return self.encode_tokens(self.tokenizer(as_texts(texts)))

    def encode_tokens(self, tokens: Sequence[Tokens]) -> np.ndarray:
        forward = partial(self._model.features, pooling=self.pooling)
        features = map_distinct(forward, tokens, self.width, self.hardware.device)
        if not np.isfinite(features.sum()):
            raise GlifError(f"The features of {self.folder} are not finite numbers, so its weights are damaged.")
        return features

    def token_embeddings(self) -> Tensor:
        """[tokens, width] in fp32, on the CPU."""
        model = self._load()
        return model.words if isinstance(model, Bert) else model.get_input_embeddings().weight.data

    def with_token_embeddings(self, table: Tensor) -> "Encoder":
        """A copy that reads its tokens from `table`."""
        model, changed = self._load(), copy(self)
        if isinstance(model, Bert):
            model = replace(model, words=table)
        else:
            model.get_input_embeddings().weight.data = table
        changed._use(model)
        return changed

    def _load(self) -> Any:
        if self.tokenizer.segments is not None:
            return load_encoder(self.folder)
        if (bert := read_bert(self.folder, head=False)) is not None:
            return bert
        model = load_encoder(self.folder)
        return bert_of(model, head=False) or model

    def _use(self, model: Any) -> None:
        self._model: PackedBert | General
        if isinstance(model, Bert):
            self._model, width = PackedBert(model, self.hardware), model.words.shape[1]
        else:
            model.requires_grad_(False).to(self.hardware.device, self.hardware.dtype)
            self._model, width = General(model, self.tokenizer.segments), model.config.hidden_size
        self.width: int = width * len(self.pooling)
