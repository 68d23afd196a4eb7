"""`glif smooth`."""

from argparse import Namespace
from functools import partial

import numpy as np
import pandas as pd

from glif_pipeline.cli.tables import check_new_columns, check_target, filled
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.counterfactuals.spec import read_swap, rewrite_columns
from glif_pipeline.deploy.families import family_means, on_logits
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.tables.reading import read_table, to_numbers, write_table


def main(options: Namespace) -> None:
    check_target(options.to, [options.file, options.swap, options.encoder], ["smoothed_*", "smoothed_prediction"])
    swap = read_swap(options.swap)
    columns = options.scores if options.scores[1:] else [name.strip() for name in options.scores[0].split(",")]
    table = read_table(options.file, [options.text, *columns, *rewrite_columns(swap)], keep_others=True)
    added = [f"smoothed_{name}" for name in columns]
    check_new_columns(table, [*added, "smoothed_prediction"])
    texts = filled(table[options.text])
    scheme = scheme_of(swap, texts, table.loc[texts.index])
    table[columns] = np.column_stack([to_numbers(table[name], name) for name in columns])
    scores = table.loc[texts.index, columns].to_numpy(float)
    for row, column in np.argwhere(np.isnan(scores))[:1]:
        raise GlifError(f"The column '{columns[column]}' has no score in data row {texts.index[row] + 1}.")
    in_range = bool(((scores >= 0) & (scores <= 1)).all())
    if options.kind == "probabilities" and not in_range:
        raise GlifError("Some scores are outside 0 to 1, so they are not probabilities.")
    probabilities = in_range and options.kind != "logits"

    graph_wanted = options.strength is not None or options.quantile is not None or options.method != "glif"
    if {"id", "row", "target"} <= set(table) and not graph_wanted:
        log.info("This is a table of `glif swaps`, so each text and its swaps get their mean score.")
        means = partial(family_means, texts=texts, rows=table.loc[texts.index, "row"])
        smoothed = on_logits(means, scores, probabilities=probabilities)
    else:
        smoothed = _over_a_graph(options, texts.tolist(), scores, scheme, probabilities)

    def decided(values: np.ndarray) -> np.ndarray:
        if len(columns) == 1:
            return np.where(values[:, 0] >= (0.5 if probabilities else 0), "1", "0")
        return np.array([name.removeprefix("probability_") for name in columns])[values.argmax(1)]

    result = pd.DataFrame(smoothed, texts.index, added).assign(smoothed_prediction=decided(smoothed))
    write_table(table.join(result), options.to)
    print(
        f"Wrote {options.to}. The scores were read as {'probabilities' if probabilities else 'logits'}; "
        f"{(smoothed != scores).any(1).sum():,} of {len(texts):,} rows moved towards a like text, "
        f"and {(decided(smoothed) != decided(scores)).sum():,} changed their label."
    )


def _over_a_graph(
    options: Namespace, texts: list[str], scores: np.ndarray, scheme: Scheme, probabilities: bool
) -> np.ndarray:
    from glif_pipeline.deploy.scores import smooth_scores  # Seconds of imports, so after the checks.
    from glif_pipeline.encoding.encoder import Encoder
    from glif_pipeline.training.smooth import smoothing_method

    params = read_params()
    encoding = params["encoding"]
    method = smoothing_method(options.method, strength=options.strength, quantile=options.quantile)
    name = options.encoder or params["studies"]["custom"]["encoder"]
    encoder = Encoder(name, max_length=encoding["max_length"], revision=encoding["revisions"].get(name))
    rank = params["training"]["metric_rank"]
    return smooth_scores(texts, scores, scheme, encoder, method, rank, probabilities=probabilities)
