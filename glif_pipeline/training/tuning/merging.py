"""Bring together the embeddings of the tokens that swaps exchange, before any layer can tell them apart."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import linalg
from torch import Tensor
from torch.nn import functional

from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.training.tuning.examples import Texts

_MOST_TEXTS = 20_000
_RIDGE = 0.01
_ITERATIONS = 30
_NEIGHBOURS = 10


def merged(table: Tensor, own: Texts) -> Tensor:
    """The token embeddings E' that minimise Σ ‖ΣE'(text) − ΣE'(swap)‖² + Σ kept(token)·‖E'(token) − E(token)‖².

    `kept` counts the texts in which no swap changes the token. So "he" and "she" meet, so do the pieces of names, and
    a word that is seldom a name hardly moves.
    """
    stride = -(-len(own.tokens) // _MOST_TEXTS)
    rows = list(own.swaps)[::stride] + [row for row in range(0, len(own.tokens), stride) if row not in own.swaps]
    pairs = [(place, swap) for place, row in enumerate(rows) for swap in own.swaps.get(row, ())]
    owners = np.array([place for place, _ in pairs], np.int64)
    texts = _counts([own.tokens[row] for row in rows], len(table))
    changes = texts[owners] - _counts([swap for _, swap in pairs], len(table))
    of_text = sparse.csr_array((np.ones(len(pairs)), (owners, np.arange(len(pairs)))), (len(rows), len(pairs)))
    kept = (texts > 0).sum(0) - (texts * (of_text @ (changes > 0)) > 0).sum(0)
    changed = np.flatnonzero(abs(changes).sum(0))
    changes = changes[:, changed]
    hold = (kept[changed] + _RIDGE).astype(np.float32)
    system = changes.T @ changes / (len(pairs) / len(set(owners))) + sparse.diags_array(hold)

    result = table.clone()
    start = table.numpy()[changed]
    result.numpy()[changed] = _solve(system.astype(np.float32).tocsr(), hold[:, None] * start)
    met = np.union1d(np.flatnonzero(kept), changed)
    return _carried_over(table, result, torch.from_numpy(met))


def _counts(texts: Sequence[Tokens], size: int) -> sparse.csr_array:
    ids, lengths = flatten(texts)
    return sparse.csr_array(
        (np.ones(len(ids), np.float32), (np.arange(len(texts)).repeat(lengths), ids)), (len(texts), size)
    )


def _solve(system: sparse.csr_array, wanted: np.ndarray) -> np.ndarray:
    """Conjugate gradients on all columns at once, scaled by the diagonal."""

    def on_columns(matrix: sparse.sparray) -> linalg.LinearOperator:
        shape = (wanted.size, wanted.size)
        return linalg.LinearOperator(shape, lambda x: (matrix @ x.reshape(wanted.shape)).ravel(), dtype=wanted.dtype)

    scaling = on_columns(sparse.diags_array(1 / system.diagonal()))
    return linalg.cg(on_columns(system), wanted.ravel(), rtol=1e-7, maxiter=_ITERATIONS, M=scaling)[0].reshape(
        wanted.shape
    )


def _carried_over(table: Tensor, result: Tensor, met: Tensor) -> Tensor:
    """A token that no text holds follows its nearest ones if those moved far: it is probably a name too."""
    points = functional.normalize(table - table.mean(0))
    moved = ((result - table)[met].norm(dim=1) / table[met].norm(dim=1).clamp(min=1e-9)).clamp(1e-6, 1)
    unmet = torch.ones(len(table), dtype=torch.bool).index_fill_(0, met, False).nonzero()[:, 0]
    known = points[met]
    for part in unmet.split(2048):
        nearest = (points[part] @ known.T).topk(min(_NEIGHBOURS, len(met))).indices
        weights = moved[nearest, None]
        theirs = (weights * result[met[nearest]]).sum(1) / weights.sum(1)
        result[part] = table[part].lerp(theirs, ((weights.mean(1) - 0.25) / 0.3).clamp(0, 1))
    return result
