"""A copy of the project in a temporary folder, with a small study, and the commands that a user types there."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import yaml

from glif_pipeline.data.generated import generate

CHECKOUT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
SNAKEMAKE = ("snakemake", "--cores", "1", "--quiet", "rules", "progress", "host")
_TREE = ("glif_pipeline", "workflow", "profiles")
_FILES = ("Snakefile", "params.yaml", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore")
_PATIENCE = 300


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str

    @property
    def jobs(self):
        """The jobs that ran, such as "train bios-clp-seed0", sorted."""
        return sorted(re.findall(r"^\[\d+/\d+\] finished (\S+ \S+)", self.output, re.MULTILINE))

    @property
    def error(self):
        """The one message of a run that failed cleanly."""
        assert self.status != 0, self.output
        assert not re.search(r"Traceback|Exception|WorkflowError|File \"", self.output), self.output
        (message,) = re.findall(r"^Error.*", self.output, re.MULTILINE)
        return message


def jobs_of(method, seed=0):
    stage = "smooth" if method == "glif" else "train"
    return [f"{name} bios-{method}-seed{seed}" for name in (stage, "select", "evaluate")]


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(("MLFLOW_", "SNAKEMAKE_"))}
        self.environment = inherited | {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "HF_HUB_OFFLINE": "1",
            "DVC_NO_ANALYTICS": "1",
            "DVC_SITE_CACHE_DIR": str(self.folder.with_name(f"{self.folder.name}-dvc")),
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
        }

    @classmethod
    def create(cls, folder, encoder):
        project = cls(folder)
        for name in _TREE:
            shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / ".dvc").mkdir()
        for name in _FILES:
            shutil.copyfile(CHECKOUT / name, folder / name)
        # Enough rows for features over 1 MB, which Snakemake and DVC treat differently from small files.
        generate("bios", 2400, 0).to_csv(folder / "bios.csv", index=False)
        study = {"datasets": ["bios"], "methods": ["baseline", "clp", "glif"], "encoder": str(encoder), "seeds": 1}
        columns = {"text": "text", "label": "label", "group": "group"}
        project.set(
            {
                "study": "small",
                "studies.small": study | {"steps": 30, "batch_size": 32},
                "datasets.bios": {"files": ["bios.csv"], "swap": "gender_words"} | columns,
                "training.hidden": 64,
                "training.learning_rate": 0.01,
                "methods.clp": {"weight": 1},
                "evaluation.resamples": 100,
            }
        )
        # One value for each of GLIF's settings, so that it is one job.
        glif = yaml.safe_load((folder / "params.yaml").read_text())["methods"]["glif"]
        project.set({f"methods.glif.{key}": value[0] for key, value in glif.items() if isinstance(value, list)})
        project.run("git", "init", "--quiet", "--initial-branch=main")
        project.commit()
        return project

    def copy(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("mlflow.db", "mlruns"))
        return Project(folder)

    def set(self, changes):
        params = yaml.safe_load((self.folder / "params.yaml").read_text())
        for key, value in changes.items():
            *parents, last = key.split(".")
            reduce(dict.__getitem__, parents, params)[last] = value
        (self.folder / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))

    def append(self, file, text):
        with (self.folder / file).open("a") as stream:
            stream.write(text)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", "Save")

    def has(self, pattern):
        with suppress(FileNotFoundError):  # A running job may rename a folder under the search.
            return any(self.folder.glob(pattern))
        return False

    def metrics(self):
        return json.loads((self.folder / "results/report/metrics.json").read_text())

    def numbers(self):
        """The metrics, and the checksum of every array and model in results/."""
        records = [json.loads(path.read_text()) for path in self.folder.glob("results/**/job.json")]
        return self.metrics(), {
            (record["job"], name): file["sha256"]
            for record in records
            for name, file in record["outputs"].items()
            if name.endswith((".npy", ".safetensors"))
        }

    def tracked(self, database="mlflow.db"):
        """The names of MLflow's runs, all of which must be complete."""
        with closing(sqlite3.connect(self.folder / database)) as connection:
            runs = connection.execute("select name, status from runs").fetchall()
        assert {status for _, status in runs} == {"FINISHED"}
        return sorted(name for name, _ in runs)

    @contextmanager
    def started(self, *command, **environment):
        """The command, in the background. Whatever is left of it at the end is killed."""
        if command[0] == "glif":
            environment["PYTHONPATH"] = str(self.folder)
        with tempfile.TemporaryFile("a+") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            running = Running(process, output)
            try:
                yield running
            finally:
                running.signal(signal.SIGKILL)
                process.wait()

    def attempt(self, *command, **environment):
        with self.started(*command or SNAKEMAKE, **environment) as running:
            return running.finish()

    def run(self, *command, **environment):
        """Snakemake, unless another command is given. It must succeed."""
        outcome = self.attempt(*command, **environment)
        assert outcome.status == 0, outcome.output
        return outcome


class Running:
    def __init__(self, process, output):
        self.process, self._output = process, output

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert self.process.poll() is None, self.finish().output
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def finish(self):
        status = self.process.wait(_PATIENCE)
        self._output.seek(0)
        return Outcome(status, self._output.read())
