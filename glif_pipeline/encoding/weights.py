"""Find a pretrained model's files: a local folder, or a snapshot of a hub repository."""

import os
from pathlib import Path

from glif_pipeline.runtime.errors import GlifError

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]


def fetch(name: str, revision: str | None = None) -> Path:
    if Path(name).is_dir():
        return Path(name)
    folder = _snapshot(name, revision, [*_SMALL_FILES, _WEIGHTS[0]])
    return folder if any(folder.glob(_WEIGHTS[0])) else _snapshot(name, revision, _WEIGHTS[1:])


def current_revision(name: str) -> str:
    return _snapshot(name, None, ["config.json"]).name


def model_files(folder: Path) -> list[Path]:
    weights = sorted(folder.glob(_WEIGHTS[0])) or sorted(folder.glob(_WEIGHTS[1]))
    small = [path for pattern in _SMALL_FILES for path in sorted(folder.glob(pattern))]
    return weights + [path for path in small if path.name != "job.json"]


def _snapshot(name: str, revision: str | None, patterns: list[str]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"))
    except Exception as error:  # The hub client raises many unrelated types.
        cause = (str(error.__cause__ or error).strip() or type(error).__name__).splitlines()[0]
        raise GlifError(
            f"{name} is not a folder here, and could not be downloaded from the Hugging Face hub ({cause}). "
            "Check the name, or download the model by hand and give its folder."
        ) from error
