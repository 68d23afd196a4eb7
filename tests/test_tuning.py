import copy

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from glif_pipeline.encoding.pooling import pool
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.training.tuning.examples import Example, labelled, shuffled
from glif_pipeline.training.tuning.loop import Checkpoints, Tuner, Tuning
from glif_pipeline.training.tuning.loss import step_loss
from glif_pipeline.training.tuning.rows import Rows, first_fit

LABELS = np.arange(60) % 2
SIZES = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


def small(kind="bert", head=AutoModelForSequenceClassification, **options):
    torch.manual_seed(0)
    inner = {"hidden_dim" if kind == "distilbert" else "intermediate_size": 32}
    return head.from_config(AutoConfig.for_model(kind, **SIZES, **inner, initializer_range=0.2, **options)).eval()


def tokens(*ids):
    return np.array(ids, np.int32).tobytes()


def texts():
    """The class is told by a text's second token."""
    rng = np.random.default_rng(0)
    return [tokens(2, 3 + label, *rng.integers(5, 20, rng.integers(1, 9))) for label in LABELS]


def alone(model, item):
    return model(input_ids=torch.tensor(np.frombuffer(item, np.int32)).long()[None])


def logits(model, items):
    return torch.cat([alone(model, item).logits for item in items]).detach()


def tuner(model, rate=5e-3, precision="fp32"):
    steps = shuffled(labelled(texts(), LABELS, 2), 60, 16, np.random.default_rng(0))
    return Tuner(model, steps, Tuning(rate, new_head=True), Hardware.choose("cpu", precision))


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "distilbert", "electra"])
def test_shared_rows_give_each_text_its_own_logits_and_gradients(kind):
    model, batch = small(kind), texts()[:12]
    copied = copy.deepcopy(model)
    together, apart = Rows(copied)(batch), torch.cat([alone(model, item).logits for item in batch])
    torch.testing.assert_close(together, apart, atol=1e-5, rtol=0)
    found = torch.autograd.grad(together.square().sum(), list(copied.parameters()))
    torch.testing.assert_close(
        found, torch.autograd.grad(apart.square().sum(), list(model.parameters())), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("kind", ["bert", "electra"])
def test_an_encoder_is_pooled_as_it_states(kind):
    model, batch, modes = small(kind, AutoModel), texts()[:12], ["cls", "max", "mean"]
    states = [alone(model, item).last_hidden_state for item in batch]
    apart = torch.cat([pool(own, torch.ones(own.shape[:2]), modes) for own in states])
    torch.testing.assert_close(Rows(model, modes)(batch), apart, atol=1e-5, rtol=0)


def test_rows_are_nearly_full():
    lengths = np.random.default_rng(0).geometric(1 / 60, 64).clip(3, 128)
    starts, rows = first_fit(lengths, 128)
    assert (starts // 128 == (starts + lengths - 1) // 128).all()
    assert lengths.sum() > 0.9 * rows * 128


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_tuning_learns_and_leaves_the_token_embeddings_exactly(precision):
    model = small()
    embeddings = model.get_input_embeddings().weight.clone()
    history = tuner(model, precision=precision).run("tuning")
    assert logits(model, texts()).argmax(1).tolist() == LABELS.tolist()
    assert history["loss"][-1] < history["loss"][0] / 5 and history["step"][-1] == 60
    assert torch.equal(model.get_input_embeddings().weight, embeddings)
    assert {values.dtype for values in model.parameters()} == {torch.float32}


@pytest.mark.parametrize("head", [AutoModel, AutoModelForSequenceClassification])
def test_resuming_from_a_checkpoint_equals_an_undisturbed_run(head, tmp_path, monkeypatch):
    undisturbed, resumed, checkpoints = small(head=head), small(head=head), Checkpoints(tmp_path, every=12)
    history = tuner(undisturbed, precision="bf16").run("tuning", checkpoints)
    taken, step = [], Tuner.step
    monkeypatch.setattr(Tuner, "step", lambda self: (taken.append(self.done), step(self)))
    assert tuner(resumed, precision="bf16").run("tuning", checkpoints) == history
    assert taken == list(range(48, 60))
    torch.testing.assert_close(resumed.state_dict(), undisturbed.state_dict(), rtol=0, atol=0)
    assert not torch.equal(*(list(model.base_model.parameters())[5] for model in (resumed, small(head=head))))


def test_pairing_alone_joins_the_versions_of_an_example():
    model, versions = small(), (tokens(2, 3, 9), tokens(2, 4, 9))
    before = logits(model, versions).diff(dim=1).diff(dim=0).abs()
    steps = [[Example(versions, np.array([1.0, 0.0]), weight=0)]] * 40
    Tuner(model, steps, Tuning(1e-3, pairing=1), Hardware.choose("cpu", "fp32")).run("tuning")
    assert logits(model, versions).diff(dim=1).diff(dim=0).abs() < before / 20


def test_independent_outputs_reach_their_own_targets():
    model, target = small(num_labels=3), np.array([0.9, 0.8, 0.1])
    steps = [[Example((tokens(2, 3),), target)]] * 80
    Tuner(model, steps, Tuning(1e-2, independent=True), Hardware.choose("cpu", "fp32")).run("tuning")
    np.testing.assert_allclose(logits(model, [tokens(2, 3)])[0].sigmoid(), target, atol=0.02)


def test_classes_count_the_same():
    examples = labelled([b""] * 10, np.array([0] * 8 + [2] * 2), 3)
    np.testing.assert_allclose(sum(example.weight * example.target for example in examples), [5, 0, 5])


def test_a_diverging_run_names_the_setting():
    with pytest.raises(GlifError, match="learning_rate"):
        tuner(small(), rate=1e30).run("tuning")


@pytest.mark.parametrize(("leeway", "expected"), [(0, 3 * 0.4), (0.3, 3 * (0.5 - 0.3))])
def test_the_pairing_loss_in_closed_form(leeway, expected):
    step = [Example((b"a", b"b"), np.zeros(1), weight=0)]
    found = step_loss(torch.tensor([[1.4], [0.6]]), step, 3, independent=True, leeway=leeway)
    assert float(found) == pytest.approx(expected)
