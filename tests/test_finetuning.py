import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from transformers import BertConfig, BertModel

from glif_pipeline.encoding.finetuning import Finetuner
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware

LABELS = torch.arange(60) % 2


def tuner(learning_rate=1e-2, epochs=2):
    """The class is told by a text's first token."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    model, rng = BertModel(BertConfig(vocab_size=20, **sizes)), np.random.default_rng(0)
    texts = [np.array([1 + label, *rng.integers(3, 20, rng.integers(1, 5))], np.int32) for label in LABELS.tolist()]
    schedule = {"epochs": epochs, "batch_size": 8, "learning_rate": learning_rate, "seed": 0}
    return Finetuner(model, [text.tobytes() for text in texts], LABELS, Hardware.choose("cpu", "fp32"), **schedule)


def advanced(tuning, until=None):
    while tuning.done < (until or tuning.steps):
        tuning.step()
    return tuning.state()


@pytest.mark.parametrize("stop", [3, 9])
def test_resuming_from_a_checkpoint_equals_an_undisturbed_run(stop):
    undisturbed, checkpoint = advanced(tuner()), advanced(tuner(), stop)
    resumed = tuner()
    resumed.restore(load(save(checkpoint)))
    assert resumed.done == stop
    torch.testing.assert_close(advanced(resumed), undisturbed, rtol=0, atol=0)
    embeddings = "weights/encoder.embeddings.word_embeddings.weight"
    assert not torch.equal(checkpoint[embeddings], undisturbed[embeddings])


def test_a_diverging_run_names_the_setting():
    with pytest.raises(GlifError, match=r"finetuning\.learning_rate"):
        advanced(tuner(learning_rate=1e30))
