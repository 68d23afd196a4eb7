"""`glif predict`."""

from argparse import Namespace

from glif_pipeline.cli.models import open_model
from glif_pipeline.cli.tables import check_new_columns, check_target, filled
from glif_pipeline.tables.reading import read_table, write_table


def main(options: Namespace) -> None:
    check_target(options.to, [options.file, options.model], ["prediction", "probability_*"])
    table = read_table(options.file, [options.text], keep_others=True)
    texts = filled(table[options.text])
    model = open_model(options)
    check_new_columns(table, model.columns())
    write_table(table.join(model.predict(texts).set_axis(texts.index)), options.to)
    print(f"Wrote {len(texts):,} predictions to {options.to}")
