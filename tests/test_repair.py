import json
import math
import shutil
from dataclasses import replace
from itertools import islice, product
from random import Random

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from tiny_models import TEXTS, build, edit, own_logits

from glif_pipeline import GlifError, TextClassifier, repair
from glif_pipeline.cli.main import main
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.deploy.repair import run
from glif_pipeline.deploy.repair.texts import divide
from glif_pipeline.encoding.pretrained import load_classifier
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.ownership import checksum
from glif_pipeline.training.tuning.examples import Example, shuffled
from glif_pipeline.training.tuning.loop import Tuner, Tuning

RNG = Random(0)
#: A text's score is its first letter's, plus 2 for "he" and less 2 for "she".
SCORES = {"b": -4, "c": -1, "d": 1, "e": 4}
ROWS = [
    (RNG.choice(["he", "she", "z"]), RNG.choice("bcde"), " ".join(RNG.choices("fghjklnop", k=3))) for _ in range(300)
]
TABLE = pd.DataFrame({"text": [f"{who} is {a} {rest}" for who, a, rest in ROWS], "y": [a in "de" for _, a, _ in ROWS]})
QUICK = ["--text", "text", "--swap", "gender_words", "--steps", "60", "--learning-rate", "0.001"]


def biased(folder, multi_label):
    kind = "multi_label_classification" if multi_label else "single_label_classification"
    model = load_classifier(build(folder, problem_type=kind, id2label={0: "no", 1: "yes"}, initializer_range=0.05))
    scores = [SCORES[a] + {"he": 2, "she": -2, "z": 0}[who] for who, a, _ in ROWS]
    targets = [np.array([-2, score] if multi_label else [-score / 2, score / 2]) for score in scores]
    tokens = Tokenizer(folder, None)(TABLE["text"].tolist())
    examples = [Example((item,), target, taught=True) for item, target in zip(tokens, targets, strict=True)]
    steps, tuning = (
        shuffled(examples, 150, 16, np.random.default_rng(0)),
        Tuning(3e-3, new_head=True, independent=multi_label),
    )
    Tuner(model, steps, tuning, Hardware.choose("cpu", "fp32")).run("")
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return biased(tmp_path_factory.mktemp("model"), multi_label=False)


@pytest.fixture
def file(tmp_path):
    TABLE.astype({"y": int}).to_csv(tmp_path / "texts.csv", index=False)
    return tmp_path / "texts.csv"


def glif(model, file, to, *more):
    return main(["repair", str(model), str(file), *QUICK, "--to", str(to), *more])


def checksums(folder):
    return {path.name: checksum(path) for path in folder.iterdir() if path.name != ".glif-files"}


def says_yes(folder, texts):
    answers = transformers.pipeline("text-classification", str(folder), top_k=None)(texts)
    return [next(item["score"] for item in row if item["label"] == "yes") > 0.5 for row in answers]


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_repaired_copy_drops_in_and_no_longer_reads_the_pronoun(multi_label, model, file, tmp_path, capsys):
    model = biased(tmp_path / "model", multi_label) if multi_label else model
    before = checksums(model)
    assert glif(model, file, tmp_path / "fair", "--label", "y") == 0
    assert "is better" in (said := capsys.readouterr().out) and "Balanced accuracy" in said
    texts = [f"{who} is {letter} g g g" for letter in "bcde" for who in ("he", "she")]
    assert says_yes(model, texts) == [False, False, True, False, True, False, True, True]
    assert says_yes(tmp_path / "fair", texts) == [False] * 4 + [True] * 4
    after = checksums(tmp_path / "fair")
    assert checksums(model) == before and after.keys() == before.keys()
    assert [name for name in before if before[name] != after[name]] == ["model.safetensors"]


def test_a_cutoff_is_repaired_as_the_same_shift_of_the_bias_would_be(model, tmp_path, monkeypatch):
    monkeypatch.setattr(Hardware, "choose", lambda *_: Hardware(torch.device("cpu"), torch.float32))
    shifted, network = shutil.copytree(model, tmp_path / "shifted"), load_classifier(model)
    network.classifier.bias.data[1] -= math.log(9)
    network.save_pretrained(shifted)
    options = {"texts": TABLE["text"], "swap": "gender_words", "steps": 3, "learning_rate": 0.001}
    repair(model, to=tmp_path / "a", cutoff=0.9, outputs="yes", **options)
    repair(shifted, to=tmp_path / "b", **options)
    with_cutoff, with_bias = (own_logits(tmp_path / name, TABLE["text"][:20].tolist()) for name in "ab")
    np.testing.assert_allclose(with_cutoff - [0, math.log(9)], with_bias, atol=0.01)


