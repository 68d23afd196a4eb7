"""The intervals against closed forms, and their coverage by seeded simulation."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from glif_pipeline.evaluation.intervals import difference, equal_weights, removed, share

RUNS = 300
#: A true coverage of 95% falls below this in one simulation of a hundred.
LEAST = stats.binom.ppf(0.01, RUNS, 0.95) / RUNS


@pytest.mark.parametrize(("count", "total"), [(0, 10), (3, 10), (10, 10), (40, 1000)])
def test_a_share_has_the_exact_interval(count, total):
    exact = stats.binomtest(count, total).proportion_ci()
    assert astuple(share(count, total)) == pytest.approx((count / total, *exact))
    assert difference(np.arange(total) < count, np.zeros(total), resamples=50_000).high == pytest.approx(
        exact.high, abs=0.005
    )


def test_many_texts_give_the_normal_interval_and_many_seeds_students():
    rng = np.random.default_rng(0)
    before = rng.random(4000) < 0.4
    after = before & (rng.random(4000) < 0.25)
    gain = (before & ~after).astype(float)
    expected = gain.mean() + np.array([0, -1.96, 1.96]) * stats.sem(gain)
    np.testing.assert_allclose(astuple(difference(before, after)), expected, atol=1e-3)
    assert removed(after, before).value == pytest.approx(gain.sum() / before.sum())

    seeds = np.array([0.2, 0.3, 0.25])
    found = difference(np.tile(seeds, (4000, 1)), np.zeros((4000, 3)), resamples=50_000)
    np.testing.assert_allclose((found.low, found.high), stats.ttest_1samp(seeds, 0).confidence_interval(), atol=0.004)


def test_one_flip_proves_nothing():
    found = removed(np.zeros(200), np.arange(200) < 1)
    assert found.low < 0 and found.value == found.high == 1
    assert removed(np.ones(200), np.zeros(200)) is None


@pytest.mark.parametrize("seeds", [1, 2, 3, 10])
@pytest.mark.parametrize(("before", "after"), [(0.5, 0.25), (0.01, 0.002)], ids=["many flips", "few flips"])
def test_the_intervals_of_flips_cover(seeds, before, after):
    rng, covered = np.random.default_rng(seeds), []
    for _ in range(RUNS):
        # One seed's interval is about that model, so its rates are the truth.
        luck = 1 + (seeds > 1) * 0.15 * rng.normal(size=(2, seeds))
        hard = rng.random((300, 1))
        old, new = (
            np.where(rng.random((300, seeds)) < 0.7, hard, rng.random((300, seeds))) < rate * scale
            for rate, scale in zip((before, after), luck, strict=True)
        )
        gain, gone = difference(old, new, resamples=400), removed(new, old, resamples=400)
        covered.append(
            (gain.low <= before - after <= gain.high, not gone or gone.low <= 1 - after / before <= gone.high)
        )
    assert np.mean(covered, 0).min() >= LEAST


def test_the_interval_of_balanced_accuracy_covers_with_rare_classes():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(6), [300, 60, 10, 4, 2, 1])
    own, other = np.array([0.9, 0.8, 0.5, 0.5, 0.4, 0.3]), np.array([0.9, 0.8, 0.7, 0.7, 0.7, 0.7])
    weights, covered = equal_weights(labels), 0
    for _ in range(RUNS):
        found = difference(*(rng.random(len(labels)) < rates[labels] for rates in (own, other)), weights, resamples=400)
        covered += found.low <= (own - other).mean() <= found.high
    assert covered / RUNS >= LEAST
