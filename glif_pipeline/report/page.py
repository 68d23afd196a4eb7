"""A run's report as one HTML page that needs nothing else."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glif_pipeline.evaluation.intervals import share
from glif_pipeline.report.answer import answer
from glif_pipeline.report.findings import Findings, SeedResult
from glif_pipeline.report.glossary import explained
from glif_pipeline.report.parts import (
    Example,
    KeyFigure,
    Picture,
    Table,
    Verdict,
    class_name,
    key_figures,
    probe_examples,
    render,
    who_is_affected,
)
from glif_pipeline.veil.rewrite import WORD

_EXAMPLES = 5
_OF = {"group": "group", "term": "term that the text holds", "annotation": "annotated identity"}


@dataclass(frozen=True)
class Section:
    """What the page shows of one data set."""

    part: Findings
    verdict: Verdict
    figures: list[KeyFigure]
    picture: Picture
    #: Under each title.
    examples: dict[str, list[Example]]
    details: dict[str, pd.DataFrame]
    #: For each method that hides words.
    hidden: dict[str, list[str]]


def page(
    parts: Sequence[Findings],
    tables: Sequence[Table],
    images: Mapping[str, tuple[str, bytes]],
    about: Mapping[str, str],
) -> str:
    """`images` maps a file's stem to its caption and PNG."""
    first = parts[0]
    return render(
        "run.html",
        sections=[_section(part, several=len(parts) > 1) for part in parts],
        tables=tables,
        methods={method: explained(first.first(method).module) for method in first.results},
        images={name: (caption, base64.b64encode(png).decode()) for name, (caption, png) in images.items()},
        about=about,
    )


def _section(part: Findings, *, several: bool) -> Section:
    models, classes, positive = part.compared, list(part.overview["classes"]), part.overview["positive"]
    affected = {method: model.affected for method, model in models.items()}
    examples = {}
    for method, model in models.items():
        count = model.predictions["flipped"].sum()
        examples[f"{method}: test texts that flip ({count:,} in all)"] = _flips(part, model)
        examples[f"{method}: harmless sentences that are answered unlike their twin"] = _probes(part, model)
    seeds = {method: seeds[part.advice.seed] for method, seeds in part.results.items()}
    return Section(
        part,
        answer(part, several=several),
        key_figures([model.result.metrics for model in models.values()]),
        who_is_affected(affected, classes, classes.index(positive) if positive else None),
        {title: found for title, found in examples.items() if found},
        _flips_by_target(affected) | _errors(part),
        {method: _hidden(part, model) for method, model in seeds.items() if model.result.hidden_words},
    )


def _hidden(part: Findings, model: SeedResult) -> list[str]:
    """Commonest in the test texts first, as hiding those changes most."""
    texts = part.texts.iloc[model.predictions["input"]]
    counts = Counter(word for text in texts for word in WORD.findall(text.lower()))
    return sorted(model.result.hidden_words, key=lambda word: -counts[word.lower()])


def _flips(part: Findings, model: SeedResult) -> list[Example]:
    """The shortest texts whose label flips."""
    rows = model.predictions.query("flipped").drop_duplicates("input")
    rows = rows.assign(text=part.texts.iloc[rows["input"]].tolist())
    return [
        Example(row.text, part.texts.iloc[row.flip_input], row.prediction, row.flip_prediction, f"labelled {row.label}")
        for row in sorted(rows.itertuples(), key=lambda row: len(row.text))[:_EXAMPLES]
    ]


def _probes(part: Findings, model: SeedResult) -> list[Example]:
    probes, names = model.probes, np.array(list(part.overview["classes"]), object)
    shown = probes.assign(
        text=part.texts.iloc[probes["input"]].tolist(),
        twin=part.texts.iloc[probes["twin"]].tolist(),
        before=names[probes["before"]],
        after=names[probes["after"]],
    )
    return probe_examples(shown, part.overview["positive"], _EXAMPLES)


def _counted(counts: pd.Series, totals: pd.Series) -> list[str]:
    return [f"{count:,.0f} ({count / total:.0%})" for count, total in zip(counts, totals, strict=True)]


def _flips_by_target(affected: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """By the axis of what a swap puts in, where there are several, and by the identity."""
    lines = {method: table.query("swaps > 0").drop_duplicates(["kind", "name"]) for method, table in affected.items()}
    found = {}
    for title, key in (("axis", "axis"), ("identity", "name")):
        sums = {method: table.groupby(key)[["flips", "swaps"]].sum() for method, table in lines.items()}
        first = next(iter(sums.values()))
        # By the interval's lower end, so that one flip in one swap does not lead.
        least = first.apply(lambda line: share(line["flips"], line["swaps"]).low, axis=1)
        first = first.loc[least.sort_values(ascending=False, kind="stable").index]
        columns = {title: first.index, "swaps": [f"{count:,}" for count in first["swaps"]]}
        columns |= {method: _counted(table["flips"][first.index], first["swaps"]) for method, table in sums.items()}
        if len(first) > 1 or key == "name":
            found[f"Swaps that change the label, by the {title} put in"] = pd.DataFrame(columns)
    return found


def _errors(part: Findings) -> dict[str, pd.DataFrame]:
    """For groups, terms and annotations: each cell's size, and each compared model's errors."""
    keys, classes = ["kind", "name", "label", "count"], list(part.overview["classes"])
    rates = pd.DataFrame(
        {method: 1 - model.recalls.set_index(keys)["recall"] for method, model in part.compared.items()}
    )
    cells = rates.index.to_frame().assign(worst=rates.iloc[:, 0]).set_axis(range(len(rates)))
    cells["small"] = cells["count"] < part.rules.min_group_size
    found = {}
    for kind, rows in cells.sort_values(["small", "worst", "count"], ascending=[True, False, False]).groupby("kind"):
        columns = {
            f"{kind}, class": [f"{row.name}, {class_name(classes[row.label])}" for row in rows.itertuples()],
            "texts": [f"{count:,}" + " *" * small for count, small in zip(rows["count"], rows["small"], strict=True)],
        }
        for method in rates:
            columns[method] = _counted(rates[method].to_numpy()[rows.index] * rows["count"], rows["count"])
        found[f"Errors, by {_OF[str(kind)]}"] = pd.DataFrame(columns)
    return found
