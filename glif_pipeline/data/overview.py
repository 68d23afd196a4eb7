"""What was read, for a person to check before the long work."""

from typing import Any

import numpy as np

from glif_pipeline.data.corpus import SPLITS, Corpus
from glif_pipeline.runtime.progress import printable


def overview(corpus: Corpus) -> dict[str, Any]:
    def counts(column: str, names: list[str]) -> dict[str, int]:
        codes = corpus.rows[column]
        return dict(zip(names, np.bincount(codes[codes >= 0], minlength=len(names)).tolist(), strict=True))

    card, swapped = corpus.card, corpus.rows.index.isin(corpus.pairs["row"])
    return {
        "rows": {split: int(corpus.in_split(split).sum()) for split in SPLITS},
        "swapped": {split: int((corpus.in_split(split) & swapped).sum()) for split in SPLITS},
        "pairs": len(corpus.pairs),
        "classes": counts("label", card.classes),
        "positive": None if card.positive is None else card.classes[card.positive],
        "groups": counts("group", card.groups),
        "swap": ", ".join(card.kinds),
        "kinds": card.kinds,
        "terms": len(card.terms),
        "notes": card.notes,
        "examples": card.examples,
    }


def describe(facts: dict[str, Any], *, generated: bool) -> str:
    def listed(counts: dict[str, int]) -> str:
        shown = [f"{name} {count:,}" for name, count in counts.items()]
        return ", ".join(shown[:12]) + (f", and {len(shown) - 12} more" if len(shown) > 12 else "")

    lines = [
        f"{sum(facts['rows'].values()):,} {'generated ' if generated else ''}rows: {listed(facts['rows'])}",
        f"{len(facts['classes'])} classes: {listed(facts['classes'])}",
        *([f"positive class: {facts['positive']} (--positive names another)"] if facts["positive"] else []),
        f"{len(facts['groups'])} groups: {listed(facts['groups'])}",
        f"{sum(facts['swapped'].values()):,} texts have a swap: {listed(facts['swapped'])}",
        *(f"{what}: {count:,}" for what, count in facts["notes"].items()),
        *(
            f"{sign} {text}"
            for example in facts["examples"]
            for sign, text in zip(("e.g.", "  ->"), _around_change(*example), strict=True)
        ),
    ]
    return "\n    ".join(map(printable, lines))


def _around_change(text: str, swap: str) -> list[str]:
    """The part of a text and of its swap where they first differ."""
    change = next((index for index, letter in enumerate(text) if letter != swap[index : index + 1]), len(text))
    start = text.rfind(" ", 0, max(0, change - 40)) + 1
    return [("..." if start else "") + shown[start : start + 160] for shown in (text, swap)]
