"""Run one job, in a worker: write under a temporary name, record the provenance, and rename."""

import os
import platform
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import fingerprints, store
from glif_pipeline.pipeline.job import LAYOUT_VERSION, RECORD, Hints, Job, Task, read_json, write_json
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.source_files import PACKAGE

_LIBRARIES = (
    "glif_pipeline",
    "torch",
    "transformers",
    "geomloss",
    "numpy",
    "pandas",
    "scipy",
    "snakemake",
    "faker",
    "textblob",
)


def request(job: Job, threads: int) -> dict[str, Any]:
    """The arguments of `execute`."""
    return {
        "folder": str(job.folder),
        "settings": job.settings,
        "method": job.method,
        "hints": asdict(job.hints) | {"threads": threads},
        "inputs": {role: str(other.folder) for role, other in job.inputs.items()},
        "files": job.files,
        "modules": job.modules,
        "code": job.code,
    }


def execute(
    folder: str,
    settings: dict[str, Any],
    method: str,
    hints: dict[str, Any],
    inputs: dict[str, str],
    files: dict[str, str],
    modules: list[str],
    code: str,
) -> float:
    """Returns the seconds taken."""
    started, target = time.time(), Path(folder)
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak memory, which is the last job's.
    (out := store.scratch_path()).mkdir()
    (out / RECORD).touch()
    paths = {role: Path(path) for role, path in inputs.items()}
    task = Task(target.name, settings, paths, list(map(Path, files)), method, Hints(**hints), out, provenance={})
    try:
        # Before as well as after, or edited code could leave a checkpoint under the old code's name.
        _check_code(modules, code)
        stage = import_module(modules[0])
        imported = time.time()
        stage.run(task)
        _check_code(modules, code)
        check_files(files)
        if not (out / RECORD).exists():
            raise GlifError("A newer run has cleared this job's temporary files.")
        upstream = [read_json(path / RECORD) for path in paths.values()]
        sources = {name: source for record in upstream for name, source in record["sources"].items()}
        record = {
            "layout_version": LAYOUT_VERSION,
            "stage": target.parent.name,
            "job": task.name,
            "settings": settings,
            "method": method,
            "inputs": {role: f"{path.parent.name}/{path.name}" for role, path in paths.items()},
            "made_from": store.made_from(upstream),
            "sources": sources | task.provenance.pop("sources", {}),
            "code": {"hash": code, "commit": _commit()},
            "libraries": _libraries(),
            **task.provenance,
            "finished": time.time(),
            "seconds": round(time.time() - started, 3),
            "import_seconds": round(imported - started, 3),
            "peak_memory_mb": _peak_memory_mb(),
            "outputs": ownership.stamps(out, RECORD),
        }
        write_json(out / RECORD, record)
        ownership.install(out, target, RECORD)
        shutil.rmtree(task.checkpoints, ignore_errors=True)
    finally:
        shutil.rmtree(out, ignore_errors=True)
    return time.time() - started


def check_files(files: Mapping[str, str]) -> None:
    for path, digest in files.items():
        if ownership.checksum(Path(path)) != digest:
            raise GlifError(f"{path} was edited during the run. Run the same command again.")


def _check_code(modules: list[str], code: str) -> None:
    fingerprints.forget_code()
    if fingerprints.of_code(modules) != code:
        raise GlifError("The code was edited during the run. Run the same command again.")


def _peak_memory_mb() -> int:
    with suppress(OSError, IndexError):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1024**2 if sys.platform == "darwin" else 1024)


@cache
def _libraries() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in _LIBRARIES}


@cache
def _commit() -> str | None:
    if not (PACKAGE.parent / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
    environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
    found = subprocess.run(command, cwd=PACKAGE.parent, env=environment, capture_output=True, text=True, check=False)
    return found.stdout.strip() or None
