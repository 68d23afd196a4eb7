"""The report's tables, as plain cells."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from glif_pipeline.evaluation.scoring import kind_metric
from glif_pipeline.report.findings import Findings
from glif_pipeline.report.glossary import COLUMNS
from glif_pipeline.report.parts import Table

#: Prediction consistency in %, from Table 3 of Mukherjee, Petersen, Yurochkin and Sun (2022).
PUBLISHED = {
    "bias_in_bios": {
        "baseline": "94.2 ± 0.1", "glif": "98.8 ± 0.2", "sensei": "97.7 ± 0.1", "sensr": "97.6 ± 0.1",
        "clp": "97.4 ± 0.1",
    },
    "civil_comments": {
        "baseline": "62.1 ± 1.4", "glif": "84.4 ± 1.3", "sensei": "77.3 ± 4.3", "sensr": "72.9 ± 4.4",
        "clp": "76.3 ± 4.8",
    },
}  # fmt: skip
_ACCURACY = ("balanced_accuracy", "balanced_accuracy_swapped")
_GROUPS = ("group_balanced_accuracy", "worst_group_accuracy", "tpr_gap")
_RATES = ("tnr_terms", "tpr_terms", "tnr_annotations", "tpr_annotations")
_ERRORS = ("precision", "recall", "false_positive_rate", "auc", "subgroup_auc", "bpsn_auc", "bnsp_auc")
_MARKS = {
    "transductive": (
        "†",
        "transductive: its graph holds the swaps that are scored, so this is not generalisation",
    ),
    "by_construction": ("‡", "by construction: it applies the test's own swap list"),
}


def marked(part: Findings, method: str) -> str:
    mark = _MARKS.get(part.setting(method), ("",))[0] + ("!" if part.flags(method) else "")
    return f"{method} {mark}".strip()


def tables(parts: Sequence[Findings]) -> list[Table]:
    """Tables 1 to 3 follow the paper's."""

    def table(
        number: int,
        title: str,
        choose: Callable[[Findings], list[str]],
        cells: Callable[[Findings, list[str]], pd.DataFrame],
        *notes: str,
    ) -> Table:
        shown = [(part, choose(part)) for part in parts if choose(part)]
        blocks = [(part.heading, cells(part, methods)) for part, methods in shown]
        notes = (*notes, *_marks(shown)) if blocks else ("No such method was run.",)
        return Table(f"table{number}", f"Table {number}. {title}", blocks, list(notes))

    percent = "In %: mean ± standard deviation over n seeds." if parts[0].seeds > 1 else "In %, for one seed."
    over = "test texts and seeds" if parts[0].seeds > 1 else "test texts"
    intervals = f"In points, and flips removed in %, with 95% intervals over {over}."
    intervals += " Two seeds say little about their spread, so these are wide." * (parts[0].seeds == 2)
    controls = f"{percent} A control has the same network and batches, without alignment."
    positives = [f"Positive in {part.title}: {name}." for part in parts if (name := part.overview["positive"])]
    groups = partial(_scores, metrics=("balanced_accuracy", *_GROUPS, *_RATES))
    domains = partial(_scores, metrics=(*_ACCURACY, "consistency", "consistency_unseen", "domain_distance"))
    errors = partial(_scores, metrics=(*_ERRORS, "calibration_error"))
    return [
        table(1, "Accuracy under the shift to equally weighted groups", _fairness, groups, percent),
        table(2, "Domain adaptation: accuracy and consistency", _adaptation, domains, controls),
        table(3, "Prediction consistency", _fairness, _consistency, percent),
        table(4, f"Differences from {parts[0].baseline}", _others, _differences, intervals),
        table(5, "Error rates and calibration", _all, errors, percent, *positives),
        table(
            6,
            "Flips, independent checks and advice",
            _all,
            _checks,
            percent.replace(" n ", " the "),
            *_unchecked(parts),
        ),
    ]


def _all(part: Findings) -> list[str]:
    return list(part.results)


def _others(part: Findings) -> list[str]:
    return [method for method in part.results if method != part.baseline]


def _fairness(part: Findings) -> list[str]:
    return [method for method in part.results if part.domains(method) is None]


