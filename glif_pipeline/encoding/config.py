"""What a model's folder says of itself. Reading it takes neither torch nor transformers."""

import json
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError

#: A sentence-transformers pooling file, kept beside the weights so that the folder is flat.
POOLING = "pooling.json"
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
# In the order in which sentence-transformers joins them, each with the flag that its older files use.
_POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}


def read_json(file: Path, kind: type = dict) -> Any:
    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise GlifError(f"{file} is not valid JSON: {error}") from None
    if not isinstance(content, kind):
        raise GlifError(f"{file} does not hold a model's settings.")
    return content


def read_config(folder: Path) -> dict[str, Any]:
    if (folder / "config.json").is_file():
        return read_json(folder / "config.json")
    if (folder / "adapter_config.json").is_file():
        raise GlifError(f"{folder} holds only an adapter. Merge it into its base model, and save the result.")
    inside = min(folder.glob("*/config.json"), default=None)
    hint = f" Did you mean {inside.parent}?" if inside else ""
    raise GlifError(f"{folder} is not a model's folder: it has no config.json.{hint}")


def pooling_files(folder: Path) -> list[Path]:
    """The files that lead to the model's pooling, which the last one states. None if it states no pooling."""
    if (folder / POOLING).is_file():
        return [folder / POOLING]
    if (listing := folder / "modules.json").is_file():
        for module in read_json(listing, list):
            file = folder / module.get("path", "") / "config.json"
            if module.get("type", "").endswith("Pooling") and file.is_file():
                return [listing, file]
    return []


def read_pooling(folder: Path) -> list[str]:
    """The ways in which tokens' states become a text's features, which are then joined."""
    if not (files := pooling_files(folder)):
        return ["mean"]
    stated = read_json(files[-1])
    modes = stated.get("pooling_mode") or [mode for mode, flag in _POOLING_FLAGS.items() if stated.get(flag)]
    modes = [modes] if isinstance(modes, str) else modes
    if not modes or any(mode not in _POOLING_FLAGS for mode in modes):
        raise GlifError(f"{files[-1]} names no pooling that is known here: {', '.join(_POOLING_FLAGS)}.")
    return modes


def check_sequence_head(folder: Path, config: dict[str, Any]) -> None:
    """These heads have the shapes and names of a text classifier's, so their weights would load."""
    for architecture in config.get("architectures") or []:
        if architecture.endswith(("ForTokenClassification", "ForMultipleChoice")):
            raise GlifError(f"{folder} is a {architecture}, not a classifier of whole texts.")


def class_names(config: dict[str, Any]) -> list[str]:
    names = {int(index): str(name) for index, name in (config.get("id2label") or {}).items()}
    return [names.get(index, f"LABEL_{index}") for index in range(len(names) or config.get("num_labels", 2))]


def is_plain_bert(config: dict[str, Any]) -> bool:
    """Whether the model computes exactly as BERT does, so that the packed forward pass can run it."""
    activation = "activation" if config.get("model_type") == "distilbert" else "hidden_act"
    numbers = config.get("vocab_size"), config.get("max_position_embeddings"), config.get("pad_token_id", 0)
    return (
        config.get("model_type") in ("bert", "distilbert", *_ROBERTAS)
        and config.get(activation, "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("is_causal") is None
        and all(isinstance(number, int) and number >= 0 for number in numbers)
        and not any(config.get(key) for key in ("is_decoder", "quantization_config", "transformers_weights"))
    )


def first_position(config: dict[str, Any]) -> int:
    """Of a plain BERT. RoBERTa counts on from its padding's id."""
    return config.get("pad_token_id", 1) + 1 if config["model_type"] in _ROBERTAS else 0
