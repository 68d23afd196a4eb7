"""Assemble a model folder from a run's results. The folder is an MLflow model too."""

import os
import tempfile
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from glif_pipeline.deploy.calibrated import save_classifier, save_network
from glif_pipeline.deploy.layout import DESCRIPTION, ENCODER, FORMAT_VERSION, WEIGHTS
from glif_pipeline.encoding.weights import copy_model
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.pipeline.job import RECORD, read_json, write_json
from glif_pipeline.pipeline.study import Study
from glif_pipeline.pipeline.tracking import Tracker
from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.source_files import PACKAGE

_NEEDED = ("torch", "transformers", "huggingface_hub", "sentencepiece", "numpy", "pandas", "scipy", "mlflow")
_PROVENANCE = ("job", "settings", "sources", "code", "libraries", "device", "precision")
_FORMAT_1_FILES = (
    *(DESCRIPTION, WEIGHTS, "MLmodel", "conda.yaml", "python_env.yaml", "requirements.txt", "code/glif_pipeline/**/*"),
    *(f"{ENCODER}/*.{suffix}" for suffix in ("json", "txt", "model", "safetensors", "bin")),
)


def export(study: Study, dataset: str, method: str, seed: int, target: Path) -> dict[str, Any]:
    """Returns the model's description."""
    result = read_json(study.evaluation(dataset, method, seed) / "result.json")
    if result["model"].startswith("smooth/"):
        raise GlifError(
            f"{method} is transductive: it smooths the scores of a whole set of texts together, so it has no model "
            f"that predicts one text. Export its base, {result['settings']['method']['base']}, and apply "
            "`glif smooth` to that model's scores."
        )
    _check_target(target)
    trained = study.folder(result["model"])
    record = read_json(trained / RECORD)
    classes = read_json(study.folder(record["inputs"]["prepare"]) / "card.json")["classes"]
    # Results of layout 1 have no calibration, no positive class and no pooling but the mean.
    calibration = Calibration(**result.get("calibration", {"temperature": 1, "offsets": [0] * len(classes)}))
    positive, pooling = result.get("positive"), record["sources"]["encoder"].get("pooling", ["mean"])
    with ownership.drafting(target) as folder:
        _save_as_mlflow_model(folder, classes)
        if result["model"].startswith("tune/"):
            files = [Path(name).name for name in record["outputs"] if name.startswith("model/")]
            calibration = save_classifier(trained / "model", files, folder, calibration)
        else:
            calibration = save_network(trained, folder, calibration)
            copy_model(study.encoder(record), folder / ENCODER, pooling)
        description = {
            "format_version": FORMAT_VERSION,
            "study": study.settings["study"],
            "dataset": dataset,
            "method": method,
            "seed": seed,
            "classes": classes,
            "positive": positive,
            "cutoff": None if positive is None else calibration.cutoff(classes.index(positive)),
            "offsets": calibration.offsets,
            "max_length": record["settings"]["max_length"],
            "precision": record["settings"]["precision"],
            "veil": read_json(trained / "model.json")["veil"],
            "setting": result["setting"],
            "test_metrics": result["metrics"],
            "provenance": {key: record[key] for key in _PROVENANCE},
        }
        write_json(folder / DESCRIPTION, description)
    return description


def _check_target(target: Path) -> None:
    if ownership.read_record(target) or not target.exists() or (target.is_dir() and not any(target.glob("[!.]*"))):
        return
    if not ((target / DESCRIPTION).is_file() and (target / WEIGHTS).is_file()):
        raise GlifError(f"{target} exists, and is not an exported model. Choose another --to.")
    # Format 1 kept no list of its files.
    files = [path for pattern in _FORMAT_1_FILES for path in target.glob(pattern) if path.is_file()]
    ownership.write_record(target, files)


def log_model(folder: Path, description: dict[str, Any]) -> str:
    """The URI of the model in the store of the project in the working directory."""
    tracker = Tracker(Path(), description["study"])
    client, job = tracker.client, f"export/{description['provenance']['job']}"
    name = f"export {description['method']} {description['dataset']}"
    with tracker.run(name, job, tracker.runs().get(job)) as run_id, tempfile.TemporaryDirectory() as links:
        logged = client.search_logged_models([tracker.experiment], f"source_run_id = '{run_id}'")
        model = logged[0] if logged else client.create_logged_model(tracker.experiment, description["method"], run_id)
        # MLflow uploads a whole folder, and a user may keep files of their own in the model's.
        for file in ownership.listed(folder):
            Path(links, file).parent.mkdir(parents=True, exist_ok=True)
            Path(links, file).symlink_to(folder / file)
        client.log_model_artifacts(model.model_id, links)
        client.finalize_logged_model(model.model_id, "READY")
    return model.model_uri


def _save_as_mlflow_model(folder: Path, classes: list[str]) -> None:
    import mlflow.pyfunc

    from glif_pipeline.deploy.served import signature

    os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"  # It would take along the user's own pyproject.toml and uv.lock.
    warnings.filterwarnings("ignore", ".*input example")  # One would cost a second load of the model.
    mlflow.pyfunc.save_model(
        folder,
        loader_module="glif_pipeline.deploy.served",
        # The package goes along, as MLflow cannot install it by name.
        code_paths=[str(PACKAGE)],
        pip_requirements=[f"{name}=={metadata.version(name).partition('+')[0]}" for name in _NEEDED],
        signature=signature(classes),
    )
