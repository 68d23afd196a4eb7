"""The weights of BERT and of the models that compute as it does, under one set of names."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from glif_pipeline.encoding.config import class_names, first_position, is_plain_bert, read_config


class Pair(NamedTuple):
    weight: Tensor
    bias: Tensor


class Layer(NamedTuple):
    query: Pair
    key: Pair
    value: Pair
    mix: Pair
    mix_norm: Pair
    up: Pair
    down: Pair
    down_norm: Pair


class Head(NamedTuple):
    """It reads the first token's state."""

    dense: Pair
    relu: bool  # Or else tanh.
    out: Pair


_BERT_LAYER = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_LAYER = (
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_HEADS = {"bert": ("pooler.dense", "classifier"), "distilbert": ("pre_classifier", "classifier")}
_ROBERTA_HEAD = ("classifier.dense", "classifier.out_proj")
_SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
_DISTILBERT_SIZES = ("dim", "hidden_dim", "n_layers", "n_heads")


@dataclass(frozen=True)
class Bert:
    words: Tensor  # [vocabulary, width]
    positions: Tensor  # [positions, width], with the first segment's embedding added
    norm: Pair
    layers: list[Layer]
    heads: int
    epsilon: float
    #: RoBERTa gives this token no position of its own, even where a text spells it out.
    padding_id: int | None
    head: Head | None


def read_bert(folder: Path, *, head: bool) -> Bert | None:
    """Without importing transformers, which takes seconds. None where anything is unusual or amiss."""
    config = read_config(folder)
    if not is_plain_bert(config) or "auto_map" in config:
        return None
    try:
        weights = load_file(folder / "model.safetensors")
    except (OSError, SafetensorError):
        return None
    return _as_bert(config, weights, head)


def bert_of(model: Any, *, head: bool) -> Bert | None:
    """A view of a transformers model's weights, if it is of this family."""
    config = model.config.to_dict()
    return _as_bert(config, model.state_dict(), head) if is_plain_bert(config) else None


def _as_bert(config: dict[str, Any], stored: Mapping[str, Tensor], head: bool) -> Bert | None:
    prefix = f"{config['model_type']}." if config["model_type"] in _HEADS else "roberta."
    weights = {
        name.removeprefix(prefix).replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias"): value
        for name, value in stored.items()
    }
    try:
        return _assemble(config, weights, head)
    except KeyError:
        return None


def _assemble(config: dict[str, Any], weights: dict[str, Tensor], with_head: bool) -> Bert:
    def take(name: str, *shape: int) -> Tensor:
        if weights[name].shape != shape or not weights[name].is_floating_point():
            raise KeyError(name)
        return weights[name].float()

    def pair(name: str, *shape: int) -> Pair:
        return Pair(take(f"{name}.weight", *shape), take(f"{name}.bias", shape[0]))

    distilled = config["model_type"] == "distilbert"
    width, inner, depth, heads = (config[size] for size in (_DISTILBERT_SIZES if distilled else _SIZES))
    if not (depth and heads) or width % heads:
        raise KeyError("sizes")
    stack, parts = ("transformer.layer", _DISTILBERT_LAYER) if distilled else ("encoder.layer", _BERT_LAYER)
    shapes = [*[(width, width)] * 4, (width,), (inner, width), (width, inner), (width,)]
    layers = [
        Layer(*(pair(f"{stack}.{index}.{part}", *shape) for part, shape in zip(parts, shapes, strict=True)))
        for index in range(depth)
    ]
    positions = take("embeddings.position_embeddings.weight", config["max_position_embeddings"], width)
    if not distilled:
        positions = positions + take("embeddings.token_type_embeddings.weight", config["type_vocab_size"], width)[0]
    head = None
    if with_head:
        dense, out = _HEADS.get(config["model_type"], _ROBERTA_HEAD)
        head = Head(pair(dense, width, width), distilled, pair(out, len(class_names(config)), width))
    return Bert(
        words=take("embeddings.word_embeddings.weight", config["vocab_size"], width),
        positions=positions,
        norm=pair("embeddings.LayerNorm", width),
        layers=layers,
        heads=heads,
        epsilon=1e-12 if distilled else config.get("layer_norm_eps", 1e-12),
        padding_id=first_position(config) - 1 if first_position(config) else None,
        head=head,
    )
