"""The jobs that bring in an encoder or a data set, from the hub or from a user's files."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from glif_pipeline.data.sources import HUB_SETS, LAYOUTS
from glif_pipeline.encoding.weights import current_revision, model_files
from glif_pipeline.pipeline import fingerprints
from glif_pipeline.pipeline.job import WORK, Hints, Job, safe_name
from glif_pipeline.pipeline.store import HOME, write_atomically
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.ownership import checksum
from glif_pipeline.settings.schema import Dataset, Settings
from glif_pipeline.settings.validation import unknown
from glif_pipeline.tables.formats import estimate_rows

GENERATED = ("generated_bios", "generated_comments")
_COLUMNS = ("text", "label", "group", "split", "threshold", "annotations", "unlabelled", "keep_labels")


def located(path: str) -> Path:
    """In a temporary DVC experiment, an untracked file is only in the real project."""
    here = Path(path).expanduser()
    return here if here.exists() or not (HOME / here).exists() else HOME / here


def hashed(paths: list[Path]) -> dict[str, str]:
    return {str(path): checksum(path) for path in paths}


def encoder_job(settings: Settings) -> Job:
    name = settings.study.encoder
    if (folder := located(name)).is_dir():
        if not (folder / "config.json").is_file():
            raise GlifError(f"The encoder's folder {folder} has no config.json.")
        files = hashed(model_files(folder))
        return Job("fetch", "encoder", {"name": folder.resolve().name, "revision": None}, files=files)
    revision = settings.encoding.revisions.get(name)
    if revision is None:
        # Asked once and remembered, so that later runs and offline compute nodes need no hub.
        memo = WORK / "revisions" / f"{safe_name(name)}-{fingerprints.of_value(name)[:8]}"
        if not memo.exists():
            write_atomically(memo, current_revision(name))
        revision = memo.read_text()
    return Job("fetch", safe_name(name), {"name": name, "revision": revision})


def data_origin(name: str, dataset: Dataset, seed: int) -> tuple[Job | None, list[Path], dict[str, Any], int]:
    """The job that makes the files or else the user's own, how to read them, and about how many rows they hold."""
    source, where = dataset.source, f"datasets.{name}"
    if source not in (known := ("file", *GENERATED, *LAYOUTS)):
        raise unknown(f"{where}.source", source, known)
    columns = {key: value for key, value in asdict(dataset).items() if key in _COLUMNS}
    if source != "file" and (given := [key for key, value in columns.items() if value not in (None, [])]):
        raise GlifError(f"{where}.{given[0]} applies only to `source: file`; {source} has its own columns.")
    if source in GENERATED:
        if dataset.rows is None or dataset.files:
            raise GlifError(f"{where} is generated, so it needs `rows` and takes no `files`.")
        recipe = {"kind": source.removeprefix("generated_"), "rows": dataset.rows, "classes": dataset.classes}
        columns = {"text": "text", "label": "label", "group": "group" if recipe["kind"] == "bios" else None}
        return Job("generate", source, recipe | {"seed": seed}), [], {"columns": columns}, dataset.rows
    if source in HUB_SETS and not dataset.files:
        hub, by_hand = HUB_SETS[source], located(f"data/{source}")
        present = [path for file in hub.files if (path := by_hand / Path(file).name).is_file()]
        recipe = {"source": source, "repo": hub.repo, "revision": hub.revision, "verify": dataset.verify}
        job = Job("download", source, recipe, files=hashed(present), hints=Hints(by_hand=str(by_hand)))
        return job, [], {"layout": source}, min(hub.rows, dataset.rows or hub.rows)
    if not dataset.files or (source == "file" and (len(dataset.files) > 1 or not (dataset.text and dataset.label))):
        raise GlifError(
            f"{where} needs {'one file in `files`, `text` and `label`' if source == 'file' else '`files`'}."
        )
    paths = [located(file) for file in dataset.files]
    rows = sum(map(estimate_rows, paths))
    reading = {"columns": columns} if source == "file" else {"layout": source}
    return (
        None,
        paths,
        reading | {"file_names": [path.name for path in paths]},
        min(rows, dataset.rows or rows),
    )
