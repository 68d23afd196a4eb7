"""The blocks of params.yaml, with their types and bounds. A method's block is declared in its own file."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Len, Lt

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0)]
Share = Annotated[float, Ge(0), Le(1)]


@dataclass(frozen=True)
class Study:
    datasets: list[str]
    methods: list[str] | str
    encoder: str
    seeds: Annotated[int, Ge(1), Le(100)]
    steps: Count
    batch_size: Annotated[int, Ge(4), Le(65536)]
    finetune: bool = False
    #: In place of the `steps` of each method that tunes the encoder.
    tuning_steps: Count | None = None
    shifts: Annotated[list[Share], Len(1)] = field(default_factory=lambda: [0.0])


@dataclass(frozen=True)
class Dataset:
    swap: str
    source: str = "file"
    files: list[str] = field(default_factory=list)
    #: How many rows to generate, or to sample.
    rows: Annotated[int, Ge(1), Le(5_000_000)] | None = None
    classes: int = 8
    verify: bool = True
    text: str | None = None
    label: str | None = None
    group: str | None = None
    split: str | None = None
    threshold: float | None = None
    unlabelled: list[str | int] | None = None
    keep_labels: list[str | int] | None = None
    #: A Boolean, as YAML reads an unquoted yes or true.
    positive: str | bool | None = None
    annotations: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Splits:
    seed: Annotated[int, Ge(0), Lt(2**32)]
    shares: Annotated[list[Positive], Len(3, 3)]


@dataclass(frozen=True)
class Swaps:
    training_share: Annotated[float, Gt(0), Le(1)]
    per_text: Count
    max_per_split: Count


@dataclass(frozen=True)
class Encoding:
    max_length: Annotated[int, Ge(4)]
    revisions: dict[str, str]


@dataclass(frozen=True)
class Finetuning:
    epochs: Positive
    batch_size: Count
    learning_rate: Positive
    checkpoint_steps: Count


@dataclass(frozen=True)
class Optimisation:
    learning_rate: Positive
    hidden: Annotated[int, Ge(1), Le(65536)]
    metric_rank: Count


@dataclass(frozen=True)
class Selection:
    budget: Count
    max_accuracy_loss: Share


@dataclass(frozen=True)
class Evaluation:
    min_group_size: Count
    resamples: Annotated[int, Ge(100), Le(100_000)]


@dataclass(frozen=True)
class Compute:
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "bf16", "fp32"]


@dataclass(frozen=True)
class Settings:
    name: str
    study: Study
    datasets: dict[str, Dataset]
    splits: Splits
    swaps: Swaps
    encoding: Encoding
    finetuning: Finetuning
    training: Optimisation
    methods: dict[str, dict[str, Any]]
    selection: Selection
    evaluation: Evaluation
    compute: Compute
    #: What the command line changed, as dotted keys.
    overrides: dict[str, Any]
