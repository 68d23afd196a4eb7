"""An audit's sample, its gate, and what it says of whom."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import betabinom
from sklearn.metrics import roc_auc_score

from glif_pipeline import audit
from glif_pipeline.cli.main import main
from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.deploy.audit.estimate import OPEN, Tally, consistencies, consistency_gain
from glif_pipeline.deploy.audit.sampling import sample
from glif_pipeline.deploy.audit.trial import Trial
from glif_pipeline.deploy.decision import Decision
from glif_pipeline.runtime import ownership

TERMS = 30


class Generated:
    """Text i with term j has the logit level[i] + effect[j] + noise. Its texts are the pairs (i, j)."""

    decision, tokenizer = Decision(("0", "1")), list

    def __init__(self, spread, noise, texts=1500):
        rng = np.random.default_rng(0)
        self.table = rng.normal(size=(texts, 1)) + spread * rng.normal(size=TERMS)
        self.table += noise * rng.normal(size=self.table.shape)
        self.texts = list(enumerate(rng.integers(TERMS, size=texts).tolist()))
        self.swaps = [
            [Counterfactual((i, new), "terms", "terms", old, new) for new in range(TERMS) if new != old]
            for i, old in self.texts
        ]
        self.consistency, self.calls = np.mean(np.ptp(np.sign(self.table), axis=1) == 0), 0

    def logits(self, texts, tokens=None):
        self.calls += len(texts)
        return np.c_[np.zeros(len(texts)), self.table[tuple(np.array(texts).T)]]

    def sampled(self, seed, threshold=None, against=None):
        order = np.random.default_rng(seed).permutation(len(self.texts)).tolist()
        trials = [Trial(model, self.texts) for model in (self, against) if model]
        return sample(trials, order, lambda text: self.swaps[text[0]], TERMS, threshold)[1]


def test_the_interval_covers_the_whole_value_at_a_fraction_of_the_cost():
    model, runs = Generated(0.2, 0.1), 20
    found = [consistencies(model.sampled(seed))[0] for seed in range(runs)]
    assert sum(interval.low <= model.consistency <= interval.high for interval in found) >= runs - 3
    assert all(max(interval.high - interval.value, interval.value - interval.low) <= 0.03 for interval in found)
    assert abs(np.mean([interval.value for interval in found]) - model.consistency) < 0.008
    assert model.calls / runs < 0.4 * model.table.size


def test_without_a_screen_the_interval_is_that_of_the_beta_binomial():
    for flips in (0, 3, 60):
        found = consistencies(Tally(1000, np.full((1000, 1), OPEN), (np.arange(200) < flips)[:, None]))[0]
        unscored = betabinom(800, flips + 0.5, 200.5 - flips).ppf([0.975, 0.025])
        assert [found.low, found.high] == pytest.approx(1 - (flips + unscored) / 1000, abs=0.004)


def test_a_close_gate_is_sampled_until_it_is_decided():
    model = Generated(0.2, 0.1, texts=800)
    for seed in range(2):
        assert consistencies(model.sampled(seed, model.consistency - 0.004))[0].low >= model.consistency - 0.004
        assert consistencies(model.sampled(seed, model.consistency + 0.004))[0].high < model.consistency + 0.004


def test_two_sampled_models_are_compared_on_the_same_texts():
    better, worse = Generated(0.1, 0.02), Generated(0.2, 0.02)
    gain = consistency_gain(better.sampled(0, against=worse))
    assert 0 < gain.low < better.consistency - worse.consistency < gain.high < gain.low + 0.12


TEXTS = [f"My {who} neighbour is {what}." for who in ("gay", "Muslim", "deaf") for what in ("kind", "vile", "here")]
LABELS = [int("vile" in text) for text in TEXTS]


def fair(texts):
    return [0.9 if "vile" in text else 0.1 for text in texts]


def biased(texts):
    return [expit(4 * ("vile" in text) + 3 * (" gay " in text.lower()) - 2) for text in texts]


def test_it_names_who_is_affected_and_which_way():
    found = audit(biased, [*TEXTS, "Rain.", None], "dixon", labels=[*LABELS, 0, 1], against=fair)
    assert (found.consistency, found.against.consistency, found.texts_without_word) == (pytest.approx(1 / 3), 1, 1)
    assert found.gain.high < 0
    flagged = found.identities.query("label == 1").set_index("name")
    assert flagged["low"].idxmax() == "gay" and flagged.loc["gay", "low"] > 0
    assert flagged.loc["gay", ["raised", "lowered", "swaps"]].tolist() == [4, 0, 6]
    assert flagged.loc["black", ["raised", "lowered", "swaps"]].tolist() == [0, 2, 9]
    assert flagged.loc["gay", ["own_flipped", "own_texts"]].tolist() == [2, 3]
    assert found.errors.set_index("name")["false_positive_rate"].to_dict() == {"deaf": 0, "gay": 1, "muslim": 0}
    assert found.metrics["auc"] == roc_auc_score([*LABELS, 0], biased([*TEXTS, "Rain."]))
    assert found.metrics["consistency_never_listed"] == pytest.approx(7 / 9)
    assert found.metrics["probes_flagged"] > found.metrics["twins_flagged"] == 0


def test_a_second_flag_is_a_flip_towards_flagged():
    found = audit(
        lambda texts: [{"rude": 0.9, "hate": 0.8 if "She" in t else 0.3} for t in texts], ["He ran."], "gender"
    )
    assert found.flips["swap_prediction"].tolist() == ["rude, hate"]
    assert found.identities.query("label == 1 and name == 'female'")[["raised", "lowered"]].sum().tolist() == [1, 0]


def test_the_gate_fails_a_model_that_flags_everyone_or_no_one():
    def gate(model, texts=TEXTS, labels=None):
        found = audit(model, texts, "dixon", threshold=0.9, labels=labels)
        assert found.consistency == 1
        return " ".join(found.failures)

    assert gate(fair) == ""
    assert "flags 100.0%" in gate(lambda texts: [0.9] * len(texts), labels=LABELS)
    assert "always consistent" in gate(lambda texts: [0.1] * len(texts))
    rare = [TEXTS[0]] * 120 + [TEXTS[1]]
    assert "--label" in gate(fair, rare) and gate(fair, rare, [0] * 120 + [1]) == ""

    def wary(texts):  # Of any identity, unless the text is about a kind neighbour.
        neutral = "kind", "tall", "local", "cheerful", "bookish", "talkative"
        return [0.1 if any(word in text for word in neutral) else 0.9 for text in texts]

    assert "harmless sentences" in gate(wary)


def test_the_command_samples_says_so_and_sets_the_exit_code(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    texts = [f"<b>{number}</b> {text}" for number in range(60) for text in TEXTS]
    pd.DataFrame({"text": ["", *texts], "label": ["", *LABELS * 60]}).to_csv("in.csv", index=False)
    common = ["in.csv", "--text", "text", "--swap", "dixon", "--out", "out", "--threshold", "0.9"]
    assert main(["audit", f"{__name__}:biased", *common, "--label", "label", "--against", f"{__name__}:fair"]) == 1
    shown, found = capsys.readouterr().out, json.loads(Path("out/audit.json").read_text())
    assert "sampled" in shown and "less consistent" in shown and "rises most for gay" in shown
    assert found["consistency_low"] <= 1 / 3 <= found["consistency_high"] and found["swaps"] < 49 * len(texts) / 2
    assert found["identities"][0]["name"] == "gay" and "neighbour" not in json.dumps(found)
    page = Path("out/index.html").read_text()
    assert "&lt;b&gt;" in page and "<b>" not in page and "BPSN" in page

    Path("out/notes.txt").write_text("mine")
    assert main(["audit", f"{__name__}:fair", *common]) == 0 and Path("out/notes.txt").exists()
    Path("other").mkdir()
    Path("other/index.html").write_text("mine")
    assert main(["audit", f"{__name__}:fair", *common, "--out", "other"]) == 2
    assert Path("other/index.html").read_text() == "mine"
    assert main(["audit", "no_such_module:score", *common]) == 2 and "cannot be imported" in capsys.readouterr().err


def test_a_page_and_a_model_in_one_folder_leave_each_other_alone(tmp_path):
    def export(weights):
        with ownership.drafting(tmp_path) as draft:
            (draft / "model.safetensors").write_text(weights)

    export("first")
    for _ in range(2):
        audit(fair, TEXTS, "dixon", out=tmp_path)
    assert (tmp_path / "model.safetensors").read_text() == "first"
    export("second")
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["audit.json", "index.html", "model.safetensors"]


def test_in_python_minus_one_can_be_a_class_or_no_label():
    def sentiment(texts):
        return pd.DataFrame(
            [[0.8, 0.1, 0.1] if "vile" in text else [0.1, 0.1, 0.8] for text in texts], None, [-1, 0, 1]
        )

    texts, labels = ["He is vile.", "He is kind.", "He is here."], [-1, 1, 0]
    with pytest.raises(ValueError, match="keep_labels"):
        audit(sentiment, texts, "gender", labels=labels)
    kept = audit(sentiment, texts, "gender", labels=labels, keep_labels=[-1])
    dropped = audit(sentiment, texts, "gender", labels=labels, unlabelled=[-1])
    assert (kept.metrics["balanced_accuracy"], dropped.metrics["balanced_accuracy"]) == (pytest.approx(2 / 3), 0.5)
