import sys

import pytest

from glif_pipeline.encoding.weights import fetch
from glif_pipeline.settings.defaults import read_params

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def tiny_bert():
    """The folder of the smallest BERT, so that runs which are given it need no hub."""
    return fetch(TINY, read_params()["encoding"]["revisions"][TINY])


@pytest.fixture(autouse=True)
def forget_mlflow_stores():
    """MLflow keeps a store for each URI, and sqlite:///mlflow.db is another file in each test's folder."""
    yield
    if mlflow := sys.modules.get("mlflow"):
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
        from mlflow.tracking._tracking_service.registry import TrackingStoreRegistry

        mlflow.set_tracking_uri(None)
        SqlAlchemyStore._engine_map.clear()
        TrackingStoreRegistry._get_store_with_resolved_uri.cache_clear()


@pytest.fixture
def simulated_gpu():
    """torch has one GPU, which is simulated and keeps count of waits and copies."""
    from simulated_gpu import simulate

    with simulate() as simulation:
        yield simulation


@pytest.fixture(params=["simulated", "real"])
def gpu(request):
    """Runs a test on the simulated GPU, and again on a real one where there is one."""
    import torch

    if request.param == "simulated":
        request.getfixturevalue("simulated_gpu")
    elif not torch.cuda.is_available():
        pytest.skip("needs a GPU")
