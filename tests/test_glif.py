import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from glif_pipeline import FairMetric, GlifError, smooth
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.smoothing import neighbours, solver
from glif_pipeline.smoothing.cells import divide


def problem(seed, n=120, width=12):
    rng = np.random.default_rng(seed)
    basis = np.linalg.qr(rng.normal(size=(width, 3)))[0]
    x = rng.normal(size=(n, width))
    projected = x - x @ basis @ basis.T
    return (
        rng.normal(size=(n, 4)),
        x,
        FairMetric(torch.tensor(basis).float()),
        cdist(projected, projected, "sqeuclidean"),
    )


def between_distances(squared, share):
    """A threshold in the widest gap near this quantile, so that rounding decides no edge."""
    values = np.sort(squared[np.triu_indices(len(squared), 1)])
    near = values[int(share * len(values)) :][:50]
    return near[np.diff(near).argmax() :][:2].mean()


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.floats(0.001, 0.6), st.floats(0, 100), st.booleans(), st.booleans())
def test_both_variants_equal_a_dense_solve(seed, share, strength, normalised, direct):
    logits, x, metric, squared = problem(seed)
    threshold = between_distances(squared, share)
    # Some points come several times, each time with other logits.
    rows = np.random.default_rng(seed).integers(len(x), size=len(x))
    x, squared = x[rows], squared[np.ix_(rows, rows)]
    w = np.exp(-0.05 * squared) * (squared <= threshold)
    laplacian = np.diag(w.sum(1)) - w
    if normalised:
        w = w / np.sqrt(np.outer(w.sum(1), w.sum(1)))
        laplacian = np.eye(len(w)) - w / w.sum(1, keepdims=True)
    expected = np.linalg.solve(np.eye(len(w)) + strength * laplacian, logits)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "_MAX_DIRECT", 1000 if direct else 2)
        found = smooth(logits, x, metric, threshold=threshold, strength=strength, theta=0.05, normalised=normalised)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("normalised", [False, True])
def test_a_hub_and_its_leaves_keep_the_logits_that_they_share(normalised):
    x, logits = np.eye(7, 8, k=1), np.tile([0.0, 2.0], (7, 1))
    x[0] = 0
    found = smooth(logits, x, FairMetric(torch.eye(8)[:, :1]), threshold=1.5, normalised=normalised)
    np.testing.assert_allclose(found, logits, atol=1e-6)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.floats(0.002, 0.1), st.floats(-2, 6), st.booleans(), st.booleans())
def test_a_label_on_which_a_component_agrees_never_changes(seed, share, exponent, normalised, direct):
    logits, x, metric, squared = problem(seed)
    threshold = between_distances(squared, share)
    component = connected_components(squared <= threshold)[1]
    labels = component % 4
    logits[np.arange(len(x)), labels] = logits.max(1) + 0.001
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "_MAX_DIRECT", 1000 if direct else 2)
        found = smooth(logits, x, metric, threshold=threshold, strength=10**exponent, normalised=normalised)
    assert (found.argmax(1) == labels).all()


@pytest.mark.parametrize(("normalised", "shrinkage"), [(False, 1 + 2 * 200_000), (True, 1 + 2)])
def test_many_identical_rows_shrink_to_their_mean(normalised, shrinkage):
    logits, metric = np.tile([-1.0, 3.0], 100_000), FairMetric(torch.eye(3)[:, :1])
    found = smooth(logits, np.ones((200_000, 3)), metric, threshold=0, strength=2, normalised=normalised)
    np.testing.assert_allclose(found, 1 + (logits - 1) / shrinkage, atol=2e-7)


@pytest.mark.parametrize("name", ["glif", "glif_nrw"])
def test_the_defaults_are_the_pipelines(name):
    logits, x, metric, _ = problem(0)
    block, options = read_params()["methods"][name], {"threshold": 6, "normalised": name == "glif_nrw"}
    expected = smooth(logits, x, metric, strength=block["strength"], theta=block["theta"], **options)
    assert (smooth(logits, x, metric, **options) == expected).all()


