import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import energy_distance
from sklearn.metrics import balanced_accuracy_score

from glif_pipeline.data.corpus import CHECK_COLUMNS, NEVER_LISTED, PROBE, Card, Corpus, View
from glif_pipeline.evaluation.domain_distance import energy_ratio
from glif_pipeline.evaluation.outcomes import outcomes
from glif_pipeline.evaluation.records import Candidate
from glif_pipeline.evaluation.scoring import core_metrics, group_metrics, memberships, recalls
from glif_pipeline.evaluation.selection import INERT_ADVERSARY, NEAR_CONSTANT, RUNAWAY_DUAL, collapse_flags, pick


def test_every_metric_on_a_case_worked_by_hand():
    rows = pd.DataFrame({"label": [0, 0, 0, 1, 1, 1], "group": [0, 1, 1, 0, 0, 1], "input": range(6), "split": "test"})
    pairs = pd.DataFrame({"row": [1, 1, 2, 2, 5, 5], "term": [0, 1] * 3, "input": range(6, 12), "kind": list("aaaabb")})
    mentions = pd.DataFrame({"row": [1, 2, 2, 5], "term": [0, 0, 1, 1]})
    annotations = pd.DataFrame({"old": [True, False, False, True, True, False]})
    checks = [("test", NEVER_LISTED, row, "new", 12, row) for row in (1, 2)]
    checks += [("test", PROBE, -1, "seen", number, 13) for number in (14, 15, 15, 15)]
    card = Card(["0", "1"], ["a", "b"], ["seen", "unseen"], {"test": [0, 16]}, kinds=["a", "b"], positive=1)
    corpus = Corpus(rows, pairs, mentions, annotations, card, pd.DataFrame(checks, columns=CHECK_COLUMNS))
    predicted = np.array([0, 0, 1, 1, 0, 1, *(0, 1), *(0, 1), *(1, 1), 0, *(0, 1, 0)])
    view, logits = View(corpus, np.array([True, False])), np.eye(2)[predicted]
    found = outcomes(view, "test", logits)

    expected = {
        "balanced_accuracy": balanced_accuracy_score(rows["label"], predicted[:6]),
        "balanced_accuracy_swapped": (1 / 2 + 1) / 2,
        "fair_accuracy": ((1 + 2 / 3 + 1 / 3) / 3 + 2 / 3) / 2,
        "consistency": 1 / 3,
        "consistency_unseen": 2 / 3,
        "consistency_under_a": 0,
        "consistency_under_b": 1,
        "logit_gap": 2**0.5 / 3,
    }
    checked = {"consistency_never_listed": 1 / 2, "probes_changed": 1 / 4, "probes_flagged": 1 / 4, "twins_flagged": 0}
    assert core_metrics(found, card) == pytest.approx(expected | checked)
    assert core_metrics(outcomes(view, "test", logits, smoothed=True), card) == pytest.approx(expected)
    cells = recalls(found.rows, memberships(found.rows, corpus))
    assert group_metrics(cells, positive=1, min_size=1) == pytest.approx(
        {
            "group_balanced_accuracy": 3 / 4,
            "worst_group_accuracy": 1 / 2,
            "tpr_gap": 1 / 2,
            "tnr_terms": (1 / 2 + 0) / 2,
            "tpr_terms": 1,
            "tnr_annotations": 1,
            "tpr_annotations": 1 / 2,
            "small_groups": 0,
        }
    )
    assert group_metrics(cells, positive=0, min_size=1)["tpr_terms"] == 1 / 4
    # No class has two large groups now, and no true-negative rate has a true-positive rate beside it.
    assert group_metrics(cells, positive=1, min_size=2) == {"small_groups": 5}


def test_selection_takes_the_most_consistent_candidate_that_is_accurate_enough():
    scores = [(0.90, 0.7, []), (0.89, 0.8, []), (0.85, 0.9, []), (0.89, 1.0, [NEAR_CONSTANT])]
    candidates = [Candidate({}, {"fair_accuracy": a, "consistency": c}, flags) for a, c, flags in scores]
    assert [pick(candidates, least) for least in (0.8, 0.885, 0.895, 0.99)] == [2, 1, 0, 0]


def test_collapse_is_flagged():
    rows = pd.DataFrame({"label": [0] * 99 + [1]})
    right, healthy = (
        rows.assign(prediction=rows["label"]),
        {"loss": [1], "adversary_gain": [0.2], "distance_over_epsilon": [1]},
    )
    assert collapse_flags(right, healthy) == []
    assert collapse_flags(rows.assign(prediction=0), healthy) == [NEAR_CONSTANT]
    assert collapse_flags(right, healthy | {"adversary_gain": [0]}) == [INERT_ADVERSARY]
    assert collapse_flags(right, healthy | {"distance_over_epsilon": [1e-4]}) == [RUNAWAY_DUAL]


def test_domain_distance_is_scipys_energy_distance_and_ignores_scale():
    a, b = torch.randn(2, 20, 1, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    expected = energy_distance(a[:, 0], b[:, 0] + 1) ** 2 / (2 * (a - b.T - 1).abs().mean().item())
    assert energy_ratio(a, b + 1) == pytest.approx(expected) == energy_ratio(a / 100, (b + 1) / 100)
