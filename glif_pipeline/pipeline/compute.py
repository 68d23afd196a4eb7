"""Set torch up for a job."""

import torch

from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.pipeline import precision
from glif_pipeline.pipeline.job import Task
from glif_pipeline.runtime.hardware import Hardware


def hardware_of(task: Task) -> Hardware:
    torch.set_num_threads(task.hints.threads)
    hardware = Hardware.choose(task.hints.device, task.settings["precision"])
    if task.hints.features:
        hardware = Hardware.choose(task.hints.device, precision.agreed(task.hints.features, hardware.precision))
    task.provenance.update(hardware.describe())
    return hardware


def encoder_of(task: Task) -> Encoder:
    options = {"max_length": task.settings["max_length"], "precision": hardware_of(task).precision}
    return Encoder(task.inputs["encoder"], device=task.hints.device, **options)
