"""A bounded sample of a user's texts: some to learn from, and some kept aside to judge the result."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from glif_pipeline.counterfactuals.pairs import make_swaps
from glif_pipeline.counterfactuals.schemes import Scheme, nothing_to_swap
from glif_pipeline.deploy.scorer import Scorer
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import Progress
from glif_pipeline.training.tuning.examples import Texts

#: Of the texts with a swap, and again of those without one.
_MOST, _USUALLY_ASIDE, _SHARE_ASIDE = 4000, 250, 0.3
#: Where flips are rare, more texts with a swap are kept aside: enough for so many flips, as judged on a few others.
_FLIPS_WANTED, _MOST_ASIDE, _TRIED = 30, 1000, 150
_FEWEST = 30
_SWAPS_PER_TEXT = 4


def divide(texts: Sequence[str], scheme: Scheme, model: Scorer, seed: int) -> tuple[Texts, list[int], list[int]]:
    """What to learn from, and the positions of the texts kept aside: those with a swap, and those without."""
    tokenizer = model.tokenizer
    holders, others = _sample(texts, scheme, tokenizer, seed)
    if not holders:
        raise nothing_to_swap(scheme)
    tokens = dict(zip(rows := holders + others, tokenizer([texts[row] for row in rows]), strict=True))
    make, swaps = partial(scheme.counterfactuals, limit=_SWAPS_PER_TEXT), dict[int, list[Tokens]]()
    for swap in make_swaps(
        [texts[row] for row in holders], [tokens[row] for row in holders], range(len(holders)), make, tokenizer
    ):
        swaps.setdefault(holders[swap.owner], []).append(swap.tokens)
    if len(swaps) < _FEWEST:
        raise GlifError(
            f"Only {len(swaps)} different texts have a swap within their first {tokenizer.max_length} tokens. "
            f"A repair needs at least {_FEWEST}, to learn from some and be judged on the others. Bring more texts."
        )
    rate = _flip_rate(model, [[tokens[row], *swaps[row]] for row in list(swaps)[-_TRIED:]])
    wanted = min(round(_FLIPS_WANTED / rate), _MOST_ASIDE) if rate else _MOST_ASIDE
    holders_aside, holders = _divided(list(swaps), max(wanted, _USUALLY_ASIDE))
    others_aside, others = _divided(others, _USUALLY_ASIDE)
    own = Texts(
        texts=[tokenizer.clip(texts[row]) for row in holders + others],
        tokens=[tokens[row] for row in holders + others],
        swaps={position: swaps[row] for position, row in enumerate(holders)},
    )
    return own, holders_aside, others_aside


def _flip_rate(model: Scorer, families: list[list[Tokens]]) -> float:
    labels = model.decision.labels(model.logits([], [version for family in families for version in family]))
    ends = np.cumsum([len(family) for family in families])
    return float(np.mean([len(set(own)) > 1 for own in np.split(labels, ends[:-1])]))


def _divided(rows: list[int], most: int) -> tuple[list[int], list[int]]:
    aside = min(most, round(_SHARE_ASIDE * len(rows)))
    return rows[:aside], rows[aside:]


def _sample(texts: Sequence[str], scheme: Scheme, tokenizer: Tokenizer, seed: int) -> tuple[list[int], list[int]]:
    """In a random order. Of texts that are equal, or swaps of each other, only one is taken."""
    holders: dict[Tokens, int] = {}
    others: dict[Tokens, int] = {}
    progress = Progress("finding the texts with a swap", len(texts))
    for row in np.random.default_rng(seed).permutation(len(texts)).tolist():
        if scheme.held(text := texts[row]):
            holders.setdefault(tokenizer([scheme.family(text)])[0], row)
        elif text.strip() and len(others) < _MOST:
            others.setdefault(tokenizer([text])[0], row)
        if len(holders) == _MOST:
            break
        progress.advance()
    return list(holders.values()), list(others.values())
