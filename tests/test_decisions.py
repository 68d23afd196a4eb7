"""From logits to labels: cut-offs, chosen outputs, models that do not say what they are, and the server."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from tiny_models import TEXTS, build, edit, own_logits

from glif_pipeline import GlifError, TextClassifier
from glif_pipeline.cli.main import main
from glif_pipeline.deploy.decision import Decision

NAMES = ("toxic", "insult", "threat")
SOFTMAX, SIGMOIDS = Decision(NAMES), Decision(NAMES, multi_label=True)
LOGITS = 3 * np.random.default_rng(0).normal(size=(500, 3))


def test_a_change_counts_by_the_share_of_a_texts_labels():
    before = np.array([[2, 1, -1], [2, -1, -2], [-1, -2, -3], [2, -1, -2]])
    after = np.array([[2, 1, 0.1], [-3, -1, -2], [-3, -2, -1], [3, -1, -2]])
    assert SIGMOIDS.differences(before, after).tolist() == [1 / 3, 1, 0, 0]
    assert SIGMOIDS.changed("toxic").differences(before, after).tolist() == [0, 1, 0, 0]
    assert SOFTMAX.differences(before, after).tolist() == [0, 1, 1, 0]


def sigmoid_model(folder, bias, **settings):
    def level(model):
        model.classifier.weight.mul_(0.1)
        model.classifier.bias.fill_(bias)

    return build(folder, id2label=dict(enumerate(NAMES)), change=level, **settings)


def test_labels_follow_the_probabilities():
    shares, odds = softmax(LOGITS, 1), expit(LOGITS)
    np.testing.assert_allclose(SOFTMAX.probabilities(LOGITS), shares)
    np.testing.assert_allclose(SIGMOIDS.probabilities(LOGITS), odds)
    for decision, flagged, yes, no in (
        (SOFTMAX.changed("threat", 0.2), shares[:, 2] >= 0.2, "threat", "not threat"),
        (SOFTMAX.changed("Toxic, 2", 0.8), shares[:, [0, 2]].sum(1) >= 0.8, "toxic or threat", "insult"),
        (SIGMOIDS.changed(["insult"], 0.9), odds[:, 1] > 0.9, "insult", "none"),
    ):
        assert decision.labels(LOGITS).tolist() == np.where(flagged, yes, no).tolist()


@pytest.mark.parametrize(
    "decision", [SOFTMAX, SIGMOIDS, SOFTMAX.changed("toxic,insult", 0.9), SIGMOIDS.changed("threat", 0.1)]
)
def test_an_error_below_half_the_margin_changes_no_label(decision):
    signs = np.random.default_rng(1).choice([-1, 1], LOGITS.shape)
    errors, labels = signs * decision.margins(LOGITS)[:, None], decision.labels(LOGITS)
    assert (decision.labels(LOGITS + 0.499 * errors) == labels).all()
    assert (decision.labels(LOGITS + 1.01 * errors) != labels).any()


@pytest.mark.parametrize(
    "decision",
    [Decision(NAMES, offsets=(1, -2, 0)), SOFTMAX.changed("toxic,insult", 0.9), SIGMOIDS.changed("threat", 0.1)],
)
def test_less_the_boundary_the_logits_need_no_cutoff_or_offsets(decision):
    plain = Decision(NAMES, decision.multi_label, decision.outputs)
    assert (plain.labels(LOGITS - decision.boundary) == decision.labels(LOGITS)).all()
    assert (plain.labels(LOGITS) != decision.labels(LOGITS)).any()


@pytest.mark.parametrize(
    ("outputs", "cutoff", "cause"),
    [("", 80, "between 0 and 1"), ("spam", None, "no output 'spam'"), ("", 0.7, "--outputs"), ("0,1,2", 0.5, "all")],
)
def test_a_bad_choice_is_named(outputs, cutoff, cause):
    with pytest.raises(GlifError, match=cause):
        SOFTMAX.changed(outputs, cutoff)


@pytest.mark.parametrize(
    ("decision", "cells", "labels"),
    [
        (Decision(("toxic",), True), ["1", "0", "1.0", "False"], ["toxic", "none", "toxic", "none"]),
        (SIGMOIDS, ["1", "0", "yes"], ["toxic, insult", "none", "threat"]),
        (SIGMOIDS, ["Insult; toxic", "none"], ["toxic, insult", "none"]),
        (SIGMOIDS.changed("insult"), ["insult", "threat"], ["insult", "none"]),
        (SOFTMAX, ["2", "0"], ["threat", "toxic"]),
        (SOFTMAX.changed("threat"), ["2", "0", "1"], ["threat", "not threat", "not threat"]),
        (Decision(("1", "2", "3")), ["1", "2"], ["1", "2"]),
        (Decision(("1", "2", "3")), ["0", "1"], ["1", "2"]),
        (Decision(("abusive", "clean")).changed("abusive"), ["1", "0"], ["abusive", "clean"]),
    ],
)
def test_a_model_that_is_always_right_agrees_with_the_labels(decision, cells, labels):
    truth = decision.true_labels(pd.Series([*cells, ""]))
    assert pd.isna(truth.iloc[-1]) and decision.agrees(truth[:-1], np.array(labels, object)).all()
    assert not decision.agrees(truth[:-1], np.roll(np.array(labels, object), 1)).all()


def test_a_model_that_does_not_say_what_it_is(tmp_path):
    assert set(TextClassifier(sigmoid_model(tmp_path / "low", -5)).predict(TEXTS)["prediction"]) == {"none"}
    assert set(TextClassifier(tmp_path / "low", multi_label=False).predict(TEXTS)["prediction"]) <= set(NAMES)
    assert not TextClassifier(sigmoid_model(tmp_path / "centred", 0)).decision.multi_label
    with pytest.raises(GlifError, match="--multi-label"):
        TextClassifier(sigmoid_model(tmp_path / "unclear", -2.6))
    edit(tmp_path / "centred/config.json", function_to_apply="sigmoid")
    assert TextClassifier(tmp_path / "centred").decision.multi_label


def test_the_command_line_chooses_outputs_and_a_cut_off(tmp_path, capsys):
    folder = sigmoid_model(tmp_path / "model", 0)
    insult = expit(own_logits(folder, TEXTS))[:, 1]
    flagged = insult > np.median(insult)
    pd.DataFrame({"text": TEXTS, "truth": flagged.astype(int)}).to_csv(tmp_path / "in.csv", index=False)
    common = [str(folder), str(tmp_path / "in.csv"), "--text", "text", "--multi-label", "--outputs", "insult"]
    common += ["--cutoff", str(np.median(insult))]
    assert main(["predict", *common, "--to", str(tmp_path / "out.csv")]) == 0
    assert pd.read_csv(tmp_path / "out.csv")["prediction"].tolist() == np.where(flagged, "insult", "none").tolist()
    assert main(["audit", *common, "--swap", "gender", "--label", "truth"]) == 0
    assert "100.00%" in next(line for line in capsys.readouterr().out.splitlines() if "accuracy" in line.lower())


def test_an_audit_counts_a_word_past_the_cut(tmp_path, capsys):
    folder = build(tmp_path / "model")
    pd.DataFrame({"text": ["He sang.", "Rain.", "word " * 9000 + "he"]}).to_csv(tmp_path / "in.csv", index=False)
    assert main(["audit", str(folder), str(tmp_path / "in.csv"), "--text", "text", "--swap", "gender"]) == 0
    assert "1 texts without a listed word, and 1 whose" in capsys.readouterr().out


def test_an_empty_text_gets_no_class(tmp_path):
    model = TextClassifier(build(tmp_path))
    table = model.predict(["", TEXTS[0], " \n", None, np.nan, "half \ud83d"])
    assert table.isna().all(axis=1).tolist() == [True, False, True, True, True, False]
    assert table["prediction"][1] == model.predict(TEXTS[:1])["prediction"][0]
    assert list(model.predict([])) == list(model.predict([""])) == model.columns()


@pytest.mark.filterwarnings("ignore:.*input example")
def test_the_server_takes_each_form_of_request_in_little_memory(tmp_path, monkeypatch):
    import mlflow.pyfunc
    from mlflow.pyfunc import scoring_server

    from glif_pipeline.deploy.served import signature

    folder, classes = tmp_path / "served", ["LABEL_0", "LABEL_1"]
    mlflow.pyfunc.save_model(
        folder, loader_module="glif_pipeline.deploy.served", pip_requirements=[], signature=signature(classes)
    )
    build(folder)
    monkeypatch.setenv(scoring_server._SERVER_MODEL_PATH, str(folder))
    monkeypatch.setattr(scoring_server, "parse_tf_serving_input", scoring_server.parse_tf_serving_input)
    served = mlflow.pyfunc.load_model(folder)

    def ask(request, kind="application/json"):
        body = request if isinstance(request, str) else json.dumps(request)
        reply = scoring_server.invocations(body, kind, served, served.metadata.get_input_schema())
        return json.loads(reply.response, parse_constant=pytest.fail)["predictions"]

    texts = ["", *["He sang."] * 1000, "word " * 10_000]
    rows = [{"text": text} for text in texts]
    expected = [None, *TextClassifier(folder).predict(texts[1:])["prediction"]]
    for request in (
        *({key: value} for key in ("inputs", "instances") for value in ({"text": texts}, texts, rows)),
        {"dataframe_records": rows},
        {"dataframe_split": {"columns": ["text"], "data": [[text] for text in texts]}},
    ):
        tracemalloc.start()
        answers = ask(request)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert [row["prediction"] for row in answers] == expected and peak < 20e6  # Padded, they take 200 MB.
    assert ask({"inputs": {"text": "He sang."}})[0]["prediction"] == expected[1]
    assert ask({"inputs": {"text": [None, "He sang."]}})[0]["probability_LABEL_0"] is None
    assert ask("text\n404\n", "text/csv") == ask({"inputs": ["404"]})
