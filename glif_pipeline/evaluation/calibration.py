"""Probabilities for the user's mix of classes, from a model that was trained on equal classes."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Calibration:
    """The probabilities are softmax(logits / temperature + offsets). The label stays the largest raw logit's."""

    temperature: float
    offsets: list[float]

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return _softmax(logits / self.temperature + np.array(self.offsets))

    def cutoff(self, positive: int) -> float:
        """For two classes: the probability of `positive` above which its raw logit is the larger."""
        return float(self.probabilities(np.zeros((1, 2)))[0, positive])

    @classmethod
    def fit(cls, logits: np.ndarray, labels: np.ndarray) -> "Calibration":
        """By maximum likelihood on held-out texts."""
        from scipy.optimize import minimize  # Not needed to predict.

        centred = logits.astype(float) - logits.mean(1, keepdims=True)
        spread, classes = float(centred.std()) or 1, logits.shape[1]
        x = centred / spread
        # Platt's soft labels, which keep the fit finite where the model makes no error or a class is absent.
        doubt = 1 / (np.bincount(labels)[labels] + 2)
        targets = np.repeat(doubt[:, None] / (classes - 1), classes, 1)
        targets[np.arange(len(labels)), labels] = 1 - doubt

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            stated = _softmax(values[0] * x + values[1:])
            error = (stated - targets) / len(x)
            return -(targets * np.log(stated + 1e-300)).sum() / len(x), np.r_[(error * x).sum(), error.sum(0)]

        bounds = [(1e-3, None), *[(None, None)] * classes]  # A negative slope would turn the ranking over.
        slope, *offsets = minimize(loss, np.r_[1.0, np.zeros(classes)], jac=True, bounds=bounds).x
        return cls(float(spread / slope), list(map(float, offsets)))


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
