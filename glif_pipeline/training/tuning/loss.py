"""What a step minimises: each version's error, and the distance between the versions of an example."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.runtime.hardware import to_device
from glif_pipeline.training.tuning.examples import Step

#: The weight of the distance to a teacher's logits. Without it, pairing is met by shrinking all logits.
_HOLD = 0.3
_LEAST_FOCUS = 0.1


def step_loss(logits: Tensor, step: Step, pairing: float, *, independent: bool, leeway: float = 0) -> Tensor:
    """`logits` has a row for each version of each example."""
    sizes = np.array([len(example.versions) for example in step])
    owners = np.arange(len(step)).repeat(sizes)
    facts = np.array([(example.weight, example.taught, 1 / len(example.versions)) for example in step])[owners].T
    targets = np.stack([example.target for example in step])[owners]
    averaging = (owners[:, None] == owners) / sizes[owners]  # Takes the mean over each example's versions.
    (weight, taught, share), target, average = (
        to_device(values.astype(np.float32), logits.device) for values in (facts, targets, averaging)
    )

    def probabilities(values: Tensor) -> Tensor:
        return values.sigmoid() if independent else values.softmax(1)

    wanted = torch.where(taught[:, None] > 0, probabilities(target), target)
    if independent:
        errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").sum(1)
    else:
        errors = functional.cross_entropy(logits, wanted, reduction="none")

    # Only the outputs that are in doubt can flip, so they count the most.
    mean = average @ logits
    doubt = (probabilities(mean) * (1 - probabilities(mean))).detach() + 1e-6
    focus = (doubt / doubt.amax(1, keepdim=True)).sqrt().clamp(min=_LEAST_FOCUS)

    def size(gap: Tensor) -> Tensor:
        if not independent:  # A softmax ignores what is added to all its logits.
            gap = gap - (gap * focus**2).sum(1, keepdim=True) / (focus**2).sum(1, keepdim=True)
        return torch.linalg.vector_norm(gap * focus, dim=1)

    drift = taught * _eased(size(mean - target), 1)
    spread = _eased(size(logits - mean), leeway)
    return (share * (weight * (errors + _HOLD * drift) + pairing * spread)).sum() / len(step)


def _eased(distance: Tensor, leeway: float) -> Tensor:
    """It grows like the square within `leeway`, and like the distance itself beyond."""
    return (leeway**2 + distance**2).sqrt() - leeway if leeway else distance
