"""Swaps that count as pairs: those that change what the encoder reads."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.progress import Progress


class Swap(NamedTuple):
    owner: int
    term: int
    text: str
    tokens: Tokens


def make_swaps(
    texts: Sequence[str],
    tokens: Sequence[Tokens],
    wanted: Mapping[int, Iterable[int]],
    scheme: Scheme,
    tokenizer: Tokenizer,
) -> list[Swap]:
    """`wanted` maps a text's position to the targets to put into it."""
    swaps: list[Swap] = []
    progress = Progress("making swaps", len(wanted))
    remaining = iter(wanted.items())
    while chunk := list(islice(remaining, 256)):
        made = [
            (owner, int(term), text)
            for owner, targets in chunk
            for term, text in zip(targets, scheme.swaps(texts[owner], targets), strict=True)
        ]
        for (owner, term, text), new in zip(made, tokenizer([text for *_, text in made]), strict=True):
            if new != tokens[owner]:
                swaps.append(Swap(owner, term, text, new))
        progress.advance(len(chunk))
    return swaps
