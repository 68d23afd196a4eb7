"""From labelled texts to a corpus: splits, groups and counterfactual pairs."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.pairs import Swap, make_swaps
from glif_pipeline.counterfactuals.schemes import Scheme, TermSwap
from glif_pipeline.counterfactuals.word_lists import SwapSpec, scheme_of
from glif_pipeline.data.corpus import SPLITS, Corpus
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.splits import drop, split
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.errors import GlifError


@dataclass(frozen=True)
class Preparation:
    seed: int
    shares: list[float]
    swaps_per_text: int
    max_swaps: int


def prepare(
    labelled: Labelled, swap: SwapSpec, tokenizer: Tokenizer, settings: Preparation, sample: int | None = None
) -> tuple[Corpus, pd.DataFrame]:
    """The corpus, and its distinct inputs (text, tokens) in the order of their numbers."""
    scheme, notes, rows = scheme_of(swap), Counter(labelled.notes), labelled.rows
    if sample is not None and sample < len(rows):
        chosen = rows.sample(sample, random_state=settings.seed).index
        rows = drop(rows, pd.Series(~rows.index.isin(chosen), rows.index), "rows left out by sampling", notes)
    rows = split(_read_texts(rows, scheme, tokenizer), settings.shares, settings.seed, notes)
    annotations = labelled.annotations.loc[rows.index].reset_index(drop=True)
    rows = rows.reset_index(drop=True)

    inputs: list[tuple[str, Tokens]] = []
    numbers: list[int] = []
    pairs, spans, examples = [], {}, []
    for index, name in enumerate(SPLITS):
        part = rows[rows["split"] == name]
        swaps = _swaps_of(part, name, scheme, tokenizer, settings, np.random.default_rng([settings.seed, index]), notes)
        known: dict[Tokens, int] = {}

        def number(text: str, tokens: Tokens, known: dict[Tokens, int] = known) -> int:
            if tokens not in known:
                known[tokens] = len(inputs)
                inputs.append((text, tokens))
            return known[tokens]

        start = len(inputs)
        numbers += map(number, part["text"], part["tokens"])
        pairs += [(part.index[swap.owner], swap.term, number(swap.text, swap.tokens)) for swap in swaps]
        spans[name] = [start, len(inputs)]
        if name == "train":
            shown = {swap.owner: swap for swap in swaps[:400]}.values()
            examples = sorted(([part["text"].iloc[s.owner], s.text] for s in shown), key=lambda e: len(e[0]))[:3]

    terms = list(scheme.names) if isinstance(scheme, TermSwap) else []
    labels, classes = _codes(rows["label"])
    groups, group_names = _groups(rows, scheme)
    mentions = [(row, term) for row, held in enumerate(rows["held"]) for term in held if terms]
    card = {"classes": classes, "groups": group_names, "terms": terms, "swap": swap, "spans": spans}
    corpus = Corpus(
        rows[["source_row", "split"]].assign(label=labels, group=groups, input=numbers),
        pd.DataFrame(pairs, columns=["row", "term", "input"], dtype="int64"),
        pd.DataFrame(mentions, columns=["row", "term"], dtype="int64"),
        annotations,
        card | {"notes": dict(notes), "examples": examples},
    )
    return corpus, pd.DataFrame(inputs, columns=["text", "tokens"])


def _read_texts(rows: pd.DataFrame, scheme: Scheme, tokenizer: Tokenizer) -> pd.DataFrame:
    texts = [tokenizer.clip(text) for text in rows["text"]]
    held = [scheme.held(text) for text in texts]
    if not any(held):
        raise GlifError(
            f"There is nothing to swap: no text holds a listed word ({', '.join(scheme.words(range(2))[:4])}, ...). "
            "Check the text column, or choose another swap: gender, identity or a word list."
        )
    tokens = tokenizer(texts)
    families = iter(tokenizer([scheme.family(text) for text, found in zip(texts, held, strict=True) if found]))
    family = [next(families) if found else own for own, found in zip(tokens, held, strict=True)]
    return rows.assign(text=pd.Series(texts, rows.index, object), held=held, tokens=tokens, family=family)


def _swaps_of(
    part: pd.DataFrame,
    name: str,
    scheme: Scheme,
    tokenizer: Tokenizer,
    settings: Preparation,
    rng: np.random.Generator,
    notes: Counter[str],
) -> list[Swap]:
    per_text = len(scheme.targets) if name == "test" else min(settings.swaps_per_text, len(scheme.targets))
    holders = np.flatnonzero(part["held"].map(bool))
    if len(holders) > (limit := max(1, settings.max_swaps // per_text)):
        notes[f"{name} texts left without swaps by the limit on swaps"] = len(holders) - limit
        holders = np.sort(rng.choice(holders, limit, replace=False))
    wanted = {
        int(holder): scheme.targets if per_text == len(scheme.targets) else rng.permutation(scheme.targets)[:per_text]
        for holder in holders
    }
    swaps = make_swaps(part["text"].tolist(), part["tokens"].tolist(), wanted, scheme, tokenizer)
    if unchanged := len(holders) - len({swap.owner for swap in swaps}):
        notes[f"{name} texts left without a pair, as no swap changes the encoder's input"] = unchanged
    if not swaps:
        raise GlifError(f"No text of the {name} split has a swap. Bring more texts that hold a listed word.")
    return swaps


def _codes(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Numbers for names, in an order that letter case does not change. An empty name is -1."""
    names = sorted(set(values) - {""}, key=lambda name: (name.isdigit() and len(name), name.casefold()))
    return pd.Index(names).get_indexer(values), names


def _groups(rows: pd.DataFrame, scheme: Scheme) -> tuple[np.ndarray, list[str]]:
    """The group column; without one, whether a text holds a term, or else its first term or paired word's side."""
    train = rows["split"] == "train"
    if (rows["group"] != "").any():
        if len(found := set(rows["group"][train]) - {""}) < 2:
            raise GlifError(f"The group column needs two groups among the training rows, and has {sorted(found)}.")
        return _codes(rows["group"])
    holds, terms = rows["held"].map(bool), isinstance(scheme, TermSwap)
    if terms and not holds[train].all():
        return holds.to_numpy(np.int64), ["without a term", "with a term"]
    first = np.array([held[0] if held else -1 for held in rows["held"]])
    return first, [name if terms else f"{name} words" for name in scheme.names]
