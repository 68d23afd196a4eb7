"""Read a data set, split it, make its counterfactuals, and show what was read."""

from glif_pipeline.counterfactuals.spec import rewrite_columns
from glif_pipeline.data.labelled import Columns, read_labelled
from glif_pipeline.data.overview import describe, overview
from glif_pipeline.data.prepare import Preparation, prepare
from glif_pipeline.data.sources import read_source
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.pipeline.artifacts import save_corpus
from glif_pipeline.pipeline.job import RECORD, Task, read_json, write_json
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.ownership import checksum
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.reading import read_table


def run(task: Task) -> None:
    settings, paths, origin = task.settings, task.files, {}
    if source := task.inputs.get("source"):
        record = read_json(source / RECORD)
        paths, origin = [source / name for name in record["outputs"]], record["settings"]
    if "layout" in settings:
        labelled = read_source(settings["layout"], paths)
    else:
        columns = settings["columns"] | {"annotations": tuple(settings["columns"].get("annotations", ()))}
        labelled = read_labelled(paths[0], Columns(**columns))
    tokenizer = Tokenizer(task.inputs["encoder"], settings["max_length"])
    preparation = Preparation(**settings["preparation"])
    rewrites = None
    if named := rewrite_columns(settings["swap"]):
        if "layout" in settings:
            raise GlifError("A column of rewrites needs a table of your own, and not a known data set.")
        rewrites = read_table(paths[0], [settings["columns"]["text"], *named])[named]
    corpus, inputs = prepare(labelled, settings["swap"], tokenizer, preparation, settings["sample"], rewrites)
    save_corpus(corpus, inputs, task.out)
    write_json(task.out / "overview.json", facts := overview(corpus))
    log.info("%s", describe(facts, generated="kind" in origin))
    content = {path.name: checksum(path) for path in paths}
    task.provenance["sources"] = {f"data/{task.hints.dataset}": origin | {"sha256": content}}
