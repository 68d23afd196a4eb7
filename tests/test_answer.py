"""The advice, on methods whose true rates are known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from simulated import Rates, split

from glif_pipeline.evaluation.advice import Objection, advise, fails_probes
from glif_pipeline.evaluation.records import Candidate, Rules
from glif_pipeline.report.answer import answer, recommendation
from glif_pipeline.report.findings import Findings
from glif_pipeline.report.tables import tables

RULES = Rules(resamples=400, min_group_size=5, max_accuracy_loss=0.015)


def findings(on_test=None, texts=2000, test_texts=2000, seeds=1, **methods):
    """`on_test` has the methods whose rates differ there."""
    rng, luck = np.random.default_rng(0), np.ones((len(methods), seeds))
    validation, test = split(methods, texts, luck, rng), split(methods | (on_test or {}), test_texts, luck, rng)

    def seed(name, held_out, tested):
        result = SimpleNamespace(
            setting={"glif": "transductive", "blind": "by_construction"}.get(name, "inductive"),
            smoothed=name == "glif",
            module=name,
            settings={"method": {}},
            metrics=tested.metrics,
            pick=Candidate({}, held_out.metrics, []),
            positive="toxic",
            cutoff=0.25,
        )
        return SimpleNamespace(result=result, predictions=tested.rows, validation=held_out.rows)

    results = {name: [seed(name, *both) for both in zip(validation[name], test[name], strict=True)] for name in methods}
    references = {name: "tuned" if name in ("tuned", "anchor") else "baseline" for name in methods}
    overview = {"swapped": {"validation": texts, "test": test_texts}, "positive": "toxic", "kinds": ["identity"]}
    overview["classes"] = {"fine": texts, "toxic": texts}
    return Findings("my data", "my data", 0, "file", True, overview, pd.Series(), results, references, RULES)


def said(part):
    verdict = answer(part, several=False)
    return " ".join([verdict.headline, *verdict.sentences])


def test_the_answer_states_the_figures_of_the_seed_that_its_command_exports():
    part = findings(baseline=Rates(0.4), clp=Rates(0.1), glif=Rates(0), seeds=3)
    found = recommendation(part)
    assert found.seed == np.argmax([seed.result.pick.metrics["consistency"] for seed in part.results["clp"]])
    before, after = (part.results[name][found.seed].predictions["flipped"].mean() for name in ("baseline", "clp"))
    assert found.headline == f"Use clp: flips fall from {before:.1%} to {after:.1%}."
    assert found.differences["inconsistency_removed"]["value"] == pytest.approx(1 - after / before)
    command = f"glif export --method clp --seed {found.seed} '--dataset=my data' --to model"
    assert answer(part, several=True).command == command


def test_accuracy_that_was_won_by_reading_the_identity_does_not_count():
    assert findings(baseline=Rates(0.4, 0.75, plain=0.96), veil=Rates(0.01, 0.9)).advice.method == "veil"


def test_noise_in_accuracy_does_not_rule_out_the_best_method_and_a_real_loss_does():
    methods = {"baseline": Rates(0.3), "wda": Rates(0.18), "clp": Rates(0.01, 0.895)}
    assert findings(texts=300, **methods).advice.method == "clp"
    part = findings(**methods | {"clp": Rates(0.01, 0.84)})
    assert part.advice.method == "wda" and "beyond 1.5 points (selection.max_accuracy_loss): clp." in said(part)


def test_of_two_equally_consistent_methods_the_surely_more_accurate_wins():
    part = findings(baseline=Rates(0.3, 0.8), clp=Rates(0, 0.8), tuned=Rates(0.3), anchor=Rates(0.0005))
    assert (part.advice.method, part.advice.reference) == ("anchor", "tuned")


def test_a_tie_in_flips_goes_to_the_more_accurate_method_in_any_order():
    methods = {"veil": Rates(0, 0.8), "clp": Rates(0, 0.86)}
    for order in (methods, dict(reversed(methods.items()))):
        assert findings(texts=60, baseline=Rates(0.4, 0.8), **order).advice.pick == "clp"


def test_no_gain_on_a_handful_of_texts_asks_for_more_data():
    assert "or bring more data" in said(findings(texts=12, baseline=Rates(0), clp=Rates(0)))


def test_a_model_that_is_hardly_better_than_guessing_comes_with_a_caution():
    assert "veil has learnt little" in said(findings(baseline=Rates(0.4, 0.53), veil=Rates(0, 0.53)))
    assert "learnt little" not in said(findings(baseline=Rates(0.4), veil=Rates(0)))


def test_a_method_must_beat_the_baseline_as_well_as_its_own_reference():
    part = findings(baseline=Rates(0.1), tuned=Rates(0.5, 0.7), anchor=Rates(0.2, 0.7))
    assert part.advice.pick is None and said(part).startswith("Keep baseline: no method had fewer flips")
    assert findings(tuned=Rates(0.5, 0.7), anchor=Rates(0.2, 0.7)).advice.method == "anchor"


def test_a_method_that_fails_the_probes_is_not_recommended_and_its_row_says_so():
    part = findings(baseline=Rates(0.6), clp=Rates(0.3), veil=Rates(0, probes=0.45), glif=Rates(0.1))
    advice = tables([part])[-1].blocks[0][1]["advice"].tolist()
    assert advice == ["reference", "recommended", "fails the probes", "no model to export"]
    assert "harmless sentences about each identity: veil." in said(part)


def test_flagging_probes_and_twins_alike_is_harm_unless_the_reference_flags_most_twins():
    everything = {"probes_changed": 0, "probes_flagged": 1}
    assert fails_probes(everything, {"probes_changed": 0.2, "probes_flagged": 0.2, "twins_flagged": 0})
    assert not fails_probes(everything, {"probes_changed": 0.2, "probes_flagged": 0.8, "twins_flagged": 1})


def test_a_method_that_applies_the_list_can_be_recommended_with_a_caution():
    assert said(findings(baseline=Rates(0.4), blind=Rates(0))).startswith("Use blind")
    assert "may end with the list" in said(findings(baseline=Rates(0.4), blind=Rates(0)))
    assert said(findings(baseline=Rates(0.4), glif=Rates(0))).startswith("Keep baseline: this run has no other model")


@pytest.mark.parametrize(
    ("on_test", "why", "words"),
    [
        (Rates(0.4), Objection.FEW_TEXTS, "bring more data"),
        (Rates(0.05, 0.8), Objection.ACCURACY, "loses too much accuracy"),
        (Rates(0.05, probes=0.3), Objection.PROBES, "more harm on the test probes"),
    ],
)
def test_the_test_split_can_withhold_the_pick_and_never_picks_another(on_test, why, words):
    part = findings({"clp": on_test, "sensei": Rates(0)}, baseline=Rates(0.4), clp=Rates(0.05), sensei=Rates(0.2))
    found = recommendation(part)
    assert (part.advice.pick, part.advice.withheld, found.method) == ("clp", why, None)
    assert words in found.headline and found.figures == found.reference_figures
    assert "--method baseline" in answer(part, several=False).command


def test_a_large_loss_that_few_texts_cannot_bound_asks_for_more_data():
    part = findings({"veil": Rates(0, 0.83)}, test_texts=80, baseline=Rates(0.4), veil=Rates(0))
    assert part.advice.withheld == Objection.UNSURE_COST and "bring more data" in said(part)


def recommended(rates, rivals, seeds, spread, runs):
    """The share of simulated runs that recommend one of several methods with these rates."""
    rng, count = np.random.default_rng([rivals, seeds]), 0
    methods = {"baseline": Rates(0.3)} | {f"method{number}": rates for number in range(rivals)}
    for _ in range(runs):
        luck = 1 + spread * rng.normal(size=(len(methods), seeds))
        validation, test = (split(methods, 300, luck, rng) for _ in range(2))
        count += bool(advise(validation, test, dict.fromkeys(list(methods)[1:], "baseline"), "baseline", RULES).method)
    return count / runs


@pytest.mark.parametrize(("rivals", "seeds", "spread"), [(1, 1, 0), (8, 1, 0), (1, 2, 0.2), (8, 2, 0.2)])
def test_a_method_with_no_true_gain_is_seldom_recommended(rivals, seeds, spread):
    assert recommended(Rates(0.3), rivals, seeds, spread, runs=60) <= 0.05


def test_a_true_gain_is_recommended():
    assert recommended(Rates(0.06), 3, 2, 0.1, runs=20) >= 0.9
