import numpy as np
import pandas as pd
import pytest

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.probes import probes
from glif_pipeline.data.corpus import NEVER_LISTED, PROBE, SPLITS, View
from glif_pipeline.data.generated import generate
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.overview import describe, overview
from glif_pipeline.data.prepare import Preparation, prepare
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.training.assemble import assemble, thinned

IDENTITY = scheme_of("dixon")


@pytest.fixture(scope="module")
def make(tiny_bert):
    tokenizer = Tokenizer(tiny_bert, 64)

    def make(frame, swap, max_swaps=250_000):
        rows = frame.reset_index(drop=True).reindex(columns=["text", "label", "group", "split"], fill_value="")
        labelled = Labelled(rows.assign(source_row=rows.index), rows[[]], {})
        return prepare(labelled, swap, tokenizer, Preparation(0, [0.65, 0.15, 0.2], 8, max_swaps))

    return make


@pytest.fixture(scope="module")
def comments(make):
    return make(generate("comments", 1200, 0), "dixon")


def test_splits_are_stratified(make):
    rows = make(generate("bios", 1000, 0), "gender_words")[0].rows
    shares = pd.crosstab(rows["label"], rows["split"], normalize="index")[list(SPLITS)]
    np.testing.assert_allclose(shares, np.broadcast_to([0.65, 0.15, 0.2], shares.shape), atol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_no_unseen_term_reaches_a_pair_a_domain_or_a_target_row(comments, seed):
    corpus, inputs = comments
    view, texts = View.of(corpus, seed, 0.5), inputs["text"].to_numpy()
    seen = set(np.flatnonzero(view.seen))
    assert len(seen) == 25

    def terms(numbers):
        return {term for number in numbers for term in IDENTITY.held(texts[number])}

    pairs = view.pairs("validation")
    assert len(pairs) and terms([*pairs["input"], *corpus.rows["input"][pairs["row"]]]) <= seen
    assert terms(view.pairs("test")["input"]) == set(range(50))

    # Each input's only feature is its own number, so the training data shows which texts it holds.
    numbers = np.arange(len(texts), dtype=np.float32)[:, None]
    data, scaler = assemble(view, numbers, thinned(view, 0, seed), rank=1)
    for part in (data.swaps, data.x[data.owners], data.x[data.groups >= 0], data.x[data.usable], data.unlabelled):
        used = (part * scaler.rms + scaler.mean).round().long().flatten().tolist()
        assert set() < terms(used) <= seen and max(used) < corpus.card.spans["test"][0]


def test_test_texts_get_every_swap_up_to_the_limit(make, comments):
    sizes = View.of(comments[0], 0, 0.5).pairs("test").groupby("row").size()
    assert set(sizes) <= {49, 50} and len(sizes) > 10
    limited = make(generate("comments", 1200, 0), "dixon", max_swaps=500)[0]
    assert View.of(limited, 0, 0.5).pairs("test")["row"].nunique() == 10
    assert limited.card.notes["test texts left without swaps by the limit on swaps"] == len(sizes) - 10


def test_copies_swaps_small_classes_and_cut_off_words_are_handled_and_counted(make):
    frame = generate("bios", 300, 0, classes=2).assign(split=["train", "train", "validation", "test"] * 75)
    label = frame["label"][0]
    extra = pd.DataFrame(
        [
            ("She mends clocks.", label, "test"),
            ("she mends  clocks.", label, "train"),
            ("He mends clocks.", label, "train"),
            (frame["text"][0], label, "train"),
            ("He is one of a kind.", "rare", "train"),
            ("word " * 100 + "she", label, "test"),
        ],
        columns=["text", "label", "split"],
    )
    corpus, _ = make(pd.concat([frame, extra]).fillna(""), "gender_words")
    assert set(corpus.rows["source_row"]) - set(range(300)) == {300, 305}
    assert corpus.card.notes == {
        "duplicate rows dropped": 1,
        "rows dropped in classes too small to split (rare)": 1,
        "rows dropped because they, or a swap of them, are in a later split": 2,
        "test texts left without a pair, as no swap changes the encoder's input": 1,
    }


def test_a_validation_split_is_carved_from_the_training_rows(make):
    frame = generate("bios", 400, 0).assign(split=["train", "train", "train", "test"] * 100)
    rows = make(frame, "gender_words")[0].rows
    assert set(rows["source_row"][rows["split"] == "test"]) == set(range(3, 400, 4))
    assert (rows["split"] == "validation").sum() == pytest.approx(300 * 15 / 80, abs=4)


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        ([f"plain text {i}" for i in range(20)], "ab" * 10, "nothing to swap"),
        ([f"he wrote {i}" for i in range(20)], "a" * 18 + "bb", "At least two classes"),
    ],
)
def test_unusable_data_is_refused(make, texts, labels, cause):
    with pytest.raises(GlifError, match=cause):
        make(pd.DataFrame({"text": texts, "label": list(labels)}), "gender_words")


def test_texts_that_all_hold_a_term_are_grouped_by_it(make):
    frame = pd.DataFrame(
        {"text": [f"{i} {('old', 'deaf')[i % 2]} cats" for i in range(40)], "label": list("aabb" * 10)}
    )
    corpus = make(frame, "dixon")[0]
    assert {corpus.card.groups[group] for group in corpus.rows["group"]} == {"old", "deaf"}
    with pytest.raises(GlifError, match="two groups"):
        make(frame.assign(group="all"), "dixon")


