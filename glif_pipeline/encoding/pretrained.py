"""Load transformers' objects from a folder, quietly and with a clear error."""

from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError


def load(auto_class: str, folder: Path, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, auto_class).from_pretrained(folder, local_files_only=True, **options)
    except (OSError, ValueError) as error:
        raise GlifError(f"{folder} does not hold a model that transformers can load: {error}") from error
