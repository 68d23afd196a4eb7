"""The commands and their Python calls, at one size and at ten times that.

They use the smallest encoder, which would else hide all other work.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.inputs import table
from benchmarks.measure import heading, row
from benchmarks.pipeline import seconds
from glif_pipeline import TextClassifier, audit, repair
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.tables.reading import write_table

_TINY = "google/bert_uncased_L-2_H-128_A-2"
_ROWS, _REPAIR_STEPS = 2000, 20


def _took(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def _times(rows: int, folder: Path) -> dict[str, float]:
    frame: pd.DataFrame = table("toxicity").head(rows).assign(score=np.random.default_rng(0).random(rows))
    texts, scheme = frame["text"].tolist(), scheme_of("identity")
    write_table(frame, path := folder / "data.csv")
    words = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, frame["toxic"])
    joblib.dump(words, stored := folder / "words.joblib")

    data, swap, model = (path, "--text", "text"), ("--swap", "identity"), folder / "model"
    small = "--encoder", _TINY, "--set", "tuning_steps=20"
    commands: dict[str, tuple[str | Path | int, ...]] = {
        "`glif swaps`": ("swaps", *data, *swap, "--to", folder / "swaps.csv"),
        "`glif run`": ("run", "--data", *data, "--label", "toxic", *swap, *small, "--out", folder),
        "`glif export`": ("export", "--method", "tuned", "--to", model, "--out", folder),
        "`glif predict`": ("predict", model, *data, "--to", folder / "predicted.csv"),
        "`glif audit`": ("audit", model, *data, *swap, "--out", folder / "audit"),
        "`glif audit` of TF-IDF": ("audit", stored, *data, *swap, "--out", folder / "audit"),
        "`glif smooth`": ("smooth", *data, *swap, "--scores", "score", "--encoder", _TINY, "--to", folder / "out.csv"),
    }
    times = {name: seconds("glif", *command) for name, command in commands.items()}
    # So short a repair may be no better, and then exits with 1.
    options = "--steps", _REPAIR_STEPS, "--to", folder / "fair"
    times["`glif repair`"] = seconds("glif", "repair", model, *data, *swap, *options, highest_status=1)

    times["`TextClassifier.predict`"] = _took(TextClassifier(model).predict, texts)
    times["`audit`"] = _took(audit, model, texts, scheme)
    times["`audit` of TF-IDF"] = _took(audit, words, texts, scheme)
    times["`repair`"] = _took(repair, model, texts, scheme, to=folder / "fair", steps=_REPAIR_STEPS)
    return times


def run() -> None:
    found = []
    for rows in (_ROWS, 10 * _ROWS):
        with tempfile.TemporaryDirectory() as folder:
            found.append(_times(rows, Path(folder)))
    heading("step", f"{_ROWS:,} comments, s", f"{10 * _ROWS:,} comments, s", "growth")
    for name, small in found[0].items():
        row(name, f"{small:.2g}", f"{found[1][name]:.3g}", f"{found[1][name] / small:.1f}×")
