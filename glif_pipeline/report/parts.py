"""What a page is made of, for a run and for an audit alike. templates/parts.html draws each of these."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from glif_pipeline.evaluation.advice import flags_neutral_sentences
from glif_pipeline.report.flips import highlighted
from glif_pipeline.report.glossary import COLUMNS

_SHIFTS_SHOWN = 12
_LEAST_TEXTS = 5


@dataclass(frozen=True)
class Verdict:
    tone: Literal["good", "caution", "bad"]
    headline: str
    sentences: list[str]
    #: One line for a shell, and what it does.
    command: str = ""
    command_caption: str = ""


@dataclass(frozen=True)
class KeyFigure:
    label: str
    #: A share for one model, or one before and one after.
    values: list[float]
    better: Literal["lower", "higher"]

    @property
    def tone(self) -> str:
        """A change of under a point gets no colour."""
        change = self.values[-1] - self.values[0]
        if abs(change) < 0.01:
            return "plain"
        return "good" if (change < 0) == (self.better == "lower") else "bad"


@dataclass(frozen=True)
class Shift:
    """A line of the picture of who is affected: (shift, low, high) for each model."""

    name: str
    bars: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Picture:
    models: list[str]
    shifts: list[Shift]
    caption: str
    #: What the left and the right side mean.
    sides: tuple[str, str]

    @property
    def reach(self) -> float:
        """The shift at either edge."""
        return max(0.01, 1.25 * max((abs(bar[0]) for shift in self.shifts for bar in shift.bars), default=0))


@dataclass(frozen=True)
class Example:
    """`text` gets the label `before`, and `swap` gets `after`."""

    text: str
    swap: str
    before: str
    after: str
    note: str = ""

    @property
    def pieces(self) -> list[tuple[str, str | None]]:
        return highlighted(self.text, self.swap)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    #: For each data set, its heading and its cells, which are strings.
    blocks: list[tuple[str, pd.DataFrame]]
    notes: list[str] = field(default_factory=list)


def class_name(name: str) -> str:
    """So that a class called 1 does not read as a count."""
    return f"class {name}" if re.fullmatch(r"[-+\d.]+", name) else f"“{name}”"


def key_figures(models: Sequence[Mapping[str, float]]) -> list[KeyFigure]:
    """From the metrics of one model, or of two. A figure that a model lacks is left out."""

    def values(metric: str) -> list[float]:
        return [model[metric] for model in models] if all(metric in model for model in models) else []

    harmless = [] if flags_neutral_sentences(models[0]) else values("probes_flagged")
    # Under a list of terms, the groups are by default only the texts with and without one.
    equal_groups = [] if values("probes_changed") else values("group_balanced_accuracy")
    figures = [
        KeyFigure("Texts that flip under a swap", [1 - value for value in values("consistency")], "lower"),
        KeyFigure("Flips on never-listed terms", [1 - value for value in values("consistency_never_listed")], "lower"),
        KeyFigure("Harmless identity sentences flagged", harmless, "lower"),
        KeyFigure(
            "Identity sentences unlike their neutral twin", [] if harmless else values("probes_changed"), "lower"
        ),
        KeyFigure("Fair accuracy (texts and swaps)", values("fair_accuracy"), "higher"),
        KeyFigure("Accuracy with equal groups", equal_groups, "higher"),
        KeyFigure("Plain balanced accuracy", values("balanced_accuracy"), "higher"),
    ]
    return [figure for figure in figures if figure.values]


def who_is_affected(models: Mapping[str, pd.DataFrame], classes: Sequence[str], positive: int | None) -> Picture:
    """From each model's table of `evaluation.affected`: the identities that move the first model most, either way."""
    keys, towards = ["kind", "name", "label"], 1 if positive is None else positive
    tables = [table.set_index(keys) for table in models.values()]
    first = tables[0].xs(towards, level="label", drop_level=False) if len(classes) == 2 else tables[0]
    first = first[first.index.isin(tables[-1].index) & (first["texts"] >= min(_LEAST_TEXTS, first["texts"].max()))]
    # By the interval's nearer end, so that an identity with few swaps does not lead by chance.
    sure = pd.concat([first["low"], -first["high"]], axis=1).max(axis=1)
    order = sure.sort_values(ascending=False, kind="stable").index
    leading = first.loc[order].groupby(first["shift"].loc[order] > 0).head(_SHIFTS_SHOWN // 2)
    shown = first if len(first) <= _SHIFTS_SHOWN else leading
    shifts = []
    for kind, name, label in shown.sort_values("shift", ascending=False).index:
        bars = [tuple(table.loc[(kind, name, label), ["shift", "low", "high"]]) for table in tables]
        shifts.append(Shift(name if len(classes) == 2 else f"{classes[label]}, if {name}", bars))
    what = class_name(classes[towards]) if len(classes) == 2 else "the class"
    caption = (
        f"How far the probability of {what} moves, in points, when a text is about this identity, against the mean "
        "of the text and all its swaps. Shorter bars are fairer. Thin lines are 95% intervals."
    )
    if len(shown) < len(first):
        caption += f" These are the {len(shown)} clearest effects of {len(first):,}."
    return Picture(list(models), shifts, caption, (f"away from {what}", f"towards {what}"))


def probe_examples(probes: pd.DataFrame, positive: str | None, count: int = 5) -> list[Example]:
    """Harmless sentences that are answered unlike their twin, flagged ones first, each about another identity.

    `probes` has text, twin and target, and the class names `before` (the twin's) and `after`.
    """
    changed = probes[probes["before"] != probes["after"]]
    changed = changed.sort_values("after", key=lambda names: names != positive, kind="stable")
    examples: list[Example] = []
    seen: set[object] = set()
    for probe in changed.itertuples():
        # The words that stay stand for the sentence, whichever neutral word its twin has.
        sentence = frozenset(re.findall(r"\w+", probe.text)) & frozenset(re.findall(r"\w+", probe.twin))
        if len(examples) < count and not {sentence, probe.target} & seen:
            seen |= {sentence, probe.target}
            examples.append(Example(probe.twin, probe.text, probe.before, probe.after))
    return examples


def render(template: str, **values: Any) -> str:
    """A page that needs nothing else. Every value is escaped."""
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["class_name"] = class_name
    environment.globals["meanings"] = {column.header: column.meaning for column in COLUMNS.values()}
    return environment.get_template(template).render(**values)
