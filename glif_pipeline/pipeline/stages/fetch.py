"""Copy the encoder into the project, where offline compute nodes can read it."""

from glif_pipeline.encoding.bert import read_bert
from glif_pipeline.encoding.config import read_pooling
from glif_pipeline.encoding.pretrained import load_encoder
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.encoding.weights import copy_model, fetch
from glif_pipeline.pipeline.job import Task
from glif_pipeline.runtime.ownership import checksum


def run(task: Task) -> None:
    if task.files:
        source = min(task.files, key=lambda file: len(file.parts)).parent
    else:
        source = fetch(task.settings["name"], task.settings["revision"])
    # A bad model is refused before the long work, and under the name that its user knows.
    Tokenizer(source, None)
    if read_bert(source, head=False) is None:
        load_encoder(source)
    copy_model(source, task.out)
    facts = task.settings | {"pooling": read_pooling(task.out)}
    if task.files:
        facts["sha256"] = {str(file.relative_to(source)): checksum(file) for file in task.files}
    task.provenance["sources"] = {"encoder": facts}
