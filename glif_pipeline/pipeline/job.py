"""A job, and the two folders that hold its result: one named by all that it depends on, and a stable one."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import fingerprints

WORK, RESULTS = Path("work"), Path("results")
#: Our own bookkeeping. The rest of work/ may be shared with a user's files.
PRIVATE = WORK / ".glif"
RECORD = "job.json"
LAYOUT_VERSION = 2

_SEED = "{dataset}/{method}/seed{seed}"
#: Where in results/ each stage's current results stand. The rules in workflow/ name the same paths.
#: Downloads have no place there: they can be had again, and their licences may not allow sharing.
PLACES = {
    "sources": "download",
    "prepare": "prepare/{dataset}",
    "finetune": "embed/{dataset}/encoder",
    "embed": "embed/{dataset}/shard{n}",
    "rewrite": f"train/{_SEED}/veil{{n}}",
    "train": f"train/{_SEED}/candidate{{n}}",
    "tune": f"train/{_SEED}/candidate{{n}}",
    "smooth": f"train/{_SEED}/candidate{{n}}",
    "select": f"train/{_SEED}",
    "evaluate": f"evaluate/{_SEED}",
    "report": "report",
    "theory": "theory",
}
STAGES = ("fetch", "download", "generate", *PLACES)


def safe_name(name: str) -> str:
    """A name that is harmless in a path, a shell command and a Snakemake wildcard."""
    return re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")[:60] or "data"


@dataclass(frozen=True)
class Hints:
    """What a job needs to know, and its result does not depend on."""

    dataset: str = ""
    #: About how many the data set has.
    rows: int = 0
    device: str = "cpu"
    threads: int = 1
    #: How many jobs share the work.
    shards: int = 1
    #: Steps times batch size.
    trained_rows: int = 0
    checkpoint_steps: int = 500
    #: Where a user may have put a download's files.
    by_hand: str = ""
    #: A name that all jobs share whose features are used together.
    features: str = ""


@dataclass(frozen=True, eq=False)
class Job:
    stage: str
    label: str
    settings: Mapping[str, Any]
    inputs: Mapping[str, "Job"] = field(default_factory=dict)
    #: Users' files, by path, with their hashes. Only the hashes are in the key, so a project can move.
    files: Mapping[str, str] = field(default_factory=dict)
    #: A method's module, where the stage loads one by name.
    method: str | None = None
    hints: Hints = field(default_factory=Hints)
    #: The values for the stage's entry in PLACES.
    wildcards: Mapping[str, Any] = field(default_factory=dict)

    @property
    def modules(self) -> list[str]:
        return [f"glif_pipeline.pipeline.stages.{self.stage}", *filter(None, [self.method])]

    @cached_property
    def code(self) -> str:
        return fingerprints.of_code(self.modules)

    @cached_property
    def name(self) -> str:
        upstream = {role: job.name for role, job in self.inputs.items()}
        key = fingerprints.of_value([self.settings, upstream, list(self.files.values()), self.code])
        return f"{self.label}-{key[:12]}"

    @cached_property
    def folder(self) -> Path:
        """The result itself. Snakemake deletes the outputs of a failed job or group, so those are only copies."""
        return WORK / self.stage / self.name

    @cached_property
    def place(self) -> Path:
        """The folder of the rule's outputs."""
        return place_of(self.stage, self.wildcards) if self.stage in PLACES else self.folder

    @property
    def log(self) -> Path:
        """As the rule names it."""
        return WORK / "logs" / f"{Path(*self.place.parts[1:])}.log"


def place_of(stage: str, wildcards: Mapping[str, Any]) -> Path:
    return RESULTS / PLACES[stage].format_map(wildcards) if stage in PLACES else WORK / stage / wildcards["name"]


@dataclass(frozen=True)
class Task:
    """What a stage's `run` is given."""

    name: str
    settings: dict[str, Any]
    inputs: dict[str, Path]
    files: list[Path]
    method: str
    hints: Hints
    #: Where to write. It becomes the job's folder only when the job has succeeded.
    out: Path
    #: Facts to keep with the result, such as the device.
    provenance: dict[str, Any]

    @property
    def checkpoints(self) -> Path:
        """Unlike `out`, this folder outlives a failure. It is deleted once the result is in place."""
        return PRIVATE / "checkpoints" / self.name

    def inputs_named(self, prefix: str) -> list[Path]:
        return [path for role, path in self.inputs.items() if role.startswith(prefix)]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")
