"""Runs every simulation and writes its table, its figure and the verdicts."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from glif_pipeline.runtime.figure_files import save_figure
from glif_pipeline.theory.alignment import alignment
from glif_pipeline.theory.convergence import convergence
from glif_pipeline.theory.kernel_bounds import drift, extrapolation_lemma, inductive, transductive
from glif_pipeline.theory.outcome import judge
from glif_pipeline.theory.plots import draw
from glif_pipeline.theory.transport import worst_transport


class Simulation(NamedTuple):
    run: Callable[[np.random.Generator], pd.DataFrame]
    title: str
    setting: str  # the swept column
    error: str = "mean squared error on the target"


SIMULATIONS = {
    "lemma_a_1": Simulation(extrapolation_lemma, "Lemma A.1", "bandwidth", "squared distance on the target"),
    "theorem_2_4": Simulation(transductive, "Theorem 2.4", "lambda"),
    "theorem_2_7": Simulation(inductive, "Theorem 2.7", "lambda"),
    "theorem_2_9": Simulation(worst_transport, "Theorem 2.9", "lambda"),
    "theorem_3_1": Simulation(alignment, "Theorem 3.1", "n", "‖Φb‖, the protected direction left"),
    "theorem_e_1": Simulation(drift, "Theorem E.1", "drift"),
    "appendix_d": Simulation(convergence, "Appendix D", "n", "mean squared error of the regulariser"),
}


def simulate(folder: Path, seed: int) -> None:
    """Write a CSV, a PNG and a PDF for each simulation, then `checks.json`, into an existing folder."""
    checks = {}
    for name, simulation in SIMULATIONS.items():
        # A generator each: adding a simulation changes no other, and 2.4 and 2.7 fit the same sample.
        table = simulation.run(np.random.default_rng(seed))
        table.to_csv(folder / f"{name}.csv", index=False)
        figure = draw(table, title=simulation.title, setting=simulation.setting, error=simulation.error)
        save_figure(figure, folder / f"{name}.png")
        checks[name] = judge(table)
    (folder / "checks.json").write_text(json.dumps(checks, indent=2) + "\n")
