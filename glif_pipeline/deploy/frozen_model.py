"""An exported network on the features of a frozen encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file

from glif_pipeline.deploy.decision import Decision
from glif_pipeline.deploy.layout import ENCODER, WEIGHTS, not_whole
from glif_pipeline.encoding.classifier import Margins
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.training.scaler import Scaler
from glif_pipeline.veil.rewrite import Veil


class FrozenModel:
    def __init__(self, folder: Path, description: dict[str, Any], device: str) -> None:
        try:
            weights = load_file(folder / WEIGHTS)
            (folder / ENCODER).resolve(strict=True)
            self.decision = Decision(tuple(description["classes"]))
            self._scaler = Scaler(weights.pop("mean"), weights.pop("rms"))
            self._veil = Veil(**description["veil"]) if description["veil"] else None
            options = {key: description[key] for key in ("max_length", "precision")}
            network = Network.from_weights(weights)
        except (OSError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            raise not_whole(folder, error) from None
        encoder = Encoder(folder / ENCODER, device=device, **options)
        if encoder.width != network.first.in_features:
            raise not_whole(folder, ValueError("its encoder is not the one that it was trained on"))
        self._encoder = self._veil.encoder(encoder) if self._veil else encoder
        self._network, self.tokenizer = network.to(encoder.hardware.device), encoder.tokenizer

    def logits(self, texts: Sequence[str], tokens: Sequence[Tokens] | None, margins: Margins | None) -> np.ndarray:
        """In the precision that it was trained in, so no call is made again."""
        if self._veil is not None:
            texts, tokens = [self._veil(self.tokenizer.clip(text)) for text in texts], None
        features = self._encoder.encode_tokens(self.tokenizer(texts) if tokens is None else tokens)
        return self._network.logits(self._scaler(features)).numpy()
