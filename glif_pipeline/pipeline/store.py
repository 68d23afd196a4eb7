"""The two trees. Snakemake fills work/, which keeps every result; DVC owns results/, the current ones."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from glif_pipeline.pipeline import fingerprints
from glif_pipeline.pipeline.job import RECORD, RESULTS, WORK, Job, read_json
from glif_pipeline.runtime.errors import GlifError

#: The real project. It differs from the working directory in a temporary DVC experiment.
HOME = Path(os.environ["DVC_ROOT"]) if ".dvc" in Path.cwd().parts and "DVC_ROOT" in os.environ else Path()
#: Downloads are left out: they can be had again, and their licences may not allow sharing.
PUBLISHED = ("prepare", "finetune", "embed", "rewrite", "train", "smooth", "select", "evaluate")
#: Stages with one job, whose files stand directly in results/<stage>.
SINGLE = ("report", "theory")
STAGES = ("fetch", "download", "generate", *PUBLISHED, *SINGLE)
SCRATCH = WORK / "scratch"
DISK_FULL = "The disk is full. Free some space and run the same command: finished work is kept."


def lock() -> FileLock:
    """An operating-system lock, so a killed run leaves none behind. It lasts as long as the returned object."""
    WORK.mkdir(exist_ok=True)
    held = FileLock(WORK / "lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise GlifError(f"Another run is at work in {Path.cwd()}. Wait for it, or use another folder.") from None
    return held


def is_disk_full(error: object) -> bool:
    """By its text, as Arrow, safetensors and shutil wrap the system's error in their own."""
    short_write = re.search(r"\d+ requested and \d+ written", str(error))  # NumPy's words for it.
    return bool(short_write) or any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))


def sweep() -> None:
    """Delete what a killed run was writing or deleting."""
    remove(SCRATCH)
    for parent in (WORK, RESULTS, *(root / stage for root in (WORK, RESULTS) for stage in STAGES)):
        for folder in parent.glob("." + "[0-9a-f]" * 32):
            shutil.rmtree(folder, ignore_errors=True)


def scratch_path() -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / uuid.uuid4().hex


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (temporary := path.with_name(f".{uuid.uuid4().hex}")).write_text(text, encoding="utf-8")
    temporary.replace(path)


def record_of(folder: Path) -> dict[str, Any] | None:
    try:
        record = read_json(folder / RECORD)
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and {"job", "outputs"} <= record.keys() else None


def intact(folder: Path, *, checksums: bool = False) -> bool:
    if (record := record_of(folder)) is None:
        return False
    return all(
        (path := folder / name).is_file()
        and path.stat().st_size == file["bytes"]
        and (not checksums or fingerprints.of_file(path) == file["sha256"])
        for name, file in record["outputs"].items()
    )


def remove(folder: Path) -> None:
    """Renamed first, so that no half-deleted folder is ever seen under its name."""
    if folder.exists():
        shutil.rmtree(shutil.move(folder, folder.with_name(f".{uuid.uuid4().hex}")), ignore_errors=True)


def install(finished: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    remove(folder)
    shutil.move(finished, folder)


def mirror(source: Path, target: Path, *, link: bool = True) -> None:
    def place(file: str, to: str) -> None:
        try:
            (os.link if link else shutil.copyfile)(Path(file).resolve(), to)
        except OSError:  # Another disk, or one without hard links.
            shutil.copyfile(file, to)

    install(shutil.copytree(source, scratch_path(), copy_function=place), target)


def published(root: Path = Path()) -> Iterable[tuple[str, Path]]:
    """Each of our folders in results/, with its stage. Whatever else a user keeps there is left alone."""
    for stage in (*PUBLISHED, *SINGLE):
        for folder in [root / RESULTS / stage] if stage in SINGLE else sorted((root / RESULTS / stage).glob("*")):
            if record_of(folder) is not None:
                yield stage, folder


def adopt(jobs: Iterable[Job]) -> None:
    """Take into work/ what DVC has put into results/, and make the markers say which jobs are finished."""
    for stage, folder in published():
        name = read_json(folder / RECORD)["job"]
        own = WORK / stage / Path(name).name
        if not intact(own) and intact(folder, checksums=True):
            mirror(folder, own, link=stage not in SINGLE)
    for job in jobs:
        if not intact(job.folder) and intact(HOME / job.folder):
            mirror(HOME / job.folder, job.folder)
        if not intact(job.folder):
            job.marker.unlink(missing_ok=True)
        elif not job.marker.exists():
            job.marker.parent.mkdir(parents=True, exist_ok=True)
            job.marker.touch()


def check_results_are_ours() -> None:
    for stage in SINGLE:
        folder = RESULTS / stage
        if record_of(folder) is None and any(folder.glob("*")) and not (WORK / stage).exists():
            raise GlifError(f"{folder.resolve()} holds files from elsewhere. Move them, or use another folder.")


def publish(last: Job, jobs: Iterable[Job]) -> None:
    """Make results/ hold exactly these jobs. The report goes first and comes last, so it is never stale."""
    front = RESULTS / last.stage
    current = (record_of(front) or {}).get("job") == last.name and intact(front, checksums=True)
    if not current:
        remove(front)
    if wanted := {RESULTS / job.stage / job.name: job for job in jobs if job.stage in PUBLISHED}:
        for stage, folder in list(published()):
            if stage in PUBLISHED and folder not in wanted:
                remove(folder)
        for folder, job in wanted.items():
            if not intact(folder):
                mirror(job.folder, folder)
    if not current:
        # A copy, as people edit and re-save reports, and that must not reach work/.
        mirror(last.folder, front, link=False)
