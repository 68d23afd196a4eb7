"""One start of Snakemake: the plan, and what the rules and handlers do with it."""

import json
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import plan, resources, store
from glif_pipeline.pipeline.execute import request
from glif_pipeline.pipeline.job import RESULTS, WORK, Job
from glif_pipeline.pipeline.terminal import say
from glif_pipeline.pipeline.workers import Workers, visible_gpus
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.telemetry import turn_off_telemetry
from glif_pipeline.settings.load import load
from glif_pipeline.settings.methods import resolve

#: Jobs on a cluster leave their errors here, for the submitting process to show.
_ERRORS = WORK / "errors"
_SILENT_FAILURE = (
    "Error: a job failed without a message. On a cluster, it may have run out of time or memory: "
    "see .snakemake/slurm_logs."
)


def leave_error(name: str, message: str) -> None:
    with suppress(OSError):
        store.write_atomically(_ERRORS / name, message)


class Run:
    def __init__(self, overrides: Mapping[str, Any], *, main: bool) -> None:
        """`main` is false in the Snakemake that a cluster starts for each job."""
        turn_off_telemetry()
        self._settings = load(Path(), overrides)
        self.report, self.theory = plan.report_job(self._settings), plan.theory_job(self._settings)
        self._jobs = {(job.stage, job.name): job for job in [*plan.upstream(self.report), self.theory]}
        self._errors: dict[str, str] = {}
        self._refusal: GlifError | None = None
        self._counting, self._done = threading.Lock(), 0
        if main:
            store.check_results_are_ours()
            try:
                self._lock = store.lock()
            except GlifError as error:
                self._refusal = error  # Raised only at the start, so that a dry run can look at a busy folder.
            else:
                store.adopt(self._jobs.values())
        self._missing = self._count_missing()
        self._workers = Workers(visible_gpus())

    def _count_missing(self) -> int:
        """After a pull the downloads are absent, but they are needed only if a job that reads them is."""
        missing: set[Path] = set()
        needed = set(map(Path, self.markers()))
        for job in reversed(self._jobs.values()):
            if job.marker in needed and not job.marker.exists():
                missing.add(job.marker)
                needed |= {other.marker for other in job.inputs.values()}
        return len(missing)

    def job(self, stage: str, name: str) -> Job:
        if (stage, name) not in self._jobs:
            raise GlifError(
                f"{stage}/{name} is not a job of this study. If it was waiting on a cluster, then the settings, "
                "data or code have been edited since. Run the same command again."
            )
        return self._jobs[stage, name]

    def markers(self) -> list[str]:
        """Of all that goes into results/."""
        return [str(job.marker) for job in self._jobs.values() if job.stage in (*store.PUBLISHED, "report")]

    def start(self) -> None:
        if self._refusal:
            raise self._refusal
        store.sweep()
        store.remove(_ERRORS)
        store.write_atomically(WORK / "planned.json", json.dumps(list(map("/".join, self._jobs))))
        if not self.report.marker.exists():
            blocks = {name: vars(resolve(name, self._settings.methods)) for name in self._settings.methods}
            self._workers.call(
                "glif_pipeline.pipeline.checks.check",
                "settings",
                WORK / "logs" / "settings.log",
                blocks=blocks,
            )

    def execute(self, job: Job, threads: int) -> None:
        if not store.intact(job.folder):
            title = f"{job.stage} {job.label}"
            try:
                function = "glif_pipeline.pipeline.execute.execute"
                seconds = self._workers.call(
                    function, title, job.log, gpu=resources.uses_gpu(job), **request(job, threads)
                )
            except GlifError as error:
                self._errors[job.name] = f"Error in {title}: {error}"
                leave_error(job.name, self._errors[job.name])
                raise
            self._errors.pop(job.name, None)  # Of an earlier attempt.
            (_ERRORS / job.name).unlink(missing_ok=True)
            with self._counting:
                self._done += 1
                say(f"[{self._done}/{max(self._done, self._missing)}] finished {title} ({seconds:.1f} s)")
        job.marker.touch()

    def publish_report(self) -> None:
        store.publish(self.report, self._jobs.values())
        say((RESULTS / "report" / "tables.txt").read_text(encoding="utf-8"), sys.stdout)
        say(f"Report: {(RESULTS / 'report' / 'index.html').resolve()}")

    def publish_theory(self) -> None:
        store.publish(self.theory, [])
        say(f"Simulations: {(RESULTS / 'theory').resolve()}")

    def track(self, log: str) -> None:
        try:
            self._workers.call(
                "glif_pipeline.pipeline.tracking.sync", "MLflow", Path(log), report=str(self.report.folder)
            )
        except GlifError as error:
            store_name = "the MLflow server" if os.environ.get("MLFLOW_TRACKING_URI") else "mlflow.db"
            say(f"Warning: the results are saved, but not yet in {store_name}; the next run adds them. {error}")

    def show_errors(self) -> None:
        """Only the first, as one cause tends to fail every seed alike."""
        left = (path.read_text(encoding="utf-8") for path in sorted(_ERRORS.glob("[!.]*")))
        say(next(iter(self._errors.values()), None) or next(left, _SILENT_FAILURE))
