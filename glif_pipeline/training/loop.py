"""The training loop of every method."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from glif_pipeline.methods.shared.method import Batch, Method
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.methods.shared.sampling import Balanced, Draws
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.progress import Progress
from glif_pipeline.training.optimiser import Adam

_CURVE_POINTS = 40

#: For "step", "loss" and whatever the method records: the mean over each stretch of steps.
History = dict[str, list[float]]


@dataclass(frozen=True)
class Training:
    steps: int
    batch_size: int
    learning_rate: float
    hidden: int
    metric_rank: int


@torch.enable_grad()
def train(
    method: Method, data: TrainingData, training: Training, seed: int, hardware: Hardware
) -> tuple[Network, History]:
    data = data.to(hardware.device)
    if (transform := method.transform(data)) is not None:
        data = data.mapped(transform)
    initial, batches, own = (Draws(seed, stream, hardware.device) for stream in range(3))
    widths = [data.x.shape[1], *method.hidden_widths(training.hidden), data.classes]
    model = Network(widths, initial.generator).to(hardware.device)
    state = method.start(data, own)
    helpers = state.to(hardware.device).parameters() if isinstance(state, nn.Module) else ()
    optimiser = Adam(list(model.parameters()), list(helpers), hardware.dtype, training.learning_rate)
    sampler, progress = Balanced(data.y), Progress("training", training.steps)
    history: History = {}
    stretch: list[Tensor] = []
    for step in range(training.steps):
        rows = sampler.draw(training.batch_size, batches)
        batch = Batch(data, rows, data.x.index_select(0, rows), data.y[rows], own, step / training.steps, state)
        with hardware.autocast():
            loss = method.loss(model, batch)
        optimiser.step(loss)
        stretch.append(torch.stack([loss, *batch.curves.values()]).detach())
        # Reading a value makes a GPU wait, so do it only once a stretch.
        if len(stretch) >= training.steps / _CURVE_POINTS or step + 1 == training.steps:
            means = torch.stack(stretch).mean(0)
            # The weights too, as the last step can spoil them after a finite loss.
            if not (means[0] + model.first.bias.sum()).isfinite():
                raise GlifError(
                    f"The loss of {method} is not finite by step {step + 1}. "
                    "Lower training.learning_rate or the method's weight."
                )
            for name, value in zip(["step", "loss", *batch.curves], [step + 1, *means.tolist()], strict=True):
                history.setdefault(name, []).append(value)
            stretch.clear()
        progress.advance()
    optimiser.finish()
    if transform is not None:
        model.absorb(transform)
    return model.requires_grad_(False), history
