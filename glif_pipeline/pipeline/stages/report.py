"""Write the advice, the tables, the figures and the page."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from glif_pipeline.evaluation.records import Result, Rules, read_record
from glif_pipeline.pipeline.artifacts import load_inputs
from glif_pipeline.pipeline.job import RECORD, Task, read_json, safe_name, write_json
from glif_pipeline.report import figures, formats
from glif_pipeline.report.answer import answer, headline_figures, recommendation
from glif_pipeline.report.findings import Findings, SeedResult
from glif_pipeline.report.page import page
from glif_pipeline.report.tables import tables
from glif_pipeline.runtime.figure_files import save_figure
from glif_pipeline.runtime.progress import printable


def run(task: Task) -> None:
    def write(name: str, text: str) -> None:
        (task.out / name).write_text(text, encoding="utf-8")

    parts = [_findings(task, index) for index in range(len(task.settings["parts"]))]
    made, about = tables(parts), _about(task)
    for table in made:
        for suffix, render in (("md", formats.markdown), ("csv", formats.csv), ("tex", formats.latex)):
            write(f"{table.name}.{suffix}", render(table))
    shown = [printable(f"Study: {about['Study']}. Overrides: {about['Overrides']}.") + "\n"]
    shown += [formats.terminal(table) for table in made if table.blocks]
    shown += [formats.terminal_verdict(part.heading, answer(part, several=len(parts) > 1)) for part in parts]
    write("tables.txt", "\n".join(shown))
    for name in ("summary", "differences", "frontier", "affected"):
        write(f"{name}.csv", formats.csv(pd.concat(getattr(part, name) for part in parts)))
    write_json(task.out / "metrics.json", {part.title: _means(part) for part in parts})
    advised = {part.title: recommendation(part) for part in parts}
    write_json(task.out / "recommendation.json", {title: asdict(found) for title, found in advised.items()})
    write_json(task.out / "headline.json", headline_figures(list(advised.values())))

    images = {}
    (task.out / "figures").mkdir()
    for name, caption, figure in _figures(parts):
        save_figure(figure, png := task.out / "figures" / f"{name}.png")
        images[name] = caption, png.read_bytes()
    write("index.html", page(parts, made, images, about))


def _findings(task: Task, index: int) -> Findings:
    def seed_result(folder: Path) -> SeedResult:
        saved = (pd.read_parquet(folder / f"{field.name}.parquet") for field in fields(SeedResult)[1:])
        return SeedResult(read_record(Result, folder / "result.json"), *saved)

    settings, part = task.settings, task.settings["parts"][index]
    prepared = task.inputs[f"prepare/{part['dataset']}"]
    return Findings(
        **part,
        overview=read_json(prepared / "overview.json"),
        texts=load_inputs(prepared, "text"),
        results={
            method: list(map(seed_result, task.inputs_named(f"evaluate/{index}/{method}/")))
            for method in settings["methods"]
        },
        references=settings["references"],
        rules=Rules(settings["resamples"], settings["min_group_size"], settings["max_accuracy_loss"]),
    )


def _means(part: Findings) -> dict[str, dict[str, float]]:
    by_method = part.summary.groupby("method", sort=False)
    return {method: dict(zip(rows["metric"], rows["mean"].round(6), strict=True)) for method, rows in by_method}


def _figures(parts: list[Findings]) -> Iterator[tuple[str, str, Figure]]:
    for dataset in dict.fromkeys(part.dataset for part in parts):
        shifts = [part for part in parts if part.dataset == dataset]
        first = shifts[0]
        caption = f"Accuracy–consistency frontier: {first.heading}"
        if first.overview["terms"]:
            caption += ". Validation texts get fewer swaps than test texts, so their consistency is higher"
        yield f"frontier_{safe_name(dataset)}", caption, figures.frontier(first)
        if len(shifts) > 1:
            yield f"shift_{safe_name(dataset)}", f"Accuracy under shift: {first.heading}", figures.shift(shifts)


def _about(task: Task) -> dict[str, str]:
    records = [read_json(folder / RECORD) for folder in task.inputs_named("evaluate/")]

    def distinct(values: Iterator[Any]) -> str:
        return "; ".join(dict.fromkeys(map(str, values)))

    settings, encoder = task.settings, task.settings["encoder"]
    sources = {name: source for record in records for name, source in record["sources"].items()}
    data = {name.removeprefix("data/"): source for name, source in sources.items() if name.startswith("data/")}
    features = distinct(source["precision"] for name, source in sources.items() if name.startswith("features/"))
    place = f"at revision {encoder['revision'][:12]}" if encoder["revision"] else "from a local folder"
    return {
        "Study": settings["study"],
        "Overrides": ", ".join(_overrides(settings["overrides"])) or "none",
        "Seeds": str(settings["seeds"]),
        "Encoder": f"{encoder['name']} {place}" + ", fine-tuned first" * encoder["finetuned"],
        **{f"Data: {name}": _origin(source) for name, source in data.items()},
        "Training": distinct(f"on {record['device']}, in {record['precision']}" for record in records),
        **({"Features": f"in {features}"} if features else {}),
        "Libraries": distinct(", ".join(map(" ".join, record["libraries"].items())) for record in records),
        "Commit": distinct(record["code"]["commit"] or "an installed release" for record in records),
    }


def _overrides(overrides: dict[str, Any]) -> Iterator[str]:
    for key, value in overrides.items():
        # A page is passed around, so it names a file without its folder.
        items = map(str, value) if isinstance(value, list) else str(value).split(",")
        if value is not None:
            yield f"{key}=" + ",".join(Path(item).name if Path(item).is_absolute() else item for item in items)


def _origin(source: dict[str, Any]) -> str:
    if "kind" in source:
        return f"{source['rows']:,} generated rows, from seed {source['seed']}"
    files = ", ".join(f"{name} (SHA-256 {digest[:12]}…)" for name, digest in source["sha256"].items())
    return f"{source['repo']} at revision {source['revision'][:12]}: {files}" if "repo" in source else files
