"""Content hashes of settings, and of the code that a job runs."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.ownership import checksum
from glif_pipeline.runtime.source_files import PACKAGE, Source, module_file, read_source

_OWN_METHODS = Path("methods")
_MODULE = re.compile(r"\w{1,80}(\.\w{1,80})*", re.ASCII)


def of_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def of_code(modules: Iterable[str]) -> str:
    """Covers these modules, all of the package's and the project's that they import, and their data files."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in digests:
            digests[module], imports = _read(module)
            waiting += imports
    return of_value(digests)


def forget_code() -> None:
    _read.cache_clear()


@cache
def _read(module: str) -> tuple[str, list[str]]:
    if (path := module_file(module)) is None:
        raise GlifError(f"The source file of {module} is missing.")
    source = read_source(module, path)
    if path.is_relative_to(PACKAGE):
        imports = {name for name in source.imports if name.startswith(f"{PACKAGE.name}.")}
        data = _data_beside(path, source.strings)
    else:
        imports = _may_import(module, source)
        here = (Path(name) for name in source.strings if os.path.isfile(name))  # noqa: PTH113 (any string is safe)
        # A project's code may also build a file's name as it runs.
        data = {*_data_beside(path, source.strings), *_data_in(_OWN_METHODS), *here}
    digest = of_value([source.text, sorted((file.name, checksum(file)) for file in data)])
    return digest, [name for name in imports if name != PACKAGE.name and module_file(name)]


def _may_import(module: str, source: Source) -> set[str]:
    """Also by a name in a string, from the module's own folder, and the packages on the way."""
    names = {*source.imports, *filter(_MODULE.fullmatch, source.strings)}
    if package := module.rpartition(".")[0]:
        names |= {f"{package}.{name}" for name in names}
    return {name.rsplit(".", depth)[0] for name in (module, *names) for depth in range(name.count(".") + 1)}


def _data_beside(module: Path, strings: set[str]) -> set[Path]:
    """The files beside a module that it names, and those in the folders of data that it names."""
    named = {text.partition("/")[0] for text in strings}
    found = set()
    for path in (path for path in module.parent.iterdir() if path.name in named):
        if path.is_file():
            found.add(path)
        # Beside a project's top-level module lie results/ and work/, which no method should follow.
        elif module.parent != Path() and not (path / "__init__.py").exists():
            found |= _data_in(path)
    return found


def _data_in(folder: Path) -> set[Path]:
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and not path.name.endswith("~"))
    return {path for path in files if path.suffix not in (".py", ".pyc", ".md")}
