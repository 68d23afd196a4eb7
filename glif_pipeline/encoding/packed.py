"""BERT's forward pass for inference, on texts laid end to end, so that no work goes into padding."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glif_pipeline.encoding.attention import Attention, positions, runs
from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.linear import Activation, linear, packed

_ROWS_MULTIPLE = 32  # oneDNN compiles a kernel for each shape, so keep the shapes few.


def can_pack(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return config.model_type == "bert" and config.hidden_act == "gelu" and absolute and not config.is_decoder


def _linear(weight: Tensor, bias: Tensor, hardware: Hardware, activation: Activation = "none") -> Callable[..., Tensor]:
    weight, bias = (values.detach().to(hardware.device, hardware.dtype) for values in (weight, bias))
    return partial(linear, weight=packed(weight), bias=bias, activation=activation)


class _Layer:
    def __init__(self, layer: Any, heads: int, hardware: Hardware) -> None:
        attention, mix = layer.attention.self, layer.attention.output
        # Scores come out in base 2. The keys' bias adds the same to all of a query's scores, so it goes.
        scale = (attention.query.out_features / heads) ** -0.5 / math.log(2)
        weight = torch.cat([attention.query.weight * scale, attention.key.weight, attention.value.weight])
        bias = torch.cat([attention.query.bias * scale, attention.key.bias * 0, attention.value.bias])
        self._qkv = _linear(weight, bias, hardware)
        self._mix = _linear(mix.dense.weight, mix.dense.bias, hardware)
        self._up = _linear(layer.intermediate.dense.weight, layer.intermediate.dense.bias, hardware, "gelu")
        self._down = _linear(layer.output.dense.weight, layer.output.dense.bias, hardware)
        self._norms: list[nn.Module] = [part.LayerNorm.to(hardware.device) for part in (mix, layer.output)]

    def __call__(self, x: Tensor, attention: Attention) -> Tensor:
        """x stays in fp32: rounding it too would double the error, for a few percent of the time."""
        x = self._norms[0](x.add_(self._mix(attention(self._qkv(x)))))
        return self._norms[1](x.add_(self._down(self._up(x))))


class PackedBert:
    def __init__(self, model: Any, hardware: Hardware) -> None:
        self._hardware, self._heads = hardware, model.config.num_attention_heads
        embeddings = model.embeddings.to(hardware.device)
        self._words, self._norm = embeddings.word_embeddings, embeddings.LayerNorm
        self._positions = (embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]).data
        self._layers = [_Layer(layer, self._heads, hardware) for layer in model.encoder.layer]

    def __call__(self, batch: Sequence[Tokens]) -> Tensor:
        """Mean-pooled states [texts, width]."""
        ids, lengths = flatten(batch)
        grid = np.pad(np.stack([ids, positions(lengths)]), ((0, 0), (0, -len(ids) % _ROWS_MULTIPLE)))
        words, places = torch.from_numpy(grid).to(self._hardware.device)
        attention = Attention(lengths, len(words), self._heads, self._hardware.device)
        x = self._norm(self._words(words).add_(self._positions[places]))
        for layer in self._layers:
            x = layer(x, attention)
        return torch.cat([x[rows].unflatten(0, (-1, length)).mean(1) for rows, length in runs(lengths)])
