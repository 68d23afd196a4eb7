"""Tuning an encoder: the same texts, in the same batches of 32, as the usual loop."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.inputs import MINILM, table
from benchmarks.measure import OURS, compare, heading, measure
from glif_pipeline.encoding.weights import fetch
from glif_pipeline.runtime.hardware import Hardware

_SIZE, _STEPS, _ROUNDS, _RATE = 32, 5, 3, 1.5e-4
#: Takes a round's steps.
Work = Callable[[], object]


def texts_needed(steps: int) -> int:
    """For so many steps a round, and one more to warm up."""
    return _SIZE * (1 + steps * _ROUNDS)


def _comments() -> tuple[list[str], np.ndarray]:
    rows = table("toxicity").sample(texts_needed(_STEPS), random_state=0)
    return rows["text"].tolist(), rows["toxic"].to_numpy(np.int64)


def _rounds(step: Callable[[], None], texts: int) -> Work:
    def work(steps: int) -> None:
        for _ in range(steps):
            step()
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    work(1)
    return partial(work, (texts // _SIZE - 1) // _ROUNDS)


def ours(folder: Path, texts: list[str], labels: np.ndarray) -> Work:
    from glif_pipeline.encoding.pretrained import new_classifier
    from glif_pipeline.encoding.tokenizer import Tokenizer
    from glif_pipeline.training.tuning.examples import labelled
    from glif_pipeline.training.tuning.loop import Tuner, Tuning

    examples = labelled(Tokenizer(folder, 128)(texts), labels, 2)
    steps = [examples[start : start + _SIZE] for start in range(0, len(examples), _SIZE)]
    model = new_classifier(folder, ["0", "1"], 0)
    return _rounds(Tuner(model, steps, Tuning(_RATE, new_head=True), Hardware.choose()).step, len(texts))


def usual(folder: Path, texts: list[str], labels: np.ndarray, bf16: bool) -> Work:
    """What transformers' Trainer does by default: each batch padded to its longest text, dropout, and fused AdamW."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    device = Hardware.choose().device
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSequenceClassification.from_pretrained(folder)
    optimiser = torch.optim.AdamW(model.to(device).train().parameters(), _RATE, fused=True)
    parts = [slice(start, start + _SIZE) for start in range(0, len(texts), _SIZE)]
    encode = partial(tokenizer, padding=True, truncation=True, max_length=128, return_tensors="pt")
    batches = iter([{**encode(texts[part]), "labels": torch.tensor(labels[part])} for part in parts])

    def step() -> None:
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            loss = model(**{name: values.to(device) for name, values in next(batches).items()}).loss
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()

    return _rounds(step, len(texts))


def usual_epoch(texts: int) -> float:
    """The fp32 loop's seconds for so many comments, scaled from the timed steps."""
    found = measure({"usual": partial(usual, fetch(MINILM), *_comments(), False)}, _ROUNDS, at_least=0)["usual"]
    return float(np.mean(found.seconds)) * texts / (_SIZE * _STEPS)


def race(title: str, folder: Path, texts: list[str], labels: np.ndarray) -> None:
    from glif_pipeline.encoding.tokenizer import TOKEN_BYTES, Tokenizer

    theirs = partial(usual, folder, texts, labels)
    peers = {"the usual loop, fp32": partial(theirs, False)}
    if Hardware.choose().bf16:
        peers["the usual loop, bf16"] = partial(theirs, True)
    found = measure({OURS: partial(ours, folder, texts, labels), **peers}, _ROUNDS, at_least=0)
    tokens = sum(map(len, Tokenizer(folder, 128)(texts[_SIZE:]))) // TOKEN_BYTES
    speeds = {name: f"{tokens / sum(measured.seconds):,.0f}" for name, measured in found.items()}
    heading("work", "peer", "seconds, ours / peer", "ratio", "peak MB", "tokens a second, ours / peer")
    for name in peers:
        compare(title, name, found[OURS], found[name], f"{speeds[OURS]} / {speeds[name]}")


def run() -> None:
    race(f"{_STEPS} steps of MiniLM", fetch(MINILM), *_comments())
