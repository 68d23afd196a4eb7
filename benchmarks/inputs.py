"""The benchmarks' inputs: two tables of real text that the caller brings, and features cached from them."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.dixon import DixonSwap
from glif_pipeline.counterfactuals.gender_words import GenderWordSwap

MINILM, BERT = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased"
CACHE = Path("work/benchmarks")


def file(name: str) -> Path:
    return Path(os.environ["GLIF_BENCH_DATA"]).resolve() / f"{name}.parquet"


@cache
def table(name: str) -> pd.DataFrame:
    return pd.read_parquet(file(name)).drop_duplicates("text", ignore_index=True)


def _cached(name: str, source: str, texts: list[str], encoder: str) -> np.ndarray:
    from glif_pipeline import Encoder
    from glif_pipeline.runtime.ownership import checksum
    from glif_pipeline.training.scaler import Scaler

    if not (path := CACHE / f"{name}-{checksum(file(source))[:12]}.npy").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        features = Encoder(encoder).encode(texts)
        np.save(path, Scaler.fit(features)(features).numpy())
    return np.load(path)


def bios() -> dict[str, np.ndarray]:
    """MiniLM features of the biographies and of their swaps, with labels and groups."""
    rows, scheme = table("bios"), GenderWordSwap()
    swaps = [scheme.swaps(text, scheme.targets)[0] for text in rows["text"]]
    x, swapped = np.split(_cached("bios", "bios", [*rows["text"], *swaps], MINILM), 2)
    labels, groups = (pd.factorize(rows[column])[0] for column in ("profession", "gender"))
    return {"x": x, "swapped": swapped, "y": labels, "groups": groups}


def cliques() -> np.ndarray:
    """bert-base features [comments, 51, 768] of short comments, each followed by its 50 swaps."""
    rows, scheme = table("toxicity"), DixonSwap()
    texts = [text for text in rows["text"] if len(text) < 110 and scheme.held(text)][:400]
    families = [item for text in texts for item in (text, *scheme.swaps(text, scheme.targets))]
    return _cached("cliques", "toxicity", families, BERT).reshape(len(texts), 51, -1)
