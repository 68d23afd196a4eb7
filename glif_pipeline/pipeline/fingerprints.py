"""Content hashes of files, of settings, and of the code that a job runs."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import PACKAGE

# A project's own methods are the package `methods` in its folder.
_ROOTS = {"glif_pipeline": PACKAGE.parent, "methods": Path()}
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)|import[ \t]+([\w.]+))", re.MULTILINE
)
_DATA_FILE = re.compile(r"[\w-]+\.(?:yaml|html|css|j2|txt)\b")


def of_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def of_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise GlifError(f"Cannot read {path}: {error.strerror}.") from None


def of_code(modules: Iterable[str]) -> str:
    """Covers these modules, all of the project's that they import, and the data files that those name."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in digests:
            digests[module], imports = _read(module)
            waiting += imports
    return of_value(digests)


def forget_code() -> None:
    _read.cache_clear()


def _path(module: str) -> Path | None:
    root = _ROOTS.get(module.partition(".")[0])
    path = root / f"{module.replace('.', '/')}.py" if root is not None else None
    return path if path is not None and path.is_file() else None


@cache
def _read(module: str) -> tuple[str, list[str]]:
    if (path := _path(module)) is None:
        raise GlifError(f"The source file of {module} is missing.")
    source = path.read_text(encoding="utf-8")
    imports = []
    for origin, names, plain in _IMPORT.findall(source):
        origin = module.rpartition(".")[0] + origin.rstrip(".") if origin.startswith(".") else origin or plain
        if origin.partition(".")[0] in _ROOTS:
            imports += [origin] if _path(origin) else [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
    data = [path.with_name(name) for name in sorted(set(_DATA_FILE.findall(source)))]
    digest = of_value([source, [of_file(file) for file in data if file.is_file()]])
    return digest, [name for name in imports if _path(name)]
