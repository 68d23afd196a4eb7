"""Run a transformers model, with a gradient, on texts that share rows, so that little work goes into padding.

The model's own code does the work: a mask keeps the texts of a row apart, and each text has its own positions.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.encoding.attention import positions
from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.general import General
from glif_pipeline.encoding.pooling import pool
from glif_pipeline.encoding.tokenizer import Segments, Tokens
from glif_pipeline.runtime.hardware import steady_attention, to_device

_BERT = ("encoder.layer", "attention.output.LayerNorm")
#: The models whose texts can share a row: their layers, and the module after which a layer's tokens no longer mix.
_SHARING = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "distilbert": ("transformer.layer", "sa_layer_norm"),
}
_STEP = 32  # oneDNN compiles a kernel for each shape, so keep the shapes few.


def first_fit(lengths: np.ndarray, width: int) -> tuple[np.ndarray, int]:
    """Where each text starts in a flattened grid of this width, and the grid's number of rows."""
    used, starts = np.zeros(len(lengths), np.int64), np.empty_like(lengths)
    for text in np.argsort(-lengths, stable=True):
        row = int(np.argmax(used + lengths[text] <= width))
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts, int(np.count_nonzero(used))


class Rows:
    """Gives a classifier's logits, or an encoder's pooled states. It changes the model, so give it a copy."""

    def __init__(self, model: Any, pooling: Sequence[str] = ("mean",), segments: Segments | None = None) -> None:
        self._model, self._device, self._pooling, config = model, model.device, pooling, model.config
        self._classifies = model.base_model is not model
        shared = config.model_type in _SHARING and not getattr(config, "is_decoder", False) and segments is None
        self._general = None if shared else General(model, segments)
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = 0 if shared else -1  # A decoder takes no batch without one.
        self._first_position = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        self._starts = torch.empty(0)
        if shared and self._device.type == "cpu":
            model.set_attn_implementation("eager")  # The fused kernel's backward pass is several times slower there.
        if shared and self._classifies:
            layers, unmixed = _SHARING[config.model_type]
            model.base_model.get_submodule(layers)[-1].get_submodule(unmixed).register_forward_hook(self._first_tokens)

    def __call__(self, batch: Sequence[Tokens]) -> Tensor:
        with steady_attention(self._device):
            return self._shared(batch) if self._general is None else self._by_length(self._general, batch)

    def _first_tokens(self, _module: Any, _inputs: Any, states: Tensor) -> Tensor:
        """The head reads only a text's first token. From here on, each text is a row of that one token."""
        return states.flatten(0, 1).index_select(0, self._starts).unsqueeze(1)

    def _shared(self, batch: Sequence[Tokens]) -> Tensor:
        ids, lengths = flatten(batch)
        width = int(lengths.max() + -lengths.max() % _STEP)
        starts, rows = first_fit(lengths, width)
        places, texts = positions(lengths), np.arange(len(batch)).repeat(lengths)
        grid = np.repeat([[self._model.config.pad_token_id], [self._first_position], [-1]], rows * width, axis=1)
        grid[:, starts[texts] + places] = ids, places + self._first_position, texts
        words, position_ids, owners = to_device(grid.reshape(3, rows, width), self._device)
        self._starts = to_device(starts, self._device)
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        mask = apart.to(self._model.dtype) * torch.finfo(self._model.dtype).min
        output = self._model(input_ids=words, position_ids=position_ids, attention_mask=mask, return_dict=True)
        if self._classifies:
            return output.logits.float()
        offsets = np.arange(lengths.max())
        real = offsets < lengths[:, None]
        cells, mask = to_device(np.stack([starts[:, None] + offsets * real, real]), self._device)
        return pool(output.last_hidden_state.flatten(0, 1)[cells], mask, self._pooling)

    def _by_length(self, model: General, batch: Sequence[Tokens]) -> Tensor:
        """Any other model gets a row for each text. A text is padded to less than twice its length."""
        order, parts = sorted(range(len(batch)), key=lambda index: len(batch[index])), []
        for _, alike in groupby((batch[index] for index in order), lambda item: len(item).bit_length()):
            texts = list(alike)
            parts.append(model.logits(texts) if self._classifies else model.features(texts, self._pooling))
        return torch.cat(parts).float()[to_device(np.argsort(order), self._device)]
