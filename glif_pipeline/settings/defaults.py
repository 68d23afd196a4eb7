"""The project files that the package carries, and its default settings."""

from pathlib import Path
from typing import Any

import yaml

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.source_files import PACKAGE

#: Holds params.yaml, dvc.yaml, workflow/ and profiles/: the checkout, or the wheel's copy of them.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent


def read_params(path: Path = PROJECT / "params.yaml") -> dict[str, Any]:
    try:
        params = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise GlifError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(params, dict):
        raise GlifError(f"{path} must hold named settings.")
    return params
