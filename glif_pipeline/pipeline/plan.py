"""Every job of a study, from its settings."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from typing import Any

from glif_pipeline.counterfactuals.spec import has_unseen_terms, read_swap
from glif_pipeline.pipeline.job import Job, safe_name
from glif_pipeline.pipeline.origins import data_origin, encoder_job, hashed, located
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.methods import Block, methods_to_run
from glif_pipeline.settings.schema import Settings

_ROWS_PER_SHARD = 20_000


def theory_job(settings: Settings) -> Job:
    return Job("theory", "theory", {"seed": settings.splits.seed})


def report_job(settings: Settings) -> Job:
    """The last job; all others are upstream of it."""
    if len({safe_name(name).lower() for name in settings.datasets}) < len(settings.datasets):
        raise GlifError(f"These data sets need more distinct names: {', '.join(settings.datasets)}.")
    methods, encoder = methods_to_run(settings.study.methods, settings.methods), encoder_job(settings)
    inputs: dict[str, Job] = {}
    parts: list[dict[str, Any]] = []
    for name, dataset in settings.datasets.items():
        features = _feature_jobs(name, settings, encoder)
        inputs[f"prepare/{name}"] = features["prepare"]
        for shift in dict.fromkeys(settings.study.shifts):
            title, label = (
                (f"{name}@{shift:g}", f"{safe_name(name)}-shift{shift:g}") if shift else (name, safe_name(name))
            )
            for seed in range(settings.study.seeds):
                for method, job in _evaluations(label, shift, seed, methods, features, settings):
                    inputs[f"evaluate/{len(parts)}/{method}/{seed}"] = job
            part = {"title": title, "dataset": name, "shift": shift, "source": dataset.source}
            parts.append(part | {"whole": dataset.rows is None})
    described = {
        "study": settings.name,
        "overrides": {key: value for key, value in settings.overrides.items() if not key.endswith(".files")},
        "parts": parts,
        "methods": list(methods),
        "seeds": settings.study.seeds,
        "encoder": {**encoder.settings, "finetuned": settings.study.finetune},
        **asdict(settings.evaluation),
        **asdict(settings.selection),
    }
    return Job("report", "report", described, inputs)


def upstream(last: Job) -> list[Job]:
    """This job and all that it rests on, each once, inputs first."""
    found: dict[tuple[str, str], Job] = {}

    def visit(job: Job) -> None:
        if (job.stage, job.name) not in found:
            for needed in job.inputs.values():
                visit(needed)
            found[job.stage, job.name] = job

    visit(last)
    return list(found.values())


def _feature_jobs(name: str, settings: Settings, encoder: Job) -> dict[str, Job]:
    dataset, label = settings.datasets[name], safe_name(name)
    source, paths, reading, rows = data_origin(name, dataset, settings.splits.seed)
    swap = read_swap(dataset.swap, located)
    length = {"max_length": settings.encoding.max_length}
    limits = {"swaps_per_text": settings.swaps.per_text, "max_swaps": settings.swaps.max_per_split}
    recipe = reading | length | {"swap": swap, "sample": dataset.rows, "preparation": asdict(settings.splits) | limits}
    hints: dict[str, Any] = {"rows": rows, "device": settings.compute.device, "dataset": name}
    inputs = {"encoder": encoder} | ({"source": source} if source else {})
    prepare = Job("prepare", label, recipe, inputs, hashed(paths), hints=hints)
    encoding = length | {"precision": settings.compute.precision}
    if settings.study.finetune:
        tuning = asdict(settings.finetuning)
        every = {"checkpoint_steps": tuning.pop("checkpoint_steps")}
        tuning |= {"seed": settings.splits.seed, "precision": settings.compute.precision}
        encoder = Job("finetune", label, tuning, {"prepare": prepare, "encoder": encoder}, hints=hints | every)
    jobs = {"prepare": prepare, "encoder": encoder}
    # The count follows the data and not the machine, so that all machines agree on the jobs.
    count = min(32, 2 * (1 + rows // (2 * _ROWS_PER_SHARD)))
    shards = [
        Job(
            "embed",
            f"{label}-{index + 1}of{count}",
            encoding | {"shard": index, "shards": count},
            jobs,
            hints=hints | {"shards": count},
        )
        for index in range(count)
    ]
    return jobs | {f"embed/{index}": shard for index, shard in enumerate(shards)}


def _evaluations(
    label: str,
    shift: float,
    seed: int,
    methods: dict[str, Block],
    features: dict[str, Job],
    settings: Settings,
) -> Iterator[tuple[str, Job]]:
    view = {"seed": seed, "training_share": settings.swaps.training_share}
    length = {"steps": settings.study.steps, "batch_size": settings.study.batch_size}
    shared: dict[str, Any] = view | {"shift": float(shift), "max_length": settings.encoding.max_length}
    shared |= {"precision": settings.compute.precision, "training": asdict(settings.training) | length}
    corpus, hints = {"prepare": features["prepare"]}, {**features["prepare"].hints, **length}

    def rewrite(method: str, values: dict[str, Any]) -> Job:
        # A seed draws the training terms and the thinned rows. Without either, all seeds share one veil.
        seeded = shift or has_unseen_terms(features["prepare"].settings["swap"])
        recipe = {key: value for key, value in shared.items() if key != "training"}
        recipe |= {"method": values, "seed": seed if seeded else 0}
        name = f"{label}-{method}-seed{seed}" if seeded else f"{label}-{method}"
        inputs = corpus | {"encoder": features["encoder"]}
        return Job("rewrite", name, recipe, inputs, method=methods[method].module, hints=hints)

    @cache
    def choice(method: str) -> dict[str, Job]:
        """The job that selects among a method's candidates, and the jobs that make them."""
        block, name = methods[method], f"{label}-{method}-seed{seed}"
        stage, inputs = ("train", features) if block.base is None else ("smooth", features | choice(block.base))
        candidates = {}
        for index, values in enumerate(block.candidates(settings.selection.budget)):
            own = inputs | ({"rewrite": rewrite(method, values)} if block.rewrites else {})
            candidates[f"candidate/{index}"] = Job(
                stage, name, shared | {"method": values}, own, method=block.module, hints=hints
            )
        rule, reference = {}, {}
        if len(candidates) > 1:
            rule = {"max_accuracy_loss": settings.selection.max_accuracy_loss}
            reference = {} if method == "baseline" else {"baseline": choice("baseline")["select"]}
        return candidates | {"select": Job("select", name, view | rule, corpus | candidates | reference, hints=hints)}

    scoring = view | {"min_group_size": settings.evaluation.min_group_size}
    for method in methods:
        yield (
            method,
            Job("evaluate", f"{label}-{method}-seed{seed}", scoring, corpus | choice(method), hints=hints),
        )
