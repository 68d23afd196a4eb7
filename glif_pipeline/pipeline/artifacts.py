"""How a corpus and its features lie on disk."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from glif_pipeline.data.corpus import Card, Corpus, View
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json
from glif_pipeline.runtime.errors import GlifError

_TABLES = ("rows", "pairs", "mentions", "checks")


def save_corpus(corpus: Corpus, inputs: pd.DataFrame, folder: Path) -> None:
    for name in _TABLES:
        getattr(corpus, name).to_parquet(folder / f"{name}.parquet")
    # A table without columns would lose its length.
    corpus.annotations.assign(_row=True).to_parquet(folder / "annotations.parquet")
    inputs.to_parquet(folder / "inputs.parquet", compression="zstd", row_group_size=65536)
    write_json(folder / "card.json", asdict(corpus.card))


def load_corpus(folder: Path) -> Corpus:
    rows, pairs, mentions, checks = (pd.read_parquet(folder / f"{name}.parquet") for name in _TABLES)
    annotations = pd.read_parquet(folder / "annotations.parquet").drop(columns="_row")
    return Corpus(rows, pairs, mentions, annotations, Card(**read_json(folder / "card.json")), checks)


def load_inputs(folder: Path, column: str) -> pd.Series:
    """The `text` or `tokens` of each input, kept in Arrow's compact form."""
    return pd.read_parquet(folder / "inputs.parquet", columns=[column], dtype_backend="pyarrow")[column]


def load_view(task: Task) -> View:
    return View.of(load_corpus(task.inputs["prepare"]), task.settings["seed"], task.settings["training_share"])


def chosen(task: Task) -> Path:
    """The folder of the candidate that the task's `select` input picked."""
    return task.inputs_named("candidate/")[read_json(task.inputs["select"] / "choice.json")["chosen"]]


class Shards:
    """Memory-mapped features. Input i is row i // shards of shard i % shards, which balances the shards."""

    def __init__(self, folders: Sequence[Path]) -> None:
        if len({read_json(folder / RECORD)["precision"] for folder in folders}) > 1:
            raise GlifError("The features were made in different precisions. Make them again: snakemake -R embed_shard")
        self._files = [folder / "features.npy" for folder in folders]

    def __getitem__(self, inputs: np.ndarray) -> np.ndarray:
        rows, shards = np.divmod(inputs, len(self._files))
        result = None
        for number, file in enumerate(self._files):
            # Mapped anew each time, so that pages already read do not count against the job's memory.
            shard = np.load(file, mmap_mode="r")
            result = np.empty((len(inputs), shard.shape[1]), np.float32) if result is None else result
            result[shards == number] = shard[rows[shards == number]]
        assert result is not None
        return result
