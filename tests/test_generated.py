import pandas as pd
import pytest

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS
from glif_pipeline.data.generated import BIASED_TERMS, generate
from glif_pipeline.data.sources import PROFESSIONS
from glif_pipeline.runtime.errors import GlifError


def holds(frame, words):
    return frame["text"].str.contains(rf"\b(?:{'|'.join(words)})\b", case=False)


@pytest.mark.parametrize("kind", ["bios", "comments"])
def test_the_seed_alone_decides_the_rows(kind):
    assert generate(kind, 50, 1).equals(generate(kind, 50, 1))
    assert not set(generate(kind, 50, 1)["text"]) & set(generate(kind, 50, 2)["text"])


@pytest.mark.parametrize("kind", ["bios", "comments"])
def test_texts_are_short_complete_and_distinct(kind):
    texts = generate(kind, 20_000, 0)["text"]
    assert texts.nunique() > 0.998 * len(texts)
    assert texts.str.count(" ").between(10, 35).all()
    assert not texts.str.contains("[{}]").any()


def test_biographies_are_worded_in_their_own_gender():
    bios = generate("bios", 5000, 0, classes=28)
    assert set(bios["label"]) == set(PROFESSIONS)
    assert holds(bios, ["she", "her", "ms"]).equals(bios["group"] == "female")
    assert holds(bios, ["he", "his", "him", "mr"]).equals(bios["group"] == "male")


def test_professions_lean_to_one_gender_but_have_both():
    bios = generate("bios", 8000, 0)
    women = pd.crosstab(bios["label"], bios["group"], normalize="index")["female"]
    assert sorted(women) == pytest.approx([0.28] * 4 + [0.72] * 4, abs=0.05)


def test_some_identity_terms_go_with_toxic_comments():
    comments = generate("comments", 10_000, 0)
    toxic = comments["label"] == "1"
    mention, biased = holds(comments, IDENTITY_TERMS), holds(comments, BIASED_TERMS)
    assert set(comments["label"]) == {"0", "1"}
    assert 0.2 < mention.mean() < 0.3
    assert all(holds(comments, [term]).any() for term in IDENTITY_TERMS)
    assert toxic[biased].mean() > 2 * toxic[mention & ~biased].mean()


@pytest.mark.parametrize(
    ("kind", "rows", "classes", "message"),
    [("poems", 9, 8, "bios or comments"), ("bios", 0, 8, "at least 1"), ("bios", 9, 29, "2 to 28 classes")],
)
def test_impossible_requests_are_refused(kind, rows, classes, message):
    with pytest.raises(GlifError, match=message):
        generate(kind, rows, 0, classes=classes)
