"""Fold a calibration into a model's last layer, so that any program that runs the model gets calibrated scores."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from glif_pipeline.deploy.layout import WEIGHTS
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.runtime.progress import log


def save_network(trained: Path, folder: Path, calibration: Calibration) -> Calibration:
    """For a network on features. Like `save_classifier`, it returns what was folded in."""
    weights = load_file(trained / WEIGHTS)
    last = max(int(name.split(".")[1]) for name in weights if name.startswith("layers."))
    folded = _fold(weights, f"layers.{last}", calibration)
    save_file(weights, folder / WEIGHTS)
    return folded


def save_classifier(trained: Path, files: list[str], folder: Path, calibration: Calibration) -> Calibration:
    """For a Hugging Face classifier, of which these files are copied."""
    from torch import nn

    from glif_pipeline.encoding.pretrained import load_classifier

    for name in files:
        shutil.copyfile(trained / name, folder / name)
    last = [name for name, layer in load_classifier(trained).named_modules() if isinstance(layer, nn.Linear)][-1]
    weights = load_file(trained / "model.safetensors")
    folded = _fold(weights, last, calibration)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folded


def _fold(weights: dict[str, np.ndarray], layer: str, calibration: Calibration) -> Calibration:
    weights[f"{layer}.weight"] = weights[f"{layer}.weight"] / np.float32(calibration.temperature)
    if (bias := weights.get(f"{layer}.bias")) is None:
        log.warning("This model's last layer has no bias, so its probabilities are those for equally common classes.")
        return Calibration(calibration.temperature, [0.0] * len(calibration.offsets))
    weights[f"{layer}.bias"] = (bias / calibration.temperature + np.array(calibration.offsets)).astype(bias.dtype)
    return calibration
