"""The one rule for what may be deleted, overwritten or uploaded: only what we can show that we made.

A folder that we write holds a record, which lists our files with their checksums. A listed file that is unchanged
is ours. One that a user has edited is kept under another name. Any other file is never touched.
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypedDict

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log

#: The record of a model's folder. A write replaces all that its record lists, so each kind of output has its own.
MANIFEST = ".glif-files"


class Stamp(TypedDict):
    bytes: int
    sha256: str


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise GlifError(f"Cannot read {path}: {error.strerror}.") from None


def stamps(folder: Path, record: str = MANIFEST) -> dict[str, Stamp]:
    """For a record's `outputs`: every file of a folder that we have just written."""
    return _stamps(folder, (path for path in sorted(folder.rglob("*")) if path.is_file() and path != folder / record))


def _stamps(folder: Path, files: Iterable[Path]) -> dict[str, Stamp]:
    return {str(path.relative_to(folder)): {"bytes": path.stat().st_size, "sha256": checksum(path)} for path in files}


def write_record(folder: Path, files: Iterable[Path], record: str = MANIFEST) -> None:
    (folder / record).write_text(json.dumps({"outputs": _stamps(folder, files)}, indent=1), encoding="utf-8")


def read_record(folder: Path, record: str = MANIFEST) -> dict[str, Any] | None:
    try:
        found = json.loads((folder / record).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(found, dict) or not isinstance(found.get("outputs"), dict):
        return None
    # A record may come from someone else, and must not speak for files outside its folder.
    escapes = any(Path(name).is_absolute() or ".." in Path(name).parts for name in found["outputs"])
    return None if escapes else found


def listed(folder: Path, record: str = MANIFEST) -> dict[str, Stamp]:
    return (read_record(folder, record) or {}).get("outputs", {})


def unchanged(path: Path, stamp: Stamp) -> bool:
    return path.is_file() and path.stat().st_size == stamp["bytes"] and checksum(path) == stamp["sha256"]


def check_free(folder: Path, names: Iterable[str], record: str = MANIFEST) -> None:
    """Refuse, before any long work, to write these names into `folder` over someone else's files."""
    if folder.exists() and not folder.is_dir():
        raise GlifError(f"{folder} is a file, and a folder is needed there. Choose another name.")
    ours = {*listed(folder, record), *([record] if read_record(folder, record) else [])}
    for name in (*names, record):
        if name not in ours and (folder / name).exists():
            raise GlifError(
                f"{(folder / name).absolute()} was not made by glif, and would be overwritten. "
                "Move it, or use another folder."
            )


def keep_edits(folder: Path, files: Mapping[str, Stamp]) -> None:
    """Rename those of our files that a user has edited, so that they are no longer in our way."""
    for name, stamp in files.items():
        if (path := folder / name).is_file() and not unchanged(path, stamp):
            names = (path.with_name(f"{path.stem}.edited{number or ''}{path.suffix}") for number in count())
            kept = path.rename(next(free for free in names if not free.exists()))
            log.warning("%s had been edited, and is kept as %s.", path, kept.name)


def release(folder: Path, record: str = MANIFEST) -> None:
    """Delete our files in `folder`, and the folders inside it that this leaves empty."""
    if (found := read_record(folder, record)) is None:
        return
    keep_edits(folder, found["outputs"])
    for name in found["outputs"]:
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
    (folder / record).unlink()


def install(draft: Path, folder: Path, record: str = MANIFEST) -> None:
    """Move a finished draft's files into `folder`, in place of ours. A draft without a record is given one.

    The old files all go before a new one comes, so a kill leaves an incomplete folder and never a mixed one.
    """
    if not (draft / record).exists():
        write_record(draft, [path for path in sorted(draft.rglob("*")) if path.is_file()], record)
    names = listed(draft, record)
    check_free(folder, names, record)
    release(folder, record)
    for name in (record, *names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)


@contextmanager
def drafting(folder: Path, record: str = MANIFEST) -> Iterator[Path]:
    """An empty folder to write into. If all goes well, its files replace ours in `folder`."""
    check_free(folder, [], record)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".glif-") as draft:
        yield Path(draft)
        install(Path(draft), folder, record)


def check_not_input(target: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse to write over a command's input: a file under any of its names, or a file in a model's folder."""
    if not target.exists():
        return
    for source in (Path(name) for name in inputs if name):
        if source.exists() and any(map(source.samefile, [target, *target.resolve().parents])):
            raise GlifError(f"{target} is an input of this command, and would be overwritten. Choose another name.")
