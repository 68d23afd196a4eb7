"""One run on a file with awkward names, and all that a user does with it afterwards."""

import json
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import psutil
import pytest
from commands import ENVIRONMENT, SMALL, call, only
from mlflow import MlflowClient

from glif_pipeline import GlifError, TextClassifier
from glif_pipeline.cli.main import main
from glif_pipeline.data.generated import generate
from glif_pipeline.settings.methods import PAPER_METHODS

NAME = "=a&b_{c} $(x) <i>%"
TEXT, LABEL = "it's <the> text", "`label` $HOME"
LABELS = {"0": "<b>fine</b> & 100%", "1": "=rude()"}
METHODS = [*PAPER_METHODS, "control", "veil"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    frame = generate("comments", 500, 0)
    frame = pd.DataFrame({TEXT: "<script> " + frame["text"], LABEL: frame["label"].map(LABELS)})
    frame["part"] = ["train", "train", "train", "val", "test"] * 100
    frame.to_csv(file := tmp_path_factory.mktemp("data") / f"{NAME}.csv", index=False)
    return file


def run(file, out, encoder, *more):
    columns = ["--text", TEXT, "--label", LABEL, "--split", "part", "--swap", "dixon"]
    return call("glif", "run", "--data", file, *columns, "--encoder", encoder, *SMALL, "--out", out, *more)


@pytest.fixture(scope="module")
def project(tmp_path_factory, data, tiny_bert):
    out = tmp_path_factory.mktemp("run") / "a b's {dir} $x %20?"
    options = "--methods", "paper,veil", "--seeds", 2, "--set", "methods.clp.weight=[0.1,1]"
    output = run(data, out, tiny_bert, *options)
    assert output.index("texts have a swap") < output.index("finished embed") < output.index("Table 3")
    assert "finished" not in run(data, out, tiny_bert, *options)
    return out


@pytest.fixture(scope="module")
def model(project):
    assert "Logged in MLflow" in call("glif", "export", "--method", "veil", "--to", project / "model", "--out", project)
    return project / "model"


def test_the_summary(project):
    summary = pd.read_csv(project / "results/report/summary.csv")
    assert list(summary.columns) == ["dataset", "method", "setting", "metric", "mean", "std", "n"]
    rows = summary[summary["metric"] == "consistency"].set_index("method")
    assert rows["setting"].to_dict() == {name: "transductive" if "glif" in name else "inductive" for name in METHODS}
    seeds = [pd.read_parquet(file) for file in project.glob("results/evaluate/*/clp/*/predictions.parquet")]
    scores = pd.Series([1 - seed["flipped"][seed["swapped"]].mean() for seed in seeds])
    assert rows.loc["clp", ["mean", "std", "n"]].tolist() == pytest.approx([scores.mean(), scores.std(), 2])
    assert (pd.read_csv(project / "results/report/frontier.csv")["method"] == "clp").sum() == 2


def test_users_text_stays_text(project):
    report, tags, words = project / "results/report", set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), words.append
    parser.feed((report / "index.html").read_text())
    assert not tags & {"script", "b", "i", "the", "link"} and {"del", "ins", "img"} <= tags
    assert all(text in "".join(words) for text in (NAME, *LABELS.values(), "<script>"))
    assert set(pd.read_csv(report / "summary.csv")["dataset"]) == {f"'{NAME}"}
    assert r"=a\&b\_\{c\} \$(x) \textless{}i\textgreater{}\%" in (report / "table3.tex").read_text()
    assert r"=a\&b\_{c} \$(x) \<i\>%" in (report / "table3.md").read_text()


def test_mlflow_has_each_run_once(project, tmp_path):
    client = MlflowClient(f"sqlite:///{shutil.copy(project / 'mlflow.db', tmp_path)}")
    runs = client.search_runs([client.get_experiment_by_name("custom").experiment_id])
    results = [run for run in runs if "seed" in run.data.params]
    found = sorted((run.data.params["method"], run.data.params["seed"]) for run in results)
    assert found == sorted((method, seed) for method in METHODS for seed in "01")
    assert all("balanced_accuracy" in run.data.metrics for run in results)
    curve = client.get_metric_history(results[0].info.run_id, "training/loss")
    assert len(curve) == len({point.timestamp for point in curve}) == 25
    (report,) = (run for run in runs if run.info.run_name == "report")
    assert "table3.tex" in {file.path for file in client.list_artifacts(report.info.run_id)}


def test_other_test_rows_change_no_inductive_model_and_one_seed_has_no_error_bar(project, data, tiny_bert, tmp_path):
    frame = pd.read_csv(data)
    other = generate("comments", 100, 7)
    frame.loc[frame["part"] == "test", [TEXT, LABEL]] = np.c_[other["text"], other["label"].map(LABELS)[::-1]]
    frame.to_csv(tmp_path / "other.csv", index=False)
    options = "--methods", "all", "--seeds", 1, "--set", "methods.clp.weight=[0.1,1]"
    output = run(tmp_path / "other.csv", tmp_path / "other", tiny_bert, *options)
    assert " ± " not in output
    run(data, tmp_path / "same", tiny_bert, *options)

    def learnt(out):
        files = [
            *out.glob("results/train/*/*/seed0/**/*.safetensors"),
            *out.glob("results/train/*/*/seed0/choice.json"),
        ]
        return {file.read_bytes() for file in files}

    assert learnt(project) < learnt(tmp_path / "same") == learnt(tmp_path / "other")
    summaries = [pd.read_csv(tmp_path / name / "results/report/summary.csv") for name in ("same", "other")]
    assert not summaries[0]["mean"].equals(summaries[1]["mean"])
    assert set(summaries[0].query("method == 'blind'")["setting"]) == {"by_construction"}


