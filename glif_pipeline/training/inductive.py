"""Train one method on one seed's view of a corpus, and predict the held-out inputs."""

from dataclasses import dataclass

import numpy as np

from glif_pipeline.data.corpus import Features, View
from glif_pipeline.methods.shared.method import Method
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.training.assemble import assemble
from glif_pipeline.training.loop import History, Training, train
from glif_pipeline.training.scaler import Scaler


@dataclass(frozen=True)
class Fitted:
    network: Network
    scaler: Scaler
    history: History
    features: Features

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        blocks = np.array_split(inputs, len(inputs) // 16384 + 1)
        return np.concatenate([self.network.logits(self.scaler(self.features[block])) for block in blocks])


@dataclass(frozen=True)
class Patched:
    """Plain features, except that an input with a place of 0 or more gets that row of `changed`."""

    plain: Features
    changed: np.ndarray
    places: np.ndarray

    def __getitem__(self, inputs: np.ndarray) -> np.ndarray:
        x, places = self.plain[inputs], self.places[inputs]
        x[places >= 0] = self.changed[places[places >= 0]]
        return x


def fit(
    method: Method, view: View, features: Features, rows: np.ndarray, training: Training, seed: int, hardware: Hardware
) -> Fitted:
    data, scaler = assemble(view, features, rows, training.metric_rank)
    network, history = train(method, data, training, seed, hardware)
    return Fitted(network, scaler, history, features)
