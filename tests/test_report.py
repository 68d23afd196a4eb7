"""The stages select, evaluate and report, on models whose every answer is known."""

import json
import re
import shutil
import subprocess
from dataclasses import asdict
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from glif_pipeline.data.generated import generate
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.overview import overview
from glif_pipeline.data.prepare import Preparation, prepare
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.evaluation.records import Trained
from glif_pipeline.pipeline.artifacts import save_corpus
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json
from glif_pipeline.pipeline.stages import evaluate, report, select

NAME = "a&b_{c} <i>% 评论 é"
ABUSIVE, CLEAN = "<b>abusive</b>", "clean"
TARGETED = ("gay", "muslim", "asian", "indian", "deaf", "blind", "sikh", "taoist")
#: What each model flags, besides the rude texts. `veil` flags harmless sentences by how they start.
BIASES = {"tuned": "|".join(TARGETED), "anchor": "nothing at all", "veil": "^(?:My|We|I|Our) ", "glif": "gay"}


@pytest.fixture(scope="module")
def run(tiny_bert, tmp_path_factory):
    root, frame = tmp_path_factory.mktemp("run"), generate("comments", 500, 0)
    rude = frame["label"] == "1"
    rows = pd.DataFrame({"text": frame["text"] + np.where(rude, " Fool.", ""), "label": np.where(rude, ABUSIVE, CLEAN)})
    labelled = Labelled(rows.assign(source_row=rows.index, group="", split=""), rows[[]], {"rows read": 500})
    corpus, inputs = prepare(labelled, "dixon", Tokenizer(tiny_bert, 64), Preparation(0, [0.3, 0.35, 0.35], 25, 9999))
    (prepared := root / "prepare").mkdir()
    save_corpus(corpus, inputs, prepared)
    write_json(prepared / "overview.json", overview(corpus))
    record = {"device": "cpu", "precision": "fp32", "libraries": {}, "code": {"commit": None}}
    record["sources"] = {f"data/{NAME}": {"sha256": {"comments.csv": "0123456789abcdef"}}}

    def stage(module, name, settings, inputs):
        (out := root / name).mkdir()
        module.run(Task(name, settings, inputs, [], "", None, out, {}))
        write_json(out / RECORD, record)
        return out

    evaluated, view = {}, {"seed": 0, "training_share": 1, "min_group_size": 1}
    for method, bias in BIASES.items():
        (model := root / method).mkdir()
        flagged = inputs["text"].str.contains(f"(?i:Fool\\.$)|{bias}").to_numpy()
        for split in ("validation", "test"):
            np.save(model / f"{split}.npy", np.where(flagged[corpus.span(split), None], [3.0, 0], [0, 3.0]))
        veil = {"stems": ["aachen", "fool"]} if method == "veil" else None
        write_json(model / "model.json", asdict(Trained(veil=veil, smoothed=method == "glif")))
        write_json(model / RECORD, record | {"settings": {"method": {}}, "method": f"glif_pipeline.methods.{method}"})
        given = {"prepare": prepared, "candidate/0": model}
        given["select"] = stage(select, f"select-{method}", view, given)
        evaluated[f"evaluate/0/{method}/0"] = stage(evaluate, f"evaluate-{method}", view, given)
    settings = {
        "study": "custom",
        "overrides": {"datasets.a.swap": "gender,/home/someone/list.csv", "datasets.a.group": None},
        "parts": [{"title": NAME, "dataset": NAME, "shift": 0, "source": "file", "whole": True}],
        "methods": list(BIASES),
        "references": dict.fromkeys(BIASES, "tuned"),
        "seeds": 1,
        "encoder": {"name": "tiny", "revision": None, "finetuned": False},
        "resamples": 200,
        "min_group_size": 1,
        "max_accuracy_loss": 0.015,
    }
    stage(report, "report", settings, evaluated | {f"prepare/{NAME}": prepared})
    return root


def test_the_recommendation_is_the_fair_model_at_its_own_cutoff(run):
    found = read_json(run / "report/recommendation.json")[NAME]
    result = read_json(run / "evaluate-anchor/result.json")
    assert [found[key] for key in ("method", "seed", "reference", "positive")] == ["anchor", 0, "tuned", ABUSIVE]
    assert found["figures"] == result["metrics"] and found["figures"]["consistency"] == 1
    stated = Calibration(**result["calibration"]).probabilities(np.array([[0.01, 0], [0, 0.01]]))[:, 0]
    assert stated[0] > found["cutoff"] > stated[1]
    headline = read_json(run / "report/headline.json")
    assert headline["flips"] == 0 < headline["flips_before"] and headline["acc"] == 1 > headline["acc_before"]
    assert "\n    glif export --method anchor --seed 0 --to model\n" in (run / "report/tables.txt").read_text()


def test_the_rates_are_those_of_the_abusive_class_though_it_sorts_first(run):
    scores = json.loads((run / "report/metrics.json").read_text())[NAME]
    assert scores["tuned"]["tpr_terms"] == scores["tuned"]["recall"] == 1 > scores["tuned"]["tnr_terms"]
    assert scores["tuned"]["probes_flagged"] == scores["tuned"]["probes_changed"] == 8 / 50
    assert (scores["veil"]["probes_flagged"], scores["veil"]["probes_changed"]) == (7 / 20, 0)
    assert not {"probes_changed", "consistency_never_listed"} & set(scores["glif"])
    shifts = pd.read_csv(run / "report/affected.csv").query("method == 'tuned' and label == @ABUSIVE")
    assert set(shifts.query("shift > 0")["name"]) == set(TARGETED)


def test_the_page(run):
    page, tags, words = (run / "report/index.html").read_text(), [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), words.append
    parser.feed(page)
    text = "".join(words)
    assert not {tag for tag, _ in tags} & {"script", "b", "i", "link"} and NAME in text
    order = ["Use anchor", "Who is affected", "glif export --method anchor --seed 0 --to model", "All methods"]
    assert [text.index(piece) for piece in order] == sorted(text.index(piece) for piece in order)
    assert f"“{CLEAN}” becomes “{ABUSIVE}”" in text and "fool, aachen" in text
    assert "/home" not in page and "gender,list.csv" in text
    links = [dict(attributes)["href"] for tag, attributes in tags if tag == "a"]
    assert {"table3.tex", "summary.csv"} < set(links) and all((run / "report" / link).is_file() for link in links)
    # A column is explained if and only if it is shown.
    assert "<dt>TNR terms</dt>" in page and "TNR annot." not in page


def test_figures_have_no_type_3_font(run):
    (figure,) = (run / "report/figures").glob("*.pdf")
    assert b"/FontFile2" in figure.read_bytes() and b"/Type3" not in figure.read_bytes()


def test_latex_has_labels_names_and_the_best_in_bold(run):
    table = (run / "report/table6.tex").read_text()
    assert r"\label{tab:glif-table6}" in table and "\nGLIF & " in table and "fails the" in table
    assert re.search(r"\nAnchor & \\textbf\{0\.0\}", table) and re.search(r"\nTuned & \d", table)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_within_the_margins(run, tmp_path):
    tables = "".join(file.read_text() for file in sorted((run / "report").glob("*.tex")))
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode(errors="replace")
