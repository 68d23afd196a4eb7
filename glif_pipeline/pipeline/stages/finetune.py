"""Fine-tune the encoder on the training split. A job that is stopped resumes from its checkpoint."""

import math

import numpy as np

from glif_pipeline.data.corpus import View
from glif_pipeline.encoding.config import read_pooling
from glif_pipeline.encoding.pretrained import load_encoder, load_tokenizer
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.encoding.weights import write_pooling
from glif_pipeline.pipeline.artifacts import load_corpus, load_inputs
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Task
from glif_pipeline.training.assemble import thinned
from glif_pipeline.training.tuning.examples import labelled, shuffled
from glif_pipeline.training.tuning.loop import Checkpoints, Tuner, Tuning


def run(task: Task) -> None:
    corpus, settings, folder = load_corpus(task.inputs["prepare"]), task.settings, task.inputs["encoder"]
    # Only a shifted study's job has these three settings.
    seed = settings.get("thinning_seed", 0)
    view = View.of(corpus, seed, settings.get("training_share", 1))
    rows = corpus.rows.iloc[thinned(view, settings.get("shift", 0), seed)]
    tokens = load_inputs(task.inputs["prepare"], "tokens").iloc[rows["input"]].tolist()
    examples = labelled(tokens, rows["label"].to_numpy(), len(corpus.card.classes))
    count = math.ceil(settings["epochs"] * len(examples) / settings["batch_size"])
    steps = shuffled(examples, count, settings["batch_size"], np.random.default_rng(settings["seed"]))

    model, pooling = load_encoder(folder), read_pooling(folder)
    tuning = Tuning(
        settings["learning_rate"], new_head=True, pooling=pooling, segments=Tokenizer(folder, None).segments
    )
    tuner = Tuner(model, steps, tuning, hardware_of(task))
    tuner.run("fine-tuning", Checkpoints(task.checkpoints, task.hints.checkpoint_steps))
    model.save_pretrained(task.out)
    load_tokenizer(folder).save_pretrained(task.out)
    write_pooling(task.out, pooling)
