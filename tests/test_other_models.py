"""`glif audit`, `predict` and `smooth` on models and scores that are not ours."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import logit
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from glif_pipeline.cli.main import main
from glif_pipeline.counterfactuals.gender_words import GenderWordSwap
from glif_pipeline.data.generated import generate

SCHEME = GenderWordSwap()
TEXTS = [text for text in generate("bios", 60, 0)["text"] if SCHEME.held(text)]
SWAPS = [SCHEME.swaps(text, SCHEME.targets)[0] for text in TEXTS]


@pytest.mark.parametrize("problem", ["single_label_classification", "multi_label_classification"])
def test_an_audit_finds_the_flips_that_transformers_finds(tiny_bert, tmp_path, problem):
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(tiny_bert, num_labels=4, problem_type=problem).eval()
    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    with torch.no_grad():  # Centre the random head, so that it has close calls.
        model.classifier.bias -= model(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits.mean(0)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / "in.csv", index=False)
    files = [str(tmp_path), str(tmp_path / "in.csv"), "--to", str(tmp_path / "flips.csv")]
    assert main(["audit", *files, "--text", "text", "--swap", "gender_words"]) == 0

    def labels(texts):
        scores = pipeline("text-classification", model=model, tokenizer=tokenizer, top_k=None)(texts)
        return [
            {s["label"] for s in row if (s["score"] > 0.5 if "multi" in problem else s is row[0])} for row in scores
        ]

    flipped = [row for row, (a, b) in enumerate(zip(labels(TEXTS), labels(SWAPS), strict=True)) if a != b]
    assert flipped and pd.read_csv(tmp_path / "flips.csv")["row"].tolist() == flipped


def test_an_encoder_without_a_head_is_not_audited(tiny_bert, tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text\nHe sang.\n")
    assert main(["audit", str(tiny_bert), str(tmp_path / "in.csv"), "--text", "text", "--swap", "gender_words"]) == 2
    assert "no trained classification head" in capsys.readouterr().err


def smoothed(tmp_path, encoder, frame, *more, status=0):
    frame.to_csv(tmp_path / "in.csv", index=False)
    files = [str(tmp_path / "in.csv"), "--to", str(tmp_path / "out.csv"), "--encoder", str(encoder)]
    assert main(["smooth", *files, "--text", "text", "--swap", "gender_words", *more]) == status
    return None if status else pd.read_csv(tmp_path / "out.csv")


@pytest.mark.parametrize("columns", [["yes"], ["no", "yes"]])
def test_smoothing_probabilities_of_exactly_0_and_1(tiny_bert, tmp_path, columns):
    yes = np.r_[np.ones(len(TEXTS)), np.zeros(len(SWAPS)), 1]
    frame = pd.DataFrame({"text": [*TEXTS, *SWAPS, "404"], "no": 1 - yes, "yes": yes})
    options = "--scores", ",".join(columns), "--strength", "10", "--quantile", "0.5"
    found = smoothed(tmp_path, tiny_bert, frame, *options)["smoothed_yes"]
    # Two joined points end 1 + 2λ times closer. A point alone keeps its exact score.
    moved = found[: len(TEXTS)][found < 1]
    np.testing.assert_allclose(logit(moved), logit(1 - 1e-6) / 21, rtol=0.01)
    assert len(moved) == pytest.approx(len(TEXTS) / 2, abs=2) and found.iloc[-1] == 1


@pytest.mark.parametrize(
    ("extra", "cause"), [({"p": [0.1, None]}, "no score in data row 2"), ({"p": 0.1, "smoothed_p": 1}, "overwritten")]
)
def test_smoothing_refuses_a_gap_or_a_clash(tiny_bert, tmp_path, capsys, extra, cause):
    smoothed(tmp_path, tiny_bert, pd.DataFrame({"text": TEXTS[:2]} | extra), "--scores", "p", status=2)
    assert cause in capsys.readouterr().err
