import os
from contextlib import contextmanager

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.pipeline import resources as needs
from glif_pipeline.pipeline import store, terminal
from glif_pipeline.pipeline.run import Run, leave_error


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


logger.addFilter(terminal.is_no_traceback)
if any(kind.name == "PROGRESS" for kind in workflow.output_settings.quiet or ()):
    logger.addFilter(terminal.is_news)

with stop_on_error():
    RUN = Run(config, main=workflow.is_main_process)


wildcard_constraints:
    job="[^/]+",


def planned(stage, wildcards):
    with stop_on_error():
        return RUN.job(stage, wildcards.job)


def inputs(stage):
    return lambda wildcards: [str(job.marker) for job in planned(stage, wildcards).inputs.values()]


def memory(stage):
    def megabytes(wildcards, attempt):
        wanted = needs.memory_mb(planned(stage, wildcards), attempt)
        # The estimates are generous, so a job that seems too large for this machine runs alone.
        return wanted if on_cluster() else min(wanted, needs.machine_memory_mb())

    return megabytes


def on_cluster():
    return workflow.remote_exec or not workflow.local_exec


def share_memory():
    """Keep the jobs that run side by side within the machine's memory, unless --resources sets a limit."""
    if not on_cluster() and "mem_mb" not in workflow.scheduler.resources:
        workflow.scheduler.resources["mem_mb"] = workflow.scheduler.global_resources["mem_mb"] = (
            needs.machine_memory_mb()
        )


def minutes(stage):
    return lambda wildcards, attempt: needs.minutes(planned(stage, wildcards), attempt)


def gpus(stage):
    return lambda wildcards: int(needs.uses_gpu(planned(stage, wildcards)))


def encoding_threads(stage):
    def count(wildcards):
        side_by_side = planned(stage, wildcards).hints.get("shards", 2)
        return 4 if on_cluster() else max(1, min(workflow.cores, 16) // side_by_side)

    return count


def execute(stage, wildcards, threads):
    try:
        RUN.execute(planned(stage, wildcards), threads)
    except GlifError as error:
        if not workflow.is_main_process:
            terminal.say(f"Error: {error}")
        raise WorkflowError(terminal.JOB_FAILED) from None
