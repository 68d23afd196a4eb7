"""Find and copy a pretrained model's files: a local folder, or a snapshot of a hub repository."""

import json
import shutil
from pathlib import Path

from glif_pipeline.encoding.config import POOLING, pooling_files, read_config, read_pooling
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.settings.defaults import read_params

# By name, as a folder may also hold its owner's data, which an export must not take along.
_SMALL_FILES = [
    *("config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "*vocab*.json", "vocab*.txt"),
    *("merges.txt", "dict.txt", "emoji.json", "word_shape.json", "word_pronunciation.json"),
    *("*.model", "*.codes", "*.spm", "*.tokenizer"),
]
_SAFE = ["model.safetensors", "model.safetensors.index.json", "model-*.safetensors"]
_PICKLED = ["pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*.bin"]


def fetch(name: str | Path, revision: str | None = None) -> Path:
    """The model's folder. Without a revision, a hub model has the one that the default settings pin, if any."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    revision = revision or read_params()["encoding"]["revisions"].get(str(name))
    folder = _snapshot(str(name), revision, [*_SMALL_FILES, "modules.json", POOLING, "*Pooling/config.json", *_SAFE])
    return folder if _matching(folder, _SAFE) else _snapshot(str(name), revision, _PICKLED)


def current_revision(name: str) -> str:
    return _snapshot(name, None, ["config.json"]).name


def model_files(folder: Path) -> list[Path]:
    """Every file that the model's answers depend on."""
    return _matching(folder, _SMALL_FILES) + weight_files(folder) + pooling_files(folder)


def weight_files(folder: Path) -> list[Path]:
    files = _matching(folder, _SAFE) or _matching(folder, _PICKLED)
    if not files:
        raise GlifError(f"{folder} has no weights: there is no model.safetensors or pytorch_model.bin in it.")
    with files[0].open("rb") as file:
        if file.read(64).startswith(b"version https://git-lfs"):
            raise GlifError(f"{files[0]} is a Git LFS pointer, not the weights. Run `git lfs pull` there.")
    return files


def copy_model(source: Path, target: Path, pooling: list[str] | None = None) -> None:
    """Write the model into a flat folder without a pickle. `pooling` replaces the model's own."""
    read_config(source)
    target.mkdir(parents=True, exist_ok=True)
    safe = _matching(source, _SAFE)
    for file in _matching(source, _SMALL_FILES) + safe:
        shutil.copyfile(file, target / file.name)
    if not safe:
        _unpickle([file for file in weight_files(source) if file.suffix == ".bin"], target / _SAFE[0])
    write_pooling(target, pooling or read_pooling(source))


def write_pooling(folder: Path, pooling: list[str]) -> None:
    (folder / POOLING).write_text(json.dumps({"pooling_mode": pooling}))


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file())
    return list(dict.fromkeys(found))


def _unpickle(files: list[Path], target: Path) -> None:
    import torch
    from safetensors.torch import save_file

    weights: dict[str, torch.Tensor] = {}
    for file in files:
        try:
            stored = torch.load(file, map_location="cpu", weights_only=True)
            # Copies, as safetensors refuses weights that share their memory.
            weights |= {name: value.contiguous().clone() for name, value in stored.items()}
        except Exception as error:  # Unpickling raises many unrelated types.
            raise GlifError(f"{file} is damaged, or holds objects other than weights, which are never run.") from error
    save_file(weights, target, {"format": "pt"})


def _snapshot(name: str, revision: str | None, patterns: list[str]) -> Path:
    path = Path(name).expanduser()
    if path.is_file():
        raise GlifError(f"{name} is a file, not a model. Give the folder that holds config.json and the weights.")
    if name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise GlifError(f"There is no folder {name}.")
    from huggingface_hub import errors, snapshot_download, try_to_load_from_cache

    try:
        if not try_to_load_from_cache(name, "config.json", revision=revision):
            log.info("Fetching %s from the Hugging Face hub", name)
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*/*"))
    except errors.GatedRepoError as error:
        raise GlifError(
            f"{name} is a gated model. Accept its terms on its page of the Hugging Face hub, "
            "and set HF_TOKEN to an access token of that account."
        ) from error
    except Exception as error:  # The hub client raises many unrelated types.
        cause = (str(error.__cause__ or error).strip() or type(error).__name__).splitlines()[0]
        raise GlifError(
            f"{name} is not a folder here, and could not be downloaded from the Hugging Face hub ({cause}). Check the "
            "name, set HF_TOKEN if the model is private or gated, or download it by hand and give its folder."
        ) from error
