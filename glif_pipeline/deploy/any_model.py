"""Open whatever a user calls a model. Only the kinds that need torch import it."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import partial, reduce
from importlib import import_module, invalidate_caches
from inspect import isfunction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from glif_pipeline.deploy.function_model import FunctionModel, cause_of
from glif_pipeline.deploy.layout import DESCRIPTION
from glif_pipeline.deploy.scored_swaps import ScoredSwaps
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.encoding.config import first_position
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables.formats import format_of

Model = Scorer | FunctionModel
_BLAND = ["Thank you.", "It is by the window.", "See you tomorrow."]
_PICKLES = (".joblib", ".pkl", ".pickle")
_FUNCTION = re.compile(r"(?P<module>[\w./-]+?)(?:\.py)?:(?P<name>[\w.]+)")


@dataclass(frozen=True)
class Reading:
    """How a user wants a model read. What is left out is as the model states it."""

    cutoff: float | None = None
    outputs: Sequence[str] | str = ()
    multi_label: bool | None = None
    max_length: int | None = None
    #: For a table of scored swaps: its columns of scores, and the audited file with its column of texts.
    scores: Sequence[str] = ()
    source: tuple[Path, str] | None = None


def name_of(model: Any) -> str:
    if isinstance(model, str | Path):
        return str(model)
    return str(getattr(model, "__name__", None) or getattr(model, "folder", None) or type(model).__name__)


def open_any(model: Any, texts: Sequence[str], reading: Reading) -> Model:
    """`model` is a name, a path or an object. One that does not state its classes is tried on some of `texts`."""
    name = name_of(model)
    found = _load(name, reading) if isinstance(model, str | Path) else model
    if isinstance(found, Scorer):
        found = copy(found)
    elif not isinstance(found, FunctionModel):
        found = _wrap(found, name, texts, reading)
    found.decision = found.decision.changed(reading.outputs, reading.cutoff)
    return found


def _load(name: str, reading: Reading) -> Any:
    path = Path(name).expanduser()
    if name.startswith(("models:/", "runs:/")):
        path = _mlflow_folder(name)
    if (path / "MLmodel").is_file() and not any((path / file).exists() for file in (DESCRIPTION, "config.json")):
        return _mlflow_model(path, name)
    if not path.exists() and (named := _FUNCTION.fullmatch(name)):
        return _imported(named["module"], named["name"])
    if not path.is_dir() and set(path.suffixes) & set(_PICKLES):
        if not path.exists():
            raise GlifError(f"There is no file {path}.")
        with _explained(f"{name} cannot be loaded"), _importable(Path()):
            return import_module("joblib").load(path)
    if not path.is_dir() and _is_table(path):
        return ScoredSwaps(path, reading.scores, reading.multi_label, reading.source)
    if path.is_file():
        raise GlifError(
            f"{name} is a file, but neither a .joblib pipeline nor a table of scored swaps. "
            "Name a model's folder, or a function as module:function."
        )
    from glif_pipeline.deploy.model import TextClassifier

    folder = path if path.is_dir() else name
    return TextClassifier(folder, max_length=reading.max_length, multi_label=reading.multi_label)


def _is_table(path: Path) -> bool:
    try:
        return bool(format_of(path.name))
    except GlifError:
        return False


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    """Modules in `folder` can be imported meanwhile, as they can by a script that lies there."""
    sys.path.insert(0, entry := str(folder.absolute()))
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(entry)


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise GlifError(f"{failure}: {cause_of(error)}") from error


def _imported(module: str, name: str) -> Any:
    folder = Path(module).parent
    with _explained(f"{module}:{name} cannot be imported"), _importable(folder):
        found: Any = reduce(getattr, name.split("."), import_module(Path(module).name))
    return _importable(folder)(found) if isfunction(found) else found  # It may import more when it is called.


def _mlflow_folder(uri: str) -> Path:
    with _explained(f"MLflow cannot fetch {uri} from its store, which MLFLOW_TRACKING_URI names"):
        return Path(import_module("mlflow.artifacts").download_artifacts(uri))


def _mlflow_model(folder: Path, name: str) -> Any:
    """As the object that was saved, where MLflow's general form would give labels without probabilities."""
    with _explained(f"MLflow cannot load {name}"):
        saved = import_module("mlflow.models").Model.load(str(folder))
        for flavour in {"sklearn", "transformers"} & set(saved.flavors):
            return import_module(f"mlflow.{flavour}").load_model(str(folder))
        model = import_module("mlflow.pyfunc").load_model(str(folder))
    schema = saved.get_input_schema()

    def from_table(texts: list[str]) -> Any:
        return model.predict(pd.DataFrame({schema.input_names()[0] if schema else "text": texts}))

    if schema:
        return from_table if schema.has_input_names() else model.predict
    # Without a signature, only a try shows whether it takes MLflow's usual table or a list.
    with suppress(Exception):
        if len(from_table(_BLAND)) == len(_BLAND):
            return from_table
    return model.predict


