"""The default run on the comments, against one epoch of the usual fp32 loop, and then with nothing to do."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.inputs import file
from benchmarks.measure import heading, row
from benchmarks.tuning import usual_epoch
from glif_pipeline.pipeline.job import RECORD, read_json


def seconds(*command: str | Path | int, highest_status: int = 0) -> float:
    arguments, start = (
        [str(Path(sys.executable).with_name(str(command[0]))), *map(str, command[1:])],
        time.perf_counter(),
    )
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if not 0 <= done.returncode <= highest_status:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def work_seconds(record: dict[str, Any]) -> float:
    return record["seconds"] - record["import_seconds"]


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(os.environ.get("GLIF_BENCH_OUT", scratch))
        options = "--text", "text", "--label", "toxic", "--swap", "identity", "--out", out
        command = "glif", "run", "--data", file("toxicity"), *options
        wall = seconds(*command)
        records = {path: read_json(path) for path in out.glob(f"work/*/*/{RECORD}")}
        (prepared,) = out.glob("results/prepare/*/rows.parquet")
        epoch = usual_epoch(int((pd.read_parquet(prepared)["split"] == "train").sum()))
        again = min(seconds(*command) for _ in range(3))
    stages: dict[str, float] = {}
    for path, record in records.items():
        stages[path.parts[-3]] = stages.get(path.parts[-3], 0) + work_seconds(record)
    heading("stage", "seconds of its jobs")
    for stage, total in sorted(stages.items(), key=lambda item: -item[1]):
        row(stage, f"{total:.1f}")
    version = min(seconds("snakemake", "--version") for _ in range(3))
    heading("pipeline", "result")
    row("the run", f"{wall:,.0f} s")
    row("one epoch of the usual fp32 loop", f"{epoch:,.0f} s, {epoch / wall:.2f}× the run")
    row("a run with nothing to do", f"{again:.1f} s, {again / version:.1f}× `snakemake --version` ({version:.2f} s)")
    row("`glif --help`", f"{min(seconds('glif', '--help') for _ in range(3)):.2f} s")
