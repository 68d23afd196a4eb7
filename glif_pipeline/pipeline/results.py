"""results/, which holds a copy of each current result at a stable path. Rules read and write it, and DVC tracks it."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import store
from glif_pipeline.pipeline.job import PLACES, RECORD, RESULTS, STAGES, WORK, Job


def published(project: Path = Path()) -> dict[Path, dict[str, Any]]:
    """Each of our folders in results/, with its record."""
    found = {}
    # In layout 1 each stage had a folder of its own, and a record did not name its stage.
    for top in STAGES:
        for folder, _, files in os.walk(project / RESULTS / top):
            if RECORD in files and (record := store.record_of(Path(folder))):
                found[Path(folder)] = {"stage": top} | record
    return found


def stored_as(record: dict[str, Any]) -> Path:
    return WORK / Path(record["stage"]).name / Path(record["job"]).name


def adopt(whole: dict[Path, dict[str, Any]]) -> None:
    """Take into work/ what DVC has put into results/."""
    for folder, record in whole.items():
        own = store.intact(stored_as(record))
        if own is None or own["outputs"] != record["outputs"]:
            store.copy(folder, stored_as(record))


def order_times(current: Iterable[Job], records: dict[Path, dict[str, Any]]) -> None:
    """Make no current file older than its inputs: a checkout loses the times, and Snakemake goes by them."""
    newest: dict[Path, int] = {}
    for job in current:
        files = [job.place / name for name in records[job.place]["outputs"]]
        outside = [*map(Path, job.files)]
        outside += [
            path for other in job.inputs.values() if other.stage not in PLACES for path in other.place.glob("*")
        ]
        inputs = [*(newest.get(other.place, 0) for other in job.inputs.values()), *map(_time, outside)]
        if min(map(_time, files)) < (needed := max(inputs, default=0)):
            for path in files:
                os.utime(path, ns=(needed, needed))
        newest[job.place] = max(map(_time, files))


def backdate(folder: Path, record: dict[str, Any], before: int) -> None:
    """A file dated in the future, as from another time zone, would never look outdated to Snakemake."""
    for path in (folder / name for name in record["outputs"]):
        if path.exists() and _time(path) >= before:
            os.utime(path, (1, 1))


def _time(path: Path) -> int:
    return path.stat().st_mtime_ns


def prune(folders: Collection[str], planned: Collection[Path]) -> list[Path]:
    """Delete from these folders of results/ what the study no longer has. work/ keeps it."""
    superseded = [place for place in published() if place not in planned and place.parts[1] in folders]
    for place in superseded:
        store.remove(place, up_to=RESULTS)
    return superseded


def restore(before: dict[Path, dict[str, Any]]) -> None:
    """Put back an earlier content of results/."""
    for place in published().keys() - before.keys():
        store.remove(place, up_to=RESULTS)
    for place, record in before.items():
        if (store.intact(place) or {}).get("job") != record["job"]:
            store.copy(stored_as(record), place)
