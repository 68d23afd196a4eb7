# What the rules share. glif_pipeline/pipeline/plan.py lists a study's jobs, and run.py knows which are outdated.

import os
import re
import signal
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from glif_pipeline.pipeline import resources as needs
from glif_pipeline.pipeline import store, terminal
from glif_pipeline.pipeline.job import RECORD, RESULTS, STAGES, safe_name
from glif_pipeline.pipeline.run import OUTDATED, Run, leave_error
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError

# A stage's rule has the stage's name, unless a target has taken it.
RULES = {stage: stage for stage in STAGES} | {
    "download": "download_data",
    "embed": "embed_shard",
    "train": "train_candidate",
    "evaluate": "evaluate_method",
    "report": "report_study",
    "theory": "simulate",
}
# What -f and -R recompute for each target, with all that follows from it.
FORCED_BY = {
    "download": ["fetch", "download", "generate"],
    "embed": ["prepare"],
    "train": ["rewrite", "train", "tune", "smooth"],
    "evaluate": ["evaluate"],
    "report": ["report"],
    "all": ["report"],
    "theory": ["theory"],
}
SIMULATIONS = ["lemma_a_1", "theorem_2_4", "theorem_2_7", "theorem_2_9", "theorem_3_1", "theorem_e_1", "appendix_d"]


@contextmanager
def stop_on_error():
    """A message instead of Snakemake's traceback. Only for code that runs while no job does."""
    try:
        yield
    except (GlifError, OSError) as error:
        message = f"Error: {store.DISK_FULL if store.is_disk_full(error) else error}"
        terminal.say(message)
        if not workflow.is_main_process:
            leave_error("plan", message)
        os._exit(1)


def stop_on_full_disk(record):
    """Snakemake cannot write its own records either, and would end with a traceback."""
    if store.is_disk_full(record.msg):
        terminal.say(f"Error: {store.DISK_FULL}")
        os._exit(1)
    return True


terminal.show_messages()
logger.addFilter(stop_on_full_disk)
logger.addFilter(terminal.is_no_traceback)
if any(kind.name == "PROGRESS" for kind in workflow.output_settings.quiet or ()):
    logger.addFilter(terminal.is_news)
INTERRUPTED = terminal.notice_interrupt()

with stop_on_error():
    RUN = Run(config)

_KINDS = ["frontier", "shift"] if len(set(RUN.settings.study.shifts)) > 1 else ["frontier"]
FIGURES = [f"{kind}_{safe_name(dataset)}" for dataset in RUN.settings.datasets for kind in _KINDS]


# Inputs


def job_of(stage, wildcards):
    with stop_on_error():
        return RUN.job(stage, dict(wildcards.items()))


@cache
def output_patterns(stage):
    return list(map(str, getattr(rules, RULES[stage]).output))


def outputs(job):
    return [pattern.format(name=job.name, **job.wildcards) for pattern in output_patterns(job.stage)]


def forced_jobs():
    """Those that -F, -R and -f name, by rule, target or file."""
    asked = workflow.dag_settings
    names = {*map(str, asked.forcerun), *((asked.targets or ["all"]) if asked.forcetargets else ())}
    stages = {stage for stage in STAGES if asked.forceall or RULES[stage] in names}
    stages |= {stage for name in names for stage in FORCED_BY.get(name, [])}
    files = set(map(os.path.relpath, names))
    return [job for job in RUN.jobs.values() if job.stage in stages or (files and files & set(outputs(job)))]


@cache
def outdated():
    """Found when Snakemake first asks, as only then are its options known."""
    if workflow.is_main_process:
        with stop_on_error():
            RUN.survey(forced_jobs(), dry=workflow.dryrun or workflow.executor_plugin is None)
    return RUN.outdated