def _adaptation(part: Findings) -> list[str]:
    methods = [method for method in part.results if part.domains(method)]
    methods.sort(key=lambda method: (part.domains(method) != "groups", not part.is_control(method)))
    return [part.baseline, *methods] if methods else []


def _marks(shown: list[tuple[Findings, list[str]]]) -> list[str]:
    settings = {part.setting(method) for part, methods in shown for method in methods}
    notes = [f"{mark} {meaning}." for setting, (mark, meaning) in _MARKS.items() if setting in settings]
    for part, methods in shown:
        for method in methods:
            for flag, count in part.flags(method).items():
                notes.append(f"! {method} on {part.title}: {flag}, in {count} of {part.seeds} seeds.")
    return notes


def _unchecked(parts: Sequence[Findings]) -> list[str]:
    probed = [part for part in parts if "probes_changed" in part.first(part.baseline).metrics]
    notes = ["Probes are English sentences about a list's terms, so other swaps and languages have none."]
    notes *= len(probed) < len(parts)
    if any(part.first(method).smoothed for part in probed for method in part.results):
        notes.append("GLIF scores only the texts in its graph, which holds no probe and no never-listed swap.")
    return notes


def _cells(part: Findings, methods: list[str], metric: str, *, complement: bool = False) -> list[str]:
    digits = 2 if metric == "domain_distance" else 1
    cells = {}
    for row in part.summary[part.summary["metric"] == metric].itertuples():
        mean = 1 - row.mean if complement else row.mean
        cells[row.method] = f"{100 * mean:.{digits}f}" + (f" ± {100 * row.std:.{digits}f}" if row.n > 1 else "")
    return [cells.get(method, "") for method in methods]


def _filled(part: Findings, methods: list[str], columns: dict[str, list[str]]) -> pd.DataFrame:
    names = {"method": [marked(part, method) for method in methods]}
    return pd.DataFrame(names | {header: cells for header, cells in columns.items() if any(cells)})


def _scores(part: Findings, methods: list[str], metrics: Sequence[str]) -> pd.DataFrame:
    columns = {COLUMNS[metric].header: _cells(part, methods, metric) for metric in metrics}
    return _filled(part, methods, columns).assign(n=str(part.seeds))


def _consistency(part: Findings, methods: list[str]) -> pd.DataFrame:
    cells = _scores(part, methods, ("consistency", "consistency_unseen", *_ACCURACY))
    papers_swap = part.overview["kinds"] in (["gender_words"], ["dixon"])
    if papers_swap and part.whole and not part.shift and part.source in PUBLISHED:
        cells.insert(2, "paper", [PUBLISHED[part.source].get(method, "") for method in methods])
    return cells


def _checks(part: Findings, methods: list[str]) -> pd.DataFrame:
    flips = {"flips": "consistency"} | {f"{kind} flips": kind_metric(kind) for kind in part.overview["kinds"]}
    flips[COLUMNS["flips_never_listed"].header] = "consistency_never_listed"
    columns = {header: _cells(part, methods, metric, complement=True) for header, metric in flips.items()}
    for metric in ("probes_changed", "probes_flagged", "fair_accuracy", "balanced_accuracy"):
        columns[COLUMNS[metric].header] = _cells(part, methods, metric)
    return _filled(part, methods, columns | {"advice": [_advice(part, method) for method in methods]})


def _advice(part: Findings, method: str) -> str:
    advice = part.advice
    if method == advice.pick:
        return advice.withheld or "recommended"
    if method in (part.baseline, advice.reference):
        return "reference"
    if method not in part.contenders:
        return "control" if part.is_control(method) else "no model to export"
    return advice.objections.get(method, "passes validation")


def _differences(part: Findings, methods: list[str]) -> pd.DataFrame:
    rows = part.differences[part.differences["reference"] == part.baseline]
    cells = {
        (row.method, row.metric): f"{100 * row.difference:z.1f} [{100 * row.low:z.1f}, {100 * row.high:z.1f}]"
        for row in rows.itertuples()
    }
    metrics = [
        "inconsistency_removed",
        "consistency",
        "fair_accuracy",
        *_ACCURACY,
        *(_GROUPS[:1] if part.shift else ()),
    ]
    columns = {COLUMNS[metric].header: [cells.get((method, metric), "") for method in methods] for metric in metrics}
    return _filled(part, methods, columns)