def test_a_clique_shrinks_to_its_mean_in_closed_form():
    logits, x = torch.arange(5.0), torch.zeros(5, 3)
    x[:, 0] = torch.arange(5) * 100  # Far apart, but only in the sensitive direction.
    found = smooth(logits, x, FairMetric(torch.eye(3)[:, :1]), threshold=1e-3, strength=2)
    torch.testing.assert_close(found, 2 + (logits - 2) / (1 + 2 * 5))


def test_pruning_loses_no_edge():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(300, 200)) / np.arange(1, 201) ** 0.5
    points = (rng.permutation(centres.repeat(10, 0)) + 0.04 * rng.normal(size=(3000, 200)) + 5).astype(np.float32)
    squared = cdist(points, points, "sqeuclidean")
    threshold = between_distances(squared, 0.002)
    found = neighbours.near_pairs(torch.from_numpy(points.copy()), threshold)
    assert set(zip(found.row, found.col, strict=True)) == set(
        zip(*np.triu(squared <= threshold, 1).nonzero(), strict=True)
    )
    np.testing.assert_allclose(found.data, squared[found.row, found.col], rtol=1e-4)


@pytest.mark.parametrize(("width", "share"), [(2, 0.001), (2, 0.2), (8, 0.01), (40, 0.01), (40, 0.3)])
def test_each_edge_between_cells_is_found_once(width, share, monkeypatch):
    monkeypatch.setitem(neighbours._TILE, "cpu", 128)
    points = np.random.default_rng(width).normal(size=(1200, width)).astype(np.float32)
    squared = cdist(points, points, "sqeuclidean")
    threshold = between_distances(squared, share)
    found = neighbours.near_pairs(torch.from_numpy(points.copy()), threshold)
    expected = np.argwhere(np.triu(squared <= threshold, 1)).tolist()
    assert sorted(np.c_[found.row, found.col].tolist()) == expected


@pytest.mark.parametrize(("radius", "most"), [(0.05, 0.1), (100, 0.6)])
def test_cells_spare_most_pairs_and_never_add_many(radius, most):
    points = torch.randn(5000, 6, generator=torch.Generator().manual_seed(0))
    cells = divide(points, radius, 100)
    compared = (cells.visits.sum(1) * cells.home.bincount(minlength=len(cells.visits))).sum()
    assert compared < most * len(points) ** 2


def test_too_many_edges_are_refused(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_EDGES", 100)
    logits, x, metric, _ = problem(0)
    with pytest.raises(GlifError, match="edges"):
        smooth(logits, x, metric, threshold=1e9)


def test_a_graph_far_past_the_limit_is_refused_before_it_is_built(monkeypatch):
    monkeypatch.setattr(neighbours, "_sketch", None)
    with pytest.raises(GlifError, match="edges"):
        neighbours.near_pairs(torch.rand(30_000, 4, generator=torch.Generator().manual_seed(0)), 4)


def test_the_metric_equals_an_svd_of_the_centred_families():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 10))
    swaps = x[:, None] + rng.normal(size=(60, 4, 10)) / np.arange(1, 11)
    families = np.concatenate([x[:, None], swaps], 1)
    top = np.linalg.svd((families - families.mean(1, keepdims=True)).reshape(-1, 10))[2][:3]
    basis = FairMetric.from_pairs(x, swaps, rank=3).sensitive_basis.numpy()
    np.testing.assert_allclose(basis @ basis.T, top.T @ top, atol=1e-5)


def test_the_metric_removes_only_directions_in_which_swaps_move():
    x = np.random.default_rng(0).normal(size=(30, 6))
    metric = FairMetric.from_pairs(x, x + np.eye(6)[0], rank=25)
    assert metric.sensitive_basis.shape == (6, 1)
    np.testing.assert_allclose(metric.squared_distance(x, x + [7, 2, 0, 0, 0, 0]), 4, rtol=1e-4)  # noqa: RUF005


def test_inputs_are_checked_and_left_alone():
    logits, x, metric, _ = problem(0)
    tensor = torch.tensor(x).float()
    smooth(logits, tensor, metric, threshold=5)
    assert torch.equal(tensor, torch.tensor(x).float())
    for arguments, cause in (((logits[1:], x), "119 rows"), ((logits * np.nan, x), "NaN")):
        with pytest.raises(GlifError, match=cause):
            smooth(*arguments, metric, threshold=5)