def test_a_stopped_repair_resumes_and_another_does_not(model, file, tmp_path, monkeypatch):
    assert glif(model, file, tmp_path / "whole") == 0
    taken, step = [], Tuner.step

    def stopping(self):
        taken.append(self.done)
        if self.done == 45 and taken.count(45) in (1, 3):
            raise KeyboardInterrupt
        step(self)

    monkeypatch.setattr(Tuner, "step", stopping)
    assert glif(model, file, tmp_path / "fair") == 130 and not (tmp_path / "fair" / "config.json").exists()
    assert glif(model, file, tmp_path / "fair") == 0
    assert taken == [*range(46), *range(40, 60)] and checksums(tmp_path / "fair") == checksums(tmp_path / "whole")
    assert glif(model, file, tmp_path / "fair") == 130
    glif(model, file, tmp_path / "fair", "--seed", "1")
    assert taken[-60:] == list(range(60))


def test_a_result_that_is_no_better_exits_with_1(model, file, tmp_path, capsys):
    assert glif(model, file, tmp_path / "fair", "--steps", "1", "--learning-rate", "1e-9") == 1
    assert "no better" in capsys.readouterr().out


def test_consistency_that_is_won_by_harm_is_no_better(model, tmp_path):
    found = repair(model, TABLE["text"], "gender", to=tmp_path, labels=TABLE["y"], steps=60, learning_rate=0.001)
    assert found.better and found.after.consistency > 0.95 > 0.7 > found.before.consistency

    def worse(**metrics):
        before = replace(found.before, metrics=found.before.metrics | {"probes_changed": 0})
        return replace(found, before=before, after=replace(found.after, metrics=found.after.metrics | metrics))

    assert not worse(probes_changed=0.3).better and not worse(fair_accuracy=0.5).better
    assert not replace(found, others=100, drift=20).better and replace(found, others=7, drift=1).better
    assert found.drift == found.changed and replace(found, others=100, changed=20, drift=7).better
    assert not replace(found, after=replace(found.after, hollow="It flags everyone.")).better


def test_nothing_of_the_users_is_overwritten(model, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "divide", None)
    (tmp_path / "config.json").write_text("mine")
    for target in (model, model / "fair", tmp_path, tmp_path / "config.json"):
        with pytest.raises(GlifError, match=r"own folder|not made by glif|is a file"):
            repair(model, TEXTS, "gender", to=target)
    assert (tmp_path / "config.json").read_text() == "mine" and not (model / "fair").exists()


def test_too_few_texts_are_refused_before_any_work(model, tmp_path):
    with pytest.raises(GlifError, match="Only 1 different"):
        repair(model, ["he is b", "she is b"] * 50, "gender", to=tmp_path / "fair")
    with pytest.raises(GlifError, match="nothing to swap"):
        repair(model, ["z is b", None], "gender", to=tmp_path / "fair")
    assert not (tmp_path / "fair").exists()


def test_no_text_kept_aside_is_learnt_from_even_as_a_swap(model):
    scheme, texts = scheme_of("gender"), TABLE["text"].tolist()
    texts += [swap.text for text in texts for swap in scheme.counterfactuals(text)[:1]]
    own, holders, others = divide(texts, scheme, TextClassifier(model), 0)
    aside = {scheme.family(texts[row]) for row in holders + others}
    assert len(holders) > 40 and len(others) > 20 and aside.isdisjoint(map(scheme.family, own.texts))


@pytest.mark.parametrize(("flipping", "aside"), [("cd", 250), ("be", 600)])
def test_more_texts_are_kept_aside_where_flips_are_rare(flipping, aside, model):
    rests = islice(product("fghjklnop", repeat=4), 2000)
    texts = [f"he is {flipping[row % 2]} {' '.join(rest)}" for row, rest in enumerate(rests)]
    own, holders, _ = divide(texts, scheme_of("gender_words"), TextClassifier(model), 0)
    assert (len(holders), len(own.texts)) == (aside, 2000 - aside)


def test_a_pickled_export_keeps_its_cutoff_and_drops_its_figures(tmp_path):
    folder = build(tmp_path / "model", "roberta", problem_type="single_label_classification")
    torch.save(load_classifier(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    (folder / "glif.json").write_text('{"format_version": 2, "offsets": [0, 1]}')
    edit(folder / "glif.json", test_metrics={"consistency": 1})
    repair(folder, TABLE["text"], "gender", to=tmp_path / "fair", steps=1)
    assert json.loads((tmp_path / "fair" / "glif.json").read_text()) == {"format_version": 2, "offsets": [0, 1]}
    assert [path.name for path in (tmp_path / "fair").glob("*model*")] == ["model.safetensors"]


def test_every_text_may_have_a_swap(model, tmp_path):
    found = repair(model, [text for text in TABLE["text"] if "he" in text], "gender,names", to=tmp_path, steps=2)
    assert found.others == 0 and found.after.texts_with_swap > 30
