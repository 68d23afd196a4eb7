import pytest

from glif_pipeline.encoding.weights import fetch
from glif_pipeline.settings.defaults import read_params

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def tiny_bert():
    """The folder of the smallest BERT, so that runs which are given it need no hub."""
    return fetch(TINY, read_params()["encoding"]["revisions"][TINY])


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
