"""BERT's forward pass for inference, on texts laid end to end, so that no work goes into padding."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.encoding.attention import Attention, first_token_attention, positions, runs
from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.bert import Bert, Head, Layer, Pair
from glif_pipeline.encoding.pooling import pool
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.linear import Activation, linear, packed

_ROWS_MULTIPLE, _TEXTS_MULTIPLE = 32, 8  # oneDNN compiles a kernel for each shape, so keep the shapes few.
Step = Callable[[Tensor], Tensor]


def _linear(pair: Pair, hardware: Hardware, reorder: bool, activation: Activation = "none") -> Step:
    weight, bias = (values.to(hardware.device, hardware.dtype) for values in pair)
    return partial(linear, weight=packed(weight) if reorder else weight, bias=bias, activation=activation)


def _norm(pair: Pair, epsilon: float, device: torch.device) -> Step:
    weight, bias = (values.to(device) for values in pair)
    return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=epsilon)


class _Layer:
    def __init__(self, layer: Layer, bert: Bert, hardware: Hardware, reorder: bool) -> None:
        # Scores come out in base 2. The keys' bias adds the same to all of a query's scores, so it goes.
        scale = (len(layer.query.bias) / bert.heads) ** -0.5 / math.log(2)
        weight = torch.cat([layer.query.weight * scale, layer.key.weight, layer.value.weight])
        bias = torch.cat([layer.query.bias * scale, layer.key.bias * 0, layer.value.bias])
        self._qkv = _linear(Pair(weight, bias), hardware, reorder)
        self._mix = _linear(layer.mix, hardware, reorder)
        self._up = _linear(layer.up, hardware, reorder, "gelu")
        self._down = _linear(layer.down, hardware, reorder)
        self._norms = [_norm(pair, bert.epsilon, hardware.device) for pair in (layer.mix_norm, layer.down_norm)]

    def __call__(self, x: Tensor, attention: Attention) -> Tensor:
        return self.after_attention(x, attention(self._qkv(x)))

    def after_attention(self, x: Tensor, context: Tensor) -> Tensor:
        """x stays in fp32: rounding it too would double the error, for a few percent of the time."""
        x = self._norms[0](x.add_(self._mix(context)))
        return self._norms[1](x.add_(self._down(self._up(x))))


class _Head:
    """The last layer's work on each text's first token, which is all that a classifier reads, and then its head."""

    def __init__(self, bert: Bert, head: Head, last: _Layer, device: torch.device) -> None:
        layer, exact = bert.layers[-1], Hardware(device, torch.float32)
        self._query, self._dense, self._out = (_linear(p, exact, False) for p in (layer.query, head.dense, head.out))
        self._keys, self._values = (
            p.weight.to(device).unflatten(0, (bert.heads, -1)) for p in (layer.key, layer.value)
        )
        self._value_bias, self._last = layer.value.bias.to(device), last
        self._squash = torch.relu if head.relu else torch.tanh

    def __call__(self, x: Tensor, lengths: np.ndarray) -> Tensor:
        texts, spare = len(lengths), -len(lengths) % _TEXTS_MULTIPLE
        first = x[torch.from_numpy(np.pad(lengths.cumsum() - lengths, (0, spare))).to(x.device)]
        queries = self._query(first)[:texts].unflatten(1, (len(self._keys), -1))
        context = first_token_attention(x, lengths, queries, self._keys, self._values).flatten(1) + self._value_bias
        first = self._last.after_attention(first, functional.pad(context, (0, 0, 0, spare)))
        return self._out(self._squash(self._dense(first)))[:texts]


class PackedBert:
    def __init__(self, bert: Bert, hardware: Hardware, *, reorder: bool = True) -> None:
        """`reorder` copies the weights into the layout of the products, which pays from a few batches on."""
        self._device, self._heads, self._padding_id = hardware.device, bert.heads, bert.padding_id
        self._words, self._positions = bert.words.to(self._device), bert.positions.to(self._device)
        self._norm = _norm(bert.norm, bert.epsilon, self._device)
        self._layers = [_Layer(layer, bert, hardware, reorder) for layer in bert.layers]
        if bert.head is not None:
            self._head = _Head(bert, bert.head, self._layers[-1], self._device)

    def features(self, batch: Sequence[Tokens], pooling: Sequence[str]) -> Tensor:
        """[texts, poolings × width]."""
        ids, lengths = flatten(batch)
        x, attention = self._embed(ids, lengths)
        for layer in self._layers:
            x = layer(x, attention)
        return torch.cat([pool(x[rows].unflatten(0, (-1, length)), None, pooling) for rows, length in runs(lengths)])

    def logits(self, batch: Sequence[Tokens]) -> Tensor:
        """[texts, classes]."""
        ids, lengths = flatten(batch)
        x, attention = self._embed(ids, lengths)
        for layer in self._layers[:-1]:
            x = layer(x, attention)
        return self._head(x, lengths)

    def _embed(self, ids: np.ndarray, lengths: np.ndarray) -> tuple[Tensor, Attention]:
        grid = np.pad(np.stack([ids, self._places(ids, lengths)]), ((0, 0), (0, -len(ids) % _ROWS_MULTIPLE)))
        words, places = torch.from_numpy(grid).to(self._device)
        x = self._norm(functional.embedding(words, self._words).add_(self._positions[places]))
        return x, Attention(lengths, len(words), self._heads, self._device)

    def _places(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        if self._padding_id is None:
            return positions(lengths)
        counted = ids != self._padding_id
        so_far = counted.cumsum()
        before = (so_far - counted)[lengths.cumsum() - lengths].repeat(lengths)
        return (so_far - before) * counted + self._padding_id
