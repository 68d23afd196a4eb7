"""Each CUDA result against the CPU's. Draws are made on the CPU, so in fp32 only rounding differs."""

import numpy as np
import pytest
import torch

from glif_pipeline import Encoder, FairMetric, smooth
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.training.loop import Training, train
from glif_pipeline.training.registry import method_class

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
BLOCKS = {name: resolve(name, read_params()["methods"]) for name in read_params()["methods"]}
DEVICE = "cuda"


@pytest.mark.parametrize("name", [name for name, block in BLOCKS.items() if block.kind in ("features", "rewriting")])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.02), ("bf16", 0.2)])
def test_training(name, precision, tolerance):
    x, noise = torch.randn(2, 300, 16, generator=torch.Generator().manual_seed(0))
    rows = torch.arange(300)
    data = TrainingData(
        x=x,
        y=x[:, 1:4].argmax(1),
        classes=3,
        swaps=x + noise / torch.arange(1, 17) ** 2,
        owners=rows,
        swap_terms=rows % 5,
        groups=(x[:, 0] > 0).long(),
        usable=rows >= 0,
        unlabelled=noise,
        rank=3,
    )
    method = method_class(BLOCKS[name].module)(**BLOCKS[name].candidates(1)[0])
    expected, found = (
        train(method, data, Training(20, 64, 1e-3, 64, 3), 0, hardware)[0].logits(x)
        for hardware in (Hardware.choose("cpu", "fp32"), Hardware.choose(DEVICE, precision))
    )
    assert (found - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("normalised", [False, True])
def test_glif(normalised):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(600, 96, generator=generator).repeat(5, 1) + 0.01 * torch.randn(3000, 96, generator=generator)
    logits, metric = torch.randn(3000, 3, generator=generator), FairMetric(torch.eye(96)[:, :2])
    expected, found = (smooth(logits, x.to(on), metric, threshold=1, normalised=normalised) for on in ("cpu", DEVICE))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.1)])
def test_encoder(tiny_bert, precision, tolerance):
    texts = [" ".join(["she", "wrote", "books"] * count) for count in range(1, 60)]
    expected = Encoder(tiny_bert, device="cpu", precision="fp32").encode(texts)
    np.testing.assert_allclose(
        Encoder(tiny_bert, device=DEVICE, precision=precision).encode(texts), expected, atol=tolerance
    )
