"""Copy finished results into MLflow. Jobs never write there themselves: SQLite does not survive many nodes."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from glif_pipeline.pipeline import store
from glif_pipeline.pipeline.job import PRIVATE, RECORD, WORK, read_json
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.runtime.telemetry import turn_off_telemetry
from glif_pipeline.settings.load import flattened

#: The tag that ties a run to its job, and so keeps a second sync from adding it again.
JOB_TAG = "glif.job"
_DATABASE, _SYNCED = "mlflow.db", PRIVATE / "synced"
_LOCATIONS = {"experiments": "artifact_location", "runs": "artifact_uri", "logged_models": "artifact_location"}


class Tracker:
    def __init__(self, project: Path, study: str) -> None:
        turn_off_telemetry()
        # By default MLflow retries a dead server for minutes.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        uri, artifacts = os.environ.get("MLFLOW_TRACKING_URI", ""), None
        if not uri:
            database, artifacts = (project / _DATABASE).resolve(), (project / "mlruns").resolve().as_uri()
            if not database.exists():
                # Made under another name, as MLflow cannot open a database whose creation was cut short.
                (project / store.SCRATCH).mkdir(parents=True, exist_ok=True)
                new = (project / store.SCRATCH / f"mlflow-{os.getpid()}.db").resolve()
                MlflowClient(_sqlite(new)).get_experiment_by_name(study)
                new.replace(database)
            _follow_move(database, artifacts)
            uri = _sqlite(database)
        self.client = MlflowClient(uri)
        self.experiment = self._experiment(study, artifacts)

    def _experiment(self, study: str, artifacts: str | None) -> str:
        """One that a user has deleted stays deleted, and MLflow keeps its name taken."""
        names = (f"{study} ({number})" if number > 1 else study for number in count(1))
        while found := self.client.get_experiment_by_name(name := next(names)):
            if found.lifecycle_stage == "active":
                return found.experiment_id
        if name != study:
            log.info("The experiment '%s' was deleted, so this study goes into '%s'.", study, name)
        return self.client.create_experiment(name, artifacts)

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
    def run(self, name: str, job: str, begun: Any = None, timed: dict[str, Any] | None = None) -> Iterator[str]:
        """A run is marked finished last, so that one that was cut short is completed by the next sync.

        Its start and end are those in the record `timed`, or else the real ones.
        """
        start = end = None
        if timed:
            start, end = int(1000 * (timed["finished"] - timed["seconds"])), int(1000 * timed["finished"])
        info = begun or self.client.create_run(self.experiment, start, {JOB_TAG: job}, name).info
        yield info.run_id
        self.client.set_terminated(info.run_id, end_time=end)


def _sqlite(path: Path) -> str:
    """Relative, as no quoting of a folder's ? or % suits every SQLAlchemy."""
    return f"sqlite:///{os.path.relpath(path)}"


def _follow_move(database: Path, artifacts: str) -> None:
    """MLflow stores absolute paths, and has no call to change them when the project's folder has moved."""
    ours = (
        "select distinct experiment_id, artifact_location from experiments join runs using (experiment_id) "
        "join tags using (run_uuid) where key = ? and artifact_location like 'file:%/mlruns' and artifact_location != ?"
    )
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for experiment, old in connection.execute(ours, (JOB_TAG, artifacts)).fetchall():
            for table, column in _LOCATIONS.items():
                change = f"update {table} set {column} = replace({column}, ?, ?) where experiment_id = ?"
                connection.execute(change, (old, artifacts, experiment))


def store_name() -> str:
    return "the MLflow server" if os.environ.get("MLFLOW_TRACKING_URI") else _DATABASE


def how_to_open() -> str:
    """With the store named, as MLflow would otherwise take an older file store in mlruns/, and fail on it."""
    if os.environ.get("MLFLOW_TRACKING_URI"):
        return "."
    return f". To browse it, run beside it: mlflow ui --backend-store-uri sqlite:///{_DATABASE}"


def _state(report: Path) -> str:
    """Changes with the results, and with any change or move of the local store."""
    database = (store.HOME / _DATABASE).resolve()
    return f"{read_json(report / RECORD)['finished']} {report} {database} {database.stat().st_mtime_ns}"


def is_synced(report: Path) -> bool:
    """Spares a run with nothing to do the import of MLflow. Of a server nothing is assumed."""
    with suppress(OSError):
        return not os.environ.get("MLFLOW_TRACKING_URI") and _SYNCED.read_text(encoding="utf-8") == _state(report)
    return False


def sync(report: str) -> None:
    try:
        _sync(Path(report))
    except Exception as error:  # MLflow passes on those of its database and HTTP libraries.
        raise GlifError(str(error).strip().partition("\n")[0][:300]) from error
    if not os.environ.get("MLFLOW_TRACKING_URI"):
        store.write_atomically(_SYNCED, _state(Path(report)))


def _sync(report: Path) -> None:
    record = read_json(report / RECORD)
    settings = record["settings"]
    tracker = Tracker(store.HOME, settings["study"])
    runs = tracker.runs()

    def is_logged(tag: str) -> bool:
        return tag in runs and runs[tag].status == "FINISHED"

    for role, job in record["inputs"].items():
        if role.startswith("evaluate/") and not is_logged(tag := _tag(WORK / job)):
            _, part, method, seed = role.split("/")
            dataset = settings["parts"][int(part)]["title"]
            trained = read_json(WORK / read_json(WORK / job / "result.json")["model"] / RECORD)
            # The method first, as MLflow's table cuts a long name.
            with tracker.run(f"{method} seed {seed} {dataset}", tag, runs.get(tag), trained) as run_id:
                _log_result(tracker, run_id, WORK / job, {"dataset": dataset, "method": method})
    if not is_logged(tag := _tag(report)):
        with tracker.run("report", tag, runs.get(tag), record) as run_id:
            for name in map(Path, ownership.listed(report, RECORD)):
                tracker.client.log_artifact(run_id, str(report / name), "/".join(name.parts[:-1]) or None)


def _tag(folder: Path) -> str:
    """A forced job that gives other numbers under the same key is another run."""
    return f"{folder.parent.name}/{folder.name}/{read_json(folder / RECORD)['made_from'][:12]}"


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
