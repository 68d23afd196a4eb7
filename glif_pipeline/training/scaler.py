"""The scaling of features, which is stored with a model."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class Scaler:
    """Centre, and divide by one number. Scaling each feature by its own would change the fair metric."""

    mean: Tensor
    rms: Tensor

    @classmethod
    def fit(cls, x: np.ndarray) -> "Scaler":
        variance, mean = torch.var_mean(torch.from_numpy(x), dim=0, correction=0)
        return cls(mean, variance.mean().sqrt().clamp(min=1e-12))

    def __call__(self, x: np.ndarray) -> Tensor:
        """Scales x in place, as it may be gigabytes."""
        return torch.from_numpy(x).sub_(self.mean).div_(self.rms)
