"""An exported model: a folder that predicts from raw text."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file

from glif_pipeline.deploy.layout import DESCRIPTION, ENCODER, FORMAT_VERSION, WEIGHTS
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.training.scaler import Scaler
from glif_pipeline.veil.rewrite import Veil


class TextClassifier(Scorer):
    def __init__(self, folder: str | Path, *, device: str = "auto") -> None:
        folder = Path(folder)
        try:
            self.description = described = json.loads((folder / DESCRIPTION).read_bytes())
            if (version := described["format_version"]) != FORMAT_VERSION:
                raise KeyError(
                    f"its format is {version}, and this release reads {FORMAT_VERSION}; upgrade glif_pipeline"
                )
            weights = load_file(folder / WEIGHTS)
            (folder / ENCODER).resolve(strict=True)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise GlifError(f"{folder} is not a whole model from `glif export`: {error}") from None
        self.classes = described["classes"]
        self._scaler = Scaler(weights.pop("mean"), weights.pop("rms"))
        self._veil = Veil(**described["veil"]) if described["veil"] else None
        options = {key: described[key] for key in ("max_length", "precision")}
        encoder = Encoder(folder / ENCODER, device=device, **options)
        self._encoder = self._veil.encoder(encoder) if self._veil else encoder
        self._network = Network.from_weights(weights).to(self._encoder.hardware.device)
        self.tokenizer = self._encoder.tokenizer

    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None = None) -> np.ndarray:
        if self._veil is not None:
            texts, tokens = [self._veil(self.tokenizer.clip(text)) for text in texts], None
        features = self._encoder.encode_tokens(self.tokenizer(texts) if tokens is None else tokens)
        return self._network.logits(self._scaler(features)).numpy()
