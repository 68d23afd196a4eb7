"""One start of Snakemake: the plan, which of its results are outdated, and what the rules do about it."""

import json
import shutil
import sys
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import plan, precision, resources, results, store, tracking
from glif_pipeline.pipeline.execute import check_files, request
from glif_pipeline.pipeline.job import PLACES, PRIVATE, RECORD, RESULTS, Job, place_of, read_json
from glif_pipeline.pipeline.terminal import say, with_out
from glif_pipeline.pipeline.workers import Workers, visible_gpus
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.telemetry import turn_off_telemetry
from glif_pipeline.settings.load import load
from glif_pipeline.settings.methods import methods_to_run, resolve

#: Lists the outdated results. It is new at each start, so a rule that takes it as a plain input runs.
OUTDATED = PRIVATE / "outdated"
PLANNED = PRIVATE / "planned.json"
#: Files, as a cluster's jobs run in other processes: which are forced, and what their errors were.
_FORCED, _ERRORS = PRIVATE / "forced", PRIVATE / "errors"
#: DVC needs each of these, also where a study leaves one empty.
_TRACKED = ("download", "prepare", "embed", "train", "evaluate", "report")
_SILENT_FAILURE = (
    "Error: a job failed without a message. It may have run out of time or memory: see .snakemake/slurm_logs."
)


def leave_error(name: str, message: str) -> None:
    with suppress(OSError):
        store.write_atomically(_ERRORS / name, message)


