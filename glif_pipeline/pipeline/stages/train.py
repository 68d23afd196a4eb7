"""Train one candidate of one method for one seed, and save its logits on the held-out inputs."""

from dataclasses import asdict

import numpy as np
from safetensors.torch import save_file

from glif_pipeline.data.corpus import SPLITS, Features
from glif_pipeline.evaluation.domains import domain_distance
from glif_pipeline.evaluation.records import Trained
from glif_pipeline.methods.shared.alignment import Alignment
from glif_pipeline.pipeline.artifacts import Shards, load_view
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Task, read_json, write_json
from glif_pipeline.training.assemble import thinned
from glif_pipeline.training.inductive import Patched, fit
from glif_pipeline.training.loop import Training
from glif_pipeline.training.registry import build


def run(task: Task) -> None:
    settings, view = task.settings, load_view(task)
    method = build(task.method, settings["method"], "the method")
    features: Features = Shards(task.inputs_named("embed/"))
    facts = {}
    if (folder := task.inputs.get("rewrite")) and (veiled := read_json(folder / "veil.json")):
        changed, places = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("features", "places"))
        features, facts = Patched(features, changed, places), veiled
    fitted = fit(
        method,
        view,
        features,
        thinned(view, settings["shift"], settings["seed"]),
        Training(**settings["training"]),
        settings["seed"],
        hardware_of(task),
    )
    weights = {name: value.cpu() for name, value in fitted.network.state_dict().items()}
    save_file(weights | asdict(fitted.scaler), task.out / "classifier.safetensors")
    metrics: dict[str, dict[str, float]] = {}
    for split in SPLITS[1:]:
        np.save(task.out / f"{split}.npy", fitted.logits(view.corpus.span(split)))
        distance = domain_distance(fitted, method.domains, view, split) if isinstance(method, Alignment) else None
        metrics[split] = {} if distance is None else {"domain_distance": distance}
    write_json(task.out / "model.json", asdict(Trained(history=fitted.history, metrics=metrics, **facts)))
