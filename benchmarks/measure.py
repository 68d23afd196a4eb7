"""Time contenders side by side. Each has a process of its own, so that its peak memory and allocator are its own."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import mean
from typing import Any

from glif_pipeline.runtime.startup import set_up_process

#: Does the untimed set-up, and returns the work to time.
Contender = Callable[[], Callable[[], Any]]
OURS = "ours"
_work: Callable[[], Any]


@dataclass(frozen=True)
class Measured:
    #: One figure a round.
    seconds: list[float]
    peak_mb: int
    #: Of the first round.
    result: Any


def _set_up(contender: Contender) -> None:
    global _work
    set_up_process()  # As the command line and the workers do. The peers gain from its allocator too.
    _work = contender()


def _turn(at_least: float) -> tuple[float, int, Any]:
    start, results = time.perf_counter(), [_work()]
    while time.perf_counter() - start < at_least:
        results.append(_work())
    seconds = (time.perf_counter() - start) / len(results)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, results[0]


def measure(contenders: Mapping[str, Contender], rounds: int = 3, at_least: float = 1.0) -> dict[str, Measured]:
    """They take turns, as a shared machine's speed drifts. Short work is repeated for `at_least` seconds a turn."""
    turns: dict[str, list[tuple[float, int, Any]]] = {name: [] for name in contenders}
    with ExitStack() as stack:
        # A fork server starts small; a spawned child would inherit this process's peak memory.
        context = multiprocessing.get_context("forkserver")
        pools = {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in contenders}
        for ready in [pool.submit(_set_up, contenders[name]) for name, pool in pools.items()]:
            ready.result()
        for number in range(rounds):
            for name in list(contenders)[:: -1 if number % 2 else 1]:
                turns[name].append(pools[name].submit(_turn, at_least).result())
    return {name: Measured([turn[0] for turn in own], own[-1][1], own[0][2]) for name, own in turns.items()}


def compare(work: str, name: str, ours: Measured, peer: Measured, agreement: str) -> None:
    own, other = mean(ours.seconds), mean(peer.seconds)
    ratios = [b / a for a, b in zip(ours.seconds, peer.seconds, strict=True)]
    low, high, ratio = (
        f"{r:,.{2 if r < 10 else 1 if r < 100 else 0}f}" for r in (min(ratios), max(ratios), other / own)
    )
    memory = f"{ours.peak_mb:,} / {peer.peak_mb:,}"
    row(work, name, f"{own:.3g} / {other:.3g}", f"{ratio}× ({low} to {high})", memory, agreement)


def heading(*names: str) -> None:
    print()
    row(*(names := names or ("work", "peer", "seconds, ours / peer", "ratio", "peak MB", "agreement")))
    row(*["---"] * len(names))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