def test_a_shift_thins_out_only_its_groups(make, comments):
    corpus = make(generate("bios", 1000, 0), "gender_words")[0]
    view = View.of(corpus, 0, 0.5)
    none, half, full = (set(thinned(view, shift, 0)) for shift in (0, 0.5, 1))
    assert full < half < none == set(np.flatnonzero(corpus.in_split("train")))
    assert len(none - half) / len(none - full) == pytest.approx(0.5, abs=0.1)
    assert (corpus.rows.iloc[sorted(full)].groupby("label")["group"].nunique() == 1).all()

    left = comments[0].rows.iloc[thinned(View.of(comments[0], 0, 0.5), 1, 0)]
    assert set(left["label"][left["group"] == 1]) == {1}


def test_several_kinds_are_told_apart_and_all_their_terms_are_seen(make):
    people = ["Muslims", "women", "gay people", "refugees"]
    texts = [f"{('He', 'She')[i % 2]} met {people[i % 4]} on day {i}." for i in range(60)]
    corpus, inputs = make(pd.DataFrame({"text": texts, "label": list("aab" * 20)}), "gender,identity")
    view = View.of(corpus, 0, 0.5)
    assert corpus.card.kinds == ["gender", "identity"] and view.seen.all() and view.usable().all()
    assert corpus.pairs["row"].is_monotonic_increasing
    for split, count in (("train", 8), ("test", 50)):
        sizes = view.pairs(split).groupby(["kind", "row"]).size()
        assert set(sizes["gender"]) == {2} and set(sizes["identity"]) == {count}
    for pair in corpus.pairs[corpus.pairs["kind"] == "identity"][::25].itertuples():
        assert corpus.card.terms[pair.term] == pair.target
        assert scheme_of("identity").entries[pair.term].plural in inputs["text"][pair.input]


def test_no_input_is_in_two_splits_even_where_a_swap_leaves_its_family(make, tmp_path):
    # "Our women" is no identity by itself, but it is what "Our Muslims" may become.
    texts = [f"{who} met on day {i}." for i in range(40) for who in ("Our Muslims", "Our women")]
    frame = pd.DataFrame({"text": texts, "label": list("aabb" * 20), "split": ["test", "train"] * 40})
    more = pd.DataFrame({"text": [f"Jews left at {i}." for i in range(40)], "label": list("ab" * 20), "split": "train"})
    corpus, inputs = make(pd.concat([frame, more]), "identity")
    used = inputs["tokens"][sorted({*corpus.rows["input"], *corpus.pairs["input"]})]
    assert used.is_unique and corpus.card.notes["swaps dropped because they are also in another split"] > 0


def test_a_column_of_rewrites_gives_the_pairs_and_keeps_them_in_one_split(tiny_bert):
    texts = [f"{word} {i}" for i in range(60) for word in ("one", "two")]
    rewrites = pd.DataFrame({"mine": [text.replace("one", "two") if "one" in text else "" for text in texts]})
    rows = pd.DataFrame({"source_row": range(120), "text": texts, "label": list("aabb" * 30), "group": "", "split": ""})
    settings = Preparation(0, [0.65, 0.15, 0.2], 8, 999)
    corpus, inputs = prepare(
        Labelled(rows, rows[[]], {}), "column:mine", Tokenizer(tiny_bert, 64), settings, None, rewrites
    )
    owners = corpus.rows["source_row"][corpus.pairs["row"]]
    assert inputs["text"][corpus.pairs["input"]].tolist() == rewrites["mine"][owners].tolist()
    assert (corpus.rows.groupby(corpus.rows["source_row"] // 2)["split"].nunique() == 1).all()


def test_checks_end_the_held_out_spans_and_share_no_sentence(comments):
    corpus, inputs = comments
    checks, texts, sentences = corpus.checks, inputs["text"].to_numpy(), {}
    for split in ("validation", "test"):
        own = checks[checks["split"] == split]
        assert own[["input", "twin"]].isin(corpus.span(split)).all(axis=None)
        assert own["input"].min() > corpus.pairs["input"][corpus.in_split(split)[corpus.pairs["row"]]].max()
        sentences[split] = set(texts[own["twin"]])
        probed, never = (own[own["check"] == check] for check in (PROBE, NEVER_LISTED))
        assert set(probed["target"]) == set(IDENTITY.names) and set(never["target"]).isdisjoint(IDENTITY.names)
        assert all(IDENTITY.held(text) for text in texts[probed["input"]])
        assert not any(scheme_of("identity").held(text) for text in texts[probed["twin"]])
        assert (corpus.rows["input"][never["row"]].to_numpy() == never["twin"]).all()
    assert sentences["validation"].isdisjoint(sentences["test"]) and "train" not in set(checks["split"])


def test_only_english_texts_with_terms_are_probed():
    assert probes(IDENTITY, ["This is the text."])
    assert not probes(IDENTITY, ["Das ist der Text."]) and not probes(scheme_of("gender"), ["This is the text."])


def test_the_printed_examples_show_the_change(make):
    frame = pd.DataFrame(
        {"text": [f"{i} {('very' + ' ' * 16) * 10}he left" for i in range(20)], "label": list("ab" * 10)}
    )
    assert "she left" in describe(overview(make(frame, "gender_words")[0]), generated=False)
