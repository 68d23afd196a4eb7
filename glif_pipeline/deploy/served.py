"""The entry point that MLflow calls to serve an exported model."""

import os
import sys
from collections.abc import Sequence
from numbers import Real
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from glif_pipeline.runtime.errors import GlifError


def signature(classes: Sequence[str]) -> ModelSignature:
    """The text is not typed as a string, as MLflow would then pad every text of a request to the longest."""
    outputs: list[Any] = [ColSpec("string", "prediction"), *(ColSpec("double", f"probability_{c}") for c in classes)]
    return ModelSignature(Schema([ColSpec(AnyType(), "text")]), Schema(outputs))


class _Served:
    def __init__(self, folder: str) -> None:
        from glif_pipeline.deploy.model import TextClassifier  # Writing the signature should not wait for torch.

        self._model = TextClassifier(folder)

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        cells = model_input["text"].tolist()
        if len(cells) == 1 and isinstance(cells[0], list):  # {"text": [...]} comes as one row.
            cells = cells[0]
        try:
            table = self._model.predict(str(c) if isinstance(c, Real) and not pd.isna(c) else c for c in cells)
        except GlifError as error:  # The server hides the message of any other kind of error.
            raise MlflowException.invalid_parameter_value(str(error)) from None
        # JSON has null, and no NaN.
        return table.astype(object).where(table.notna(), None) if table["prediction"].hasnans else table


def _load_pyfunc(folder: str) -> _Served:
    server = sys.modules.get("mlflow.pyfunc.scoring_server")
    if server is not None and "__pyfunc_model_path__" in os.environ:  # The process serves this model alone.
        _read_instances_as_inputs(server)
    return _Served(folder)


def _read_instances_as_inputs(server: Any) -> None:
    """MLflow pads the texts of {"instances": [rows]} whatever the signature, and not those of {"inputs": [rows]}."""
    parse = server.parse_tf_serving_input

    def parse_as_inputs(request: dict[str, Any], schema: Schema | None = None) -> Any:
        return parse({"inputs": request["instances"]} if list(request) == ["instances"] else request, schema=schema)

    server.parse_tf_serving_input = parse_as_inputs
