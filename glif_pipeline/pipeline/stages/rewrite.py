"""Learn the veil of a method that acts before the encoder, and encode what it changes."""

from dataclasses import asdict

import numpy as np

from glif_pipeline.pipeline.artifacts import load_inputs, load_view
from glif_pipeline.pipeline.compute import encoder_of
from glif_pipeline.pipeline.job import Task, write_json
from glif_pipeline.training.assemble import thinned
from glif_pipeline.training.registry import build
from glif_pipeline.veil.features import encode_veiled, vocabulary_of


def run(task: Task) -> None:
    settings, view = task.settings, load_view(task)
    method = build(task.method, settings["method"], "the method")
    texts, tokens = (load_inputs(task.inputs["prepare"], column).tolist() for column in ("text", "tokens"))
    vocabulary = vocabulary_of(view, thinned(view, settings["shift"], settings["seed"]), texts, encoder_of(task))
    features, places, facts = np.empty(0), np.empty(0), {}
    if (veil := method.veil(vocabulary)) is not None:
        features, places = encode_veiled(veil, view.corpus, texts, tokens, vocabulary.encoder)
        setting = "by_construction" if method.by_construction(vocabulary) else "inductive"
        facts = {"setting": setting, "veil": asdict(veil)}
    np.save(task.out / "features.npy", features)
    np.save(task.out / "places.npy", places)
    write_json(task.out / "veil.json", facts)
