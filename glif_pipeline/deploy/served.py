"""The entry point that MLflow calls to serve an exported model."""

import pandas as pd
from mlflow.exceptions import MlflowException

from glif_pipeline.deploy.model import TextClassifier
from glif_pipeline.runtime.errors import GlifError


class _Served:
    def __init__(self, folder: str) -> None:
        self._model = TextClassifier(folder)

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        try:
            return self._model.predict(model_input["text"])
        except GlifError as error:  # The server hides the message of any other kind of error.
            raise MlflowException.invalid_parameter_value(str(error)) from None


def _load_pyfunc(folder: str) -> _Served:
    return _Served(folder)