class Run:
    def __init__(self, overrides: Mapping[str, Any]) -> None:
        turn_off_telemetry()
        self.settings = load(Path(), overrides)
        self.methods = methods_to_run(self.settings.study.methods, self.settings.methods)
        self.report = plan.report_job(self.settings)
        jobs = plan.upstream(self.report)
        others = [plan.sources_job(jobs), plan.theory_job(self.settings)]
        #: By place, inputs first.
        self.jobs = {job.place: job for job in [*jobs, *others]}
        self.outdated: set[Path] = set()
        self._before: dict[Path, dict[str, Any]] = {}
        self._errors: dict[str, str] = {}
        self._counting, self._done, self._total = threading.Lock(), 0, 0
        self._workers = Workers(visible_gpus())

    def job(self, stage: str, wildcards: Mapping[str, str]) -> Job:
        if (place := place_of(stage, wildcards)) not in self.jobs:
            raise GlifError(
                f"{place} is not a result of this study. Check the data set, method and seed against the settings. "
                "If the job was waiting on a cluster, then those have been edited since: run the same command again."
            )
        return self.jobs[place]

    def survey(self, forced: Collection[Job], *, dry: bool) -> None:
        """Find the outdated results. Unless `dry`, also make the folders ready for Snakemake to replace them."""
        try:
            self._lock = store.lock()
        except GlifError:
            if not dry:
                raise
        present = results.published()
        self._before = {place: record for place, record in present.items() if store.unedited(place, record)}
        if not dry:
            for folder in (store.SCRATCH, _ERRORS, _FORCED):
                shutil.rmtree(folder, ignore_errors=True)
            results.adopt(self._before)
        again = set(forced)
        for place, job in self.jobs.items():
            if not again.isdisjoint(job.inputs.values()):
                again.add(job)
            if job in again or not self._is_current(job):
                self.outdated.add(place)
        store.write_atomically(OUTDATED, "\n".join([str(time.time()), *sorted(map(str, self.outdated))]))
        results.order_times((job for job in self._published() if job.place not in self.outdated), self._before)
        for place in self.outdated & present.keys():
            results.backdate(place, present[place], OUTDATED.stat().st_mtime_ns)
        if not dry:
            self._make_ready(again, present)

    def _published(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage in PLACES]

    def _is_current(self, job: Job) -> bool:
        if job.stage not in PLACES:
            # After a pull the downloads are absent, and Snakemake asks for them only if a job that reads them runs.
            return not job.folder.exists() or store.intact(job.folder) is not None
        record = self._before.get(job.place)
        inputs = [other.place for other in job.inputs.values() if other.stage in PLACES]
        if record is None or record["job"] != job.name or not self.outdated.isdisjoint(inputs):
            return False
        return record["made_from"] == store.made_from(self._before[place] for place in inputs)

    def _make_ready(self, forced: set[Job], present: dict[Path, dict[str, Any]]) -> None:
        for place in (self.outdated & present.keys()) - self._before.keys():
            ownership.keep_edits(place, present[place]["outputs"])
        precisions = {}
        for job in self.jobs.values():
            if job in forced:
                store.write_atomically(_FORCED / job.name, "")
                continue
            if Path() != store.HOME and not store.intact(job.folder) and store.intact(store.HOME / job.folder):
                store.copy(store.HOME / job.folder, job.folder)
            if job.stage == "embed" and (record := store.intact(job.folder)):
                precisions[job.hints.features] = record["precision"]
        precision.pin(precisions)
        store.write_atomically(PLANNED, json.dumps([str(job.folder) for job in self.jobs.values()]))

    def start(self, scheduled: Collection[Job]) -> None:
        """Check every method's settings, if anything is to be computed."""
        self._total = sum(not self._is_stored(job) for job in scheduled)
        if self._total:
            blocks = {name: vars(resolve(name, self.settings.methods)) for name in self.settings.methods}
            check = "glif_pipeline.pipeline.checks.check"
            self._workers.call(check, "settings", PRIVATE / "settings.log", blocks=blocks)

    def _is_stored(self, job: Job) -> bool:
        record = store.intact(job.folder)
        inputs = [store.intact(other.folder) for other in job.inputs.values() if other.stage in PLACES]
        if record is None or None in inputs or (_FORCED / job.name).exists():
            return False
        return record["made_from"] == store.made_from(filter(None, inputs)) and store.unedited(job.folder, record)

    def execute(self, job: Job, threads: int) -> None:
        """Compute the job's result, unless work/ has it, and copy it to its place."""
        title = f"{job.stage} {job.label}"
        try:
            if str(job.folder) not in read_json(PLANNED):  # A cluster's job makes its own plan when it starts.
                raise GlifError("The settings, data or code have been edited since the run began. Run it again.")
            check_files(job.files)
            if not self._is_stored(job):
                self._compute(job, title, threads)
            if job.stage in PLACES:
                store.copy(job.folder, job.place)
        except (GlifError, OSError) as error:
            self._errors[job.name] = f"Error in {title}: {store.DISK_FULL if store.is_disk_full(error) else error}"
            leave_error(job.name, self._errors[job.name])
            raise GlifError(self._errors[job.name]) from None
        self._errors.pop(job.name, None)  # Of an earlier attempt.
        (_ERRORS / job.name).unlink(missing_ok=True)

    def _compute(self, job: Job, title: str, threads: int) -> None:
        function = "glif_pipeline.pipeline.execute.execute"
        seconds = self._workers.call(function, title, job.log, gpu=resources.uses_gpu(job), **request(job, threads))
        (_FORCED / job.name).unlink(missing_ok=True)
        with self._counting:
            self._done += 1
            say(f"[{self._done}/{max(self._done, self._total)}] finished {title} ({seconds:.1f} s)")

    def finish(self, folders: Collection[str]) -> list[Path]:
        """These folders of results/ are up to date, so what else of ours they hold is superseded."""
        for job in self._published():
            if job.place in self.outdated and job.place.parts[1] in folders:
                store.unedited(job.place, read_json(job.place / RECORD))  # Now, to spare the next run.
        superseded = results.prune(folders, self.jobs)
        for folder in set(folders) & set(_TRACKED):
            (RESULTS / folder).mkdir(parents=True, exist_ok=True)
        return superseded

    def show_report(self) -> None:
        say(with_out((RESULTS / "report" / "tables.txt").read_text(encoding="utf-8")), sys.stdout)
        say(f"Report: {(RESULTS / 'report' / 'index.html').resolve()}")

    def track(self) -> None:
        if tracking.is_synced(self.report.folder):
            return
        try:
            sync = "glif_pipeline.pipeline.tracking.sync"
            self._workers.call(sync, "MLflow", PRIVATE / "mlflow.log", report=str(self.report.folder))
        except GlifError as error:
            where = tracking.store_name()
            say(f"Warning: the results are saved, but not yet in {where}; the next run adds them. {error}")
        else:
            say(f"Logged in {tracking.store_name()}{tracking.how_to_open()}")

    def roll_back(self) -> None:
        """After a failure, results/ gets back the last complete study. The new work stays in work/."""
        report = self.report.place
        if report in self._before and (store.intact(report) or {}).get("job") != self.report.name:
            with suppress(OSError):
                results.restore(self._before)

    def error(self, *, on_cluster: bool) -> str | None:
        """Only the first, as one cause tends to fail every seed alike."""
        left = (path.read_text(encoding="utf-8") for path in sorted(_ERRORS.glob("[!.]*")))
        return next(iter(self._errors.values()), None) or next(left, _SILENT_FAILURE if on_cluster else None)
