"""`glif audit`."""

import textwrap
from argparse import Namespace

import pandas as pd

from glif_pipeline.cli.tables import check_target, filled
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import read_swap, rewrite_columns, swap_files
from glif_pipeline.deploy.any_model import Reading
from glif_pipeline.deploy.audit import summary
from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.deploy.audit.labelled import label_cells
from glif_pipeline.deploy.audit.page import PAGE, RECORD, check_folder, write_pages
from glif_pipeline.deploy.audit.run import audit_models
from glif_pipeline.runtime.progress import printable
from glif_pipeline.tables.reading import read_table, write_table

_FLIP_COLUMNS = ("row", "text", "swap", "prediction", "swap_prediction")


def main(options: Namespace) -> int:
    models = [options.model, *filter(None, [options.against])]
    if options.to:
        check_target(options.to, [options.file, *swap_files(options.swap), *models], _FLIP_COLUMNS)
    if options.out:
        check_folder(options.out)
    spec = read_swap(options.swap)
    table = read_table(options.file, [options.text, *filter(None, [options.label]), *rewrite_columns(spec)])
    texts = filled(table[options.text])
    labels: pd.Series | None = None
    if options.label:
        labels = label_cells(table[options.label], options.unlabelled, options.keep_labels)
    scores = [name.strip() for name in options.scores.split(",") if name.strip()]
    source = options.file, options.text
    found = audit_models(
        models,
        table[options.text].tolist(),
        scheme_of(spec, texts, table.loc[texts.index]),
        Reading(options.cutoff, options.outputs, options.multi_label, options.max_length, scores, source),
        labels=labels,
        threshold=options.threshold,
        everything=options.all or bool(options.to),
        seed=options.seed,
    )
    if options.to:
        write_table(found.flips, options.to)
    if options.out:
        write_pages(found, options.out)
    print(described(found))
    if options.out:
        print(f"\nWrote {options.out / PAGE} and {options.out / RECORD}.")
    else:
        print("\nFor a page with every identity, add --out DIR.")
    if gate := summary.gate(found):
        print("\n" + _wrapped(gate))
    return 0 if found.passed else 1


def described(found: Audit) -> str:
    """For a terminal, without the gate's verdict."""
    first = [summary.verdict(found).headline, summary.consistency(found), summary.comparison(found)]
    last = [f"The model's answers: {summary.answers(found)}.", f"Left out: {summary.left_out(found)}"]
    parts = [_wrapped(first), _wrapped([*summary.who(found), *summary.checks(found)]), _wrapped(last)]
    examples = []
    for example in summary.examples(found):
        text = "".join(old if new is None else f"[{old} -> {new}]" for old, new in example.pieces)
        examples.append(printable(f"  {example.before} -> {example.after}: {text}"))
    return "\n\n".join(filter(None, [*parts, "\n".join(examples)]))


def _wrapped(sentences: list[str]) -> str:
    lines = (textwrap.wrap(printable(text), 100, subsequent_indent="  ", break_on_hyphens=False) for text in sentences)
    return "\n".join(line for wrapped in lines for line in wrapped)
