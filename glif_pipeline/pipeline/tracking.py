"""Copy finished results into MLflow. Jobs never write there themselves: SQLite does not survive many nodes."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import store
from glif_pipeline.pipeline.job import RECORD, WORK, read_json
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.telemetry import turn_off_telemetry
from glif_pipeline.settings.load import flattened

#: The tag that ties a run to its job, and so keeps a second sync from adding it again.
JOB_TAG = "glif.job"


class Tracker:
    def __init__(self, project: Path, experiment: str) -> None:
        turn_off_telemetry()
        # By default MLflow retries a dead server for minutes.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        self.uri, artifacts = os.environ.get("MLFLOW_TRACKING_URI", ""), None
        if not self.uri:
            database, artifacts = (project / "mlflow.db").resolve(), (project / "mlruns").resolve().as_uri()
            if not database.exists():
                # Made under another name, as MLflow cannot open a database whose creation was cut short.
                (project / store.SCRATCH).mkdir(parents=True, exist_ok=True)
                new = (project / store.SCRATCH / f"mlflow-{os.getpid()}.db").resolve()
                MlflowClient(_sqlite(new)).get_experiment_by_name(experiment)
                new.replace(database)
            self.uri = _sqlite(database)
        self.client = MlflowClient(self.uri)
        found = self.client.get_experiment_by_name(experiment)
        if found is not None and found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        self.experiment = found.experiment_id if found else self.client.create_experiment(experiment, artifacts)

    def runs(self) -> dict[str, Any]:
        """The info of each of our runs, by job."""
        runs: dict[str, Any] = {}
        token = None
        while True:
            found = self.client.search_runs([self.experiment], max_results=1000, page_token=token)
            runs |= {run.data.tags[JOB_TAG]: run.info for run in found if JOB_TAG in run.data.tags}
            if not (token := found.token):
                return runs

    @contextmanager
    def run(self, name: str, job: str, begun: Any = None) -> Iterator[str]:
        """A run is marked finished last, so that one that was cut short is completed by the next sync."""
        info = begun or self.client.create_run(self.experiment, run_name=name, tags={JOB_TAG: job}).info
        yield info.run_id
        self.client.set_terminated(info.run_id)


def _sqlite(path: Path) -> str:
    """Relative, as no quoting of a folder's ? or % suits every SQLAlchemy."""
    return f"sqlite:///{os.path.relpath(path)}"


def sync(report: str) -> None:
    record = read_json(Path(report) / RECORD)
    try:
        _sync(Path(report), record)
    except Exception as error:  # MLflow passes on those of its database and HTTP libraries.
        raise GlifError(str(error).strip().partition("\n")[0][:300]) from error


def _sync(report: Path, record: dict[str, Any]) -> None:
    settings = record["settings"]
    tracker = Tracker(store.HOME, settings["study"])
    runs = tracker.runs()

    def finished(job: str) -> bool:
        return job in runs and runs[job].status == "FINISHED"

    for role, job in record["inputs"].items():
        if role.startswith("evaluate/") and not finished(job):
            _, part, method, seed = role.split("/")
            dataset = settings["parts"][int(part)]["title"]
            with tracker.run(f"{dataset} {method} seed {seed}", job, runs.get(job)) as run_id:
                _log_result(tracker, run_id, WORK / job, {"dataset": dataset, "method": method})
    if not finished(job := f"report/{record['job']}"):
        with tracker.run("report", job, runs.get(job)) as run_id:
            tracker.client.log_artifacts(run_id, str(report))


def _log_result(tracker: Tracker, run_id: str, folder: Path, names: dict[str, str]) -> None:
    from mlflow.entities import Metric, Param, RunTag

    result, record = read_json(folder / "result.json"), read_json(folder / RECORD)
    # The job's own time, so that logging the same point twice stores it once.
    when, history = int(1000 * record["finished"]), dict(result["history"])
    validation = result["candidates"][result["chosen"]]
    steps = history.pop("step")
    scores = result["metrics"] | {f"validation/{name}": value for name, value in validation["metrics"].items()}
    metrics = [Metric(name, value, when, 0) for name, value in scores.items()]
    for name, curve in history.items():
        # A millisecond a step, as a metric's page plots against time, and one instant would give no curve.
        points = zip(steps, curve, strict=True)
        metrics += [Metric(f"training/{name}", value, when + step, step) for step, value in points]
    params = names | {"setting": result["setting"], "encoder": record["sources"]["encoder"]["name"]}
    params |= dict(flattened(result["settings"]))
    tags = dict(flattened({key: record[key] for key in ("code", "libraries", "device", "precision")}))
    tags |= {"sources": record["sources"], "collapse": ", ".join(validation["flags"]) or "none"}
    tracker.client.log_batch(
        run_id,
        metrics,
        [Param(name, str(value)) for name, value in params.items()],
        [RunTag(name, str(value)[:5000]) for name, value in tags.items()],
    )
