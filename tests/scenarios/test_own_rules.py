"""A user's rule depends on any result, and Snakemake's own options do what they say."""

import json
import os
import re
import shutil
import time

import pandas as pd
import pytest
from project import CHECKOUT, SNAKEMAKE, Project, jobs_of

pytestmark = pytest.mark.scenario
RULE = re.search(r"```smk\n(.*?)```", (CHECKOUT / "docs/extending.md").read_text(), re.DOTALL)[1]
ON_BASELINE = """
rule size:
    input: "results/evaluate/bios/baseline/seed0/predictions.parquet"
    output: "size.txt"
    shell: "wc -c {input} > {output}"
"""


def target(name, *options):
    return (SNAKEMAKE[0], name, *options, *SNAKEMAKE[1:])


def test_the_documented_rule_follows_the_settings_in_a_fresh_project(pristine, tmp_path):
    (tmp_path / "project").mkdir()
    project = Project(tmp_path / "project")
    project.environment["PYTHONPATH"] = str(CHECKOUT)
    project.run("glif", "init", ".")
    for name in ("params.yaml", "bios.csv"):
        shutil.copy(pristine.folder / name, project.folder)
    project.append("Snakefile", f"\n{RULE}\n{ON_BASELINE}")
    ranking, size = project.folder / "ranking.csv", project.folder / "size.txt"

    def run_with(weight):
        project.set({"methods.clp.weight": weight})
        jobs = project.run(*target("ranking", "size")).jobs
        found = pd.read_csv(ranking).set_index("method")["mean"]["clp"]
        assert found == pytest.approx(project.metrics()["bios"]["clp"]["consistency"], abs=1e-6)
        return jobs, found

    _, first = run_with(1)
    written = size.stat().st_mtime_ns
    jobs, second = run_with(30)
    assert jobs == sorted([*jobs_of("clp"), "report report"]) and second != first
    assert run_with(1) == ([], first)
    shutil.rmtree(project.folder / ".snakemake")
    for file in project.folder.glob("results/report/*.*"):
        os.utime(file, (time.time() + 3600,) * 2)  # As after unpacking an archive from another time zone.
    assert run_with(30) == ([], second)
    ranked = ranking.stat().st_mtime_ns
    assert run_with(30) == ([], second)
    assert (ranking.stat().st_mtime_ns, size.stat().st_mtime_ns) == (ranked, written)

    project.set({"studies.small.methods": ["clp"]})
    project.append("Snakefile", ON_BASELINE.replace("baseline", "glif").replace("size", "gone"))
    assert "is not a result of this study" in project.attempt(*target("gone")).error


def test_every_result_is_the_output_of_a_rule(undisturbed, finished):
    summary = finished.run("snakemake", "--summary").output
    declared = {line.split("\t")[0] for line in summary.splitlines() if line.startswith("results/")}
    files = (path for path in undisturbed.folder.glob("results/**/*.*") if path.name != "job.json")
    assert declared == {str(path.relative_to(undisturbed.folder)) for path in files}


def test_forcing_recomputes(finished, undisturbed):
    def finish_time():
        return json.loads((finished.folder / "results/train/bios/clp/seed0/candidate0/job.json").read_text())[
            "finished"
        ]

    before = finish_time()
    assert finished.run(*target("-n", "-F")).jobs == []
    methods = [job for method in ("baseline", "clp", "glif") for job in jobs_of(method)]
    assert finished.run(*target("all", "-R", "train")).jobs == sorted([*methods, "report report"])
    assert finish_time() > before
    file = "results/evaluate/bios/clp/seed0/result.json"
    assert finished.run(*target("-f", file)).jobs == ["evaluate bios-clp-seed0"]
    assert finished.run(*target("-F")).jobs == undisturbed.first.jobs
    assert finished.numbers() == undisturbed.numbers()
