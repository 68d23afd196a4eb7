import string

import numpy as np
import pytest
from tiny_models import build, edit

from glif_pipeline.data.corpus import SPLITS
from glif_pipeline.data.generated import generate
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.prepare import Preparation, prepare
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.methods.veil import Veiling
from glif_pipeline.pipeline import plan
from glif_pipeline.settings.load import load
from glif_pipeline.training.inductive import Patched
from glif_pipeline.veil.features import encode_veiled
from glif_pipeline.veil.neighbours import best_spelling
from glif_pipeline.veil.rewrite import Veil, Vocabulary


@pytest.mark.parametrize("directions", [[], np.eye(128)[:3].tolist()])
def test_patched_features_are_those_of_the_veiled_texts(tiny_bert, directions):
    encoder = Encoder(tiny_bert, max_length=20, precision="fp32")
    rows = generate("bios", 200, 0).assign(split="", source_row=range(200))
    corpus, inputs = prepare(
        Labelled(rows, rows[[]], {}), "gender_words", encoder.tokenizer, Preparation(0, [0.6, 0.2, 0.2], 8, 999)
    )
    texts, veil = inputs["text"].tolist(), Veil(["his", "her"], "the", directions=directions)
    plain, expected = encoder.encode(texts), veil.encoder(encoder).encode(map(veil, texts))
    changed, places = encode_veiled(veil, corpus, texts, inputs["tokens"].tolist(), encoder)
    if not directions:
        bare = np.setdiff1d(corpus.span(SPLITS[0]), corpus.rows["input"])
        assert not np.allclose(expected[bare], plain[bare], atol=1e-3) and (places[corpus.rows["input"]] < 0).any()
        expected[bare] = plain[bare]
    np.testing.assert_allclose(Patched(plain, changed, places)[np.arange(len(texts))], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("dataset", "shift", "count"), [("generated_bios", 0, 1), ("generated_bios", 0.5, 3), ("generated_comments", 0, 3)]
)
def test_seeds_share_a_veil_only_where_they_would_learn_the_same(tmp_path, dataset, shift, count):
    settings = load(tmp_path, {"datasets": [dataset], "methods": ["veil", "clp"], "seeds": 3, "shifts": [shift]})
    assert sum(job.stage == "rewrite" for job in plan.upstream(plan.report_job(settings))) == count


def test_a_term_is_looked_up_in_the_casing_that_the_vocabulary_knows(tmp_path):
    folder = build(tmp_path)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "gay", "Gay", "Muslim", "LGBT", "middle", "Eastern"]
    words += [prefix + letter for letter in string.ascii_letters for prefix in ("", "##")]
    (folder / "vocab.txt").write_text("\n".join(words))
    (folder / "tokenizer.json").unlink()
    edit(folder / "tokenizer_config.json", do_lower_case=False)
    spelt = [best_spelling(term, Tokenizer(folder, None)) for term in ("Gay", "muslim", "lgbt", "middle eastern")]
    assert [" ".join(words[token] for token in ids) for ids in spelt] == ["gay", "Muslim", "LGBT", "middle Eastern"]


def test_a_long_list_does_not_hide_the_vocabulary(tiny_bert):
    known = [f"term{number}" for number in range(400)]
    method = Veiling(pairing=0, shrinkage=0, noise=0, placeholder="x", neighbours=20, max_ending=3, rank=1)
    assert 500 < len(method.veil(Vocabulary(known, True, True, ["a text"], [], Encoder(tiny_bert))).stems) <= 1000
