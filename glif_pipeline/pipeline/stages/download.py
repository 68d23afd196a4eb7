"""Download a data set from the hub."""

from pathlib import Path

from glif_pipeline.data.download import download
from glif_pipeline.data.sources import HUB_SETS
from glif_pipeline.pipeline.job import Task


def run(task: Task) -> None:
    source = HUB_SETS[task.settings["source"]]
    download(source, task.out, by_hand=Path(task.hints.by_hand), verify=task.settings["verify"])
