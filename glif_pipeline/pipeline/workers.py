"""The scheduler's side of the worker processes: reuse them, and spread them over the GPUs."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError

# One job seldom fills a GPU, and many would not fit its memory.
_JOBS_PER_GPU = 2


@cache
def visible_gpus() -> tuple[str, ...]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None and shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        found = subprocess.run(query, capture_output=True, text=True, check=False)
        listed = ",".join(found.stdout.split()) if found.returncode == 0 else ""
    return tuple(gpu for gpu in (listed or "").split(",") if gpu not in ("", "-1", "NoDevFiles"))


class Workers:
    def __init__(self, gpus: tuple[str, ...]) -> None:
        self._jobs_on = dict.fromkeys(gpus, 0)
        self._idle: dict[str, list[subprocess.Popen[str]]] = defaultdict(list)
        self._changed = threading.Condition()

    def call(self, function: str, label: str, log: Path, *, gpu: bool = False, **arguments: Any) -> Any:
        request = {"function": function, "arguments": arguments, "label": label, "log_file": str(log)}
        with self._place(gpu) as device:
            try:
                process = self._idle[device].pop()
            except IndexError:
                process = _start(device)
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                print(json.dumps(request), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                raise GlifError(_cause_of_death(process.wait()))
            reply = json.loads(line)
            self._idle[device].append(process)
        if "error" in reply:
            raise GlifError(reply["error"])
        return reply["result"]

    @contextmanager
    def _place(self, gpu: bool) -> Iterator[str]:
        """The least busy GPU, or "" for a job that needs none."""
        if not (gpu and self._jobs_on):
            yield ""
            return
        with self._changed:
            self._changed.wait_for(lambda: min(self._jobs_on.values()) < _JOBS_PER_GPU)
            device = min(self._jobs_on, key=self._jobs_on.__getitem__)
            self._jobs_on[device] += 1
        try:
            yield device
        finally:
            with self._changed:
                self._jobs_on[device] -= 1
                self._changed.notify()


def _cause_of_death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "The job's process was killed, perhaps for lack of memory."
    if status < 0:
        return f"The job's process was ended by a signal: {signal.strsignal(-status)}."
    return f"The job's process ended with status {status}."


def _start(device: str) -> subprocess.Popen[str]:
    # The worker must run this very copy of the package, which in a DVC experiment is not the installed one.
    program = "import sys; sys.path[:] = sys.argv[1:]; from glif_pipeline.pipeline.worker import serve; serve()"
    path = [entry for entry in sys.path if entry]
    environment = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment |= {"CUDA_VISIBLE_DEVICES": device} if device else {}
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", program, *path], stdin=pipe, stdout=pipe, env=environment, text=True)
