"""Apply a transductive method to the logits of its base."""

from dataclasses import asdict

import numpy as np

from glif_pipeline.data.corpus import SPLITS
from glif_pipeline.evaluation.records import Trained, read_record
from glif_pipeline.pipeline.artifacts import Shards, chosen, load_view
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Task, write_json
from glif_pipeline.training.assemble import thinned
from glif_pipeline.training.registry import build
from glif_pipeline.training.transductive import smooth_splits


def run(task: Task) -> None:
    settings, view, base = task.settings, load_view(task), chosen(task)
    smoothed = smooth_splits(
        build(task.method, settings["method"], "the method"),
        {split: np.load(base / f"{split}.npy") for split in SPLITS[1:]},
        view,
        Shards(task.inputs_named("embed/")),
        thinned(view, settings["shift"], settings["seed"]),
        settings["training"]["metric_rank"],
        hardware_of(task),
    )
    for split, logits in smoothed.items():
        np.save(task.out / f"{split}.npy", logits)
    model = read_record(Trained, base / "model.json")
    setting = "transductive" if model.setting == "inductive" else model.setting
    write_json(task.out / "model.json", asdict(Trained(setting, model.history, smoothed=True)))
