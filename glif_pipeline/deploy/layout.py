"""The files of an exported model."""

import json
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError

FORMAT_VERSION = 2
DESCRIPTION = "glif.json"
#: Of a network on a frozen encoder. A tuned model has a Hugging Face classifier's files in their place.
WEIGHTS, ENCODER = "classifier.safetensors", "encoder"


def read_description(folder: Path) -> dict[str, Any]:
    """Empty for a model that is not an export."""
    if not (folder / DESCRIPTION).exists() and not (folder / WEIGHTS).exists():
        return {}
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        known = 1 <= description["format_version"] <= FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise not_whole(folder, error) from None
    if not known:
        raise GlifError(
            f"{folder} cannot be opened: its format is {description['format_version']}, and this release reads "
            f"formats up to {FORMAT_VERSION}. Upgrade glif_pipeline."
        )
    return description


def not_whole(folder: Path, error: Exception) -> GlifError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return GlifError(f"{folder} is not a whole model from `glif export`: {cause}")
