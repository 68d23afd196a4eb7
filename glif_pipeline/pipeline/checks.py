"""Check every method's settings before any job starts. It runs in a worker, as it imports the methods."""

from typing import Any

from glif_pipeline.training.registry import build


def check(blocks: dict[str, dict[str, Any]]) -> None:
    for name, block in blocks.items():
        first = {key: values[0] for key, values in block["values"].items()}
        changes = [{key: value} for key, values in block["values"].items() for value in values[1:]]
        for change in [{}, *changes]:
            build(block["module"], first | change, f"methods.{name}")
