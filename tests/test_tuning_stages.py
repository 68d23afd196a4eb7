import numpy as np
import pytest
import transformers
from scipy.special import softmax
from tiny_models import build

from glif_pipeline.data.corpus import View
from glif_pipeline.data.generated import generate
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.prepare import Preparation, prepare
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.pipeline.artifacts import save_corpus
from glif_pipeline.pipeline.job import Hints, Task
from glif_pipeline.pipeline.stages import finetune, tune
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.training.assemble import thinned
from glif_pipeline.training.tuning.loop import Tuner

LENGTH = 20


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A function that runs a stage, with the corpus and its inputs."""
    monkeypatch.chdir(tmp_path)
    folders = {"encoder": build(tmp_path / "encoder", auto="AutoModel"), "prepare": tmp_path / "prepare"}
    rows = generate("bios", 120, 0, classes=3).set_axis(["text", "label", "group"], axis=1).astype(str)
    labelled = Labelled(rows.assign(source_row=rows.index, split=""), rows[[]], {})
    preparation = Preparation(0, [0.6, 0.2, 0.2], 2, 999)
    corpus, inputs = prepare(labelled, ["gender"], Tokenizer(folders["encoder"], LENGTH), preparation)
    folders["prepare"].mkdir()
    save_corpus(corpus, inputs, folders["prepare"])

    def run(stage, name, settings, **more):
        (out := tmp_path / name).mkdir()
        common = {"seed": 0, "shift": 0, "training_share": 1, "max_length": LENGTH, "precision": "fp32"}
        stage.run(Task(name, common | settings, folders | more, [], f"glif_pipeline.methods.{name}", Hints(), out, {}))
        return out

    return run, corpus, inputs


def block(name):
    return {"method": read_params()["methods"][name] | {"steps": 4, "learning_rate": 0.003}}


def test_transformers_gives_the_saved_logits_even_for_texts_past_the_cut(study):
    run, corpus, inputs = study
    tuned = run(tune, "tuned", block("tuned"))
    anchor = run(tune, "anchor", block("anchor"), base=tuned)
    texts = inputs["text"][corpus.span("test")].tolist()
    assert max(len(text.split()) for text in texts) > LENGTH
    for folder in (tuned, anchor):
        answers = transformers.pipeline("text-classification", str(folder / "model"))(texts, truncation=True)
        saved = softmax(np.load(folder / "test.npy"), 1)
        assert [answer["label"] for answer in answers] == [corpus.card.classes[index] for index in saved.argmax(1)]
        np.testing.assert_allclose([answer["score"] for answer in answers], saved.max(1), atol=1e-4)
    assert not np.allclose(np.load(tuned / "test.npy"), np.load(anchor / "test.npy"), atol=0.01)


@pytest.mark.parametrize("stage", [finetune, tune])
def test_an_encoder_never_learns_from_the_rows_that_a_shift_removes(stage, study, monkeypatch):
    (run, corpus, inputs), met, start = study, set(), Tuner.__init__

    def watched(self, model, steps, *more):
        met.update(example.versions[0] for step in steps for example in step)
        start(self, model, steps, *more)

    monkeypatch.setattr(Tuner, "__init__", watched)
    schedule = {"epochs": 1, "batch_size": 8, "learning_rate": 1e-3, "thinning_seed": 3}
    run(stage, "tuned", block("tuned") | schedule | {"shift": 0.5, "seed": 3 if stage is tune else 0})
    kept = thinned(View.of(corpus, 3, 1), 0.5, 3)
    assert len(kept) < corpus.in_split("train").sum()
    assert met == set(inputs["tokens"][corpus.rows["input"][kept]])
