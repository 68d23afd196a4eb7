"""The words of an encoder's vocabulary that lie near a list of terms."""

from collections import Counter
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from glif_pipeline.encoding.tokenizer import Tokenizer
from glif_pipeline.veil.rewrite import WORD

_MIN_LETTERS = 3
_VOTERS = 5  # What is near one term alone more often shares its topic than its kind.
_RIDGE = 0.1  # Of the mean variance, when whitening.
_COMMON = 0.005  # A word in this share of the texts must rank twice as near as a rare one.
_MAX_HANDICAP = 5
_SAMPLE = 20_000


def whole_words(tokenizer: Tokenizer) -> dict[str, int]:
    """Each word that the tokenizer keeps as one token after a space, with that token's id."""
    spelt = enumerate(map(str.strip, tokenizer.spellings()))
    words = [(word, token) for token, word in spelt if word.isalpha() and len(word) >= _MIN_LETTERS]
    again = tokenizer.pieces([word for word, _ in words])
    return {word: token for (word, token), found in zip(words, again, strict=True) if found == [token]}


def best_spelling(term: str, tokenizer: Tokenizer) -> list[int]:
    """The term's tokens, with each word in the casing that the vocabulary knows best: `Muslim`, `LGBT`, `gay`.

    That is the one of fewest pieces, and then of the lowest ids, which go to the more common tokens.
    """
    ids: list[int] = []
    for word in term.split():
        casings = tokenizer.pieces([word.lower(), word.title(), word.upper()])
        ids += min(casings, key=lambda pieces: (len(pieces), sum(pieces)))
    return ids


def by_nearness(terms: Sequence[str], tokenizer: Tokenizer, table: Tensor) -> list[str]:
    """The vocabulary in lower case, nearest first, by cosines between whitened token embeddings."""
    return next(rankings([terms], tokenizer, table))


def rankings(lists: Sequence[Sequence[str]], tokenizer: Tokenizer, table: Tensor) -> Iterator[list[str]]:
    """`by_nearness` for each of several lists."""
    words = whole_words(tokenizer)
    names, points = [word.lower() for word in words], table[list(words.values())]
    variances, directions = torch.linalg.eigh(points.T.cov())
    centre, whiten = points.mean(0), directions * (variances + _RIDGE * variances.mean()).rsqrt()
    points = functional.normalize((points - centre) @ whiten)
    for terms in lists:
        spelt = [best_spelling(term, tokenizer) for term in terms]
        anchors = torch.stack([table[ids].mean(0) for ids in spelt if ids])
        cosines = points @ functional.normalize((anchors - centre) @ whiten).T
        scores = cosines.topk(min(_VOTERS, len(anchors))).values.mean(1) + cosines.mean(1)
        yield list(dict.fromkeys(names[i] for i in scores.argsort(descending=True, stable=True).tolist()))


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
