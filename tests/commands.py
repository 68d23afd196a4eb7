"""Run the installed commands as a user would, on a study small enough for a test."""

import os
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
ENVIRONMENT["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
SMALL = [
    "--set=steps=25",
    "--set=batch_size=32",
    "--set=training.hidden=32",
    "--set=training.learning_rate=0.003",
    "--set=tuning_steps=4",
]


def call(*command, cwd=None, status=0):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, text=True, **streams)
    assert done.returncode == status and "Traceback" not in done.stdout, done.stdout
    return done.stdout


def only(folder, pattern):
    (found,) = folder.glob(pattern)
    return found
