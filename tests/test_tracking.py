"""MLflow's store follows its project, and respects what a user has done to it."""

import shutil

import pytest

from glif_pipeline.pipeline.tracking import Tracker


@pytest.fixture(autouse=True)
def local_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


def log(project, job):
    (project / "a.txt").write_text("a")
    tracker = Tracker(project, "study")
    with tracker.run("run", job, tracker.runs().get(job), {"finished": 1000.0, "seconds": 1.7}) as run_id:
        tracker.client.log_artifact(run_id, str(project / "a.txt"))
    return tracker, tracker.client.get_run(run_id).info


def test_a_moved_project_a_deleted_experiment_and_a_run_s_duration(tmp_path):
    (old := tmp_path / "old").mkdir()
    _, first = log(old, "one")
    assert first.end_time - first.start_time == 1700

    new = shutil.move(old, tmp_path / "new")
    tracker, second = log(new, "two")
    assert tracker.client.get_run(first.run_id).info.artifact_uri.startswith(new.as_uri())
    assert not old.exists() and len(list(new.glob("mlruns/*/artifacts/a.txt"))) == 2

    tracker.client.delete_experiment(second.experiment_id)
    tracker, third = log(new, "two")
    assert tracker.client.get_experiment(third.experiment_id).name == "study (2)"
    assert tracker.client.get_experiment(second.experiment_id).lifecycle_stage == "deleted"
