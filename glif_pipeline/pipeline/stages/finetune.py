"""Fine-tune the encoder on the training split. A job that is stopped resumes from its checkpoint."""

import torch
from safetensors.torch import load_file, save_file

from glif_pipeline.encoding.finetuning import Finetuner
from glif_pipeline.encoding.pretrained import load_encoder, load_tokenizer
from glif_pipeline.pipeline.artifacts import load_corpus, load_inputs
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Task
from glif_pipeline.runtime.progress import Progress, log


def run(task: Task) -> None:
    corpus, settings = load_corpus(task.inputs["prepare"]), task.settings
    rows = corpus.rows[corpus.in_split("train")]
    tokens = load_inputs(task.inputs["prepare"], "tokens").iloc[rows["input"]].tolist()
    torch.manual_seed(settings["seed"])  # For weights that the checkpoint lacks, such as an unused pooler.
    model = load_encoder(task.inputs["encoder"])
    schedule = {key: settings[key] for key in ("epochs", "batch_size", "learning_rate", "seed")}
    tuner = Finetuner(model, tokens, torch.tensor(rows["label"].to_numpy()), hardware_of(task), **schedule)

    checkpoint = task.checkpoints / "state.safetensors"
    if checkpoint.exists():
        tuner.restore(load_file(checkpoint))
        log.info("resuming from step %d of %d", tuner.done, tuner.steps)
    progress = Progress("fine-tuning", tuner.steps - tuner.done)
    while tuner.done < tuner.steps:
        tuner.step()
        progress.advance()
        if tuner.done % task.hints["checkpoint_steps"] == 0:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            save_file(tuner.state(), task.out / checkpoint.name)
            (task.out / checkpoint.name).replace(checkpoint)
    model.save_pretrained(task.out)
    load_tokenizer(task.inputs["encoder"]).save_pretrained(task.out)
