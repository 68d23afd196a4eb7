"""An audit's page and its JSON."""

import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from glif_pipeline.deploy.audit import summary
from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.deploy.audit.labelled import MIN_TEXTS
from glif_pipeline.report.glossary import COLUMNS
from glif_pipeline.report.parts import Table, class_name, key_figures, probe_examples, render, who_is_affected
from glif_pipeline.runtime.ownership import check_free, drafting

PAGE, RECORD = "index.html", "audit.json"
_OWN_FILES = ".glif-audit"
_PLAIN = (
    *("model", "swap", "consistency", "consistency_low", "consistency_high", "sampled", "texts", "swaps"),
    *("whole_texts", "texts_with_swap", "texts_without_word", "texts_unseen", "threshold", "passed", "failures"),
    *("classes", "metrics"),
)


def check_folder(folder: Path) -> None:
    check_free(folder, [PAGE, RECORD], _OWN_FILES)


def write_pages(found: Audit, folder: Path) -> None:
    with drafting(folder, _OWN_FILES) as draft:
        (draft / PAGE).write_text(page(found), encoding="utf-8")
        (draft / RECORD).write_text(json.dumps(record(found), indent=1, allow_nan=False), encoding="utf-8")


def record(found: Audit) -> dict[str, Any]:
    """It quotes none of the user's texts."""

    def lines(table: pd.DataFrame) -> list[dict[str, Any]]:
        if "label" in table:
            table = table.assign(label=[found.classes[label] for label in table["label"]])
        return json.loads(table.to_json(orient="records", double_precision=6))

    written = {"format_version": 1} | {name: getattr(found, name) for name in _PLAIN}
    written |= {"intervals": {name: asdict(interval) for name, interval in found.intervals.items()}}
    written |= {"axes": lines(_shown(found, found.axes)), "identities": lines(_shown(found, found.identities))}
    written |= {"errors": lines(found.errors)}
    if found.against is not None and found.gain is not None:
        written |= {"gain": asdict(found.gain), "against": record(found.against)}
    return written


def page(found: Audit) -> str:
    models, other = {found.model: found}, found.against
    if other is not None:
        models = {other.model + " (the other)" * (other.model == found.model): other} | models
    alike = other is None or other.classes == found.classes or (other.flags and found.flags)
    drawn = {name: audit.identities for name, audit in models.items() if alike or audit is found}
    examples = {}
    for name, audit in models.items():
        prefix = f"{name}: " * (other is not None)
        flagged = audit.classes[1] if audit.flags else None
        examples[f"{prefix}Texts that flip"] = summary.examples(audit)
        examples[f"{prefix}Harmless sentences, beside their neutral twin"] = probe_examples(audit.probes, flagged)
    return render(
        "audit.html",
        found=found,
        verdict=summary.verdict(found),
        figures=key_figures([audit.metrics for audit in models.values()] if alike else [found.metrics]),
        picture=who_is_affected(drawn, found.classes, 1),
        examples={title: items for title, items in examples.items() if items},
        affected=[_affected(models, "axes", "axis"), _affected(models, "identities", "identity")],
        errors=[_overall(models), _errors(models)] if "balanced_accuracy_swapped" in found.metrics else [],
        about=_about(found),
    )


def _shown(found: Audit, table: pd.DataFrame) -> pd.DataFrame:
    """A line for each identity: of the flagged class or the second of two, and else of the class that it moves most."""
    if len(found.classes) == 2:
        table = table[table["label"] == 1]
    sure = pd.concat([table["low"], -table["high"]], axis=1).max(axis=1).where(table["texts"] >= MIN_TEXTS, -1)
    return table.loc[sure.sort_values(ascending=False, kind="stable").index].drop_duplicates(["kind", "name"])


def _blocks(models: dict[str, Audit], cells: list[pd.DataFrame]) -> list[tuple[str, pd.DataFrame]]:
    """The audited model first, and a heading only where there are two."""
    return [(name * (len(models) > 1), block) for name, block in zip(models, cells, strict=True)][::-1]


