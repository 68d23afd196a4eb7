"""The one loader gives a model's own answers, or refuses by cause."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import errors
from safetensors.torch import load_file, save_file
from tiny_models import TEXTS, build, edit, own_logits, own_outputs

from glif_pipeline import Encoder, GlifError, TextClassifier
from glif_pipeline.cli.main import main
from glif_pipeline.encoding.classifier import Classifier
from glif_pipeline.encoding.config import read_config
from glif_pipeline.encoding.pretrained import load_classifier, load_encoder, new_classifier
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.encoding.vocabulary import plain_tokenizer
from glif_pipeline.encoding.weights import copy_model, fetch, model_files
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params

ODD = ["She", "a <pad> b [PAD] </s> [sep] <mask>  x", " Él está\taquí 中文 🙂 ", "he and she " * 300]
FP32, BF16 = Hardware.choose("cpu", "fp32"), Hardware.choose("cpu", "bf16")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def bert(built, tmp_path):
    return shutil.copytree(built, tmp_path / "model")


def predict(model, tmp_path):
    (tmp_path / "in.csv").write_text("text\nHe sang.\nShe sang.\n")
    return main(["predict", str(model), str(tmp_path / "in.csv"), "--text", "text", "--to", str(tmp_path / "out.csv")])


def rewrite_weights(folder, change):
    weights = {name: value.clone() for name, value in load_file(folder / "model.safetensors").items()}
    save_file(change(weights), folder / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize(
    "kind", ["bert", "distilbert", "roberta", "xlm-roberta", "bertweet", "deberta-v2", "xlnet", "gpt2", "convbert"]
)
def test_a_copy_of_each_architecture_gives_the_models_own_answers(tmp_path, kind):
    """The RoBERTas state no model_max_length, and the last text is longer than their positions."""
    extra = {"embedding_size": 32} if kind == "convbert" else {"n_positions": 512} if kind == "gpt2" else {}
    source, folder, texts = build(tmp_path / "source", kind, num_labels=3, **extra), tmp_path / "copy", TEXTS[:6] + ODD
    copy_model(source, folder)
    expected, tokenizer = own_logits(source, texts), Tokenizer(folder, None)
    exact, rounded = (Classifier.open(folder, on, tokenizer.segments).logits(tokenizer(texts)) for on in (FP32, BF16))
    np.testing.assert_allclose(exact, expected, atol=1e-4)
    np.testing.assert_allclose(rounded, expected, atol=0.2)
    assert TextClassifier(folder, multi_label=False).predict(texts)["prediction"].tolist() == [
        f"LABEL_{index}" for index in expected.argmax(1)
    ]
    means = np.stack([out.last_hidden_state[0].mean(0) for out in own_outputs(source, texts, "AutoModel", 128)])
    np.testing.assert_allclose(Encoder(folder, precision="fp32").encode(texts), means, atol=1e-4)
    np.testing.assert_allclose(Encoder(folder, precision="bf16").encode(texts), means, atol=0.3)
    direct = plain_tokenizer(folder, read_config(folder)) is not None
    assert direct == (kind in ("bert", "distilbert", "roberta", "xlm-roberta"))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"do_lower_case": False},
        {"strip_accents": False, "tokenize_chinese_chars": False},
        {"truncation_side": "left"},
        {"split_special_tokens": True},
        {"extra_special_tokens": ["and she"]},
        {"sep_token": {"__type": "AddedToken", "content": "[SEP]", "normalized": True}},
        {"model_max_length": 20},
    ],
)
def test_tokens_are_those_of_transformers_whatever_the_settings(bert, settings, whole):
    edit(bert / "tokenizer_config.json", **settings)
    edit(bert / "config.json", vocab_size=9999)
    if not whole:
        (bert / "tokenizer.json").unlink()
    texts, own = [*ODD, "a " * 600 + "b"], transformers.AutoTokenizer.from_pretrained(bert)
    expected = own(texts, truncation=True, max_length=settings.get("model_max_length", 512))["input_ids"]
    assert [np.frombuffer(tokens, np.int32).tolist() for tokens in Tokenizer(bert, None)(texts)] == expected


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_close_calls_are_the_models_own_whatever_the_size_of_its_logits(tmp_path, scale):
    folder = build(tmp_path, change=lambda model: model.classifier.weight.mul_(scale))
    tokens = Tokenizer(folder, None)([f"{first} {second}" for first in TEXTS[:20] for second in TEXTS[:20]])
    exact, rounded = (Classifier.open(folder, hardware) for hardware in (FP32, BF16))
    gaps = np.diff(exact.logits(tokens))[:, 0]
    line = np.median(gaps)
    rough = rounded.logits(tokens)
    assert ((np.diff(rough)[:, 0] > line) != (gaps > line)).any()
    found = rounded.logits(tokens, lambda logits: np.abs(np.diff(logits)[:, 0] - line))
    assert ((np.diff(found)[:, 0] > line) == (gaps > line)).all() and (found == rough).any()


def remove(*names):
    return lambda folder: [(folder / name).unlink() for name in names]


def configure(**changes):
    return lambda folder: edit(folder / "config.json", **changes)


def write(name, content):
    return lambda folder: (folder / name).write_text(content)


def without(part):
    return lambda folder: rewrite_weights(folder, lambda all: {k: v for k, v in all.items() if part not in k})


OWN_CODE = {"AutoConfig": "code.Config", "AutoModel": "code.Model"}
DAMAGE = {
    "no tokenizer": (remove("vocab.txt", "tokenizer.json", "tokenizer_config.json"), "no tokenizer files"),
    "no vocabulary": (remove("vocab.txt", "tokenizer.json"), "no tokenizer files"),
    "broken tokenizer": (write("tokenizer.json", "{"), "tokenizer in .* cannot be loaded"),
    "no weights": (remove("model.safetensors"), "has no weights"),
    "no config": (remove("config.json"), "no config.json"),
    "broken config": (write("config.json", "{"), "not valid JSON"),
    "broken weights": (write("model.safetensors", "x" * 99), "model in .* cannot be loaded"),
    "pointer": (write("model.safetensors", "version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
    "a layer short": (without("layer.1.intermediate"), "lacks 2 of the weights"),
    "no positions": (without("position_embeddings"), "lacks 1 of the weights"),
    "not finite": (lambda f: rewrite_weights(f, lambda all: {k: v / 0 for k, v in all.items()}), "not finite"),
    "other sizes": (configure(intermediate_size=48), "does not fit its config.json"),
    "other heads": (configure(num_attention_heads=5), "attention heads"),
    "wrong type": (configure(max_position_embeddings="many"), "max_position_embeddings"),
    "relative": (configure(position_embedding_type="relative_key"), "relative_key"),
    "alibi": (configure(position_embedding_type="alibi"), "alibi"),
    "unknown type": (configure(model_type="mine"), "'mine', which transformers"),
    "own code": (configure(model_type="mine", auto_map=OWN_CODE), "code is never run"),
    "own code as BERT": (configure(auto_map=OWN_CODE), "code is never run"),
}


@pytest.mark.parametrize(("damage", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_model_is_refused_by_cause(bert, tmp_path, monkeypatch, damage, cause):
    (bert / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.setattr("builtins.input", lambda *_: "y")
    damage(bert)
    for use in (lambda: Encoder(bert).encode(TEXTS), lambda: TextClassifier(bert).predict(TEXTS)):
        with pytest.raises(GlifError, match=cause):
            use()
    assert predict(bert, tmp_path) == 2
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (without("classifier"), "no trained classification head"),
        (without("pooler"), "such as bert.pooler"),
        (configure(architectures=["BertForTokenClassification"]), "not a classifier of whole texts"),
        (configure(problem_type="regression"), "predicts a number"),
    ],
)
def test_an_encoder_that_is_no_classifier(bert, built, damage, cause):
    damage(bert)
    with pytest.raises(GlifError, match=cause):
        TextClassifier(bert)
    assert (Encoder(bert).encode(TEXTS) == Encoder(built).encode(TEXTS)).all()


def test_another_models_tokenizer_is_refused(tmp_path):
    with pytest.raises(GlifError, match="is not its model's"):
        TextClassifier(build(tmp_path, vocab_size=20)).predict(TEXTS)


def test_what_is_no_model_is_named_without_asking_the_hub(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    for name, cause in (("in.csv", "is a file, not a model"), ("nowhere", "no folder"), ("", "no config.json")):
        assert predict(tmp_path / name, tmp_path) == 2 and cause in capsys.readouterr().err


def test_a_gated_model_names_the_token(monkeypatch):
    def refuse(*_, **__):
        raise errors.GatedRepoError.__new__(errors.GatedRepoError)

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(GlifError, match=r"gated model.*HF_TOKEN"):
        fetch("someone/gated")


def test_the_default_encoder_has_the_pipelines_revision(built, monkeypatch):
    asked = {}
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda n, revision, **_: asked.update({n: revision}) or built
    )
    Encoder()
    assert len(asked) == 1 and asked.items() <= read_params()["encoding"]["revisions"].items()


def test_a_copy_holds_no_pickle_and_none_of_the_owners_files(bert, built, tmp_path):
    weights = load_file(built / "model.safetensors")
    torch.save(weights | {"tied": weights["classifier.bias"]}, bert / "pytorch_model.bin")
    (bert / "model.safetensors").unlink()
    for name in ("rows.json", "notes.txt", "training_args.bin"):
        (bert / name).write_text("private")
    copy_model(bert, tmp_path / "copy")
    assert {file.name for file in (tmp_path / "copy").iterdir()} == {f.name for f in built.iterdir()} | {"pooling.json"}
    expected = Encoder(built).encode(TEXTS)
    assert all((Encoder(folder).encode(TEXTS) == expected).all() for folder in (bert, tmp_path / "copy"))
    torch.save({"weight": Hardware}, bert / "pytorch_model.bin")
    with pytest.raises(GlifError, match="never run"):
        copy_model(bert, tmp_path / "again")


POOLINGS = {
    "cls": ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
    "two": (
        {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
        lambda x: np.r_[x.max(0), x.mean(0)],
    ),
    "last": ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
    "root": ({"pooling_mode": ["mean_sqrt_len_tokens"]}, lambda x: x.sum(0) / len(x) ** 0.5),
    "weighted": ({"pooling_mode": "weightedmean"}, lambda x: np.average(x, 0, np.arange(len(x)) + 1)),
}


@pytest.mark.parametrize("activation", ["gelu", "relu"], ids=["packed", "padded"])
@pytest.mark.parametrize(("stated", "formula"), POOLINGS.values(), ids=POOLINGS)
def test_a_sentence_transformers_pooling_is_kept(bert, tmp_path, stated, formula, activation):
    edit(bert / "config.json", hidden_act=activation)
    states = [output.last_hidden_state[0].numpy() for output in own_outputs(bert, TEXTS[:4], "AutoModel")]

    def check(folder, formula):
        found = Encoder(folder, precision="fp32").encode(TEXTS[:4])
        np.testing.assert_allclose(found, [formula(x) for x in states], atol=1e-4)

    modules = [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]
    (bert / "modules.json").write_text(json.dumps(modules))
    check(bert, lambda x: x.mean(0))  # As in an export of format 1, which has the list but no pooling file.
    (bert / "1_Pooling").mkdir()
    (bert / "1_Pooling/config.json").write_text(json.dumps(stated))
    assert bert / "1_Pooling/config.json" in model_files(bert)
    copy_model(bert, tmp_path / "copy")
    check(bert, formula)
    check(tmp_path / "copy", formula)


def test_models_for_training_fetch_no_kernel_and_leave_the_seed(bert):
    state = torch.get_rng_state()
    trained, encoder = load_classifier(bert), load_encoder(bert)
    first, second, other = (new_classifier(bert, ["a", "b", "c"], seed) for seed in (1, 1, 2))
    assert (torch.get_rng_state() == state).all()
    assert not any(model.train().use_kernels for model in (trained, encoder, first))
    assert first.classifier.weight.equal(second.classifier.weight) and first.config.id2label[2] == "c"
    assert not first.classifier.weight.equal(other.classifier.weight)
    assert first.bert.encoder.layer[1].output.dense.weight.equal(encoder.encoder.layer[1].output.dense.weight)


def test_a_library_call_leaves_the_process_alone_and_bert_needs_no_transformers(bert, built):
    edit(bert / "config.json", hidden_act="relu")
    program = f"""
import ctypes, gc, os, sys, torch
from glif_pipeline import Encoder, TextClassifier
TextClassifier({str(built)!r}).predict(["He sang."]), Encoder({str(built)!r}).encode(["He sang."])
assert not {{"transformers", "glif_pipeline.runtime.startup"}} & set(sys.modules)
from transformers import BertModel, logging
state = lambda: (dict(os.environ), gc.get_threshold(), logging.get_verbosity(), logging.is_progress_bar_enabled())
before = state()
TextClassifier({str(bert)!r}).predict(["He sang."])
assert state() == before
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "TRANSFORMERS"))}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
