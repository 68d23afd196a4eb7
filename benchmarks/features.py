"""The other steps, at one size and at ten times that. They use the smallest encoder, which would else hide them."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import table
from benchmarks.measure import heading, row
from benchmarks.pipeline import seconds, work_seconds
from glif_pipeline import Encoder, FairMetric, TextClassifier, audit, smooth
from glif_pipeline.counterfactuals.dixon import DixonSwap
from glif_pipeline.data.labelled import Columns, read_labelled
from glif_pipeline.pipeline.job import RECORD, read_json
from glif_pipeline.pipeline.tracking import sync
from glif_pipeline.tables.reading import write_table

_TINY = "google/bert_uncased_L-2_H-128_A-2"
_ROWS = 2000


def _took(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def _times(rows: int, folder: Path) -> dict[str, float]:
    frame: pd.DataFrame = table("toxicity").head(rows).assign(score=np.random.default_rng(0).random(rows))
    texts, times, scheme = frame["text"].tolist(), {}, DixonSwap()
    for suffix in ("csv", "jsonl", "xlsx", "parquet"):
        write_table(frame, path := folder / f"data.{suffix}")
        times[f"read {suffix}"] = _took(read_labelled, path, Columns("text", "toxic"))
    times["make all 50 swaps"] = _took(list, (scheme.swaps(t, scheme.targets) for t in texts if scheme.held(t)))

    data, swap, model = (path, "--text", "text"), ("--swap", "dixon"), folder / "model"
    small = "--methods", "clp,glif", "--seeds", 1, "--set", "steps=50", "--encoder", _TINY
    seconds("glif", "run", "--data", *data, "--label", "toxic", *swap, *small, "--out", folder)
    for stage in ("prepare", "evaluate", "report"):
        times[f"stage {stage}"] = sum(work_seconds(read_json(job)) for job in folder.glob(f"work/{stage}/*/{RECORD}"))
    (folder / "mlflow.db").unlink()
    with chdir(folder):
        program = f"from {sync.__module__} import sync; sync({str(next(Path().glob('work/report/*')))!r})"
        times["MLflow sync into a new store"] = seconds(Path(sys.executable).name, "-c", program)
    times["`glif export`"] = seconds("glif", "export", "--method", "clp", "--to", model, "--out", folder)
    times["`glif predict`"] = seconds("glif", "predict", model, *data, "--to", folder / "out.csv")
    times["`glif audit`"] = seconds("glif", "audit", model, *data, *swap)
    scores = "--scores", "score", "--encoder", _TINY, "--to", folder / "out.csv"
    times["`glif smooth`"] = seconds("glif", "smooth", *data, *swap, *scores)

    classifier, encoder = TextClassifier(model), Encoder(_TINY)
    times["`TextClassifier.predict`"] = _took(classifier.predict, texts)
    times["`audit`"] = _took(audit, classifier, texts, scheme)
    holders = [index for index, text in enumerate(texts) if scheme.held(text)][:200]
    x, swapped = encoder.encode(texts), encoder.encode(scheme.swaps(texts[i], [i % 50])[0] for i in holders)
    metric = FairMetric.from_pairs(x[holders], swapped)
    threshold = float(metric.squared_distance(x[holders], swapped).quantile(0.98))
    times["`smooth`"] = _took(smooth, frame["score"].to_numpy(), x, metric, threshold=threshold)
    return times


def run() -> None:
    found = []
    for rows in (_ROWS, 10 * _ROWS):
        with tempfile.TemporaryDirectory() as folder:
            found.append(_times(rows, Path(folder)))
    heading("step", f"{_ROWS:,} comments, s", f"{10 * _ROWS:,} comments, s", "growth")
    for name, small in found[0].items():
        row(name, f"{small:.2g}", f"{found[1][name]:.3g}", f"{found[1][name] / small:.1f}×")
