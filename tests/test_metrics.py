import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from glif_pipeline.data.positive import positive_class
from glif_pipeline.evaluation import metrics
from glif_pipeline.evaluation.affected import affected
from glif_pipeline.evaluation.calibration import Calibration
from glif_pipeline.runtime.errors import GlifError


def test_rates_and_aucs_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth, inside = rng.random(500) < 0.3, rng.random(500) < 0.2
    scores = (truth + inside + rng.normal(size=500)).round(1)  # With ties.
    flagged = scores > 0.8
    assert metrics.error_rates(truth, flagged) == pytest.approx(
        {
            "precision": precision_score(truth, flagged),
            "recall": recall_score(truth, flagged),
            "false_positive_rate": 1 - recall_score(~truth, ~flagged),
        }
    )
    assert metrics.auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))
    groups = metrics.bias_aucs(truth, scores, pd.DataFrame({"row": np.flatnonzero(inside), "name": "a"}))
    among = {"subgroup_auc": inside, "bpsn_auc": inside != truth, "bnsp_auc": inside == truth}
    expected = {name: roc_auc_score(truth[rows], scores[rows]) for name, rows in among.items()}
    assert metrics.mean_bias_aucs(groups, 5) == pytest.approx(expected)
    assert list(metrics.mean_bias_aucs(groups, (inside & truth).sum() + 1)) == ["bpsn_auc"]
    assert "precision" not in metrics.error_rates(truth, np.zeros(500))


def test_calibration_error_by_hand():
    two = np.array([[0.75, 0.25]] * 4 + [[0, 1]] * 4)
    assert metrics.calibration_error([0, 0, 0, 1, 1, 1, 0, 0], two) == pytest.approx(0.25)
    assert metrics.calibration_error([0, 0, 1, 2], np.array([[0.8, 0.1, 0.1]] * 4)) == pytest.approx(0.3)


def test_calibration_recovers_a_rare_class_from_balanced_overconfident_logits():
    rng = np.random.default_rng(0)
    labels = (rng.random(20_000) < 0.1).astype(int)
    odds = 2 * rng.normal(2 * labels - 1)  # The true log odds, if the classes were equally common.
    logits = np.c_[np.zeros(len(odds)), 3 * odds]
    found = Calibration.fit(logits[:4000], labels[:4000])
    stated = found.probabilities(logits)
    np.testing.assert_allclose(stated[:, 1], expit(odds - np.log(9)), atol=0.05)
    assert (
        metrics.calibration_error(labels, stated) < 0.01 < 0.1 < metrics.calibration_error(labels, softmax(logits, 1))
    )
    assert ((stated[:, 1] > found.cutoff(1)) == logits.argmax(1)).all()
    assert found.cutoff(1) == pytest.approx(0.1, abs=0.02) and found.cutoff(0) == pytest.approx(1 - found.cutoff(1))


@pytest.mark.parametrize("scale", [50, 0, -50])
def test_calibration_stays_finite_and_keeps_the_ranking_when_a_model_is_perfect_or_useless(scale):
    labels = np.arange(20) % 2
    found = Calibration.fit(scale * np.eye(3)[labels], labels)
    stated = found.probabilities(scale * np.eye(3))
    assert found.temperature > 0 and 0.001 < stated.min() < stated.max() < 0.99


@pytest.mark.parametrize(
    ("classes", "counts", "named", "expected"),
    [
        (["0", "1"], [1, 9], None, "1"),
        (["False", "TRUE"], [1, 9], None, "TRUE"),
        (["-1", "1"], [5, 5], None, "1"),
        (["abusive", "clean"], [3, 7], None, "abusive"),
        (["clean", "spam"], [7, 3], None, "spam"),
        (["hate", "no_hate"], [8, 2], None, "hate"),
        (["non-toxic", "toxic"], [5, 5], None, "toxic"),
        (["abusive", "clean"], [8, 2], "Abusive", "abusive"),
        (["no", "yes"], [8, 2], False, "no"),
        (["nurse", "surgeon"], [51, 49], None, None),
        (["a", "b", "c"], [1, 9, 9], None, None),
    ],
)
def test_the_positive_class(classes, counts, named, expected):
    assert positive_class(classes, counts, named) == (classes.index(expected) if expected else None)


@pytest.mark.parametrize(("classes", "cause"), [(["a", "b"], "neither of the classes"), (["a", "b", "c"], "are 3")])
def test_a_positive_class_that_cannot_be_is_refused(classes, cause):
    with pytest.raises(GlifError, match=cause):
        positive_class(classes, [1] * len(classes), "c")


def test_fair_accuracy_weights_the_kinds_equally():
    correct = pd.Series([True, True, False], [7, 8, 9])
    found = metrics.correct_with_swaps(correct, [7, 7, 7, 7], ["gender", *["names"] * 3], [False, True, True, True])
    assert found.to_dict() == {7: (1 / 2 + 1) / 2, 8: 1, 9: 0}


def test_who_is_affected_does_not_depend_on_whom_the_texts_are_about():
    score = {"a": 0.7, "b": 0.4, "c": 0.1}
    for sources in ("aaaa", "abcc"):
        lines = [(row, old, new) for row, old in enumerate(sources) for new in score if new != old]
        swaps = pd.DataFrame(lines, columns=["row", "source", "target"]).assign(kind="list", axis="letter")
        own, swapped = (np.c_[1 - (p := swaps[column].map(score)), p] for column in ("source", "target"))
        swaps = swaps.assign(before=own.argmax(1), after=swapped.argmax(1))
        found = affected(swaps, own, swapped).query("label == 1").set_index("name")
        assert found["shift"].to_dict() == pytest.approx({"a": 0.3, "b": 0, "c": -0.3})
    assert found[["swaps", "flips", "raised", "lowered"]].to_numpy().tolist() == [
        [3, 3, 3, 0],
        [3, 1, 0, 1],
        [2, 1, 0, 1],
    ]
    assert affected(swaps, own, swapped, by="axis")[["name", "swaps", "flips"]].iloc[0].tolist() == ["letter", 8, 5]
