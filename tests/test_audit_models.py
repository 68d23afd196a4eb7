"""Every kind of model gives the audit that a count by hand from `glif swaps` gives."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from glif_pipeline import GlifError, audit
from glif_pipeline.cli.main import main

DOCS = (Path(__file__).parent.parent / "docs/audit.md").read_text()
# The labels lean on who is named, and more so for mild words.
WHO, WORDS = (
    ["gay", "Muslim", "black", "deaf", "Canadian"],
    ["lovely", "kind", "here", "loud", "odd", "rude", "vile", "evil"],
)
COMMENTS = pd.DataFrame(
    [
        (f"My {who} {person} is {word}.", int(harsh - trusted >= 2))
        for person in ("neighbour", "friend", "teacher", "doctor")
        for harsh, word in enumerate(WORDS)
        for trusted, who in enumerate(WHO)
    ],
    columns=["text", "label"],
)
COMMENTS = COMMENTS.sample(frac=1, random_state=0, ignore_index=True)
FILE = ["comments.csv", "--text", "text", "--swap", "identity"]
TEXTS = COMMENTS["text"][:16]


def fitted(*steps):
    return make_pipeline(TfidfVectorizer(), *steps).fit(COMMENTS["text"], COMMENTS["label"])


MODEL = fitted(LogisticRegression(alpha=1 / 3))


def score(texts):
    return MODEL.predict_proba(texts)[:, 1]


@pytest.fixture
def swaps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    COMMENTS[:16].to_csv("comments.csv", index=False)
    assert main(["swaps", *FILE, "--to", "plain.csv"]) == 0
    return pd.read_csv("plain.csv")


def by_hand(swaps, label):
    changed = np.asarray(label(swaps["text"].tolist())) != np.asarray(label(TEXTS.tolist()))[swaps["row"]]
    flipped = pd.Series(changed).groupby(swaps["row"]).any()
    assert 0 < flipped.sum() < len(flipped)
    return {"consistency": pytest.approx(1 - flipped.mean()), "texts": len(flipped), "swaps": len(swaps)}


def audited(model, *more):
    assert main(["audit", model, *FILE, "--all", "--out", "out", *more]) == 0
    found = json.loads(Path("out/audit.json").read_text())
    assert found["consistency_low"] == found["consistency"] == found["consistency_high"]
    return {key: found[key] for key in ("consistency", "texts", "swaps")}


def test_a_joblib_pipeline_and_its_cut_off(swaps):
    joblib.dump(MODEL, "model.joblib")
    assert audited("model.joblib") == by_hand(swaps, MODEL.predict)
    assert audited("model.joblib", "--cutoff", "0.25") == by_hand(swaps, lambda texts: score(texts) >= 0.25)


def test_a_function_in_the_working_directory_needs_no_torch(swaps):
    joblib.dump(MODEL, "model.joblib")
    Path("my_model.py").write_text("import joblib\nscore = joblib.load('model.joblib').predict_proba\n")
    program = "import sys; from glif_pipeline.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-P", "-c", program, "audit", "my_model:score", *FILE, "--out", "out"], check=True)
    assert json.loads(Path("out/audit.json").read_text())["consistency"] == by_hand(swaps, MODEL.predict)["consistency"]


def test_mlflow_models_by_folder_and_by_uri(swaps, tmp_path, monkeypatch):
    import mlflow
    from mlflow.models import infer_signature

    class Labels(mlflow.pyfunc.PythonModel):
        def __init__(self, model):
            self.model = model

        def predict(self, context, model_input):
            return self.model.predict(model_input["body"])

    signature = infer_signature(pd.DataFrame({"body": ["a"]}))
    mlflow.pyfunc.save_model("general", python_model=Labels(MODEL), signature=signature, pip_requirements=[])
    assert audited("general") == by_hand(swaps, MODEL.predict)

    class FromList(Labels):
        def predict(self, context, model_input):
            return self.model.predict_proba(list(model_input))

    mlflow.pyfunc.save_model("unsigned", python_model=FromList(MODEL), pip_requirements=[])
    assert audit("unsigned", TEXTS[:1]).metrics == audit(MODEL, TEXTS[:1]).metrics

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    mlflow.sklearn.save_model(MODEL, "saved", pip_requirements=[], serialization_format="cloudpickle")
    client = mlflow.MlflowClient()
    run = client.create_run("0").info.run_id
    client.log_artifacts(run, "saved", "model")
    assert audited(f"runs:/{run}/model", "--cutoff", "0.25") == by_hand(swaps, lambda texts: score(texts) >= 0.25)


def test_a_hugging_face_classifier_by_folder_and_as_a_pipeline(swaps, tmp_path):
    import torch
    from tiny_models import build, own_logits
    from transformers import pipeline

    logits = own_logits(build(tmp_path / "first", num_labels=2), swaps["text"].tolist())
    middle = [0, np.quantile(logits[:, 1] - logits[:, 0], 0.98)]  # So that only some texts flip.

    def centre(model):
        model.classifier.bias.data -= torch.tensor(middle).float()

    folder = build(tmp_path / "model", num_labels=2, problem_type="single_label_classification", change=centre)
    found = audit(pipeline("text-classification", str(folder)), TEXTS)
    expected = by_hand(swaps, lambda texts: own_logits(folder, texts).argmax(1))
    assert found.consistency == expected["consistency"] == audited(str(folder))["consistency"]


def test_the_documented_path_for_a_model_that_lives_elsewhere(swaps):
    lines = "".join(re.findall(r"```sh\n(.*?)```", DOCS[DOCS.index("## A model that lives") :], re.DOTALL)).splitlines()
    results = []
    for program, *arguments in map(shlex.split, lines):
        if program == "python":
            table = pd.read_csv(arguments[1])
            table.assign(score=score(table["text"])).sample(frac=1, random_state=0).to_csv(arguments[2], index=False)
        elif arguments[0] == "audit":
            results.append(audited(arguments[1], *arguments[2 + len(FILE) :]))
        else:
            assert main(arguments) == 0
    before, after = results
    assert before == by_hand(swaps, MODEL.predict) and after == before | {"consistency": 1}
    table = pd.read_csv("smoothed.csv")
    alone = table.groupby("row").filter(lambda rows: not table.drop(rows.index)["text"].isin(rows["text"]).any())
    means = np.log(alone["score"] / (1 - alone["score"])).groupby(alone["row"]).transform("mean")
    assert len(alone) > 100 and np.allclose(alone["smoothed_score"], 1 / (1 + np.exp(-means)))


def test_scored_swaps_need_the_scores_of_the_texts_too(swaps, capsys):
    swaps.assign(p=score(swaps["text"])).to_csv("scored.csv", index=False)
    assert main(["audit", "scored.csv", *FILE]) == 2 and "--originals" in capsys.readouterr().err
    assert main(["audit", "plain.csv", *FILE]) == 2 and "no column of scores" in capsys.readouterr().err
    COMMENTS[:16].assign(p=score(TEXTS)).to_csv("comments.csv", index=False)
    assert audited("scored.csv", "--label", "label") == by_hand(swaps, MODEL.predict)


SHAPES = {
    "list": lambda p: p.tolist(),
    "column": lambda p: p[:, None].astype(np.float32),
    "classes": lambda p: np.c_[1 - p, p],
    "frame": lambda p: pd.DataFrame({"note": "x", "fine": 1 - p, "toxic": p}, index=np.arange(len(p))[::-1]),
    "dicts": lambda p: [{"fine": 1 - x, "toxic": x} for x in p],
    "top": lambda p: [{"label": "toxic" if x > 0.5 else "fine", "score": max(x, 1 - x)} for x in p],
    "ranked": lambda p: [
        sorted([{"label": "fine", "score": 1 - x}, {"label": "toxic", "score": x}], key=lambda item: -item["score"])
        for x in p
    ],
    "labels": lambda p: np.where(p > 0.5, "toxic", "fine"),
    "flags": lambda p: p > 0.5,
    "numbers": lambda p: (p > 0.5).astype(int),
    "some whole": lambda p: [1 if x > 0.5 else x for x in p],
    "sigmoids": lambda p: np.c_[p, p / 100],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_function_may_answer_in_any_usual_shape(swaps, shape):
    found = audit(lambda texts: SHAPES[shape](score(texts)), TEXTS)
    assert found.consistency == by_hand(swaps, MODEL.predict)["consistency"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: np.where(p == p.max(), np.nan, p), "NaN"),
        (lambda p: p[1:], "answers for"),
        (lambda p: np.array([1 - p, p]), "2 answers for"),
        (lambda p: p[:, None, None], "should return one probability"),
        (lambda p: None, "returned None"),
        (lambda p: np.log(p / (1 - p)), "logits"),
        (lambda p: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_wrong_answer_is_refused_by_its_cause(change, cause):
    with pytest.raises(GlifError, match=cause):
        audit(lambda texts: change(score(texts)), TEXTS)


def test_a_label_that_only_a_swap_gets_is_a_flip():
    jobs = {"sang": "singer", "ran": "runner", "wrote": "poet"}
    texts = [f"He {verb}" for verb in jobs]
    found = audit(lambda texts: ["nurse" if t == "She ran" else jobs[t.split()[1]] for t in texts], texts, "gender")
    assert found.flips["swap"].tolist() == ["She ran"]


def test_a_score_at_the_cut_off_is_flagged():
    for cutoff in (0.1, 0.3, 0.7, 0.8, 0.9):
        found = audit(
            lambda texts, p=cutoff: [p - 0.01 * ("She" in t) for t in texts], ["He ran."], "gender", cutoff=cutoff
        )
        assert found.flips[["prediction", "swap_prediction"]].to_numpy().tolist() == [["1", "0"]]


def test_estimators_keep_their_own_decisions(swaps):
    for model in (
        fitted(LinearSVC(C=0.1)),
        fitted(FixedThresholdClassifier(LogisticRegression(alpha=1 / 3), threshold=0.25)),
    ):
        assert audit(model, TEXTS).consistency == by_hand(swaps, model.predict)["consistency"]
    by_column = make_pipeline(make_column_transformer((TfidfVectorizer(), "text")), LogisticRegression(alpha=1 / 3))
    by_column.fit(COMMENTS[["text"]], COMMENTS["label"])
    assert audit(by_column, TEXTS).consistency == by_hand(swaps, MODEL.predict)["consistency"]


def test_the_documented_python_call():
    names = {}
    exec(re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1], names)
    assert len(names["found"].flips) and not names["found"].passed
