"""The studies on the known data sets, shrunken, with generated rows in the real files' layouts."""

import json
import re
import signal

import numpy as np
import pandas as pd
import pytest
from mock_hub import MockHub, write_hub_files
from project import SNAKEMAKE

from glif_pipeline.data.generated import generate
from glif_pipeline.data.sources import CIVIL_IDENTITIES, KAGGLE_IDENTITIES
from glif_pipeline.settings.methods import PAPER_METHODS

pytestmark = pytest.mark.scenario


@pytest.fixture
def hub(tmp_path, fresh):
    write_hub_files(tmp_path / "hub", generate("bios", 600, 0), generate("comments", 600, 0))
    with MockHub(tmp_path / "hub") as served:
        fresh.environment |= served.environment
        yield served


def shrink(project, study, encoder, **changes):
    changes = {"encoder": str(encoder), "seeds": 1, "steps": 10, "batch_size": 32} | changes
    project.set({f"studies.{study}.{key}": value for key, value in changes.items()})
    project.set(
        {"study": study, "selection.budget": 1, "datasets.bios": {"source": "bias_in_bios", "swap": "gender_words"}}
    )
    project.set({f"datasets.{name}.verify": False for name in ("toxicity", "toxicity_sample")})


def annotations(project, dataset):
    (path,) = project.folder.glob(f"results/prepare/{dataset}/annotations.parquet")
    return set(pd.read_parquet(path)) - {"_row"}


def test_laptop(fresh, hub, tiny_bert):
    shrink(fresh, "laptop", tiny_bert)
    hub.fault = 503
    assert re.search("status 503.* put it at", fresh.attempt().error)
    hub.fault = None
    fresh.run()
    assert fresh.metrics().keys() == {"bios_sample", "toxicity_sample"}
    assert all(methods.keys() >= set(PAPER_METHODS) for methods in fresh.metrics().values())
    assert annotations(fresh, "toxicity_sample") == set(CIVIL_IDENTITIES)
    assert sum(method == "GET" for method, _ in hub.requests) == 4


def test_paper_resumes_its_fine_tuning_after_a_kill(fresh, hub, tiny_bert, tmp_path):
    shrink(fresh, "paper", tiny_bert, methods=["baseline", "glif"])
    fresh.set({"finetuning.checkpoint_steps": 5, "finetuning.learning_rate": 1e-3})
    calm = fresh.copy(tmp_path / "calm")
    calm.run(**hub.environment)

    with fresh.started(*SNAKEMAKE) as running:
        running.wait_until(lambda: fresh.has("work/.glif/checkpoints/*/state.safetensors"))
        running.signal(signal.SIGKILL)
    assert "resuming from step" in fresh.run().output
    assert fresh.numbers() == calm.numbers()
    assert fresh.metrics().keys() == {"bios", "toxicity"}
    assert not fresh.has("work/.glif/checkpoints/*")
    records = [json.loads(path.read_text()) for path in fresh.folder.glob("results/embed/*/shard*/job.json")]
    assert {record["inputs"]["encoder"].partition("/")[0] for record in records} == {"finetune"}


def test_kaggle_s_two_layouts(fresh):
    rows = generate("comments", 600, 0).rename(columns={"text": "comment_text"})
    toxic = rows.pop("label").astype(int)
    rows.assign(toxic=toxic, obscene=0).to_csv(fresh.folder / "toxic_comment.csv", index_label="id")
    shares = {
        name: np.where(rows.index % 4, np.nan, rows["comment_text"].str.contains(name)) for name in KAGGLE_IDENTITIES
    }
    rows.assign(target=0.1 + 0.6 * toxic, **shares).to_csv(fresh.folder / "unintended_bias.csv", index_label="id")
    names = ["toxic_comment", "unintended_bias"]
    for name in names:
        fresh.set({f"datasets.{name}": {"source": f"kaggle_{name}", "files": [f"{name}.csv"], "swap": "dixon"}})
    fresh.set({"studies.small.datasets": names})
    fresh.run()
    first, second = (fresh.metrics()[name]["clp"] for name in names)
    assert first["balanced_accuracy"] == second["balanced_accuracy"]  # The same rows, in two layouts.
    assert annotations(fresh, "toxic_comment") == set()
    assert annotations(fresh, "unintended_bias") == set(KAGGLE_IDENTITIES)
