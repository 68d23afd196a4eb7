"""Write the tables, the figures and the page."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from glif_pipeline.pipeline.artifacts import load_inputs
from glif_pipeline.pipeline.job import RECORD, Task, read_json, safe_name, write_json
from glif_pipeline.report import figures, formats
from glif_pipeline.report.answer import answer
from glif_pipeline.report.findings import Findings, SeedResult
from glif_pipeline.report.page import page
from glif_pipeline.report.tables import tables
from glif_pipeline.runtime.progress import printable


def run(task: Task) -> None:
    def write(name: str, text: str) -> None:
        (task.out / name).write_text(text, encoding="utf-8")

    parts = [_findings(task, index) for index in range(len(task.settings["parts"]))]
    made, about = tables(parts), _about(task)
    for table in made:
        for suffix, render in (("md", formats.markdown), ("csv", formats.csv), ("tex", formats.latex)):
            write(f"{table.name}.{suffix}", render(table))
    answers = [[part.heading, headline, *details] for part in parts for headline, details in [answer(part)]]
    shown = [formats.terminal(table) for table in made]
    shown += ["\n  ".join(map(printable, lines)) + "\n" for lines in answers]
    write(
        "tables.txt",
        "\n".join([printable(f"Study: {about['Study']}. Overrides: {about['Overrides']}."), "", *shown]),
    )
    for name in ("summary", "differences", "frontier"):
        write(f"{name}.csv", formats.csv(pd.concat(getattr(part, name) for part in parts)))
    means = {
        part.title: {
            method: dict(zip(rows["metric"], rows["mean"].round(6), strict=True))
            for method, rows in part.summary.groupby("method", sort=False)
        }
        for part in parts
    }
    write_json(task.out / "metrics.json", means)

    images = {}
    (task.out / "figures").mkdir()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        for name, caption, figure in _figures(parts):
            figure.savefig(png := task.out / "figures" / f"{name}.png", dpi=160)
            figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
            images[caption] = png.read_bytes()
    write("index.html", page(parts, made, images, about))


def _findings(task: Task, index: int) -> Findings:
    def seed_result(folder: Path) -> SeedResult:
        saved = (pd.read_parquet(folder / f"{name}.parquet") for name in ("predictions", "recalls"))
        return SeedResult(read_json(folder / "result.json"), *saved)

    part = task.settings["parts"][index]
    prepared = task.inputs[f"prepare/{part['dataset']}"]
    results = {
        method: list(map(seed_result, task.inputs_named(f"evaluate/{index}/{method}/")))
        for method in task.settings["methods"]
    }
    overview, texts = read_json(prepared / "overview.json"), load_inputs(prepared, "text")
    return Findings(**part, overview=overview, texts=texts, results=results, rules=task.settings)


def _figures(parts: list[Findings]) -> Iterator[tuple[str, str, Figure]]:
    for dataset in dict.fromkeys(part.dataset for part in parts):
        shifts = [part for part in parts if part.dataset == dataset]
        yield (
            f"frontier_{safe_name(dataset)}",
            f"Accuracy–consistency frontier: {shifts[0].heading}",
            figures.frontier(shifts[0]),
        )
        if len(shifts) > 1:
            yield (
                f"shift_{safe_name(dataset)}",
                f"Accuracy under shift: {shifts[0].heading}",
                figures.shift(shifts),
            )


def _about(task: Task) -> dict[str, str]:
    records = [read_json(folder / RECORD) for folder in task.inputs_named("evaluate/")]

    def distinct(values: Iterator[Any]) -> str:
        return "; ".join(dict.fromkeys(map(str, values)))

    settings, encoder = task.settings, task.settings["encoder"]
    sources = {name: source for record in records for name, source in record["sources"].items() if name != "encoder"}
    return {
        "Study": settings["study"],
        "Overrides": ", ".join(f"{key}={value}" for key, value in settings["overrides"].items()) or "none",
        "Encoder": f"{encoder['name']} at {encoder['revision'] or 'a local folder'}, "
        + ("fine-tuned" if encoder["finetuned"] else "frozen"),
        "Data": json.dumps(sources, ensure_ascii=False),
        "Device and precision": distinct(f"{record['device']}, {record['precision']}" for record in records),
        "Libraries": distinct(", ".join(map(" ".join, record["libraries"].items())) for record in records),
        "Commit": distinct(record["code"]["commit"] or "an installed release" for record in records),
    }
