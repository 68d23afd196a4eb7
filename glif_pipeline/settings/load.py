"""Settings in three layers: the package's defaults, the project's params.yaml, and the command line."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings import schema
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.validation import unknown, validate

_BLOCKS = {
    "splits": schema.Splits,
    "swaps": schema.Swaps,
    "encoding": schema.Encoding,
    "finetuning": schema.Finetuning,
    "training": schema.Optimisation,
    "selection": schema.Selection,
    "evaluation": schema.Evaluation,
    "compute": schema.Compute,
}
_NAMED = ("studies", "datasets", "methods")
#: On the command line these stand for `studies.<the study>.<key>`.
_SHORTHANDS = [field.name for field in fields(schema.Study)]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _stored(project: Path) -> dict[str, Any]:
    file = project / "params.yaml"
    own = read_params(file) if file.exists() else {}
    stored = merged(read_params(), own)
    _check_top_level(stored, f" in {file.resolve()}")
    # A data set of the project's must not inherit fields from a default one that has its name.
    stored["datasets"] |= own.get("datasets", {})
    return stored


def study_name(project: Path, overrides: Mapping[str, Any]) -> str:
    stored = _stored(project)
    if (name := str(overrides.get("study", stored["study"]))) not in stored["studies"]:
        raise unknown("study", name, stored["studies"])
    return name


def load(project: Path, overrides: Mapping[str, Any]) -> schema.Settings:
    stored, name = _stored(project), study_name(project, overrides)
    short = {k: v for k, v in overrides.items() if k in _SHORTHANDS and not isinstance(v, Mapping)}
    changes = {key: value for key, value in overrides.items() if key not in short and key != "study"}
    changes = merged(changes, {"studies": {name: short}})
    params = merged(stored, changes)
    _check_top_level(params, "")

    studies = {key: validate(schema.Study, block, f"studies.{key}") for key, block in params["studies"].items()}
    datasets = {key: validate(schema.Dataset, block, f"datasets.{key}") for key, block in params["datasets"].items()}
    if not studies[name].datasets:
        raise GlifError(f"The study '{name}' has no data. Give --data, or list some in studies.{name}.datasets.")
    for dataset in studies[name].datasets:
        if dataset not in datasets:
            raise unknown("data set", dataset, datasets)
    before = dict(flattened(stored))
    return schema.Settings(
        name=name,
        study=studies[name],
        datasets={key: datasets[key] for key in studies[name].datasets},
        methods=params["methods"],
        overrides={key: value for key, value in flattened(changes) if before.get(key) != value},
        **{key: validate(kind, params[key], key) for key, kind in _BLOCKS.items()},  # type: ignore[arg-type]
    )


def _check_top_level(params: Mapping[str, Any], where: str) -> None:
    known = ["study", *_NAMED, *_BLOCKS]
    for key, value in params.items():
        if key not in known:
            raise unknown(f"setting{where}", str(key), known if where else dict.fromkeys([*known, *_SHORTHANDS]))
        if key != "study" and not isinstance(value, Mapping):
            raise GlifError(f"{key}{where} must be a block of settings, not {value!r}.")
    if misplaced := [key for key in params["training"] if key in _SHORTHANDS]:
        raise GlifError(
            f"Unknown setting 'training.{misplaced[0]}'. Each study has its own: set studies.<name>.{misplaced[0]}, "
            f"or just {misplaced[0]} on the command line."
        )
