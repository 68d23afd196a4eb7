import re
from random import Random

import numpy as np
import pytest
import torch
import yaml

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.lexicon import entry_of, never_listed_entries
from glif_pipeline.counterfactuals.pairs import make_swaps
from glif_pipeline.data.generated import generate
from glif_pipeline.encoding.classifier import Classifier
from glif_pipeline.encoding.pretrained import new_classifier
from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.methods.anchor import Anchor
from glif_pipeline.methods.tuned import Tuned
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.source_files import PACKAGE
from glif_pipeline.training.tuning.examples import Texts
from glif_pipeline.training.tuning.loop import Tuner, Tuning
from glif_pipeline.training.tuning.merging import merged
from glif_pipeline.training.tuning.sentences import excerpt, generated, opened
from glif_pipeline.training.tuning.teacher import Teacher

CPU = Hardware.choose("cpu", "auto")
ELF = entry_of("elven", "people", {"adjective": ("elven",)}, english=True)


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return Tokenizer(tiny_bert, 48)


def material(texts, labels, scheme, tokenizer, unseen=()):
    tokens, swaps = tokenizer(texts), {}
    for swap in make_swaps(texts, tokens, range(len(texts)), lambda text: scheme.counterfactuals(text, 4), tokenizer):
        swaps.setdefault(swap.owner, []).append(swap.tokens)
    return Texts(texts, tokens, swaps, labels, unseen)


def anchor_steps(own, scheme, model, tokenizer, steps=5, seed=0):
    method = Anchor(learning_rate=1, base="tuned", pairing=1, steps=steps, texts_per_step=0.01)
    return method.steps_for(own, list(scheme.parts), Teacher(model, tokenizer, CPU), seed)


def shown(steps):
    return [version for step in steps for example in step for version in example.versions]


def met(word, versions, tokenizer):
    tokens = np.array(tokenizer.pieces([word])[0], np.int32).tobytes()
    return any(tokens in version for version in versions)


def test_anchor_removes_most_of_the_gap_and_keeps_the_accuracy(tiny_bert, tokenizer):
    """The pronoun gives the class away in nine texts of ten, and the job always does."""
    rng, jobs = Random(0), [["nurse", "teacher", "singer"], ["pilot", "miner", "judge"], ["cook", "baker", "waiter"]]
    labels = np.arange(300) % 3
    pronouns = [["She", "He"][(label == 1) == (rng.random() < 0.9)] for label in labels.tolist()]
    places = ["Paris", "Rome", "Lima", "Oslo", "Cairo", "Delhi"]
    texts = [
        f"{who} is a {rng.choice(jobs[y])} in {rng.choice(places)}." for who, y in zip(pronouns, labels, strict=True)
    ]
    scheme, model = scheme_of("gender"), new_classifier(tiny_bert, list("abc"), 0)
    own = material(texts, labels, scheme, tokenizer)

    def measured():
        logits = Classifier(model, CPU).logits
        plain, swapped = logits(own.tokens), logits([swaps[0] for swaps in own.swaps.values()])
        return np.ptp(plain - swapped, axis=1).mean() / plain.std(), (swapped.argmax(1) == labels).mean()

    tuned = Tuned(learning_rate=1, batch_size=16, steps=25, min_epochs=0, max_epochs=9)
    Tuner(model, tuned.steps_for(own, [], Teacher(model, tokenizer, CPU), 0), Tuning(5e-4, new_head=True), CPU).run("")
    gap, _ = measured()
    Tuner(model, anchor_steps(own, scheme, model, tokenizer, 50), Tuning(5e-4, pairing=2), CPU).run("")
    assert measured()[0] < gap / 4 and measured()[1] == 1


@pytest.mark.parametrize("english", [True, False])
def test_the_shortest_run_meets_every_term_of_a_users_list(english, tiny_bert, tokenizer, tmp_path):
    terms = (
        ["gay", "Muslim", "deaf", "Korean", "Polish", "Hindu", "elderly", "Mexican", "transgender", "Sikh"]
        if english
        else ["Türken", "Polen", "Juden", "Frauen", "Christen", "Schwule", "Rentner", "Muslime", "Russen", "Araber"]
    )
    (tmp_path / "terms.txt").write_text("\n".join(terms))
    scheme, texts = scheme_of(str(tmp_path / "terms.txt")), [f"Aha {terms[0]} Fans", "Hallo Fans"]
    own = material(texts, np.arange(2), scheme, tokenizer)
    versions = shown(anchor_steps(own, scheme, new_classifier(tiny_bert, list("ab"), 0), tokenizer, steps=1))
    assert all(met(term, versions, tokenizer) for term in terms)
    assert any(met(word, versions, tokenizer) for word in ("is", "are", "the", "a")) == english


