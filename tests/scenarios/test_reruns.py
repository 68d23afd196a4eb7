"""A change reruns what depends on it, and nothing else."""

import json
import re
import shutil

import pytest
from project import SNAKEMAKE, jobs_of

pytestmark = pytest.mark.scenario
REPORT = ["report report"]
FEATURES = ["sources sources", "prepare bios", "embed bios-1of2", "embed bios-2of2"]
METHODS = [*jobs_of("baseline"), *jobs_of("clp"), *jobs_of("glif")]


def test_a_first_run_does_each_job_once_and_shows_only_our_lines(undisturbed):
    assert undisturbed.first.jobs == sorted(["fetch encoder", *FEATURES, *METHODS, *REPORT])
    sizes = [path.stat().st_size for path in undisturbed.folder.glob("results/embed/*/*/features.npy")]
    assert min(sizes) > 2**20
    lines = undisturbed.first.output.partition("Study: small")[0].splitlines()
    assert [line for line in lines if not re.match(r"\[\d+/15\] finished|  |Using workflow specific", line)] == []


def test_a_result_records_where_it_came_from(undisturbed):
    path = undisturbed.folder / "results/train/bios/clp/seed0/candidate0/job.json"
    record = json.loads(path.read_text())
    assert record["settings"]["method"]["weight"] == 1
    assert record["sources"].keys() == {"encoder", "data/bios", "features/bios"}
    assert record["code"]["commit"] == undisturbed.run("git", "rev-parse", "--short=12", "HEAD").output.strip()
    assert record["precision"] in ("bf16", "fp32") and record["device"] and "torch" in record["libraries"]


def test_a_setting_reruns_one_method_and_going_back_reruns_nothing(finished):
    before = finished.numbers()
    finished.set({"methods.clp.weight": 30})
    assert finished.run().jobs == sorted(jobs_of("clp") + REPORT)
    assert finished.metrics()["bios"]["clp"] != before[0]["bios"]["clp"]

    finished.set({"methods.clp.weight": 1})
    shutil.rmtree(finished.folder / ".snakemake")
    assert finished.run().jobs == []
    assert finished.numbers() == before

    superseded = set(finished.folder.glob("work/train/*"))
    assert "4 superseded folders" in finished.run("glif", "clean").output
    assert set(finished.folder.glob("work/train/*")) == superseded
    finished.run("glif", "clean", "--yes")
    kept = {path.name for path in finished.folder.glob("work/train/*")}
    assert len(kept) == 2 and kept < {job for job, _ in before[1]}
    assert finished.run().jobs == []


def test_a_method_s_source_reruns_that_method(finished):
    finished.append("glif_pipeline/methods/clp.py", "# Edited.\n")
    assert finished.run().jobs == sorted(jobs_of("clp") + REPORT)


def test_the_report_s_code_retrains_nothing(finished):
    finished.append("glif_pipeline/report/tables.py", "# Edited.\n")
    assert finished.run().jobs == REPORT


def test_a_new_seed_runs_alone(finished):
    finished.set({"studies.small.seeds": 2})
    assert finished.run().jobs == sorted([job.replace("seed0", "seed1") for job in METHODS] + REPORT)


def test_a_data_file_edited_in_place_reruns_all_but_the_encoder(finished):
    file, before = finished.folder / "bios.csv", finished.numbers()
    shutil.copy2(file, times := finished.folder / "times")
    file.write_text(file.read_text().replace("Miami", "Paris"))
    shutil.copystat(times, file)  # The same size and time: only the content tells.
    assert finished.run().jobs == sorted(FEATURES + METHODS + REPORT)
    assert not set(finished.numbers()[1].values()) & set(before[1].values())


def test_snakemake_s_own_lint_and_report_work(finished):
    finished.run("snakemake", "--lint")
    finished.run(*SNAKEMAKE, "--report", "jobs.html")
    assert "results/report/index.html" in (finished.folder / "jobs.html").read_text()
