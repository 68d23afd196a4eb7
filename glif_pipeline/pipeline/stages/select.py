"""Score a method's candidates on the validation split, pick one and calibrate it. No test logit is read."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from glif_pipeline.data.corpus import View
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.evaluation.outcomes import outcomes
from glif_pipeline.evaluation.records import Candidate, Choice, Trained, read_record
from glif_pipeline.evaluation.scoring import core_metrics
from glif_pipeline.evaluation.selection import collapse_flags, pick
from glif_pipeline.pipeline.artifacts import load_view
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json


def run(task: Task) -> None:
    view, folders = load_view(task), task.inputs_named("candidate/")
    candidates = [_candidate(view, folder) for folder in folders]
    accuracy = max(candidate.metrics["fair_accuracy"] for candidate in candidates)
    if "baseline" in task.inputs:
        accuracy = read_record(Choice, task.inputs["baseline"] / "choice.json").pick.metrics["fair_accuracy"]
    chosen = pick(candidates, accuracy - task.settings.get("max_accuracy_loss", 0))
    found = outcomes(view, "validation", np.load(folders[chosen] / "validation.npy"))
    calibration = Calibration.fit(found.logits(found.rows["input"]), found.rows["label"].to_numpy())
    write_json(task.out / "choice.json", asdict(Choice(chosen, candidates, calibration)))


def _candidate(view: View, folder: Path) -> Candidate:
    model = read_record(Trained, folder / "model.json")
    found = outcomes(view, "validation", np.load(folder / "validation.npy"), smoothed=model.smoothed)
    return Candidate(
        settings=read_json(folder / RECORD)["settings"]["method"],
        metrics=core_metrics(found, view.corpus.card) | model.metrics.get("validation", {}),
        flags=collapse_flags(found.rows, model.history),
    )
