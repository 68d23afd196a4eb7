"""Tune a user's classifier with `anchor`'s steps and itself as the teacher, into a checkpoint that drops in."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.data.labels import Labels
from glif_pipeline.deploy.any_model import Reading
from glif_pipeline.deploy.audit.labelled import label_cells
from glif_pipeline.deploy.audit.run import audit_models
from glif_pipeline.deploy.layout import DESCRIPTION
from glif_pipeline.deploy.model import TextClassifier
from glif_pipeline.deploy.repair.outcome import Repair
from glif_pipeline.deploy.repair.texts import divide
from glif_pipeline.encoding.config import pooling_files
from glif_pipeline.encoding.pretrained import load_classifier
from glif_pipeline.encoding.tokenizer import as_texts
from glif_pipeline.encoding.weights import model_files, weight_files
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.progress import log
from glif_pipeline.training.tuning.examples import Texts
from glif_pipeline.training.tuning.lessons import Lessons
from glif_pipeline.training.tuning.loop import Checkpoints, Tuner, Tuning
from glif_pipeline.training.tuning.teacher import Teacher

STEPS = 350
_TOKENS = 128
_PAIRING, _LEEWAY = 12, 0.15
_CHECKPOINT_STEPS = 40
#: Of each kind, for a text kept aside. Many texts get fewer each, and about so many in all.
_MOST_SWAPS, _ALL_SWAPS = 10, 3000
#: Inside the target folder, until the model is in place.
_UNFINISHED = ".glif-repair"
#: What an export's glif.json says of how it decides. The rest describes the model before the repair.
_DECIDING = ("format_version", "classes", "positive", "cutoff", "offsets", "max_length")


def repair(
    model: str | Path,
    texts: Iterable[str | None],
    swap: str | Scheme = "identity",
    *,
    to: str | Path,
    labels: Iterable[object] | None = None,
    unlabelled: Labels | None = None,
    keep_labels: Labels | None = None,
    cutoff: float | None = None,
    outputs: Sequence[str] | str = (),
    multi_label: bool | None = None,
    max_length: int | None = None,
    steps: int = STEPS,
    learning_rate: float | None = None,
    seed: int = 0,
) -> Repair:
    """Write a fairer copy of a Hugging Face classifier to the folder `to`, and audit both on texts kept aside.

    `labels` only judge the result. A call that was stopped resumes when it is made again.
    """
    if steps < 1 or seed < 0 or (learning_rate is not None and not 0 < learning_rate < 1):
        raise GlifError("The steps must be 1 or more, the seed 0 or more, and the learning rate between 0 and 1.")
    listed, target = as_texts(texts, missing=""), Path(to)
    cells = None if labels is None else label_cells(labels, unlabelled, keep_labels)
    if cells is not None and len(cells) != len(listed):
        raise GlifError(f"There are {len(cells):,} labels for {len(listed):,} texts.")
    scheme = swap if isinstance(swap, Scheme) else scheme_of(str(swap))
    stated = TextClassifier(model, multi_label=multi_label, outputs=outputs, cutoff=cutoff)
    source, independent = stated.folder, stated.decision.multi_label
    _check(str(model), source, target)
    if cells is not None:
        stated.decision.true_labels(cells)
    reading = Reading(cutoff, outputs, independent, max_length or min(_TOKENS, stated.tokenizer.max_length))
    original = _opened(model, reading)
    tokenizer = original.tokenizer
    own, holders_aside, others_aside = divide(listed, scheme, original, seed)
    log.info("Learning from %s texts, %s of them with a swap.", f"{len(own.texts):,}", f"{len(own.swaps):,}")

    tuned, hardware = load_classifier(source), Hardware.choose()
    rate, boundary = learning_rate or _rate(tuned), original.decision.boundary.tolist()
    tuning = Tuning(rate, _PAIRING, _LEEWAY, independent=independent, boundary=boundary, segments=tokenizer.segments)
    work = _work_folder(target, _key(source, own, scheme, [tuning, steps, seed]))
    log.info("Asking the model for its answers, which are the targets.")
    teacher = Teacher(tuned, tokenizer, hardware, independent=independent, boundary=boundary)
    lessons = Lessons(own, scheme.parts, teacher, seed)
    Tuner(tuned, lessons.steps(steps), tuning, hardware).run("tuning", Checkpoints(work, _CHECKPOINT_STEPS))
    _save(tuned, original, work / "model")
    ownership.install(work / "model", target)
    shutil.rmtree(work)

    log.info("Auditing both models on %d texts that were kept aside.", len(holders_aside + others_aside))
    return _judged(model, target, listed, cells, scheme, reading, holders_aside, others_aside)


def _opened(name: str | Path, reading: Reading) -> TextClassifier:
    return TextClassifier(
        name,
        max_length=reading.max_length,
        multi_label=reading.multi_label,
        outputs=reading.outputs,
        cutoff=reading.cutoff,
    )


def _rate(model: Any) -> float:
    """A wider model needs smaller steps: 1e-4 for MiniLM, and 7e-5 for BERT-base."""
    return min(1e-4, 7e-5 * 768 / model.config.hidden_size)


def _copied_files(source: Path) -> list[Path]:
    return [file for file in model_files(source) if file not in (*weight_files(source), *pooling_files(source))]


def _check(name: str, source: Path, target: Path) -> None:
    if not (source / "config.json").is_file():
        raise GlifError(
            f"{name} is a network on a frozen encoder, and only a Hugging Face classifier can be repaired. "
            "Train `anchor` in its place: glif run --methods anchor."
        )
    if target.resolve().is_relative_to(source.resolve()):
        raise GlifError(f"{target} is in the model's own folder, which is never changed. Choose another --to.")
    weights = ["model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", DESCRIPTION]
    ownership.check_free(target, [*weights, *(file.name for file in _copied_files(source))])


def _key(source: Path, own: Texts, scheme: Scheme, settings: list[object]) -> str:
    files = [ownership.checksum(file) for file in model_files(source)]
    return hashlib.sha256(repr([files, own, scheme.kind, scheme.names, settings]).encode()).hexdigest()


def _work_folder(target: Path, key: str) -> Path:
    """It keeps the checkpoint of this same repair, and of no other."""
    work, marker = target / _UNFINISHED, target / _UNFINISHED / "key"
    if marker.is_file() and marker.read_text() != key:
        shutil.rmtree(work)
    elif not marker.is_file() and work.exists() and any(work.iterdir()):
        raise GlifError(f"{work} was not made by glif, and would be overwritten. Move it, or use another folder.")
    work.mkdir(parents=True, exist_ok=True)
    marker.write_text(key)
    return work


def _save(model: Any, original: TextClassifier, folder: Path) -> None:
    """Only the weights are new. The configuration and the tokenizer are the original's own files."""
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    for file in _copied_files(original.folder):
        shutil.copyfile(file, folder / file.name)
    if described := original.description:
        kept = {name: described[name] for name in _DECIDING if name in described}
        (folder / DESCRIPTION).write_text(json.dumps(kept, indent=1), encoding="utf-8")


def _judged(
    model: str | Path,
    target: Path,
    texts: list[str],
    cells: pd.Series | None,
    scheme: Scheme,
    reading: Reading,
    holders: list[int],
    others: list[int],
) -> Repair:
    both = [_opened(name, reading) for name in (target, model)]
    aside = set(holders + others)
    # The other rows are blanked, not dropped, so that the audit's row numbers are the file's.
    shown = [text if row in aside else "" for row, text in enumerate(texts)]
    cells = None if cells is None else cells.where(cells.index.isin(aside), "")
    limit = min(_MOST_SWAPS, _ALL_SWAPS // len(holders))
    after = audit_models(both, shown, scheme, Reading(), labels=cells, everything=True, limit=limit)
    assert after.against is not None
    before = replace(after.against, model=str(model))
    moved = both[0].decision.differences(*(opened.logits([texts[row] for row in others]) for opened in both))
    after = replace(after, against=before)
    return Repair(target, before, after, len(others), int((moved > 0).sum()), float(moved.sum()))
