"""Run a transformers model, with a gradient, on texts that share rows, so that little work goes into padding.

The model's own code does the work: a mask keeps the texts of a row apart, and each text has its own positions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.encoding.attention import positions
from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.pooling import pool
from glif_pipeline.encoding.tokenizer import Tokens

_BERT = ("encoder.layer", "attention.output.LayerNorm")
#: The models whose texts can share a row: their layers, and the module after which a layer's tokens no longer mix.
_SHARING = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "distilbert": ("transformer.layer", "sa_layer_norm"),
}
_STEP = 32  # oneDNN compiles a kernel for each shape, so keep the shapes few.


def to_device(values: np.ndarray, device: torch.device) -> Tensor:
    """A copy from pinned memory does not make the host wait for the GPU."""
    tensor = torch.from_numpy(values)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)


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

    def __init__(self, model: Any, device: torch.device, pooling: Sequence[str] = ("mean",)) -> None:
        self._model, self._device, self._pooling, config = model, device, pooling, model.config
        self._classifies = model.base_model is not model
        self._shared = config.model_type in _SHARING and not getattr(config, "is_decoder", False)
        self._pad = getattr(config, "pad_token_id", None) or 0
        self._first_position = self._pad + 1 if "roberta" in config.model_type else 0
        self._starts = torch.empty(0)
        if self._shared and device.type == "cpu":
            model.set_attn_implementation("eager")  # The fused kernel's backward pass is several times slower there.
        if self._shared and self._classifies:
            layers, unmixed = _SHARING[config.model_type]
            model.base_model.get_submodule(layers)[-1].get_submodule(unmixed).register_forward_hook(self._first_tokens)

    def _first_tokens(self, _module: Any, _inputs: Any, states: Tensor) -> Tensor:
        """The head reads only a text's first token. From here on, each text is a row of that one token."""
        return states.flatten(0, 1).index_select(0, self._starts).unsqueeze(1)

    def __call__(self, batch: Sequence[Tokens]) -> Tensor:
        ids, lengths = flatten(batch)
        width = int(lengths.max())
        if self._shared:
            width += -width % _STEP
            starts, rows = first_fit(lengths, width)
        else:
            starts, rows = np.arange(len(batch)) * width, len(batch)
        places = positions(lengths)
        grid = np.repeat([[self._pad], [self._first_position], [-1]], rows * width, axis=1)
        texts = np.arange(len(batch)).repeat(lengths)
        grid[:, starts[texts] + places] = ids, places + self._first_position, texts
        words, position_ids, owners = to_device(grid.reshape(3, rows, width), self._device)

        if self._shared:
            self._starts = to_device(starts, self._device)
            apart = owners[:, None, :, None] != owners[:, None, None, :]
            mask = apart.to(self._model.dtype) * torch.finfo(self._model.dtype).min
            output = self._model(input_ids=words, position_ids=position_ids, attention_mask=mask)
        else:
            output = self._model(input_ids=words, attention_mask=(owners >= 0).long())
        if self._classifies:
            return output.logits.float()
        offsets = np.arange(lengths.max())
        real = offsets < lengths[:, None]
        cells, mask = to_device(np.stack([starts[:, None] + offsets * real, real]), self._device)
        return pool(output.last_hidden_state.flatten(0, 1)[cells], mask, self._pooling)
