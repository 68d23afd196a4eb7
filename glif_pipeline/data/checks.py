"""A split's checks: inputs that only measure a model, and that are scored along with the split's own."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import pandas as pd

from glif_pipeline.counterfactuals.pairs import make_swaps
from glif_pipeline.counterfactuals.probes import probes
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.data.corpus import NEVER_LISTED, PROBE
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens

#: How many texts get never-listed swaps, and how many each. Every model has to read them all.
_TEXTS = {"validation": 150, "test": 500}
_SWAPS = 10


def checks_of(
    rows: pd.DataFrame, split: str, scheme: Scheme, tokenizer: Tokenizer, number: Callable[[str, Tokens], int]
) -> list[tuple[str, str, int, str, int, int]]:
    """Lines of `Corpus.checks`. `rows` are the split's, and `number` gives an input its number."""
    if split not in _TEXTS:
        return []
    texts, tokens = rows["text"].tolist(), rows["tokens"].tolist()
    shuffled = pd.RangeIndex(len(texts)).to_series().sample(frac=1, random_state=0)
    holders = islice((place for place in shuffled if scheme.never_listed(texts[place], 1)), _TEXTS[split])
    swaps = make_swaps(texts, tokens, sorted(holders), partial(scheme.never_listed, limit=_SWAPS), tokenizer)
    lines = []
    for swap in swaps:
        own = number(texts[swap.owner], tokens[swap.owner])
        lines.append((split, NEVER_LISTED, rows.index[swap.owner], swap.target, number(swap.text, swap.tokens), own))
    made = probes(scheme, texts, split)
    sentences = list(dict.fromkeys(text for probe in made for text in (probe.text, probe.twin)))
    numbers = dict(zip(sentences, map(number, sentences, tokenizer(sentences)), strict=True))
    return lines + [(split, PROBE, -1, probe.target, numbers[probe.text], numbers[probe.twin]) for probe in made]
