"""Encode one shard of a corpus's inputs."""

import numpy as np

from glif_pipeline.data.corpus import SPLITS
from glif_pipeline.pipeline.artifacts import load_inputs
from glif_pipeline.pipeline.compute import encoder_of
from glif_pipeline.pipeline.job import Task, read_json


def run(task: Task) -> None:
    encoder, tokens = encoder_of(task), load_inputs(task.inputs["prepare"], "tokens")
    spans = read_json(task.inputs["prepare"] / "card.json")["spans"]
    own = np.arange(task.settings["shard"], len(tokens), task.settings["shards"])
    # Split by split, so that a test text cannot touch a training text's features even through rounding.
    parts = np.split(own, np.searchsorted(own, [spans[split][0] for split in SPLITS[1:]]))
    features = [encoder.encode_tokens(tokens.iloc[part].tolist()) for part in parts]
    np.save(task.out / "features.npy", np.concatenate(features))
    task.provenance["sources"] = {f"features/{task.hints.dataset}": {"precision": task.provenance["precision"]}}
