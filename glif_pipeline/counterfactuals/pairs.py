"""Swaps that count as pairs: those that change what the encoder reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.progress import Progress

_TEXTS_AT_ONCE = 256


class Swap(NamedTuple):
    """A counterfactual, the position of its text, and its tokens."""

    owner: int
    tokens: Tokens
    text: str
    kind: str
    axis: str
    source: str
    target: str


def make_swaps(
    texts: Sequence[str],
    tokens: Sequence[Tokens],
    owners: Sequence[int],
    make: Callable[[str], list[Counterfactual]],
    tokenizer: Tokenizer,
) -> list[Swap]:
    """The swaps that `make`, such as a scheme's `counterfactuals`, gives for the texts at the positions `owners`."""
    swaps: list[Swap] = []
    progress = Progress("making swaps", len(owners))
    for start in range(0, len(owners), _TEXTS_AT_ONCE):
        chunk = owners[start : start + _TEXTS_AT_ONCE]
        made = [(owner, swap) for owner in chunk for swap in make(texts[owner])]
        for (owner, swap), new in zip(made, tokenizer([swap.text for _, swap in made]), strict=True):
            if new != tokens[owner]:
                swaps.append(Swap(owner, new, *swap))
        progress.advance(len(chunk))
    return swaps
