"""`glif clean`: delete superseded work. What the settings or results/ now refer to always stays."""

import os
import shutil
from argparse import Namespace
from pathlib import Path

from glif_pipeline.pipeline import plan, results, store
from glif_pipeline.pipeline.job import PRIVATE, STAGES, WORK, read_json
from glif_pipeline.pipeline.run import PLANNED
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.load import load


def main(options: Namespace) -> None:
    if not (options.out / PLANNED).exists():
        raise GlifError(f"{options.out.resolve()} holds no work of a run. Give a run's folder as --out.")
    os.chdir(options.out)
    with store.lock():
        used = _in_use()
        stored = {folder: store.record_of(folder) for stage in STAGES for folder in sorted((WORK / stage).glob("*"))}
        superseded = {folder: record for folder, record in stored.items() if record and folder not in used}
        size = sum(stamp["bytes"] for record in superseded.values() for stamp in record["outputs"].values())
        names = {folder.name for folder in used}
        checkpoints = [folder for folder in (PRIVATE / "checkpoints").glob("*") if folder.name not in names]
        size += sum(path.stat().st_size for folder in checkpoints for path in folder.rglob("*"))
        for folder in (*superseded, *checkpoints):
            print(folder)
        if options.yes:
            for folder in superseded:
                (folder / ".snakemake_timestamp").unlink(missing_ok=True)
                store.remove(folder, up_to=folder.parent)
            for folder in (*checkpoints, store.SCRATCH):
                shutil.rmtree(folder, ignore_errors=True)
    total = f"{len(superseded) + len(checkpoints):,} superseded folders, {size / 1e6:,.0f} MB"
    print(f"Deleted {total}." if options.yes else f"{total}. Add --yes to delete them.")


def _in_use() -> set[Path]:
    used = set()
    for record in results.published().values():
        used |= {results.stored_as(record), *(WORK / job for job in record["inputs"].values())}
    # A run that is unfinished, or that params.yaml asks for, has nothing in results/ yet.
    used |= set(map(Path, read_json(PLANNED)))
    if Path("params.yaml").exists():
        used |= {job.folder for job in plan.upstream(plan.report_job(load(Path(), {})))}
    return used
