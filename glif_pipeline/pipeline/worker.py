"""A process that runs one job after another, so that torch and transformers are imported once."""

import gc
import json
import logging
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from glif_pipeline.pipeline.store import DISK_FULL, is_disk_full
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.runtime.startup import set_up_process


def serve() -> None:
    """Requests and replies are lines of JSON on standard input and output."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    set_up_process()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.append(str(Path.cwd()))  # For the project's own methods.
    requests: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # The scheduler is gone, perhaps killed: do not outlive it.

    threading.Thread(target=listen, daemon=True).start()
    log.setLevel(logging.INFO)
    log.propagate = False
    while True:
        print(json.dumps(_answer(**json.loads(requests.get()))), file=replies, flush=True)
        gc.collect(1)  # A few cycles can hold gigabytes, and the next job should not carry them.


def _answer(function: str, arguments: dict[str, Any], label: str, log_file: str) -> dict[str, Any]:
    module, _, name = function.rpartition(".")
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("  %(label)s: %(message)s", defaults={"label": label}))
    terminal.addFilter(lambda record: record.exc_info is None)
    logging.raiseExceptions = False  # A log that cannot be written must not bury the real error.
    try:
        Path(log_file).parent.mkdir(parents=True, exist_ok=True)
        log.handlers = [terminal, logging.FileHandler(log_file, encoding="utf-8")]
        return {"result": getattr(import_module(module), name)(**arguments)}
    except Exception as error:
        log.error("failed", exc_info=True)
        if is_disk_full(error):
            return {"error": DISK_FULL}
        if isinstance(error, GlifError):
            return {"error": str(error)}
        return {"error": f"{traceback.format_exception_only(error)[-1].strip()} (details: {Path(log_file).resolve()})"}
    finally:
        for handler in log.handlers:
            with suppress(OSError):
                handler.close()