def _wrap(model: Any, name: str, texts: Sequence[str], reading: Reading) -> FunctionModel:
    made = partial(FunctionModel, name=name, texts=texts, multi_label=reading.multi_label)
    if hasattr(model, "task") and hasattr(model, "tokenizer"):
        return _pipeline(model, made, reading)
    if reading.max_length is not None:
        raise GlifError(f"--max-length is for Hugging Face models, and {name} is none.")
    if hasattr(model, "predict_proba") or hasattr(model, "predict"):
        return _estimator(model, made, reading)
    if not callable(model):
        raise GlifError(f"The model must be a function or a classifier of raw texts, not {model!r:.60}.")
    return made(model)


def _pipeline(pipeline: Any, made: Callable[..., FunctionModel], reading: Reading) -> FunctionModel:
    if pipeline.task not in ("text-classification", "sentiment-analysis"):
        raise GlifError(f"This pipeline's task is {pipeline.task}, and an audit needs text-classification.")
    config, tokenizer = pipeline.model.config, pipeline.tokenizer
    positions = getattr(config, "max_position_embeddings", 512) - first_position(config.to_dict())
    limit = min(tokenizer.model_max_length, positions)
    cut = {"truncation": True, "max_length": reading.max_length or limit}
    function = {True: "sigmoid", False: "softmax", None: None}[reading.multi_label]
    options = cut | {"top_k": None, "batch_size": 32 if tokenizer.pad_token else 1}
    if function:
        options["function_to_apply"] = function

    def answers(texts: list[str]) -> pd.DataFrame:
        order = np.argsort([len(text) for text in texts], kind="stable")  # Less padding.
        found = pipeline([texts[index] for index in order], **options)
        rows = [{item["label"]: item["score"] for item in row} for row in found]
        return pd.DataFrame(rows, index=order).sort_index()[[config.id2label[i] for i in range(config.num_labels)]]

    return made(answers, tokenizer=lambda texts: tokenizer(list(texts), **cut)["input_ids"])


def _estimator(model: Any, made: Callable[..., FunctionModel], reading: Reading) -> FunctionModel:
    columns = list(getattr(model, "feature_names_in_", []))
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(model, name))
    if method != "predict_proba" and reading.cutoff is not None and hasattr(model, "classes_"):
        raise GlifError("This classifier has no predict_proba, so it has no probability for a cut-off.")

    def answers(texts: list[str]) -> Any:
        scores = getattr(model, method)(pd.DataFrame({columns[0]: texts}) if len(columns) == 1 else texts)
        if method == "decision_function":  # On a scale of probabilities, with the same decisions.
            return softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
        if method == "predict_proba" and isinstance(scores, list) and np.ndim(scores[0]) == 2:
            return np.column_stack([output[:, -1] for output in scores])
        return scores

    classes = getattr(model, "classes_", None)
    found = made(answers, classes=None if method == "predict" or isinstance(classes, list) else classes)
    found.cheap = type(model).__module__.startswith("sklearn.")
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    own = getattr(last, "best_threshold_", getattr(last, "threshold", None))
    if isinstance(own, float) and method == "predict_proba" and 0 < own < 1:  # scikit-learn's threshold classifiers.
        positive = getattr(last, "pos_label", None)
        found.decision = found.decision.changed([found.decision.classes[1] if positive is None else str(positive)], own)
    return found
