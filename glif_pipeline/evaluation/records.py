"""What the stages hand on to each other. Each is stored as the JSON of `dataclasses.asdict`."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from glif_pipeline.evaluation.calibration import Calibration

Setting = Literal["inductive", "transductive", "by_construction"]


@dataclass(frozen=True)
class Trained:
    """model.json: one candidate of one method."""

    setting: Setting = "inductive"
    #: Curves of training, and their `step`.
    history: dict[str, list[Any]] = field(default_factory=dict)
    #: For each split, the metrics that need more than the logits.
    metrics: dict[str, dict[str, float]] = field(default_factory=dict)
    #: The fields of its `Veil`, if it has one.
    veil: dict[str, Any] | None = None
    #: Whether its logits were smoothed over a graph, which leaves no model to export.
    smoothed: bool = False


@dataclass(frozen=True)
class Candidate:
    settings: dict[str, Any]
    #: On validation.
    metrics: dict[str, float]
    flags: list[str]


@dataclass(frozen=True)
class Choice:
    """choice.json: a method's candidates for one seed, and the pick's calibration."""

    chosen: int
    candidates: list[Candidate]
    calibration: Calibration

    @property
    def pick(self) -> Candidate:
        return self.candidates[self.chosen]


@dataclass(frozen=True)
class Result(Choice):
    """result.json: the pick, measured on the test split."""

    setting: Setting
    smoothed: bool
    metrics: dict[str, float]
    #: The job that made the pick, its method's module, and that job's settings.
    model: str
    module: str
    settings: dict[str, Any]
    history: dict[str, list[Any]]
    training_terms: list[str]
    #: For each term, the swaps that put it in, and how many of them change the label.
    term_flips: dict[str, list[int]]
    #: The words that its veil hides, besides the listed ones.
    hidden_words: list[str]
    #: For two classes: the positive one, and the calibrated probability above which the model gives it.
    positive: str | None
    cutoff: float | None


@dataclass(frozen=True)
class Rules:
    """The settings by which methods are compared."""

    resamples: int
    min_group_size: int
    max_accuracy_loss: float


def read_record[Record](kind: type[Record], path: Path) -> Record:
    return TypeAdapter(kind).validate_python(json.loads(path.read_bytes()))
