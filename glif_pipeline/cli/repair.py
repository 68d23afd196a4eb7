"""`glif repair`."""

import shlex
import textwrap
from argparse import Namespace
from typing import TYPE_CHECKING

from glif_pipeline.cli.tables import filled
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import read_swap, rewrite_columns
from glif_pipeline.runtime.progress import printable
from glif_pipeline.tables.reading import read_table

if TYPE_CHECKING:
    from glif_pipeline.deploy.repair.outcome import Repair

#: Each line's metric, and whether the line shows its complement.
_LINES = {
    "Texts whose label flips": ("consistency", True),
    "  under identities that no list holds": ("consistency_never_listed", True),
    "Harmless sentences whose label an identity changes": ("probes_changed", False),
    "Harmless sentences about an identity that are flagged": ("probes_flagged", False),
    "Balanced accuracy": ("balanced_accuracy", False),
    "  on the texts and their swaps": ("fair_accuracy", False),
    "AUC": ("auc", False),
}


def main(options: Namespace) -> int:
    spec = read_swap(options.swap)
    table = read_table(options.file, [options.text, *filter(None, [options.label]), *rewrite_columns(spec)])
    texts = filled(table[options.text])
    scheme = scheme_of(spec, texts, table.loc[texts.index])
    from glif_pipeline.deploy.repair.run import repair  # Seconds of imports, so after the checks.

    names = (
        "to",
        "unlabelled",
        "keep_labels",
        "cutoff",
        "outputs",
        "multi_label",
        "max_length",
        "steps",
        "learning_rate",
        "seed",
    )
    chosen = {name: value for name in names if (value := getattr(options, name)) is not None}
    labels = table[options.label] if options.label else None
    found = repair(options.model, table[options.text].tolist(), scheme, labels=labels, **chosen)
    print(_compared(found) + "\n")
    if not found.better:
        reasons = " ".join(found.objections)
        print(textwrap.fill(printable(f"The repaired model is no better, so keep the original. {reasons}"), 100))
        print(f"The copy was still written, to the folder {found.folder}.")
        return 1
    audit = ["glif", "audit", str(found.folder), "NEW_FILE", "--text", options.text, "--swap", options.swap]
    print(f"The repaired model is better. It is in {found.folder}, and loads wherever the original does.")
    print("For a page that compares the two on other texts:")
    print("    " + shlex.join([*audit, "--against", options.model, "--out", "audit"]))
    return 0


def _compared(found: "Repair") -> str:
    after, width = found.after, max(map(len, _LINES))
    lines = [f"On texts kept aside: {after.texts_with_swap:,} with a swap, and {after.swaps:,} swaps of them."]
    lines += ["", f"{'':{width}}  before   after"]
    for name, (metric, complement) in _LINES.items():
        if metric in found.before.metrics and metric in after.metrics:
            shares = (abs(complement - audit.metrics[metric]) for audit in (found.before, after))
            lines.append(f"{name:{width}}" + "".join(f"{share:8.1%}" for share in shares))
    if found.others:
        lines += ["", f"Of {found.others} texts without a swap, {found.others - found.changed} keep their label."]
    return "\n".join(lines)
