"""One precision for all features that are used together, also where `auto` differs from node to node."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress

from glif_pipeline.pipeline import store
from glif_pipeline.pipeline.job import PRIVATE

_PINS = PRIVATE / "precision"


def pin(stored: Mapping[str, str]) -> None:
    """At the start of a run: the precision of each set of features that is partly or wholly there."""
    shutil.rmtree(_PINS, ignore_errors=True)
    for features, precision in stored.items():
        store.write_atomically(_PINS / features, precision)


def agreed(features: str, native: str) -> str:
    """The first job to ask decides."""
    (mine := store.scratch_path()).write_text(native)
    _PINS.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        os.link(mine, _PINS / features)  # Whole or not at all, on NFS too.
    mine.unlink()
    return (_PINS / features).read_text()
