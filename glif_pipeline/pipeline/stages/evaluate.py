"""Score the chosen candidate on the test split."""

import numpy as np

from glif_pipeline.evaluation.metrics import core_metrics, group_metrics, recalls
from glif_pipeline.evaluation.outcomes import outcomes
from glif_pipeline.pipeline.artifacts import chosen, load_view
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json


def run(task: Task) -> None:
    view, folder = load_view(task), chosen(task)
    model, made = read_json(folder / "model.json"), read_json(folder / RECORD)
    choice, card = read_json(task.inputs["select"] / "choice.json"), view.corpus.card
    rows, pairs = outcomes(view, "test", np.load(folder / "test.npy"))
    cells = recalls(rows, view.corpus)
    cells.to_parquet(task.out / "recalls.parquet")

    names = np.array(card.classes, object)
    first_flip = pairs[pairs["flipped"]].drop_duplicates("row").set_index("row")
    rows = rows.assign(label=names[rows["label"]], prediction=names[rows["prediction"]])
    rows["flip_input"] = first_flip["input"].reindex(rows.index, fill_value=-1)
    rows["flip_prediction"] = (
        first_flip["prediction"].map(names.__getitem__).reindex(rows.index, fill_value="").astype(str)
    )
    rows.to_parquet(task.out / "predictions.parquet", index=False)

    by_term = pairs[pairs["term"] >= 0].groupby("term")["flipped"].agg(["size", "sum"])
    metrics = core_metrics(rows, pairs) | group_metrics(cells, card.classes, task.settings["min_group_size"])
    result = {
        "setting": model["setting"],
        "metrics": metrics | model["metrics"]["test"],
        "model": f"{folder.parent.name}/{folder.name}",
        "module": made["method"],
        "settings": made["settings"],
        "history": model["history"],
        "training_terms": view.training_terms,
        "term_flips": {card.terms[term]: [int(size), int(flips)] for term, size, flips in by_term.itertuples()},
    }
    write_json(task.out / "result.json", result | choice)
    task.provenance.update(device=made["device"], precision=made["precision"])
