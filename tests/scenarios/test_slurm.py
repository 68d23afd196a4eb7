"""A small study through a real SLURM. Its GPU is a placeholder, so the jobs compute on the processor."""

import json
import re

import cluster
import pytest
from project import SNAKEMAKE

pytestmark = pytest.mark.slurm
ON_SLURM = (*SNAKEMAKE, "--profile", "profiles/slurm")
# Fails once, and only after the other member of its group has finished.
FLAKY = """
import pathlib
def start(self, data, draws, start=CLP.start):
    tried = pathlib.Path("tried")
    if len(list(pathlib.Path("work/train").glob("*"))) == 3 and not tried.exists():
        tried.touch()
        raise MemoryError
    start(self, data, draws)
CLP.start = start
"""


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    with cluster.one_node(tmp_path_factory.mktemp("slurm")):
        yield


def impatient(project):
    settings = ["slurm-init-seconds-before-status-checks: 2", "seconds-between-status-checks: 2"]
    settings.append("slurm-status-command: squeue")  # This cluster has no accounting.
    project.append("profiles/slurm/profile.yaml", "\n".join(settings) + "\n")


def submitted_since(count):
    jobs = cluster.jobs()[count:]
    return [job | {"rule": re.search(r"prepare|embed|train|smooth|$", job["Comment"])[0]} for job in jobs]


def finish_times(project, stage):
    return {path: json.loads(path.read_text())["finished"] for path in project.folder.glob(f"work/{stage}/*/job.json")}


def test_snakemake_runs_a_study_with_gpus_only_where_they_are_used(fresh, undisturbed):
    impatient(fresh)
    before = len(cluster.jobs())
    outcome = fresh.run(*ON_SLURM)
    assert fresh.numbers() == undisturbed.numbers()
    assert "fetch encoder" in outcome.jobs  # It ran in the submitting process.
    jobs = submitted_since(before)
    gpus = [(job["rule"], job.get("TresPerJob", "").endswith("gpu:1")) for job in jobs]
    assert gpus == [("prepare", False), ("embed", True), ("embed", True), ("train", True), ("smooth", True)]


def test_dvc_retries_a_group_with_more_and_keeps_its_finished_member(finished):
    impatient(finished)
    finished.append("glif_pipeline/methods/clp.py", FLAKY)
    finished.set({"methods.clp.weight": [2, 3]})
    before = len(cluster.jobs())
    finished.run("dvc", "repro", SNAKEMAKE_PROFILE="profiles/slurm")
    first, second = submitted_since(before)
    assert (first["JobState"], second["JobState"]) == ("FAILED", "COMPLETED")
    megabytes = [int(job["MinMemoryNode"].removesuffix("M")) for job in (first, second)]
    assert megabytes[1] == pytest.approx(1.5 * megabytes[0], abs=2)
    assert second["TimeLimit"] > first["TimeLimit"]
    failed_at = (finished.folder / "tried").stat().st_mtime
    times = sorted(finish_times(finished, "train").values())
    assert len(times) == 4 and times[2] < failed_at < times[3]
    assert finished.run().jobs == []


def test_an_edit_fails_a_waiting_job_clearly(finished):
    impatient(finished)
    finished.set({"methods.clp.weight": 2})
    cluster.ask("scontrol", "update", "PartitionName=main", "State=DOWN")
    with finished.started(*ON_SLURM, "--retries", "0") as running:
        running.wait_until(lambda: cluster.ask("squeue", "--noheader"))
        finished.set({"methods.clp.weight": 3})
        cluster.ask("scontrol", "update", "PartitionName=main", "State=UP")
        assert "have been edited since" in running.finish().error
    assert len(finish_times(finished, "train")) == 2
