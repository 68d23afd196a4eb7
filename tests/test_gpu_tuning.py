"""The loop that tunes an encoder, on a simulated device and on a real one where there is one."""

import numpy as np
import pytest
from tiny_models import TEXTS, build, own_logits

from glif_pipeline.encoding.pretrained import load_classifier, load_encoder
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.training.tuning.examples import Example
from glif_pipeline.training.tuning.loop import Checkpoints, Tuner, Tuning


def tuner(folder, model, device, precision):
    tokenizer = Tokenizer(folder, 32)
    tokens, targets = tokenizer(TEXTS), np.eye(2)
    steps = [[Example(tuple(tokens[row : row + 2]), targets[row % 2]) for row in range(n, n + 4)] for n in range(4)]
    tuning = Tuning(1e-3, pairing=1, new_head=True, segments=tokenizer.segments)
    return Tuner(model, steps, tuning, Hardware.choose(device, precision))


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "deberta-v2", "xlnet", "gpt2"])
def test_tuning_and_resuming_on_a_gpu_give_the_cpus_model(gpu, kind, tmp_path):
    folder = build(tmp_path / "start", kind)
    before, found = own_logits(folder, TEXTS[:4]), []
    for device in ("cpu", "cuda", "cuda"):
        model = load_classifier(folder)
        tuner(folder, model, device, "fp32").run("tuning", Checkpoints(tmp_path / device, every=3))
        model.save_pretrained(build(tmp_path / "tuned", kind))
        found.append(own_logits(tmp_path / "tuned", TEXTS[:4]))
    assert np.abs(found[0] - before).max() > 0.05
    np.testing.assert_allclose(found[1:], [found[0]] * 2, atol=0.01)


@pytest.mark.parametrize("load", [load_classifier, load_encoder])
@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_a_step_never_waits_for_the_gpu(simulated_gpu, kind, load, tmp_path):
    tuning = tuner(build(tmp_path, kind), load(tmp_path), "cuda", "bf16")
    simulated_gpu.clear()
    tuning.step()
    assert not simulated_gpu.waits and not simulated_gpu.cudnn_attentions
    assert sum(simulated_gpu.copies) < 20_000  # The tokens and the targets: no noise, and no mask.
