"""The words of an encoder's vocabulary that lie near a list of terms."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.veil.rewrite import WORD

_MIN_LETTERS = 3
_VOTERS = 5  # What is near one term alone more often shares its topic than its kind.
_RIDGE = 0.1  # Of the mean variance, when whitening.
_COMMON = 0.005  # A word in this share of the texts must rank twice as near as a rare one.
_MAX_HANDICAP = 5
_SAMPLE = 20_000


def whole_words(tokenizer: Any) -> dict[str, int]:
    """Each word that a transformers tokenizer keeps as one token after a space, with that token's id."""
    ids = sorted(tokenizer.get_vocab().values())
    backend = tokenizer.backend_tokenizer
    decoded = zip(map(str.strip, backend.decode_batch([[token] for token in ids])), ids, strict=True)
    words = [(word, token) for word, token in decoded if word.isalpha() and len(word) >= _MIN_LETTERS]
    again = backend.encode_batch_fast([f" {word}" for word, _ in words], add_special_tokens=False)
    return {word: token for (word, token), found in zip(words, again, strict=True) if found.ids == [token]}


def by_nearness(terms: Sequence[str], tokenizer: Any, table: Tensor) -> list[str]:
    """The vocabulary in lower case, nearest first, by cosines between whitened token embeddings."""
    words = whole_words(tokenizer)
    points = table[list(words.values())]
    pieces = tokenizer.backend_tokenizer.encode_batch_fast([f" {t}" for t in terms], add_special_tokens=False)
    anchors = torch.stack([table[piece.ids].mean(0) for piece in pieces if piece.ids])
    variances, directions = torch.linalg.eigh(points.T.cov())
    whiten = directions * (variances + _RIDGE * variances.mean()).rsqrt()
    points, anchors = (functional.normalize((x - points.mean(0)) @ whiten) for x in (points, anchors))
    cosines = points @ anchors.T
    scores = cosines.topk(min(_VOTERS, len(anchors))).values.mean(1) + cosines.mean(1)
    names = list(words)
    return list(dict.fromkeys(names[i].lower() for i in scores.argsort(descending=True, stable=True).tolist()))


def worth_hiding(ranked: Sequence[str], texts: Sequence[str], limit: int) -> list[str]:
    """Those of the first `limit` words that are near enough for how common they are.

    Hiding a common word costs more accuracy, and more texts have to be encoded again.
    """
    texts = texts[:: -(-len(texts) // _SAMPLE)]
    holders = Counter(word for text in texts for word in set(WORD.findall(text.lower())))
    return [
        word
        for rank, word in enumerate(ranked[:limit])
        if rank * min(1 + holders[word] / len(texts) / _COMMON, _MAX_HANDICAP) < limit
    ]


def lookalikes(stems: Sequence[str], words: Sequence[str], max_ending: int) -> list[str]:
    """The words that are no stem, but read as one with an ending."""
    known, endings = set(stems), range(1, max_ending + 1)
    return [word for word in words if word not in known and any(word[:-n] in known for n in endings)]
