"""The frontier of each data set, and accuracy against the size of the shift."""

from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glif_pipeline.report.findings import Findings
from glif_pipeline.report.tables import marked
from glif_pipeline.runtime.progress import printable


def _style(part: Findings, method: str) -> dict[str, Any]:
    """Outlines of different shapes and sizes, so that two methods at one point both show."""
    index = [part.baseline, *(name for name in part.results if name != part.baseline)].index(method)
    return {
        "color": colormaps["tab10"]((index - 1) % 10) if index else "black",
        "marker": "*osD^v<>"[index % 8],
        "markerfacecolor": "none",
        "markeredgewidth": 1.5,
        "markersize": (15, 7, 11)[index % 3],
        "label": marked(part, method),
    }


def _axes(title: str, x: str, y: str, methods: int) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6, 4.2 + 0.2 * -(-methods // 4)), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.set_title(printable(title), parse_math=False, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(0.08)
    axes.grid(alpha=0.25)
    return figure, axes


def _finish(figure: Figure) -> Figure:
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9, columnspacing=1, markerscale=0.7)
    return figure


def frontier(part: Findings) -> Figure:
    figure, axes = _axes(
        part.heading,
        "fair accuracy on validation (%)",
        "consistency on validation (%)",
        len(part.results),
    )
    for method, points in part.frontier.groupby("method", sort=False):
        points = points.sort_values("fair_accuracy", ascending=False)
        x, y, style = (
            100 * points["fair_accuracy"],
            100 * points["consistency"],
            _style(part, str(method)),
        )
        best = y >= y.cummax()
        axes.plot(x[best], y[best], **style, linewidth=1.2)
        del style["label"]
        axes.plot(x[~best], y[~best], **style, linestyle="none", alpha=0.3)
        if method == part.baseline:
            limit = x.max() - 100 * part.rules.max_accuracy_loss
            axes.axvline(limit, color="grey", linestyle=":", label="accuracy limit")
    return _finish(figure)


def shift(parts: Sequence[Findings]) -> Figure:
    """`parts` are one data set at several shifts."""
    parts = sorted(parts, key=lambda part: part.shift)
    first = parts[0]
    figure, axes = _axes(
        first.heading.partition(", shift")[0],
        "share of the thinned groups removed from training",
        "test accuracy, groups weighted equally (%)",
        len(first.results),
    )
    for method in first.results:
        scores = [100 * part.mean(method, "group_balanced_accuracy") for part in parts]
        axes.plot([part.shift for part in parts], scores, **_style(first, method), linewidth=1.2)
    return _finish(figure)
