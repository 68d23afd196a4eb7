"""`glif clean`: delete superseded work. What the settings or results/ now refer to always stays."""

import os
from argparse import Namespace
from pathlib import Path

from glif_pipeline.pipeline import plan, store
from glif_pipeline.pipeline.job import RECORD, WORK, read_json
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.load import load


def main(options: Namespace) -> None:
    if not (options.out / WORK / "planned.json").exists():
        raise GlifError(f"{options.out.resolve()} holds no work of a run. Give a run's folder as --out.")
    os.chdir(options.out)
    with store.lock():
        used = _in_use()
        if options.yes:
            store.sweep()
        names = {Path(job).name for job in used}
        folders = [
            folder
            for stage in store.STAGES
            for folder in sorted((WORK / stage).glob("*"))
            if f"{stage}/{folder.name}" not in used and store.record_of(folder)
        ]
        folders += [folder for folder in (WORK / "checkpoints").glob("*") if folder.name not in names]
        size = sum(path.stat().st_size for folder in folders for path in folder.rglob("*"))
        for folder in folders:
            print(folder)
            if options.yes:
                store.remove(folder)
                (WORK / "done" / folder.parent.name / folder.name).unlink(missing_ok=True)
                (WORK / "logs" / folder.parent.name / f"{folder.name}.log").unlink(missing_ok=True)
    total = f"{len(folders):,} superseded folders, {size / 1e6:,.0f} MB"
    print(f"Deleted {total}." if options.yes else f"{total}. Add --yes to delete them.")


def _in_use() -> set[str]:
    used = set()
    for stage, folder in store.published():
        record = read_json(folder / RECORD)
        used |= {f"{stage}/{record['job']}", *record["inputs"].values()}
    # A run that is unfinished, or that params.yaml asks for, has nothing in results/ yet.
    used |= set(read_json(WORK / "planned.json"))
    if Path("params.yaml").exists():
        used |= {f"{job.stage}/{job.name}" for job in plan.upstream(plan.report_job(load(Path(), {})))}
    return used
