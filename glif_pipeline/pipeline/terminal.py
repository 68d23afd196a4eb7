"""What a run shows: our own lines, and those of Snakemake's that add something to them."""

import logging
import os
import re
import shlex
import signal
import sys
import threading
from typing import Any, TextIO

from glif_pipeline.runtime.progress import log

#: How `glif run` tells the workflow its --out, as it was typed.
OUT_VARIABLE = "GLIF_OUT"
#: Raised into Snakemake for a job whose real error is shown when the run ends.
JOB_FAILED = "The job failed; its error is at the end of the run."
_NO_NEWS = (
    "Exiting because a job execution failed",
    "At least one job did not complete",
    "Error in rule",
    "SLURM account",
    "sacct",
    "Removing output files of failed",
)


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stderr
    try:
        stream.write(text + "\n")
        stream.flush()
    except OSError:
        # The reader has gone, as after `| head`. Snakemake hangs if its own next line fails too.
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            for number in (1, 2):
                os.dup2(nowhere.fileno(), number)


def with_out(text: str) -> str:
    """The report's commands, made to work from where `glif run` was typed."""
    if not (out := os.environ.get(OUT_VARIABLE)):
        return text
    text = re.sub(r"(?m)^ +glif export .*", lambda line: f"{line[0]} --out {shlex.quote(out)}", text)
    return text.replace("In the run's folder, this exports", "This exports")


def show_messages() -> None:
    log.handlers, log.propagate = [logging.StreamHandler()], False


def notice_interrupt() -> threading.Event:
    """Set at Ctrl-C, which Snakemake goes on to handle as any failure."""
    interrupted = threading.Event()

    def handle(number: int, frame: Any) -> None:
        interrupted.set()
        signal.default_int_handler(number, frame)

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handle)
    return interrupted


def is_no_traceback(record: logging.LogRecord) -> bool:
    return JOB_FAILED not in str(record.msg)


def is_news(record: logging.LogRecord) -> bool:
    """Under --quiet progress, Snakemake still announces each round of its scheduler, and each failure thrice."""
    text = str(record.msg)
    if record.levelno <= logging.INFO:
        return "has been submitted" in text or "Trying to restart" in text
    return not any(phrase in text for phrase in _NO_NEWS)
