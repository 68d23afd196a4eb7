"""`glif swaps`: write the counterfactuals of a table's texts."""

from argparse import Namespace

import pandas as pd

from glif_pipeline.cli.tables import check_target, filled
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.schemes import nothing_to_swap
from glif_pipeline.counterfactuals.spec import read_swap, rewrite_columns, swap_files
from glif_pipeline.deploy.scored_swaps import COLUMNS, ORIGINAL
from glif_pipeline.runtime.progress import Progress, log
from glif_pipeline.tables.reading import read_table
from glif_pipeline.tables.writing import write_table


def main(options: Namespace) -> None:
    check_target(options.to, [options.file, *swap_files(options.swap)], COLUMNS)
    spec = read_swap(options.swap)
    table = read_table(options.file, [options.text, *rewrite_columns(spec)])
    texts = filled(table[options.text])
    scheme = scheme_of(spec, texts, table.loc[texts.index])

    rows: list[tuple] = []
    progress = Progress("making swaps", len(texts))
    for row, text in texts.items():
        if options.originals:
            rows.append((len(rows), row, text, ORIGINAL, "", "", ""))
        for swap in scheme.counterfactuals(text):
            rows.append((len(rows), row, swap.text, swap.target, swap.source, swap.axis, swap.kind))
        progress.advance(1)
    if len(rows) == len(texts) * options.originals:
        raise nothing_to_swap(scheme)
    swaps = pd.DataFrame(rows, columns=COLUMNS, dtype=object).astype({"id": "int64", "row": "int64"})
    write_table(swaps, options.to)
    for part in scheme.parts:
        own = swaps["row"][swaps["kind"] == part.kind]
        log.info(
            "%s: %s swaps of %s of the %s texts", part.kind, *(f"{n:,}" for n in (len(own), own.nunique(), len(texts)))
        )
    log.info("Wrote %s", options.to)
