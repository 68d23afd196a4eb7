"""Score the chosen candidate on the test split."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from glif_pipeline.evaluation.affected import affected
from glif_pipeline.evaluation.outcomes import Outcomes, outcomes
from glif_pipeline.evaluation.records import Choice, Result, Trained, read_record
from glif_pipeline.evaluation.scoring import core_metrics, group_metrics, memberships, recalls, score_metrics
from glif_pipeline.pipeline.artifacts import chosen, load_view
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json


def run(task: Task) -> None:
    view, folder, min_size = load_view(task), chosen(task), task.settings["min_group_size"]
    model, made = read_record(Trained, folder / "model.json"), read_json(folder / RECORD)
    choice, card = read_record(Choice, task.inputs["select"] / "choice.json"), view.corpus.card
    validation, test = (
        outcomes(view, split, np.load(folder / f"{split}.npy"), smoothed=model.smoothed)
        for split in ("validation", "test")
    )
    members, pairs = memberships(test.rows, view.corpus), test.pairs
    own, swapped = (choice.calibration.probabilities(test.logits(pairs[column])) for column in ("twin", "input"))
    tables = {
        "predictions": _predictions(test, card.classes),
        "validation": _predictions(validation, card.classes),
        "recalls": recalls(test.rows, members),
        "affected": affected(pairs, own, swapped),
        "probes": test.probes[["target", "input", "twin", "before", "after"]],
    }
    for name, table in tables.items():
        table.to_parquet(task.out / f"{name}.parquet", index=False)

    metrics = core_metrics(test, card) | group_metrics(tables["recalls"], card.positive, min_size)
    metrics |= score_metrics(test, members, choice.calibration, card.positive, min_size)
    by_term = pairs[pairs["term"] >= 0].groupby("term")["changed"].agg(["size", "sum"])
    result = Result(
        **vars(choice),
        setting=model.setting,
        smoothed=model.smoothed,
        metrics=metrics | model.metrics.get("test", {}),
        model=f"{folder.parent.name}/{folder.name}",
        module=made["method"],
        settings=made["settings"],
        history=model.history,
        training_terms=view.training_terms,
        term_flips={card.terms[term]: [int(size), int(flips)] for term, size, flips in by_term.itertuples()},
        hidden_words=model.veil["stems"] if model.veil else [],
        positive=None if card.positive is None else card.classes[card.positive],
        cutoff=None if card.positive is None else choice.calibration.cutoff(card.positive),
    )
    write_json(task.out / "result.json", asdict(result))
    task.provenance.update(device=made["device"], precision=made["precision"])


def _predictions(found: Outcomes, classes: list[str]) -> pd.DataFrame:
    """The rows with their classes by name, and each one's first swap that gets another label."""
    rows, names = found.rows, np.array([*classes, ""], object)
    first = found.pairs[found.pairs["changed"]].drop_duplicates("row").set_index("row")
    first = first[["input", "after"]].reindex(rows.index, fill_value=-1)
    return rows.assign(
        label=names[rows["label"]],
        prediction=names[rows["prediction"]],
        flip_input=first["input"],
        flip_prediction=names[first["after"]],
    )
