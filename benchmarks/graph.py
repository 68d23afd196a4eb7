"""GLIF, graph and solve, on bert-base features of comments and their 50 swaps, with 28 columns of logits."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from benchmarks.inputs import cliques
from benchmarks.measure import OURS, compare, heading, measure, row
from glif_pipeline import FairMetric, smooth

_STRENGTH, _THETA = 10.0, 1e-4
Work = Callable[[], np.ndarray]


def _problem(count: int) -> tuple[Tensor, Tensor, FairMetric, float]:
    """Past the real points, further families are generated: a real family's shifts around a centre drawn
    from the Gaussian with the real texts' mean and covariance."""
    # Not seed 0: the graph samples its points with that permutation, and would then draw whole families.
    real, generator = torch.from_numpy(cliques()), torch.Generator().manual_seed(1)
    metric, texts = FairMetric.from_pairs(real[:, 0], real[:, 1:]), real[:, 0]
    threshold = metric.threshold(texts, real[:, 1:].flatten(0, 1), torch.arange(len(real)).repeat_interleave(50), 0.98)
    x, places = torch.empty(count, real.shape[2]), torch.randperm(count, generator=generator)
    for index, rows in enumerate(places.split(51)):
        family = real[index % len(real), : len(rows)]
        if index >= len(real):
            mix = torch.randn(len(real), generator=generator) / len(real) ** 0.5
            family = family - family[0] + texts.mean(0) + mix @ (texts - texts.mean(0))
        x[rows] = family
    return x @ torch.randn(x.shape[1], 28, generator=generator) / 10, x, metric, threshold


def ours(count: int) -> Work:
    logits, x, metric, threshold = _problem(count)
    return lambda: smooth(logits, x, metric, threshold=threshold, strength=_STRENGTH, theta=_THETA).numpy()


def infairness(count: int) -> Work:
    from inFairness.distances import SensitiveSubspaceDistance
    from inFairness.postprocessing import GraphLaplacianIF

    logits, x, metric, threshold = _problem(count)
    distance = SensitiveSubspaceDistance()
    distance.fit(metric.sensitive_basis)

    def work() -> np.ndarray:
        smoother = GraphLaplacianIF(distance, is_output_probas=False)
        smoother.add_datapoints(x, logits)
        return smoother.postprocess("exact", _STRENGTH, _THETA, threshold**0.5).y_solution.numpy()  # On d, not d².

    return work


def dense(count: int) -> Work:
    logits, x, metric, threshold = _problem(count)

    def work() -> np.ndarray:
        points, system = metric.project(x), torch.empty(count, count)
        for rows in torch.arange(count).split(1024):
            squared = torch.cdist(points[rows], points).square_()
            system[rows] = -_STRENGTH * torch.exp(-_THETA * squared) * (squared <= threshold)
        system.diagonal().add_(1 - system.sum(1))
        return torch.cholesky_solve(logits, torch.linalg.cholesky(system)).numpy()

    return work


def _difference(own: np.ndarray, peer: np.ndarray) -> str:
    return f"relative difference {np.linalg.norm(own - peer) / np.linalg.norm(peer):.0e}"


def _worst_residual(count: int, solution: np.ndarray) -> float:
    """Checks 500 rows of (I + λL)f = ŷ against brute-force distances to all points."""
    logits, x, metric, threshold = _problem(count)
    points, f = metric.project(x), torch.from_numpy(solution)
    squared = torch.cdist(points[:500], points).square_()
    weights = torch.exp(-_THETA * squared) * (squared <= threshold)
    residual = f[:500] + _STRENGTH * (weights.sum(1, keepdim=True) * f[:500] - weights @ f) - logits[:500]
    return float((residual.norm(dim=1) / logits[:500].norm(dim=1)).max())


def run() -> None:
    cliques()
    heading()
    for count, name, peer in ((1000, "inFairness", infairness), (20_000, "dense graph, Cholesky", dense)):
        own, other = measure({OURS: partial(ours, count), name: partial(peer, count)}, rounds=2).values()
        compare(f"{count:,} points", name, own, other, _difference(own.result, other.result))
    small, large = measure({str(count): partial(ours, count) for count in (25_000, 250_000)}, rounds=2).values()
    before, after = np.mean(small.seconds), np.mean(large.seconds)
    residual = _worst_residual(250_000, large.result)
    heading("seconds at 25,000 points", "at 250,000, most generated", "growth", "peak MB", "worst relative residual")
    row(f"{before:.3g}", f"{after:.3g}", f"{after / before:.1f}×", f"{large.peak_mb:,}", f"{residual:.0e}")
