"""Assemble a model folder from a run's results. The folder is an MLflow model too."""

import shutil
import tempfile
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from glif_pipeline.deploy.layout import DESCRIPTION, ENCODER, FORMAT_VERSION, WEIGHTS
from glif_pipeline.encoding.weights import copy_model, fetch
from glif_pipeline.pipeline import store
from glif_pipeline.pipeline.job import RECORD, RESULTS, WORK, read_json, write_json
from glif_pipeline.pipeline.tracking import Tracker
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import PACKAGE
from glif_pipeline.settings.validation import unknown

_NEEDED = ("torch", "transformers", "safetensors", "huggingface_hub", "numpy", "pandas", "scipy", "mlflow")


def export(project: Path, method: str, dataset: str | None, seed: int, target: Path) -> dict[str, Any]:
    """Returns the model's description."""
    evaluation, facts = _evaluation(project, method, dataset, seed)
    result = read_json(evaluation / "result.json")
    if result["model"].startswith("smooth/"):
        raise GlifError(
            f"{method} is transductive: it smooths the scores of a whole set of texts together, so it has no model "
            f"that predicts one text. Export its base, {result['settings']['method']['base']}, and apply "
            "`glif smooth` to that model's scores."
        )
    if target.exists() and not (target / DESCRIPTION).is_file() and (target.is_file() or any(target.iterdir())):
        raise GlifError(f"{target} exists, and is not an exported model. Choose another --to.")
    trained = _stored(project, result["model"])
    record = read_json(trained / RECORD)
    description: dict[str, Any] = facts | {
        "format_version": FORMAT_VERSION,
        "classes": read_json(_stored(project, record["inputs"]["prepare"]) / "card.json")["classes"],
        "max_length": record["settings"]["max_length"],
        "precision": record["settings"]["precision"],
        "veil": read_json(trained / "model.json")["veil"],
        "setting": result["setting"],
        "test_metrics": result["metrics"],
        "provenance": {
            key: record[key] for key in ("job", "settings", "sources", "code", "libraries", "device", "precision")
        },
    }
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".glif-") as scratch:
        _save_as_mlflow_model(folder := Path(scratch) / "model", description["classes"])
        pooling = record["sources"]["encoder"].get("pooling", ["mean"])  # What the features were made with.
        copy_model(_encoder(project, record), folder / ENCODER, pooling)
        shutil.copyfile(trained / WEIGHTS, folder / WEIGHTS)
        write_json(folder / DESCRIPTION, description)
        # Files that a user has added to an earlier export stay.
        for kept in target.glob("*"):
            if not (folder / kept.name).exists():
                (shutil.copytree if kept.is_dir() else shutil.copy2)(kept, folder / kept.name)
        store.install(folder, target)
    return description


def log_model(folder: Path, description: dict[str, Any]) -> str:
    """The URI of the model in the store of the project in the working directory."""
    tracker = Tracker(Path(), description["study"])
    job = f"export/{description['provenance']['job']}"
    with tracker.run(
        f"export {description['dataset']} {description['method']}", job, tracker.runs().get(job)
    ) as run_id:
        logged = tracker.client.search_logged_models([tracker.experiment], f"source_run_id = '{run_id}'")
        model = (
            logged[0]
            if logged
            else tracker.client.create_logged_model(tracker.experiment, description["method"], run_id)
        )
        tracker.client.log_model_artifacts(model.model_id, str(folder))
        tracker.client.finalize_logged_model(model.model_id, "READY")
    return model.model_uri


def _evaluation(project: Path, method: str, dataset: str | None, seed: int) -> tuple[Path, dict[str, Any]]:
    if (report := store.record_of(project / RESULTS / "report")) is None:
        raise GlifError(
            f"{project.resolve()} holds no finished run. Run `glif run` first, or give its folder as --out."
        )
    settings = report["settings"]
    titles = [part["title"] for part in settings["parts"]]
    if dataset is None and len(titles) > 1:
        raise GlifError(f"The run has several data sets. Choose one with --dataset: {', '.join(titles)}.")
    if (dataset := dataset or titles[0]) not in titles:
        raise unknown("data set", dataset, titles)
    if method not in settings["methods"]:
        raise GlifError(f"The last run has no method {method}. It has: {', '.join(settings['methods'])}.")
    if not 0 <= seed < settings["seeds"]:
        raise GlifError(f"The run's seeds are 0 to {settings['seeds'] - 1}, not {seed}.")
    folder = _stored(project, report["inputs"][f"evaluate/{titles.index(dataset)}/{method}/{seed}"])
    return folder, {"study": settings["study"], "dataset": dataset, "method": method, "seed": seed}


def _stored(project: Path, job: str) -> Path:
    for tree in (RESULTS, WORK):
        if store.intact(project / tree / job):
            return project / tree / job
    raise GlifError(f"{project / RESULTS / job} is missing. Run the study again, or `dvc pull`.")


def _encoder(project: Path, record: dict[str, Any]) -> Path:
    """After a `dvc pull`, a hub encoder's weights are not in the project."""
    job, source = record["inputs"]["encoder"], record["sources"]["encoder"]
    if job.startswith("fetch/") and source["revision"] and not store.intact(project / WORK / job):
        return fetch(source["name"], source["revision"])
    return _stored(project, job)


def _save_as_mlflow_model(folder: Path, classes: list[str]) -> None:
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

    warnings.filterwarnings("ignore", ".*input example")  # One would cost a second load of the model.
    outputs: list[Any] = [
        ColSpec("string", "prediction"),
        *(ColSpec("double", f"probability_{name}") for name in classes),
    ]
    mlflow.pyfunc.save_model(
        folder,
        loader_module="glif_pipeline.deploy.served",
        # The package goes along, as MLflow cannot install it by name.
        code_paths=[str(PACKAGE)],
        pip_requirements=[f"{name}=={metadata.version(name).partition('+')[0]}" for name in _NEEDED],
        signature=ModelSignature(Schema([ColSpec("string", "text")]), Schema(outputs)),
    )
