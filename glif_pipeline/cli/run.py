"""`glif run`: turn the options into overrides, and start the workflow that the package carries."""

import json
import os
import sys
from argparse import Namespace
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from glif_pipeline.counterfactuals.spec import CHOICES, with_absolute_paths
from glif_pipeline.pipeline import fingerprints
from glif_pipeline.pipeline.job import PRIVATE
from glif_pipeline.pipeline.store import write_atomically
from glif_pipeline.pipeline.terminal import OUT_VARIABLE
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import PROJECT, read_params
from glif_pipeline.settings.load import load, merged, study_name
from glif_pipeline.settings.methods import methods_to_run

_COLUMNS = ("text", "label", "group", "split", "threshold", "unlabelled", "keep_labels", "positive")


def main(options: Namespace) -> None:
    changes = overrides(options)
    settings = load(options.out, changes)
    methods_to_run(settings.study.methods, settings.methods, options.out)
    if options.cores is not None and options.cores < 1:
        raise GlifError("--cores must be at least 1.")
    # A file, so that no name of a user's passes through a shell on its way to a cluster.
    request = PRIVATE / "requests" / f"{fingerprints.of_value(changes)[:16]}.json"
    write_atomically(options.out / request, json.dumps(changes))
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(PROJECT / "workflow" / "Snakefile")]
    command += ["--configfile", str(request), "--workflow-profile", "none", *_default_flags()]
    command += ["--cores", str(options.cores or "all"), "--quiet", "rules", "progress", "host"]
    if options.profile:
        command += ["--profile", str(_profile(options.profile, options.out))]
    if options.out.resolve() != Path.cwd().resolve():
        os.environ[OUT_VARIABLE] = str(options.out)
    os.chdir(options.out)
    os.execv(sys.executable, command)


def _default_flags() -> list[str]:
    """The default profile as flags, because Snakemake announces a profile even when told to be quiet."""
    flags = []
    for key, value in read_params(PROJECT / "profiles" / "default" / "profile.yaml").items():
        flags += [f"--{key}", *([] if value is True else value if isinstance(value, list) else [value])]
    return flags


def _profile(name: str, out: Path) -> Path:
    """The project's own profile of this name comes before the package's."""
    for folder in (Path(name), out / "profiles" / name, PROJECT / "profiles" / name):
        if folder.is_dir():
            return folder.resolve()
    raise GlifError(f"There is no profile {name}. Give `slurm`, or the folder of a Snakemake profile.")


def overrides(options: Namespace) -> dict[str, Any]:
    changes = {key: value for key in ("study", "seeds", "encoder") if (value := getattr(options, key)) is not None}
    lists = {"methods": options.methods} if options.methods is not None else {}
    given = {key: getattr(options, key) for key in (*_COLUMNS, "swap") if getattr(options, key) is not None}
    if options.data is None and given:
        raise GlifError(f"--{next(iter(given))} describes your own data, so it needs --data.")
    if options.data is not None:
        if missing := [f"--{key}" for key in ("text", "label", "swap") if key not in given]:
            choices = f" ({CHOICES})" * ("swap" not in given)
            raise GlifError(f"--data also needs {' and '.join(missing)}{choices}.")
        if not options.data.is_file():
            raise GlifError(f"There is no file {options.data}.")
        name = options.data.name.lstrip(".").partition(".")[0]
        block = {key: None for key in (*_COLUMNS, "rows")} | given
        block |= {"source": "file", "files": [str(options.data.resolve())]}
        changes.setdefault("study", "custom")
        changes["datasets"], lists["datasets"] = {name: block}, [name]
    for change in map(_parsed, options.set):
        # These two keys name both a block of settings and a study's list.
        listed = any(key in ("methods", "datasets") and not isinstance(value, dict) for key, value in change.items())
        lists, changes = (lists | change, changes) if listed else (lists, merged(changes, change))
    if lists:
        changes = merged(changes, {"studies": {study_name(options.out, changes): lists}})
    # The run starts in another folder, so paths that were typed here are made absolute.
    if "encoder" in changes:
        changes["encoder"] = _absolute(changes["encoder"])
    for block in changes["datasets"].values() if isinstance(changes.get("datasets"), dict) else ():
        if isinstance(block, dict) and isinstance(block.get("swap"), str):
            block["swap"] = with_absolute_paths(block["swap"])
        if isinstance(block, dict) and isinstance(block.get("files"), list):
            block["files"] = list(map(_absolute, block["files"]))
    return changes


def _parsed(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    try:
        value = json.loads(json.dumps(yaml.safe_load(text), default=str))
    except yaml.YAMLError:
        equals = ""
    if not equals:
        raise GlifError(
            f"--set takes KEY=VALUE, such as methods.clp.weight=3 or methods.clp.weight=[1,3]: {assignment}"
        )
    return reduce(lambda inner, part: {part: inner}, reversed(key.strip().split(".")), value)


def _absolute(name: Any) -> Any:
    return str(Path(name).resolve()) if isinstance(name, str) and Path(name).exists() else name
