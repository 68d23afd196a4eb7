"""The one loop that tunes an encoder. A step depends only on its number, so resuming is exact."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from glif_pipeline.encoding.tokenizer import Segments
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.progress import Progress, log
from glif_pipeline.training.loop import History
from glif_pipeline.training.optimiser import Adam
from glif_pipeline.training.tuning.examples import Step
from glif_pipeline.training.tuning.loss import step_loss
from glif_pipeline.training.tuning.rows import Rows

_WARM_UP = 0.06
_CURVE_POINTS = 40
_SECONDS_AT_RISK = 120
_NEW_HEAD = 10  # A head that starts from noise learns this many times faster than the encoder.


@dataclass(frozen=True)
class Tuning:
    learning_rate: float
    #: The weight of the distance between the logits of an example's versions.
    pairing: float = 0.0
    #: In logits. Versions that are closer than this pull little, which leaves the gradient to those that could flip.
    leeway: float = 0.0
    #: Whether the head is untrained.
    new_head: bool = False
    #: Whether each output has a sigmoid of its own, rather than a share of one softmax.
    independent: bool = False
    #: Taken off the logits, so that the loss attends to the cut-off at which the model is used.
    boundary: Sequence[float] = (0.0,)
    #: How the states of a model without a head are pooled.
    pooling: Sequence[str] = ("mean",)
    #: The tokenizer's.
    segments: Segments | None = None


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    #: The most steps between two.
    every: int

    @property
    def file(self) -> Path:
        return self.folder / "state.safetensors"

    def due(self, done: int, seconds: float) -> bool:
        return done % self.every == 0 or seconds > _SECONDS_AT_RISK

    def save(self, state: dict[str, Tensor]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        save_file(state, part := self.file.with_suffix(".part"))
        part.replace(self.file)


class Tuner:
    """Tunes a classifier, or an encoder through a linear head on its pooled states that is then thrown away.

    Token embeddings stay as they are: what is learnt about a word then carries over to the words near it.
    There is no dropout, which would part the versions of an example.
    """

    def __init__(self, model: Any, steps: Sequence[Step], tuning: Tuning, hardware: Hardware) -> None:
        self._model, self._steps, self._tuning, self._device = model, steps, tuning, hardware.device
        working = copy.deepcopy(model).float().to(hardware.device).eval().requires_grad_(True)
        working.get_input_embeddings().to(hardware.dtype).requires_grad_(False)
        self._tuned = {name: values for name, values in working.named_parameters() if values.requires_grad}
        if working.base_model is working:
            outputs, width = len(steps[0][0].target), model.config.hidden_size * len(tuning.pooling)
            head = [
                torch.zeros(shape, device=hardware.device, requires_grad=True) for shape in ((outputs, width), outputs)
            ]
            self._head = lambda states: functional.linear(states, *(values.float() for values in head))
        else:
            head = list([module for module in working.modules() if isinstance(module, nn.Linear)][-1].parameters())
            boundary = torch.tensor(tuning.boundary, device=hardware.device)
            self._head = lambda logits: logits - boundary
        body = [values for values in self._tuned.values() if not any(values is other for other in head)]
        self._parameters = {"body": body, "head": head}
        self._optimisers = {
            part: Adam(parameters, [], hardware.dtype, tuning.learning_rate)
            for part, parameters in self._parameters.items()
        }
        self._rows = Rows(working, tuning.pooling, tuning.segments)
        self._losses = torch.zeros(len(steps), device=hardware.device)
        self.done = 0

    @torch.enable_grad()
    def step(self) -> None:
        step = self._steps[self.done]
        logits = self._head(self._rows([version for example in step for version in example.versions]))
        tuning = self._tuning
        loss = step_loss(logits, step, tuning.pairing, independent=tuning.independent, leeway=tuning.leeway)
        body, head = self._parameters.values()
        gradients = torch.autograd.grad(loss, [*body, *head], allow_unused=True, materialize_grads=True)
        gradient = self._optimisers["body"].take(gradients[: len(body)])
        gradient /= gradient.dot(gradient).sqrt().clamp(min=1)
        self._optimisers["head"].take(gradients[len(body) :])
        progress = (self.done + 0.5) / len(self._steps)
        rate = tuning.learning_rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        self._optimisers["body"].move(rate)
        self._optimisers["head"].move(rate * (_NEW_HEAD if tuning.new_head else 1))
        self._losses[self.done] = loss.detach()
        self.done += 1

    def run(self, what: str, checkpoints: Checkpoints | None = None) -> History:
        """Take the steps that are left, and put the result into the model."""
        if checkpoints and checkpoints.file.exists():
            self._restore(load_file(checkpoints.file))
            log.info("resuming from step %d of %d", self.done, len(self._steps))
        progress, saved = Progress(what, len(self._steps) - self.done), time.monotonic()
        stretch = -(-len(self._steps) // _CURVE_POINTS)
        while self.done < len(self._steps):
            self.step()
            progress.advance()
            if self.done % stretch == 0 or self.done == len(self._steps):
                self._check()
            if checkpoints and self.done < len(self._steps) and checkpoints.due(self.done, time.monotonic() - saved):
                self._check()
                checkpoints.save(self._state())
                saved = time.monotonic()
        for optimiser in self._optimisers.values():
            optimiser.finish()
        self._model.load_state_dict(self._tuned, strict=False)
        stretches = self._losses.cpu().split(stretch)
        ends = np.cumsum([len(part) for part in stretches]).tolist()
        return {"step": ends, "loss": [part.mean().item() for part in stretches]}

    def _check(self) -> None:
        """Reading a value makes the host wait for a GPU, so this is not done at each step."""
        if not (self._losses.sum() + self._optimisers["body"].state()["weights"].sum()).isfinite():
            raise GlifError(f"The loss is not finite by step {self.done} of tuning. Lower the learning_rate.")

    def _state(self) -> dict[str, Tensor]:
        state = {"losses": self._losses[: self.done]}
        for part, optimiser in self._optimisers.items():
            state |= {f"{part}/{name}": values for name, values in optimiser.state().items()}
        return {name: values.cpu() for name, values in state.items()}

    def _restore(self, state: dict[str, Tensor]) -> None:
        self.done = len(state["losses"])
        self._losses[: self.done].copy_(state["losses"])
        for part, optimiser in self._optimisers.items():
            optimiser.restore({name: state[f"{part}/{name}"] for name in optimiser.state()})