def test_an_exported_model_repeats_the_runs_predictions(project, model, data, tmp_path):
    assert main(["predict", str(model), str(data), "--text", TEXT, "--to", str(tmp_path / "out.parquet")]) == 0
    found, ran = (
        pd.read_parquet(tmp_path / "out.parquet"),
        pd.read_parquet(only(project, "results/evaluate/*/veil/seed0/pred*")),
    )
    assert found["prediction"][ran["source_row"]].tolist() == ran["prediction"].tolist()
    assert list(found.columns) == [
        TEXT,
        LABEL,
        "part",
        "prediction",
        *(f"probability_{name}" for name in LABELS.values()),
    ]


def test_the_served_model_repeats_them_too(project, model, data, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    ran = pd.read_parquet(only(project, "results/evaluate/*/veil/seed0/pred*"))
    body = json.dumps({"inputs": {"text": pd.read_csv(data)[TEXT][ran["source_row"]].tolist()}}).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, {"Content-Type": "application/json"})
    shutil.copytree(model, tmp_path / "moved")
    command = ["mlflow", "models", "serve", "--env-manager", "local", "-m", "moved", "-p", str(port)]
    server = psutil.Popen(command, cwd=tmp_path, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    try:
        served = None
        for _ in range(180):
            with suppress(OSError):
                served = json.load(urllib.request.urlopen(request))["predictions"]
            if served or server.poll() is not None:
                break
            time.sleep(0.5)
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()
    assert [row["prediction"] for row in served] == ran["prediction"].tolist()


def test_an_audit_finds_the_runs_consistency_and_sets_the_exit_code(project, data, tmp_path, capsys):
    assert main(["export", "--method", "baseline", "--to", str(tmp_path / "model"), "--out", str(project)]) == 0
    pd.read_csv(data).query("part == 'test'").to_csv(tmp_path / "test.csv", index=False)
    metrics = json.loads(only(project, "results/evaluate/*/baseline/seed0/result.json").read_text())["metrics"]
    command = ["audit", str(tmp_path / "model"), str(tmp_path / "test.csv"), "--text", TEXT, "--swap", "dixon"]
    command.append("--all")
    assert main([*command, "--threshold", str(metrics["consistency"] - 0.001), "--label", LABEL]) == 0
    shown = capsys.readouterr().out
    assert (
        f"Consistency: {metrics['consistency']:.2%}" in shown and f"{metrics['balanced_accuracy_swapped']:.2%}" in shown
    )
    assert main([*command, "--threshold", str(metrics["consistency"] + 0.001)]) == 1


def test_the_advised_model_is_exported_with_its_calibration_and_cut_off(project, data, tmp_path, monkeypatch):
    (advice,) = json.loads((project / "results/report/recommendation.json").read_text()).values()
    method, seed = advice["method"] or advice["reference"], advice["seed"]
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(tmp_path / "model")
    assert main(["export", "--to", ".", "--out", str(project)]) == 0
    ran = pd.read_parquet(only(project, f"results/evaluate/*/{method}/seed{seed}/pred*"))
    texts = pd.read_csv(data)[TEXT][ran["source_row"]]
    found = TextClassifier(".").predict(texts)
    assert found["prediction"].tolist() == ran["prediction"].tolist()
    chance = found[f"probability_{advice['positive']}"]
    assert ((chance > advice["cutoff"]) == (found["prediction"] == advice["positive"])).all()
    # Maximum likelihood makes the mean probability on validation that split's share of the class.
    fitted = pd.read_csv(data).query("part == 'val'")
    stated = TextClassifier(".").predict(fitted[TEXT])[chance.name].mean()
    assert stated == pytest.approx((fitted[LABEL] == advice["positive"]).mean(), abs=0.02)
    strict = TextClassifier(".", cutoff=chance.quantile(0.9)).predict(texts)
    assert (strict["prediction"] == advice["positive"]).mean() == pytest.approx(0.1, abs=0.02)


def test_a_second_export_keeps_a_user_s_files_and_uploads_none(project, model):
    for name in ("code/hook.py", "private.csv"):
        (model / name).write_text("mine")
    assert main(["export", "--method", "veil", "--to", str(model), "--out", str(project)]) == 0
    assert (model / "code/hook.py").read_text() == (model / "private.csv").read_text() == "mine"
    uploaded = {path.name for path in (project / "mlruns").rglob("*")}
    assert "glif.json" in uploaded and not uploaded & {"hook.py", "private.csv"}


def test_export_refuses_what_it_cannot_do(project, tmp_path, capsys):
    (tmp_path / "mine.txt").write_text("kept")
    for method, cause in (("glif", "glif smooth"), ("leace", "has no method"), ("clp", "not an exported model")):
        assert main(["export", "--method", method, "--to", str(tmp_path), "--out", str(project)]) == 2
        assert cause in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]


def test_a_model_of_a_later_format_is_refused(model, tmp_path):
    (tmp_path / "glif.json").write_text(json.dumps(TextClassifier(model).description | {"format_version": 99}))
    with pytest.raises(GlifError, match="format is 99"):
        TextClassifier(tmp_path)


@pytest.mark.parametrize(
    ("option", "cause"),
    [(["--label", "nothing"], "nothing"), (["--set", "methods.clp.wieght=3"], "Did you mean weight")],
)
def test_a_mistake_stops_the_run_before_the_long_work(data, tiny_bert, tmp_path, option, cause):
    columns = ["--text", TEXT, "--label", LABEL, "--swap", "identity"]
    output = call("glif", "run", "--data", data, *columns, "--encoder", tiny_bert, "--out", tmp_path, *option, status=1)
    assert cause in output and not (tmp_path / "work" / "embed").exists()
