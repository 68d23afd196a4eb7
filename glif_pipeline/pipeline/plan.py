"""Every job of a study, from its settings. The rules in workflow/ show the same graph by its files."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from glif_pipeline.counterfactuals.spec import has_unseen_terms, read_swap
from glif_pipeline.pipeline import fingerprints
from glif_pipeline.pipeline.job import PLACES, Hints, Job, safe_name
from glif_pipeline.pipeline.origins import data_origin, encoder_job, hashed, located
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.methods import Block, methods_to_run, reference_of
from glif_pipeline.settings.schema import Settings

_ROWS_PER_SHARD = 20_000


def theory_job(settings: Settings) -> Job:
    return Job("theory", "theory", {"seed": settings.splits.seed})


def sources_job(jobs: Sequence[Job]) -> Job:
    """Lists the downloads and the user's files that these jobs read."""
    downloads = {job.name: job for job in jobs if job.stage not in PLACES}
    own = {
        job.hints.dataset: {"files": {Path(path).name: {"sha256": digest} for path, digest in job.files.items()}}
        for job in jobs
        if job.stage == "prepare" and job.files
    }
    return Job("sources", "sources", own, downloads)


def report_job(settings: Settings) -> Job:
    """The last job; all others are upstream of it."""
    if len({safe_name(name).lower() for name in settings.datasets}) < len(settings.datasets):
        raise GlifError(f"These data sets need more distinct names: {', '.join(settings.datasets)}.")
    methods, encoder = methods_to_run(settings.study.methods, settings.methods), encoder_job(settings)
    inputs: dict[str, Job] = {}
    parts: list[dict[str, Any]] = []
    for name, dataset in settings.datasets.items():
        inputs[f"prepare/{name}"] = prepare = _prepare_job(name, settings, encoder)
        plain_features = _feature_jobs(prepare, settings, prepare.label, {})
        for shift in dict.fromkeys(settings.study.shifts):
            label = f"{prepare.label}-shift{shift:g}" if shift else prepare.label
            for seed in range(settings.study.seeds):
                features = plain_features
                if shift and settings.study.finetune:
                    # The encoder must not learn from the rows that this shift and seed remove.
                    thinning = {"shift": shift, "thinning_seed": seed, "training_share": settings.swaps.training_share}
                    features = _feature_jobs(prepare, settings, f"{label}-seed{seed}", thinning)
                for method, job in _evaluations(label, shift, seed, methods, features, settings).items():
                    inputs[f"evaluate/{len(parts)}/{method}/{seed}"] = job
            title = f"{name}@{shift:g}" if shift else name
            part = {"title": title, "dataset": name, "shift": shift, "source": dataset.source}
            parts.append(part | {"whole": dataset.rows is None})
    described = {
        "study": settings.name,
        "overrides": {key: value for key, value in settings.overrides.items() if not key.endswith(".files")},
        "parts": parts,
        "methods": list(methods),
        "references": {name: reference_of(block) for name, block in methods.items()},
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


def _prepare_job(name: str, settings: Settings, encoder: Job) -> Job:
    dataset, label = settings.datasets[name], safe_name(name)
    source, paths, reading, rows = data_origin(name, dataset, settings.splits.seed)
    swap = read_swap(dataset.swap, located)
    length = {"max_length": settings.encoding.max_length}
    limits: dict[str, Any] = {"swaps_per_text": settings.swaps.per_text, "max_swaps": settings.swaps.max_per_split}
    limits |= {"positive": dataset.positive}
    recipe = reading | length | {"swap": swap, "sample": dataset.rows, "preparation": asdict(settings.splits) | limits}
    hints = Hints(name, rows, settings.compute.device, checkpoint_steps=settings.finetuning.checkpoint_steps)
    inputs = {"encoder": encoder} | ({"source": source} if source else {})
    return Job("prepare", label, recipe, inputs, hashed(paths), hints=hints, wildcards={"dataset": label})


def _feature_jobs(prepare: Job, settings: Settings, label: str, thinning: dict[str, Any]) -> dict[str, Job]:
    """`prepare`, the `encoder` that gives the features, and each shard as `embed/<n>`."""
    jobs, where = {"prepare": prepare, "encoder": prepare.inputs["encoder"]}, {"dataset": label}
    precision = {"precision": settings.compute.precision}
    if settings.study.finetune:
        tuning = asdict(settings.finetuning) | precision | thinning | {"seed": settings.splits.seed}
        del tuning["checkpoint_steps"]
        jobs = jobs | {"encoder": Job("finetune", label, tuning, jobs, hints=prepare.hints, wildcards=where)}
    # The count follows the data and not the machine, so that all machines agree on the jobs.
    count = min(32, 2 * (1 + prepare.hints.rows // (2 * _ROWS_PER_SHARD)))
    hints = replace(
        prepare.hints, shards=count, features=fingerprints.of_value([jobs["encoder"].name, prepare.name, precision])
    )
    recipe = {"max_length": settings.encoding.max_length, "shards": count} | precision
    shards = {
        f"embed/{n}": Job(
            "embed", f"{label}-{n + 1}of{count}", recipe | {"shard": n}, jobs, hints=hints, wildcards=where | {"n": n}
        )
        for n in range(count)
    }
    return jobs | shards


def _evaluations(
    label: str, shift: float, seed: int, methods: dict[str, Block], features: dict[str, Job], settings: Settings
) -> dict[str, Job]:
    """Each method's last job for one data set, shift and seed."""
    prepare = features["prepare"]
    corpus, shards = {"prepare": prepare}, {role: job for role, job in features.items() if job.stage == "embed"}
    view = {"seed": seed, "training_share": settings.swaps.training_share}
    encoding: dict[str, Any] = view | {"shift": float(shift), "max_length": settings.encoding.max_length}
    encoding |= {"precision": settings.compute.precision}
    length = {"steps": settings.study.steps, "batch_size": settings.study.batch_size}
    training = encoding | {"training": asdict(settings.training) | length}
    hints = replace(prepare.hints, trained_rows=settings.study.steps * settings.study.batch_size)

    def job(stage: str, method: str, recipe: dict[str, Any], inputs: dict[str, Job], n: int | None = None) -> Job:
        module = None if n is None else methods[method].module
        where = {"dataset": label, "method": method, "seed": recipe["seed"], "n": n}
        name = f"{label}-{method}-seed{recipe['seed']}"
        return Job(stage, name, recipe, inputs, method=module, hints=hints, wildcards=where)

    def candidate(method: str, n: int, values: dict[str, Any]) -> Job:
        block, own = methods[method], {"method": values}
        if block.kind == "tuning":
            own = {"method": values | {"steps": settings.study.tuning_steps or values.get("steps")}}
            inputs = corpus | {"encoder": prepare.inputs["encoder"]}
            if block.base is not None:
                inputs["base"] = choice(block.base)["candidate/0"]
            return job("tune", method, encoding | own, inputs, n)
        inputs = corpus | shards
        if block.kind == "smoothing":
            return job("smooth", method, training | own, inputs | choice(str(block.base)), n)
        if block.kind == "rewriting":
            # A seed draws the training terms and the thinned rows. Without either, all seeds share one veil.
            seeded = shift or has_unseen_terms(prepare.settings["swap"])
            recipe = encoding | own | {"seed": seed if seeded else 0}
            rewrite = job("rewrite", method, recipe, corpus | {"encoder": features["encoder"]}, n)
            inputs["rewrite"] = replace(rewrite, hints=replace(hints, features=shards["embed/0"].hints.features))
        return job("train", method, training | own, inputs, n)

    @cache
    def choice(method: str) -> dict[str, Job]:
        """The job that selects among a method's candidates, and the jobs that make them."""
        grid = methods[method].candidates(settings.selection.budget)
        candidates = {f"candidate/{n}": candidate(method, n, values) for n, values in enumerate(grid)}
        rule, inputs = {}, corpus | candidates
        if len(candidates) > 1:
            rule = {"max_accuracy_loss": settings.selection.max_accuracy_loss}
            if (reference := reference_of(methods[method])) != method:
                inputs["baseline"] = choice(reference)["select"]
        return candidates | {"select": job("select", method, view | rule, inputs)}

    scoring = view | {"min_group_size": settings.evaluation.min_group_size}
    return {method: job("evaluate", method, scoring, corpus | choice(method)) for method in methods}