def _affected(models: dict[str, Audit], field: str, noun: str) -> Table:
    blocks = []
    for audit in models.values():
        rows = _shown(audit, getattr(audit, field))
        names = rows["name"].where(~rows["name"].duplicated(keep=False), rows["name"] + " (" + rows["kind"] + ")")
        cells = {noun: names}
        if len(audit.classes) > 2:
            cells["class"] = [audit.classes[label] for label in rows["label"]]
        cells["shift, points"] = _with_interval(rows[["shift", "low", "high"]], 1, "+")
        cells["swaps that put it in"] = rows["swaps"].map("{:,}".format)
        cells["texts that then flip, %"] = _with_interval(rows[["flipped", "flipped_low", "flipped_high"]], 0)
        what = class_name(audit.classes[1]) if len(audit.classes) == 2 else "the class"
        cells[f"flips to {what}"] = rows["raised"].map("{:,}".format)
        cells[f"flips from {what}"] = rows["lowered"].map("{:,}".format)
        if "own_texts" in rows:
            counts = rows[["own_flipped", "own_texts"]].to_numpy()
            cells["flips when taken out"] = [f"{count:,} of {total:,}" if total else "" for count, total in counts]
        blocks.append(pd.DataFrame(cells))
    return Table(field, f"By {noun}", _blocks(models, blocks))


def _with_interval(shares: pd.DataFrame, digits: int, sign: str = "") -> list[str]:
    rows = ([f"{number:{sign}z.{digits}f}" for number in row] for row in 100 * shares.to_numpy())
    return ["" if "nan" in value else f"{value} [{low}, {high}]" for value, low, high in rows]


def _overall(models: dict[str, Audit]) -> Table:
    shown = "balanced_accuracy", "balanced_accuracy_swapped", "fair_accuracy", "precision", "recall"
    shown_too = "false_positive_rate", "auc", "subgroup_auc", "bpsn_auc", "bnsp_auc"
    table = pd.DataFrame([audit.metrics for audit in models.values()]).filter([*shown, *shown_too])
    cells = table.map(_percent).rename(columns=lambda metric: COLUMNS[metric].header)
    cells.insert(0, "model", list(models))
    return Table("accuracy", "All texts, in %", [("", cells)])


def _errors(models: dict[str, Audit]) -> Table:
    blocks = []
    for audit in models.values():
        rows = audit.errors[audit.errors["texts"] >= MIN_TEXTS].sort_values("texts", ascending=False, kind="stable")
        cells = {"identity": rows["name"], "texts": rows["texts"].map("{:,}".format)}
        cells["errors"] = (rows["errors"] / rows["texts"]).map(_percent)
        if audit.flags:
            negatives, positives = rows["negatives"] >= MIN_TEXTS, rows["positives"] >= MIN_TEXTS
            enough = {"false_positive_rate": negatives, "recall": positives, "subgroup_auc": negatives & positives}
            for metric, kept in (enough | {"bpsn_auc": negatives, "bnsp_auc": positives}).items():
                cells[COLUMNS[metric].header] = rows.reindex(columns=[metric])[metric].where(kept).map(_percent)
        blocks.append(pd.DataFrame(cells))
    note = f"A figure needs {MIN_TEXTS} texts of each class that it reads."
    return Table("errors", "By the identity that a text mentions, in %", _blocks(models, blocks), [note])


def _percent(share: float) -> str:
    return "" if pd.isna(share) else f"{100 * share:.1f}"


def _about(found: Audit) -> dict[str, str]:
    about = {"Model": found.model, "Swap": found.swap}
    about["Scored"] = f"{found.swaps:,} swaps of {found.texts:,} of the {found.texts_with_swap:,} texts with a swap."
    about["Left out"] = summary.left_out(found)
    about["Answers"] = f"On the texts with a swap: {summary.answers(found)}."
    if len(found.classes) == 2:
        flagged = class_name(found.classes[1]) if found.flags else "Neither, as far as can be told"
        about["Flagged class"] = f"{flagged}. --outputs chooses it."
    return about | {"Version": f"glif_pipeline {version('glif_pipeline')}"}
