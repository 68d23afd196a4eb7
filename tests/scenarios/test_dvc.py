"""Snakemake and DVC share one set of results, and DVC carries it between people and revisions."""

import json
import os

import pytest
from project import BIN, Project, jobs_of

pytestmark = pytest.mark.scenario
CLP_AGAIN = sorted([*jobs_of("clp"), "report report"])


def test_dvc_then_snakemake_runs_nothing_twice_without_activating_the_environment(fresh, undisturbed, tmp_path):
    (fresh.folder / ".venv").symlink_to(BIN.parent)
    (other := tmp_path / "snakemake").write_text("#!/bin/sh\nexit 1\n")
    other.chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.defpath}"
    early = fresh.run(".venv/bin/dvc", "repro", "embed", PATH=path).jobs
    assert {job.split()[0] for job in early} == {"fetch", "sources", "prepare", "embed"}
    assert sorted(early + fresh.run(".venv/bin/dvc", "repro", PATH=path).jobs) == undisturbed.first.jobs
    assert fresh.run().jobs == []
    assert fresh.numbers() == undisturbed.numbers()


def test_results_travel_between_clones_and_revisions(finished, tmp_path):
    old = finished.numbers()
    assert finished.run("dvc", "repro").jobs == []
    shown = finished.run("dvc", "metrics", "show").output
    assert "flips" in shown and max(map(len, shown.splitlines())) <= 100
    assert finished.run("dvc", "dag", "--dot").output.count("->") == 4
    finished.run("dvc", "remote", "add", "--default", "shared", str(tmp_path / "remote"))
    finished.commit()

    finished.set({"methods.clp.weight": 30})
    assert finished.run("dvc", "repro").jobs == CLP_AGAIN
    new = finished.numbers()
    file = "results/report/metrics.json"
    changed = json.loads(finished.run("dvc", "metrics", "diff", "--json", "--targets", file).output)[file]
    assert changed and all(name.startswith("bios.clp.") for name in changed)
    finished.run("dvc", "plots", "show")
    page = (finished.folder / "dvc_plots/index.html").read_text()
    assert "balanced_accuracy" in page and "frontier_bios.png" in page
    finished.commit()
    finished.run("dvc", "push", "--all-commits")

    finished.run("git", "clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    clone.run("dvc", "pull")
    assert clone.run("dvc", "repro").jobs == []
    assert clone.numbers() == new
    clone.run("git", "checkout", "--quiet", "HEAD~")
    clone.run("dvc", "pull")
    assert clone.run().jobs == []
    assert clone.numbers() == old

    # The encoder is not shared, so new work fetches it, and that must not redo what was pulled.
    clone.set({"methods.clp.weight": 2, "studies.small.methods": ["clp", "glif", "blind"]})
    new_work = [*CLP_AGAIN, *jobs_of("blind"), "rewrite bios-blind-seed0", "fetch encoder"]
    assert clone.run().jobs == sorted(new_work)


def test_experiments_take_small_numbers_and_run_in_a_temporary_copy(finished):
    assert finished.run("dvc", "exp", "run", "--name", "faint", "-S", "methods.clp.weight=1e-5").jobs == CLP_AGAIN
    record = finished.folder / "results/train/bios/clp/seed0/candidate0/job.json"
    assert json.loads(record.read_text())["settings"]["method"]["weight"] == 1e-5
    faint = finished.metrics()

    finished.append("glif_pipeline/methods/clp.py", 'print("clp is", __file__)\n')
    outcome = finished.run("dvc", "exp", "run", "--temp", "--name", "strong", "-S", "methods.clp.weight=30")
    assert outcome.jobs == CLP_AGAIN
    assert f"clp is {finished.folder}/.dvc/tmp/" in outcome.output
    assert finished.metrics() == faint
    assert sum("clp" in name for name in finished.tracked()) == 2
    table = finished.run("dvc", "exp", "show", "--only-changed", "--drop", "results/|Created").output
    assert "faint" in table and "strong" in table and "methods.clp.weight" in table
    assert max(map(len, table.splitlines())) <= 120
