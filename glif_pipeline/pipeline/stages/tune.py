"""Tune the encoder for one candidate of one method and seed, and save it with its logits on the held-out inputs."""

from dataclasses import asdict

import numpy as np

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import COLUMN
from glif_pipeline.data.corpus import SPLITS, View
from glif_pipeline.deploy.decision import Decision
from glif_pipeline.encoding.classifier import Classifier
from glif_pipeline.encoding.pretrained import load_classifier, new_classifier
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.evaluation.records import Trained
from glif_pipeline.pipeline.artifacts import load_inputs, load_view
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Task, write_json
from glif_pipeline.training.assemble import thinned, training_pairs
from glif_pipeline.training.registry import build
from glif_pipeline.training.tuning.examples import Texts
from glif_pipeline.training.tuning.loop import Checkpoints, Tuner, Tuning
from glif_pipeline.training.tuning.teacher import Teacher


def run(task: Task) -> None:
    settings, view, hardware = task.settings, load_view(task), hardware_of(task)
    method, card, seed = build(task.method, settings["method"], "the method"), view.corpus.card, settings["seed"]
    if base := task.inputs.get("base"):
        model = load_classifier(base / "model")
    else:
        model = new_classifier(task.inputs["encoder"], card.classes, seed)
    tokenizer = Tokenizer(task.inputs["encoder"], settings["max_length"])
    tokens = load_inputs(task.inputs["prepare"], "tokens").tolist()

    # Columns of rewrites make no new swaps. Theirs are among the corpus's pairs.
    kinds = [scheme_of([part]) for part in card.swap if not (isinstance(part, str) and part.startswith(COLUMN))]
    own, embeddings = _texts(task, view, tokens), model.get_input_embeddings().weight
    steps = method.steps_for(own, kinds, Teacher(model, tokenizer, hardware), seed)
    embeddings.data = method.token_embeddings(own, kinds, embeddings.data)
    tuning = Tuning(
        method.learning_rate, getattr(method, "pairing", 0), new_head=base is None, segments=tokenizer.segments
    )
    tuner = Tuner(model, steps, tuning, hardware)
    history = tuner.run("tuning", Checkpoints(task.checkpoints, task.hints.checkpoint_steps))

    model.save_pretrained(task.out / "model")
    tokenizer.pretrained.model_max_length = tokenizer.max_length
    tokenizer.pretrained.save_pretrained(task.out / "model")
    classifier = Classifier(model, hardware, tokenizer.segments)
    for split in SPLITS[1:]:
        # Close calls are made again exactly, as the exported model will make them.
        logits = classifier.logits(tokens[slice(*card.spans[split])], Decision(tuple(card.classes)).margins)
        np.save(task.out / f"{split}.npy", logits)
    write_json(task.out / "model.json", asdict(Trained(history=history)))


def _texts(task: Task, view: View, tokens: list[Tokens]) -> Texts:
    rows = thinned(view, task.settings["shift"], task.settings["seed"])
    table, pairs = view.corpus.rows.iloc[rows], training_pairs(view, rows)
    swaps: dict[int, list[Tokens]] = {}
    for position, number in zip(np.searchsorted(rows, pairs["row"]).tolist(), pairs["input"], strict=True):
        swaps.setdefault(position, []).append(tokens[number])
    return Texts(
        texts=load_inputs(task.inputs["prepare"], "text").iloc[table["input"]].tolist(),
        tokens=[tokens[number] for number in table["input"]],
        swaps=swaps,
        labels=table["label"].to_numpy(),
        unseen=set(view.corpus.card.terms) - set(view.training_terms),
    )