def settings_of(stage):
    """Stands for the job's settings and code: newer than its outputs exactly when those are outdated."""

    def marker(wildcards):
        if (job := job_of(stage, wildcards)).place not in outdated():
            return ancient(str(OUTDATED))
        if job.place.is_relative_to(RESULTS):
            with stop_on_error():  # Snakemake would delete whatever stands there.
                ownership.check_free(job.place, [os.path.relpath(file, job.place) for file in outputs(job)], RECORD)
        return str(OUTDATED)

    return marker


def planned(stage, *patterns):
    """The files of these forms that the job reads. How many there are depends on the settings."""
    forms = [re.compile(re.sub(r"\{\w+\}", "[^/]+", pattern)) for pattern in patterns]

    def files(wildcards):
        made = (file for other in job_of(stage, wildcards).inputs.values() for file in outputs(other))
        return [file for file in made if any(form.fullmatch(file) for form in forms)]

    return files


def own_files(stage):
    """A name that Snakemake or a cluster's shell could misread is left out. The job's key still covers its content."""
    return lambda wildcards: [path for path in job_of(stage, wildcards).files if re.fullmatch(r"[\w./-]+", path)]


def everything_in(*folders):
    def files(wildcards):
        places = tuple(f"results/{folder}/" for folder in folders)
        return [file for job in RUN.jobs.values() if (file := outputs(job)[0]).startswith(places)]

    return files


def methods_of_kind(*kinds):
    return "|".join(name for name, block in RUN.methods.items() if block.kind in kinds) or "[.]"


# Resources


def memory(stage):
    def megabytes(wildcards, attempt):
        wanted = needs.memory_mb(job_of(stage, wildcards), attempt)
        # The estimates are generous, so a job that seems too large for this machine runs alone.
        return wanted if on_cluster() else min(wanted, needs.machine_memory_mb())

    return megabytes


def on_cluster():
    return workflow.remote_exec or not workflow.local_exec


def minutes(stage):
    return lambda wildcards, attempt: needs.minutes(job_of(stage, wildcards), attempt)


def gpus(stage):
    return lambda wildcards: int(needs.uses_gpu(job_of(stage, wildcards)))


def encoding_threads(stage):
    def count(wildcards):
        side_by_side = max(2, job_of(stage, wildcards).hints.shards)
        return 4 if on_cluster() else max(1, min(workflow.cores, 16) // side_by_side)

    return count


# Actions


def start():
    stages = {rule: stage for stage, rule in RULES.items()}
    scheduled = [job for job in workflow.dag.needrun_jobs() if job.rule.name in stages]
    with stop_on_error():
        RUN.start([job_of(stages[job.rule.name], job.wildcards) for job in scheduled])
    # Keep the jobs that run side by side within the machine's memory, unless --resources sets a limit.
    if not on_cluster() and "mem_mb" not in workflow.scheduler.resources:
        workflow.scheduler.resources["mem_mb"] = needs.machine_memory_mb()
        workflow.scheduler.global_resources["mem_mb"] = needs.machine_memory_mb()


def execute(stage, wildcards, threads):
    try:
        RUN.execute(job_of(stage, wildcards), threads)
    except GlifError as error:
        if not workflow.is_main_process:
            terminal.say(str(error))
        raise WorkflowError(terminal.JOB_FAILED) from None


def finish(log, *folders):
    with stop_on_error():
        Path(log).write_text("".join(f"Superseded: {place}\n" for place in RUN.finish(folders)))
    terminal.say(f"Up to date: {', '.join(f'results/{folder}' for folder in folders)}")


def finish_study():
    with stop_on_error():
        RUN.finish([stage for stage in STAGES if stage != "theory"])
        RUN.show_report()
    RUN.track()


def fail():
    RUN.roll_back()
    if INTERRUPTED.is_set():
        terminal.say("Interrupted. Finished work is kept: run the same command to go on.")
        os._exit(128 + signal.SIGINT)
    if message := RUN.error(on_cluster=on_cluster()):
        terminal.say(message)
