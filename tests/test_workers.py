"""The worker processes, and what jobs ask the scheduler for. The GPUs are names only."""

import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from glif_pipeline.pipeline import resources
from glif_pipeline.pipeline.job import Hints, Job
from glif_pipeline.pipeline.workers import Workers, visible_gpus
from glif_pipeline.runtime.errors import GlifError

PROBES = """
import errno, os, pathlib, time

def hold(folder, name):
    pathlib.Path(folder, name).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    while not pathlib.Path(folder, "..", "release").exists():
        time.sleep(0.01)

def fill():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

def die(number):
    os.kill(os.getpid(), number)
"""


@pytest.fixture
def log(tmp_path, monkeypatch):
    (tmp_path / "probes.py").write_text(PROBES)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path / "job.log"


def test_jobs_spread_over_the_gpus_and_wait_when_all_are_busy(log, tmp_path):
    workers, started = Workers(("GPU-a", "GPU-b")), tmp_path / "started"
    started.mkdir()
    with ThreadPoolExecutor(5) as pool:
        calls = [
            pool.submit(workers.call, "probes.hold", "job", log, gpu=True, folder=str(started), name=str(number))
            for number in range(5)
        ]
        deadline = time.monotonic() + 60
        while len(list(started.iterdir())) < 4 and time.monotonic() < deadline:
            time.sleep(0.02)
        # A job without a GPU does not wait for one.
        assert workers.call("os.getpid", "job", log) != os.getpid()
        busy = Counter(map(Path.read_text, started.iterdir()))
        (tmp_path / "release").touch()
    assert busy == {"GPU-a": 2, "GPU-b": 2}
    assert [call.exception() for call in calls] == [None] * 5


def test_a_worker_outlives_an_error_and_is_replaced_after_a_kill(log):
    workers = Workers(())
    first = workers.call("os.getpid", "job", log)
    with pytest.raises(GlifError, match="The disk is full"):
        workers.call("probes.fill", "job", log)
    assert "Traceback" in log.read_text()
    assert workers.call("os.getpid", "job", log) == first
    with pytest.raises(GlifError, match="lack of memory"):
        workers.call("probes.die", "job", log, number=signal.SIGKILL)
    assert workers.call("os.getpid", "job", log) != first
    with pytest.raises(GlifError, match=r"a signal: Interrupt\.$"):
        workers.call("probes.die", "job", log, number=signal.SIGINT)


@pytest.mark.parametrize(("listed", "gpus"), [("2,GPU-a", ("2", "GPU-a")), ("", ()), ("-1", ()), ("NoDevFiles", ())])
def test_only_the_allotted_gpus_are_used(monkeypatch, listed, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
    assert visible_gpus.__wrapped__() == gpus


def job(stage, rows=1000, device="auto"):
    return Job(stage, "job", {}, hints=Hints(rows=rows, device=device, trained_rows=3200))


@pytest.mark.parametrize("stage", ["prepare", *resources.GPU_STAGES])
@pytest.mark.parametrize("request_of", [resources.memory_mb, resources.minutes])
def test_requests_grow_with_the_data_and_on_a_retry(stage, request_of):
    assert request_of(job(stage), 1) < request_of(job(stage, 400_000), 1) < request_of(job(stage, 400_000), 2)


def test_a_study_on_the_processor_asks_for_no_gpu():
    assert resources.uses_gpu(job("train"))
    assert not resources.uses_gpu(job("train", device="cpu"))
    assert not resources.uses_gpu(job("prepare"))
