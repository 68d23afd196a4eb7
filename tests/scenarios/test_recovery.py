"""After a crash the same command ends with the numbers of an undisturbed run."""

import shutil
import signal
import socket
import subprocess
from collections import Counter

import pytest
from project import SNAKEMAKE

pytestmark = pytest.mark.scenario


def test_kill_at_every_stage(fresh, undisturbed):
    # A job's log appears as the job starts.
    logs = ["fetch/*", "prepare/*", "embed/*/*", "train/*/*/*/*", "train/*/*/*", "train/*/glif/*/*", "evaluate/*/*/*"]
    moments = [f"work/logs/{log}.log" for log in logs]
    moments += ["work/.glif/scratch/*/summary.csv", "results/report/*", "work/.glif/scratch/*.db", "mlflow.db"]
    ran = Counter()
    for moment in moments:
        shutil.rmtree(fresh.folder / "work/logs", ignore_errors=True)
        with fresh.started(*SNAKEMAKE) as running:
            running.wait_until(lambda moment=moment: fresh.has(moment))
            running.signal(signal.SIGKILL)
            ran.update(running.finish().jobs)
    ran.update(fresh.run().jobs)
    assert max(ran.values()) == 1
    assert fresh.numbers() == undisturbed.numbers()
    assert fresh.tracked() == undisturbed.tracked()


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_full_disk(pristine, undisturbed, small_disk):
    project, ballast, ran = pristine.copy(small_disk / "project"), small_disk / "ballast", []
    encoder = sum(path.stat().st_size for path in undisturbed.folder.glob("work/fetch/*/*"))
    # Room for nothing, then for less than the encoder, then for the encoder and less than its features.
    for room in (0, 2**20, encoder + 2**21):
        ballast.unlink(missing_ok=True)
        ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        outcome = project.attempt()
        assert "The disk is full" in outcome.error
        ran += outcome.jobs
    assert "prepare bios" in ran
    ballast.unlink()
    assert sorted(ran + project.run().jobs) == undisturbed.first.jobs
    assert project.numbers() == undisturbed.numbers()


def test_a_second_run_is_refused_and_harms_nothing(fresh, undisturbed):
    with fresh.started(*SNAKEMAKE) as first:
        first.wait_until(lambda: fresh.has("work/logs/embed/*/*"))
        first.signal(signal.SIGSTOP)
        assert "Another run is at work" in fresh.attempt().error
        assert "Another run is at work" in fresh.attempt("glif", "clean", "--yes").error
        first.signal(signal.SIGCONT)
        outcome = first.finish()
    assert (outcome.status, outcome.jobs) == (0, undisturbed.first.jobs)
    assert fresh.numbers() == undisturbed.numbers()


def test_a_reader_that_leaves_early_does_not_stop_the_run(finished, undisturbed):
    shutil.rmtree(finished.folder / "results")
    finished.run("bash", "-c", f"set -o pipefail; {' '.join(SNAKEMAKE)} 2>&1 | head -n 1")
    assert finished.numbers() == undisturbed.numbers()


def test_a_tracking_server_that_is_down_loses_nothing(finished, undisturbed, tmp_path):
    shutil.rmtree(finished.folder / "results")
    with socket.socket() as reserved:  # Ours, and not listening.
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        server = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        assert "not yet in the MLflow server" in finished.run(**server).output
    assert finished.numbers() == undisturbed.numbers()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    database = tmp_path / "server.db"
    command = ["mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", f"sqlite:///{database}", "--artifacts-destination", str(tmp_path / "files")]
    lean = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with finished.started(*command, **lean) as running:
        running.wait_until(listening)
        for _ in range(2):
            outcome = finished.run(**server)
            assert outcome.jobs == [] and "Warning" not in outcome.output
    assert finished.tracked(database) == undisturbed.tracked()
    assert len(undisturbed.tracked()) == 4