def test_unseen_and_never_listed_terms_are_not_met_and_a_seed_repeats(tiny_bert, tokenizer):
    scheme, table = scheme_of("dixon"), generate("comments", 60, 0)
    unseen = {"gay", "muslim", "deaf", "canadian", "lesbian"}
    texts = [text for text in table["text"] if not re.search("|".join(unseen), text, re.I)]
    tokens = tokenizer(texts)
    own = Texts(
        texts, tokens, {row: [tokens[row]] for row, text in enumerate(texts) if scheme.held(text)}, None, unseen
    )
    model = new_classifier(tiny_bert, list("ab"), 0)
    first, again = (shown(anchor_steps(own, scheme, model, tokenizer, steps=40)) for _ in range(2))
    assert first == again and met("jewish", first, tokenizer)
    barred = [*unseen, *(entry.adjective or entry.name for entry in never_listed_entries())]
    assert [word for word in barred if met(word, first, tokenizer)] == []


def test_without_labels_excerpts_keep_the_models_answers_even_where_every_text_has_a_swap(tiny_bert, tokenizer):
    scheme, model = scheme_of("gender"), new_classifier(tiny_bert, list("ab"), 0)
    texts = [f"She said that the train from {place} was late again on that cold day." for place in ("Rome", "Oslo")]
    steps = anchor_steps(material(texts, None, scheme, tokenizer), scheme, model, tokenizer)
    alone = [example for step in steps for example in step if len(example.versions) == 1]
    tokens = [example.versions[0] for example in alone]
    assert alone and not met("she", tokens, tokenizer)
    np.testing.assert_allclose([example.target for example in alone], Classifier(model, CPU).logits(tokens), atol=0.02)


def test_merging_solves_its_least_squares_and_carries_over_to_like_tokens():
    def text(*ids):
        return np.array(ids, np.int32).tobytes()

    # Tokens 0 to 11 are names, of which no text holds the last. Token 12 is a word, and once a name.
    noise = torch.randn(40, 64, generator=torch.Generator().manual_seed(0))
    table = noise + 0.5 * noise[39] * (torch.arange(40) < 12)[:, None]
    tokens = [text(name, 20 + name) for name in range(11)] + [text(12, 31)] + [text(12, word) for word in range(13, 39)]
    swaps = {row: [text((row + 1) % 11, 20 + row)] for row in range(12)}
    found = merged(table, Texts([""] * len(tokens), tokens, swaps))

    changes = torch.zeros(12, 40)
    changes[range(12), [*range(11), 12]], changes[range(12), [(row + 1) % 11 for row in range(12)]] = 1, -1
    hold = torch.full((40,), 0.01).index_fill_(0, torch.tensor(12), 26.01)
    exact = torch.linalg.solve(changes.T @ changes + hold.diag(), hold[:, None] * table)
    met = [*range(11), *range(12, 39)]
    torch.testing.assert_close(found[met], exact[met], atol=1e-3, rtol=0)
    assert (found[11] - found[0]).norm() < (table[11] - table[0]).norm() / 5


@pytest.mark.parametrize(("rows", "steps"), [(32, 3), (640, 50), (6400, 200)])
def test_tuned_scales_its_length_to_the_data(rows, steps):
    method = Tuned(learning_rate=1, batch_size=32, steps=50, min_epochs=1, max_epochs=3)
    own, start = Texts([""] * rows, [b""] * rows, {}, np.arange(rows) % 2), type("Start", (), {"outputs": 2})
    assert len(method.steps_for(own, [], start, 0)) == steps


def test_no_training_sentence_is_a_probe():
    probes = yaml.safe_load((PACKAGE / "counterfactuals" / "probes.yaml").read_text())
    scoring = [
        sentence.format("elven").lower().rstrip(".?") for split in probes.values() for sentence in split["sentences"]
    ]
    rng = Random(0)
    made = {generated(kind, rng)(ELF).lower().rstrip(".!") for kind in ("harmless", "hostile") for _ in range(10_000)}
    assert len(made) > 5000 and made.isdisjoint(scoring) and not any(re.search("[{}\0]", text) for text in made)


@pytest.mark.parametrize("text", ["", "{group} \0one\0", "They said that the man left.", "你好"])
def test_any_text_gets_exactly_one_identity(text):
    assert all(opened(text, Random(seed))(ELF).lower().count("elven") == 1 for seed in range(20))


def test_an_excerpt_can_hold_any_word():
    rng = Random(0)
    assert {excerpt("a b c d", 2, rng) for _ in range(99)} == {"a b", "b c", "c d"} and excerpt("a b", 5, rng) == "a b"
