"""`glif init`: a project folder that uses the installed workflow."""

import shlex
import shutil
import subprocess
from argparse import Namespace

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import PROJECT

_COPIED = ("params.yaml", "dvc.yaml", "profiles/default/profile.yaml", "profiles/slurm/profile.yaml")
_SNAKEFILE = """from glif_pipeline.settings.defaults import PROJECT


include: str(PROJECT / "workflow" / "Snakefile")


workflow.default_target = "all"
"""
_LOCAL = "/work/\n/.snakemake/\n/mlflow.db*\n/mlruns/\n/dvc_plots/\n/.venv/\n__pycache__/\n"


def main(options: Namespace) -> None:
    folder = options.folder
    files = {name: (PROJECT / name).read_text(encoding="utf-8") for name in _COPIED} | {"Snakefile": _SNAKEFILE}
    if taken := [name for name in files if (folder / name).exists()]:
        raise GlifError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for name, text in {".gitignore": _LOCAL + "/results\n", ".dvcignore": _LOCAL}.items():
        with (folder / name).open("a", encoding="utf-8") as stream:
            stream.write("\n" * (stream.tell() > 0) + text)

    git = shutil.which("git")
    inside = git and not subprocess.run([git, "rev-parse"], cwd=folder, capture_output=True, check=False).returncode
    if git and not inside:
        subprocess.run([git, "init", "--quiet"], cwd=folder, check=True)
    if not (folder / ".dvc").exists():
        # What `dvc init` writes, with its usage reports and update checks off.
        (folder / ".dvc").mkdir()
        (folder / ".dvc" / ".gitignore").write_text("/config.local\n/tmp\n/cache\n")
        no_git = "" if git else "    no_scm = true\n"
        (folder / ".dvc" / "config").write_text(f"[core]\n    analytics = false\n    check_update = false\n{no_git}")
    print(
        f"Edit {folder / 'params.yaml'}, then: cd {shlex.quote(str(folder))} && snakemake --cores all   # or: dvc repro"
    )
