"""Fine-tune an encoder through a linear head. A step depends only on its number, so resuming is exact."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glif_pipeline.encoding.batches import mean_pooled
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware

_WARM_UP = 0.06
_BATCHES_SORTED_TOGETHER = 50


class Finetuner:
    def __init__(
        self,
        model: Any,
        tokens: Sequence[Tokens],
        labels: Tensor,
        hardware: Hardware,
        *,
        epochs: float,
        batch_size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        torch.manual_seed(seed)
        head = nn.Linear(model.config.hidden_size, int(labels.max()) + 1)
        self._modules = nn.ModuleDict({"encoder": model, "head": head}).to(hardware.device).train()
        self._optimiser = torch.optim.AdamW(self._modules.parameters(), learning_rate, fused=True)
        self._tokens, self._labels, self._hardware = tokens, labels, hardware
        self._rate, self._seed = learning_rate, seed
        self.done, self.steps = 0, math.ceil(epochs * len(tokens) / batch_size)
        self._batches = _batches(np.array([len(item) for item in tokens]), math.ceil(epochs), batch_size, seed)
        sizes = labels.bincount().clamp(min=1)
        self._class_weights = (len(labels) / len(sizes) / sizes).to(hardware.device)

    def step(self) -> None:
        torch.manual_seed(self._seed + 1 + self.done)  # Dropout.
        rows = self._batches[self.done]
        with self._hardware.autocast():
            features = mean_pooled(self._modules["encoder"], [self._tokens[row] for row in rows])
        labels = self._labels[rows].to(self._hardware.device)
        losses = functional.cross_entropy(
            self._modules["head"](features), labels, self._class_weights, reduction="none"
        )
        self._optimiser.zero_grad()
        losses.mean().backward()
        if not nn.utils.clip_grad_norm_(self._modules.parameters(), 1.0).isfinite():
            raise GlifError(f"The fine-tuning loss is not finite at step {self.done}. Lower finetuning.learning_rate.")
        progress = (self.done + 0.5) / self.steps
        self._optimiser.param_groups[0]["lr"] = self._rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        self._optimiser.step()
        self.done += 1

    def state(self) -> dict[str, Tensor]:
        state = {f"weights/{name}": value for name, value in self._modules.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"adam/{index}/{name}": value for name, value in moments.items()}
        return {name: value.cpu().clone() for name, value in state.items()} | {"done": torch.tensor(self.done)}

    def restore(self, state: dict[str, Tensor]) -> None:
        weights, moments = {}, dict[int, dict[str, Tensor]]()
        for key, value in state.items():
            match key.split("/"):
                case ["weights", name]:
                    weights[name] = value
                case ["adam", index, name]:
                    moments.setdefault(int(index), {})[name] = value
        self._modules.load_state_dict(weights)
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        self.done = int(state["done"])


def _batches(lengths: np.ndarray, epochs: int, size: int, seed: int) -> list[np.ndarray]:
    """Shuffled batches of texts of like length, so that little is padding."""
    rng, batches = np.random.default_rng(seed), []
    for _ in range(epochs):
        order, stretch = rng.permutation(len(lengths)), size * _BATCHES_SORTED_TOGETHER
        order = order[np.lexsort((lengths[order], np.arange(len(order)) // stretch))]
        cut = np.split(order, range(size, len(order), size))
        batches += [cut[index] for index in rng.permutation(len(cut))]
    return batches
