"""Each CUDA result against the CPU's: on a simulated device, and on a real one where there is one."""

import numpy as np
import pytest
import torch
from tiny_models import TEXTS, build

from glif_pipeline import Encoder, FairClassifier, FairMetric, TextClassifier
from glif_pipeline.methods.shared.sampling import Draws
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.training import loop
from glif_pipeline.training.registry import method_class
from glif_pipeline.veil.rewrite import Veil

_DEFAULTS = read_params()["methods"]
BLOCKS = {name: block for name in _DEFAULTS if (block := resolve(name, _DEFAULTS)).kind in ("features", "rewriting")}
X, NOISE = torch.randn(2, 300, 16, generator=torch.Generator().manual_seed(0))


def default_method(name):
    block = resolve(name, _DEFAULTS)
    pytest.importorskip(block.module)  # A bare GPU node lacks the library of `wda`.
    return method_class(block.module)(**block.candidates(1)[0])


def trained(name, steps, device, precision):
    rows = torch.arange(300)
    data = TrainingData(
        x=X,
        y=X[:, 1:4].argmax(1),
        classes=3,
        swaps=X + NOISE / torch.arange(1, 17) ** 2,
        owners=rows,
        swap_terms=rows % 5,
        groups=(X[:, 0] > 0).long(),
        usable=rows >= 0,
        unlabelled=NOISE,
        rank=3,
    )
    method = default_method(name)
    return loop.train(method, data, loop.Training(steps, 64, 1e-3, 64, 3), 0, Hardware.choose(device, precision))[0]


@pytest.fixture(scope="module", params=["bert", "distilbert", "roberta", "deberta-v2", "xlnet"])
def folder(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("model"), request.param, problem_type="single_label_classification")


def test_the_simulation_fails_where_cuda_does(simulated_gpu):
    here, there = torch.ones(3, 3), torch.ones(3, 3, device="cuda")
    for mistake in (
        lambda: here + there,
        lambda: torch.cat([there.T[1:].bfloat16(), here]),
        lambda: torch.nn.Linear(3, 3)(there),
        lambda: torch.nn.Linear(3, 3).cuda()(here),
        lambda: here[there[0].long()],
        lambda: there + torch.arange(len(there)),
        lambda: here + torch.autograd.grad((x := there.clone().requires_grad_()).sum(), x)[0],
        lambda: torch.randn(3, generator=torch.Generator(), device="cuda"),
        lambda: np.asarray(there),
    ):
        with pytest.raises((RuntimeError, TypeError), match=r"same device|another device|to numpy"):
            mistake()
    assert (there[here[0].long()] * torch.tensor(2.0)).is_cuda and not here.is_cuda and there.cpu().is_cpu


def test_the_simulation_counts_waits_and_copies(simulated_gpu):
    there = torch.ones(4).to("cuda", non_blocking=True)
    (there * 2).sum()
    assert (simulated_gpu.waits, simulated_gpu.copies) == ([], [16])
    there.sum().item(), bool(there[0]), there[there > 0], there.cpu(), torch.ones(2).type_as(there)
    assert len(simulated_gpu.waits) == 5 and simulated_gpu.copies == [16, 8]


def test_a_method_that_mixes_devices_is_caught(simulated_gpu, monkeypatch):
    monkeypatch.setattr(Draws, "normal", lambda self, *shape: torch.randn(shape))
    with pytest.raises(RuntimeError, match="same device"):
        trained("shrink", 1, "cuda", "fp32")


@pytest.mark.parametrize("name", BLOCKS)
def test_training(gpu, monkeypatch, name):
    # Each device draws its own noise, so here both get the same.
    noise = torch.randn(2**16, generator=torch.Generator().manual_seed(1))
    monkeypatch.setattr(Draws, "normal", lambda self, *shape: noise[: np.prod(shape)].view(shape).to(self._device))
    expected = trained(name, 6, "cpu", "fp32").logits(X)
    for precision, tolerance in (("fp32", 0.02), ("bf16", 0.2)):
        network = trained(name, 6, "cuda", precision)
        assert network.first.weight.is_cuda and (network.logits(X) - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("name", BLOCKS)
def test_no_step_waits_for_the_host_or_takes_anything_from_it(simulated_gpu, monkeypatch, name):
    monkeypatch.setattr(loop, "_CURVE_POINTS", 1)  # The loss is read at each point of its curve.
    counts = []
    for steps in (2, 4):
        simulated_gpu.clear()
        trained(name, steps, "cuda", "bf16")
        counts.append((simulated_gpu.waits, simulated_gpu.copies))
    assert counts[0] == counts[1]


def test_draws(gpu):
    here, there, again = (Draws(3, 1, torch.device(device)) for device in ("cpu", "cuda", "cuda"))
    for count in (1, 1000, 2**18, 2**19, 7):
        assert here.uniform(count).equal(there.uniform(count).cpu())
    noise = there.normal(100, 100)
    assert noise.is_cuda and noise.equal(again.normal(100, 100)) and not noise.equal(there.normal(100, 100))
    assert abs(noise.mean()) < 0.05 and abs(noise.std() - 1) < 0.05


def test_the_estimator(gpu):
    pytest.importorskip("pydantic")
    x, y = X.numpy(), (X[:, 1] > 0).numpy()
    options = {"steps": 6, "batch_size": 32, "hidden": 16, "metric_rank": 3, "precision": "fp32"}
    expected, found = (
        FairClassifier("clp", device=device, **options).fit(x, y, counterfactuals=x + NOISE.numpy()).predict_proba(x)
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(found, expected, atol=0.01)


@pytest.mark.parametrize("name", ["glif", "glif_nrw"])
def test_glif(gpu, name):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(600, 96, generator=generator).repeat(5, 1) + 0.01 * torch.randn(3000, 96, generator=generator)
    logits, metric = torch.randn(3000, 3, generator=generator), FairMetric(torch.eye(96)[:, :2])
    expected, found = (default_method(name).apply(logits.numpy(), x.to(on), metric, 1) for on in ("cpu", "cuda"))
    assert not np.allclose(expected, logits.numpy(), atol=0.1)
    np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-4)


def test_encoders(folder, gpu):
    veil = Veil([], "", directions=np.eye(32)[:2].tolist())
    on_cpu = Encoder(folder, device="cpu", precision="fp32")
    for precision, tolerance in (("fp32", 1e-3), ("bf16", 0.2)):
        on_gpu = Encoder(folder, device="cuda", precision=precision)
        np.testing.assert_allclose(on_gpu.encode(TEXTS[:8]), on_cpu.encode(TEXTS[:8]), atol=tolerance)
    np.testing.assert_allclose(veil.encoder(on_gpu).encode(TEXTS[:8]), veil.encoder(on_cpu).encode(TEXTS[:8]), atol=0.2)


def test_classifiers(folder, gpu):
    expected, found = (TextClassifier(folder, device=device).predict(TEXTS[:12]) for device in ("cpu", "cuda"))
    assert found.pop("prediction").equals(expected.pop("prediction"))
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_inference_runs_on_the_device_without_cudnns_attention(folder, simulated_gpu):
    TextClassifier(folder).predict(TEXTS[:12])
    assert simulated_gpu.operations > 100 and not simulated_gpu.cudnn_attentions
    assert torch.backends.cuda.cudnn_sdp_enabled()
