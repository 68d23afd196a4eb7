"""List where the study's encoder and data come from. The downloads themselves are not shared."""

from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json


def run(task: Task) -> None:
    records = {role: read_json(folder / RECORD) for role, folder in task.inputs.items()}
    downloads = {role: record["settings"] | {"files": record["outputs"]} for role, record in records.items()}
    write_json(task.out / "sources.json", downloads | task.settings)
