"""work/, which keeps every result under its key."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from glif_pipeline.pipeline import fingerprints
from glif_pipeline.pipeline.job import PLACES, PRIVATE, RECORD
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError

#: The real project. It differs from the working directory in a temporary DVC experiment.
HOME = Path(os.environ["DVC_ROOT"]) if ".dvc" in Path.cwd().parts and "DVC_ROOT" in os.environ else Path()
SCRATCH = PRIVATE / "scratch"
DISK_FULL = "The disk is full. Free some space and run the same command: finished work is kept."


def lock() -> FileLock:
    """An operating-system lock, so a killed run leaves none behind. It lasts as long as the returned object."""
    PRIVATE.mkdir(parents=True, exist_ok=True)
    held = FileLock(PRIVATE / "lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise GlifError(f"Another run is at work in {Path.cwd()}. Wait for it, or use another folder.") from None
    return held


def is_disk_full(error: object) -> bool:
    """By its text, as Arrow, safetensors and shutil wrap the system's error in their own."""
    short_write = re.search(r"\d+ requested and \d+ written", str(error))  # NumPy's words for it.
    return bool(short_write) or any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))


def scratch_path() -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / uuid.uuid4().hex


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (temporary := path.with_name(f".{uuid.uuid4().hex}")).write_text(text, encoding="utf-8")
    temporary.replace(path)


def record_of(folder: Path) -> dict[str, Any] | None:
    record = ownership.read_record(folder, RECORD)
    return record if record and "job" in record else None


def intact(folder: Path) -> dict[str, Any] | None:
    """The record of a folder that has all its files, at their sizes."""
    if (record := record_of(folder)) is not None:
        with suppress(OSError):
            if all((folder / name).stat().st_size == stamp["bytes"] for name, stamp in record["outputs"].items()):
                return record
    return None


def unedited(folder: Path, record: dict[str, Any]) -> bool:
    """Whether all files are as recorded. Only those touched since the last check are read again."""
    files = {folder / name: stamp for name, stamp in record["outputs"].items()}
    try:
        checked = (folder / RECORD).stat().st_mtime_ns
        touched = [path for path in files if path.stat().st_ctime_ns >= checked]
    except OSError:
        return False
    if not all(ownership.unchanged(path, files[path]) for path in touched):
        return False
    if touched:
        with suppress(OSError):
            (folder / RECORD).touch()
    return True


def made_from(records: Iterable[dict[str, Any]]) -> str:
    """A hash of these inputs' files. Their keys do not tell it: a forced job may give other numbers on a GPU."""
    return fingerprints.of_value([record["outputs"] for record in records if record["stage"] in PLACES])


def copy(source: Path, target: Path) -> None:
    """A result's own files, and never as links, which would let an edit of one folder reach the other."""
    draft = scratch_path()
    for name in (RECORD, *ownership.listed(source, RECORD)):
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, draft / name)
    ownership.install(draft, target, RECORD)
    shutil.rmtree(draft)


def remove(folder: Path, *, up_to: Path) -> None:
    """A result's own files, and the folders that this leaves empty."""
    ownership.release(folder, RECORD)
    with suppress(OSError):
        while folder != up_to:
            folder.rmdir()
            folder = folder.parent
