"""What users stored with a release still opens.

released/6a46751.tar.xz is a project folder as that commit wrote it, on generated biographies and a random BERT of width
16: `glif init`, `snakemake`, `glif export --method veil` and `glif predict`. It also holds the Python examples of that
commit's docs. Of the package's copy in model/code only two files are kept.
"""

import re
import runpy
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from commands import call

from glif_pipeline import TextClassifier, audit
from glif_pipeline.cli.main import main
from glif_pipeline.settings.load import load
from glif_pipeline.settings.methods import methods_to_run
from glif_pipeline.training.registry import build


@pytest.fixture
def released(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "released" / "6a46751.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_same_predictions(model):
    expected = pd.read_csv("predictions.csv")
    found = TextClassifier(model).predict(expected["text"])
    assert expected["prediction"].nunique() == 2
    pd.testing.assert_frame_equal(found, expected[found.columns], atol=1e-4, check_dtype=False)


def test_its_model_gives_the_same_predictions(released):
    assert_same_predictions("model")


def test_its_model_is_audited_by_folder_and_by_uri_as_by_hand(released, capsys):
    texts = pd.read_csv("bios.csv")["text"][:40]
    texts.to_csv("texts.csv", index=False)
    assert main(["swaps", "texts.csv", "--text", "text", "--swap", "gender,names", "--to", "swaps.csv"]) == 0
    swaps, model = pd.read_csv("swaps.csv"), TextClassifier("model")
    before, after = (model.predict(column)["prediction"].to_numpy() for column in (texts[swaps["row"]], swaps["text"]))
    assert main(["export", "--method", "veil", "--to", "again"]) == 0
    for name in ("model", re.search(r"models:/[\w-]+", capsys.readouterr().out)[0]):
        assert sorted(audit(name, texts, "gender,names").flips["swap"]) == sorted(swaps["text"][before != after])
    assert (before != after).any()


def test_its_results_export_over_its_model_and_keep_a_user_s_files(released):
    (released / "model/code/hook.py").write_text("mine")
    assert main(["export", "--method", "veil", "--to", "model"]) == 0
    assert_same_predictions("model")
    assert (released / "model/code/hook.py").read_text() == "mine"
    assert not (released / "model/code/glif_pipeline/errors.py").exists()


def test_its_settings_are_read_whole(released):
    for study in ("small", "demo", "laptop", "paper", "shift", "alignment"):
        settings = load(released, {"study": study})
    assert (settings.training.hidden, settings.compute.precision) == (16, "fp32")
    for name, block in methods_to_run("all", settings.methods).items():
        build(block.module, block.candidates(1)[0], name)


def test_its_project_runs_on_and_loses_no_result(released):
    old = {f"{path.parent.name}/{path.name}" for path in released.glob("results/*/*-*")}
    (released / "results/train/notes.txt").write_text("mine")
    call("snakemake", "--cores", 1, cwd=released)
    assert (released / "results/evaluate/mine/veil/seed0/result.json").is_file()
    assert (released / "results/train/notes.txt").is_file()
    assert all((released / "work" / job).is_dir() and not (released / "results" / job).exists() for job in old)


def test_its_python_examples_run(released, tiny_bert):
    names = {}
    example = (released / "python_example.py").read_text()
    exec(example.replace("sentence-transformers/all-MiniLM-L6-v2", str(tiny_bert)), names)
    assert names["logits"].shape == names["probabilities"].shape == (300, 8)
    assert names["swapped"][0] != names["bios"]["text"][0]
    assert len(runpy.run_path("data_example.py")["comments"]) == 3000


def test_its_example_of_a_method_trains(released):
    (released / "methods").mkdir()
    shutil.copy(released / "extending_example.py", released / "methods/agree.py")
    (released / "params.yaml").write_text(
        (released / "params.yaml").read_text().replace("\nmethods:\n", "\nmethods:\n  agree: {weight: 1}\n")
    )
    assert "finished train mine-agree-seed0" in call("glif", "run", "--methods", "agree", "--cores", 1, cwd=released)
