from dataclasses import dataclass

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from glif_pipeline.methods.shared.method import Batch, Method, setting
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.methods.shared.sampling import Draws
from glif_pipeline.methods.shared.training_data import TrainingData


def log_density_ratio(source: Tensor, target: Tensor, ridge: float) -> Tensor:
    """log q(x)/p(x) at each source row: the logit of a classifier that gives both domains equal weight."""
    x = torch.cat([source, target]).cpu().numpy()
    classifier = LogisticRegression(class_weight="balanced", max_iter=1000)
    weights = np.full(len(x), 1 / (ridge * len(x)))  # The mean loss over `ridge`, beside a penalty of 1.
    classifier.fit(x, np.arange(len(x)) >= len(source), sample_weight=weights)
    return torch.from_numpy(classifier.decision_function(x[: len(source)])).to(source)


@dataclass(frozen=True)
class Importance(Method):
    """Importance weighting (equation G.1): each row's loss counts by the density ratio q(x)/p(x)."""

    #: The power of the ratio: 1 is G.1, and less trades bias for variance.
    weight: float = setting(ge=0, le=1)
    #: The L2 penalty of the domain classifier, beside its mean loss.
    ridge: float = setting(gt=0)
    max_ratio: float = setting(ge=1)

    def start(self, data: TrainingData, draws: Draws) -> Tensor:
        data.need_unlabelled()
        ratios = log_density_ratio(data.x[data.usable], data.unlabelled, self.ridge).exp()
        ratios, y = ratios.clamp(1 / self.max_ratio, self.max_ratio) ** self.weight, data.y[data.usable]
        # A mean of 1 in each class keeps the batches class-balanced.
        means = torch.stack([ratios[y == label].mean() for label in range(data.classes)])
        return data.x.new_ones(len(data.x)).masked_scatter(data.usable, ratios / means[y])

    def loss(self, model: Network, batch: Batch) -> Tensor:
        losses = functional.cross_entropy(model(batch.x), batch.y, reduction="none")
        return (batch.state[batch.rows] * losses).mean()
