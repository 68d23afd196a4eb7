"""Learn a method's veil on one view of a corpus, and encode the inputs that it changes."""

from collections.abc import Sequence

import numpy as np

from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import rewrite_columns
from glif_pipeline.data.corpus import SPLITS, Corpus, View
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.veil.rewrite import Veil, Vocabulary

_VOCABULARY_PAIRS = 4096


def vocabulary_of(view: View, rows: np.ndarray, texts: Sequence[str], encoder: Encoder) -> Vocabulary:
    card, inputs = view.corpus.card, view.corpus.rows["input"].to_numpy()
    pairs = view.pairs("train")
    pairs = pairs[pairs["row"].isin(rows)]
    pairs = pairs.iloc[:: len(pairs) // _VOCABULARY_PAIRS + 1]
    return Vocabulary(
        known=_known_words(view),
        terms=bool(card.terms),
        complete=bool(view.seen.all()),
        texts=[texts[number] for number in inputs[rows]],
        pairs=[(texts[a], texts[b]) for a, b in zip(inputs[pairs["row"]], pairs["input"], strict=True)],
        encoder=encoder,
    )


def _known_words(view: View) -> list[str]:
    """The listed words of every kind, less those of the seed's unseen terms."""
    card = view.corpus.card
    listed = [part for part in card.swap if not rewrite_columns([part])]
    if not listed:
        raise GlifError("This method hides listed words, and a column of rewrites lists none. Choose another method.")
    scheme, unseen = scheme_of(listed), set(card.terms) - set(view.training_terms)
    return scheme.words(index for index, name in enumerate(scheme.names) if name not in unseen)


def encode_veiled(
    veil: Veil, corpus: Corpus, texts: Sequence[str], tokens: Sequence[Tokens], encoder: Encoder
) -> tuple[np.ndarray, np.ndarray]:
    """New features [changed, width], and each input's row in them: -1 where its plain features hold."""
    encoder, places = veil.encoder(encoder), np.full(len(texts), -1, np.int32)
    parts: list[np.ndarray] = []
    # Split by split, so that a test text cannot touch a training text's features even through rounding.
    for split in SPLITS:
        inputs = corpus.span(split)
        if split == "train" and not veil.directions:
            # A veil of words makes a text equal to its swaps, which would leave nothing to learn from.
            # A bare swap shows what a word does when it slips through.
            inputs = inputs[np.isin(inputs, corpus.rows["input"])]
        veiled = {number: new for number in inputs if (new := veil(texts[number])) != texts[number]}
        read = dict(zip(veiled, encoder.tokenizer(list(veiled.values())), strict=True))
        rows: dict[Tokens, int] = {}
        start = sum(map(len, parts))
        for number in inputs:
            if (new_tokens := read.get(number, tokens[number])) != tokens[number] or veil.directions:
                places[number] = start + rows.setdefault(new_tokens, len(rows))
        parts.append(encoder.encode_tokens(list(rows)))
    return np.concatenate(parts), places
