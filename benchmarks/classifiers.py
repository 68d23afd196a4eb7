"""Hugging Face classifiers, from texts to labels, and the start of `glif predict`."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.inputs import CACHE, table
from benchmarks.measure import OURS, compare, heading, measure, row
from glif_pipeline.runtime.hardware import Hardware

TOXIC_BERT, SST2 = "unitary/toxic-bert", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
#: From texts to probabilities [texts, classes].
Score = Callable[[list[str]], np.ndarray]
EXACT = "pipeline, batches of 32"
_WARM_UP = [f"A first call compiles kernels, number {number}." for number in range(32)]
_ROUNDS = 2


def ours(folder: Path) -> Score:
    from glif_pipeline import TextClassifier

    model = TextClassifier(folder)
    return lambda texts: model.predict(texts).iloc[:, 1:].to_numpy()


def pipeline(folder: Path, dtype: str, batch_size: int, sort: bool) -> Score:
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype, use_kernels=False)
    made: Any = transformers.pipeline("text-classification", model, tokenizer=str(folder), top_k=None)
    names = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def score(texts: list[str]) -> np.ndarray:
        order = np.arange(len(texts))
        if sort:
            order = np.argsort([len(ids) for ids in made.tokenizer(texts, truncation=True)["input_ids"]])
        answers = made([texts[index] for index in order], batch_size=batch_size, truncation=True)
        scores = [{item["label"]: item["score"] for item in answer} for answer in answers]
        return np.array([[found[name] for name in names] for found in scores])[order.argsort()]

    return score


def warm(make: Callable[[], Score], lists: list[list[str]]) -> Callable[[], np.ndarray]:
    score, waiting = make(), iter(lists)
    score(_WARM_UP)
    return lambda: score(next(waiting))


def race(title: str, folder: Path, lists: list[list[str]], sorted_batch: int) -> None:
    """One round for each list of texts."""
    hardware = Hardware.choose()  # Emulated bf16 would flatter us.
    best = f"pipeline, {hardware.precision}, sorted"
    makers = {
        OURS: partial(ours, folder),
        EXACT: partial(pipeline, folder, "float32", 32, False),
        best: partial(pipeline, folder, "bfloat16" if hardware.bf16 else "float32", sorted_batch, True),
    }
    found = measure({name: partial(warm, make, lists) for name, make in makers.items()}, len(lists), at_least=0)
    exact = found[EXACT].result

    def agreement(name: str) -> str:
        changed = ((found[name].result > 0.5) != (exact > 0.5)).any(1).sum()
        return f"{changed}, {np.abs(found[name].result - exact).max():.4f}"

    for peer in (EXACT, best):
        compare(title, peer, found[OURS], found[peer], f"{agreement(OURS)} / {agreement(peer)}")


def race_heading() -> None:
    heading("work", "peer", "seconds, ours / peer", "ratio", "peak MB", "labels and probability off fp32, ours / peer")


def _roberta() -> Path:
    """roberta-base under an untrained head."""
    from glif_pipeline.encoding.pretrained import load_tokenizer, new_classifier
    from glif_pipeline.encoding.weights import fetch

    if not ((folder := CACHE / "roberta-classifier") / "tokenizer.json").exists():
        encoder = fetch("FacebookAI/roberta-base")
        new_classifier(encoder, ["no", "yes"], 0).save_pretrained(folder)
        load_tokenizer(encoder).save_pretrained(folder)
    return folder


def _command(*arguments: str | Path) -> Callable[[], int]:
    return lambda: subprocess.run(arguments, check=True, capture_output=True).returncode


def _start(folder: Path) -> None:
    source, glif = CACHE / "two.csv", Path(sys.executable).parent / "glif"
    source.write_text("text\nShe leads the night ward.\nHe leads the night ward.\n")
    predict = partial(_command, glif, "predict", folder, source, "--text", "text", "--to", CACHE / "predicted.csv")
    found = measure({OURS: predict, "torch": partial(_command, sys.executable, "-c", "import torch")}, 5, at_least=0)
    own, torch = (float(np.median(found[name].seconds)) for name in (OURS, "torch"))
    heading("work", "seconds", "`import torch`", "multiple")
    row("`glif predict` of toxic-bert on two rows", f"{own:.2f}", f"{torch:.2f}", f"{own / torch:.2f}×")


def run() -> None:
    from glif_pipeline.counterfactuals.dixon import DixonSwap
    from glif_pipeline.encoding.weights import fetch

    CACHE.mkdir(parents=True, exist_ok=True)
    comments, scheme = table("toxicity")["text"].sample(frac=1, random_state=1).tolist(), DixonSwap()
    plain = [comments[: 64 * _ROUNDS][number::_ROUNDS] for number in range(_ROUNDS)]
    # The swaps of a text are about equally long, so here the peers lose little to padding.
    holders = [text for text in comments[:3000] if len(text) < 400 and scheme.held(text)][: 2 * _ROUNDS]
    swapped = [
        list(dict.fromkeys(swap.text for text in holders[number::_ROUNDS] for swap in scheme.counterfactuals(text)))
        for number in range(_ROUNDS)
    ]
    race_heading()
    for title, folder, lists, sorted_batch in (
        ("toxic-bert, 64 comments", fetch(TOXIC_BERT), plain, 8),
        ("toxic-bert, every swap of 2 comments", fetch(TOXIC_BERT), swapped, 32),
        ("DistilBERT (SST-2), 64 comments", fetch(SST2), plain, 8),
        ("roberta-base with an untrained head, every swap of 2 comments", _roberta(), swapped, 32),
    ):
        race(title, folder, lists, sorted_batch)
    _start(fetch(TOXIC_BERT))
