"""From labelled texts to a corpus: splits, groups and counterfactual pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.pairs import Swap, make_swaps
from glif_pipeline.counterfactuals.rewrites import Rewrites
from glif_pipeline.counterfactuals.schemes import NO_TERM, Scheme, WordSwap, nothing_to_swap
from glif_pipeline.counterfactuals.spec import SwapSpec, has_unseen_terms, read_swap
from glif_pipeline.data.checks import checks_of
from glif_pipeline.data.corpus import CHECK_COLUMNS, SPLITS, Card, Corpus
from glif_pipeline.data.labelled import Labelled
from glif_pipeline.data.positive import positive_class
from glif_pipeline.data.splits import drop, split
from glif_pipeline.encoding.tokenizer import Tokenizer, Tokens
from glif_pipeline.runtime.errors import GlifError


@dataclass(frozen=True)
class Preparation:
    seed: int
    shares: list[float]
    swaps_per_text: int
    max_swaps: int
    positive: str | bool | None = None


def prepare(
    labelled: Labelled,
    swap: SwapSpec | str,
    tokenizer: Tokenizer,
    settings: Preparation,
    sample: int | None = None,
    rewrites: pd.DataFrame | None = None,
) -> tuple[Corpus, pd.DataFrame]:
    """The corpus, and its distinct inputs (text, tokens) in the order of their numbers.

    `rewrites` has the columns of rewrites that the swap names, by source row.
    """
    spec = read_swap(swap) if isinstance(swap, str) else swap
    notes, rows = Counter(labelled.notes), labelled.rows
    if sample is not None and sample < len(rows):
        chosen = rows.sample(sample, random_state=settings.seed).index
        rows = drop(rows, pd.Series(~rows.index.isin(chosen), rows.index), "rows left out by sampling", notes)
    rows = rows.assign(text=pd.Series([tokenizer.clip(text) for text in rows["text"]], rows.index, object))
    own = None if rewrites is None else rewrites.loc[rows["source_row"]].map(tokenizer.clip)
    whole = scheme_of(spec, rows["text"], own)
    schemes = whole.parts
    rows = split(_read_texts(rows, schemes, tokenizer), settings.shares, settings.seed, notes)
    annotations = labelled.annotations.loc[rows.index].reset_index(drop=True)
    rows = rows.reset_index(drop=True)
    terms = _Terms(schemes)
    labels, classes = _codes(rows["label"])
    in_training = np.bincount(labels[rows["split"] == "train"], minlength=len(classes))
    positive = positive_class(classes, in_training.tolist(), settings.positive)

    inputs: list[tuple[str, Tokens]] = []
    numbers: list[int] = []
    pairs, checks, spans, examples = [], [], {}, []
    for name, swaps in _swaps_by_split(rows, schemes, tokenizer, settings, notes).items():
        part = rows[rows["split"] == name]
        known: dict[Tokens, int] = {}

        def number(text: str, tokens: Tokens, known: dict[Tokens, int] = known) -> int:
            if tokens not in known:
                known[tokens] = len(inputs)
                inputs.append((text, tokens))
            return known[tokens]

        start = len(inputs)
        numbers += map(number, part["text"], part["tokens"])
        for made in swaps:
            row, term = part.index[made.owner], terms.number(made.kind, made.target)
            pairs.append((row, term, number(made.text, made.tokens), made.kind, made.axis, made.source, made.target))
        checks += checks_of(part, name, whole, tokenizer, number)
        spans[name] = [start, len(inputs)]
        if name == "train":
            examples = _examples(part["text"], swaps, schemes)

    groups, group_names = _groups(rows, schemes[0])
    kinds = [scheme.kind for scheme in schemes]
    divided = [terms.number("dixon", term) for term in IDENTITY_TERMS] if has_unseen_terms(spec) else []
    corpus = Corpus(
        rows[["source_row", "split"]].assign(label=labels, group=groups, input=numbers),
        pd.DataFrame(pairs, columns=["row", "term", "input", "kind", "axis", "source", "target"]),
        terms.mentions(rows["held"]),
        annotations,
        Card(classes, group_names, terms.names, spans, spec, kinds, divided, dict(notes), examples, positive),
        pd.DataFrame(checks, columns=CHECK_COLUMNS),
    )
    return corpus, pd.DataFrame(inputs, columns=["text", "tokens"])


class _Terms:
    """One numbering for the terms of all kinds. A term of two kinds has one number."""

    def __init__(self, schemes: Sequence[Scheme]) -> None:
        self._schemes = schemes
        self._kinds = {scheme.kind for scheme in schemes if scheme.has_terms}
        self.names = list(dict.fromkeys(name for scheme in schemes if scheme.has_terms for name in scheme.names))
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def number(self, kind: str, name: str) -> int:
        return self._numbers[name] if kind in self._kinds else NO_TERM

    def mentions(self, held: pd.Series) -> pd.DataFrame:
        found = [
            (row, self._numbers[scheme.names[index]])
            for row, by_kind in enumerate(held)
            for scheme, indices in zip(self._schemes, by_kind, strict=True)
            for index in indices
            if scheme.has_terms
        ]
        return pd.DataFrame(found, columns=["row", "term"], dtype="int64").drop_duplicates(ignore_index=True)


def _read_texts(rows: pd.DataFrame, schemes: Sequence[Scheme], tokenizer: Tokenizer) -> pd.DataFrame:
    """Adds `tokens`, and `held` and `families`, which have an item for each kind of swap."""
    texts = rows["text"].tolist()
    held = [[scheme.held(text) for text in texts] for scheme in schemes]
    for scheme, found in zip(schemes, held, strict=True):
        if not any(found):
            raise nothing_to_swap(scheme)
    tokens, families = tokenizer(texts), []
    for scheme, found in zip(schemes, held, strict=True):
        # A user's rewrite may be the text of a row that has no rewrite itself.
        everyone = isinstance(scheme, Rewrites)
        masked = {row: scheme.family(text) for row, text in enumerate(texts) if found[row] or everyone}
        read = dict(zip(masked, tokenizer(list(masked.values())), strict=True))
        families.append([read.get(row, own) for row, own in enumerate(tokens)])
    return rows.assign(held=list(zip(*held, strict=True)), tokens=tokens, families=list(zip(*families, strict=True)))


def _swaps_by_split(
    rows: pd.DataFrame, schemes: Sequence[Scheme], tokenizer: Tokenizer, settings: Preparation, notes: Counter[str]
) -> dict[str, list[Swap]]:
    """No swap is a text of another split, or a swap in a later one."""
    # Families settle this for swaps of bare words. A swap that follows grammar can leave its family.
    settled = {scheme.kind for scheme in schemes if isinstance(scheme, WordSwap)}
    homes, swaps = dict(zip(rows["tokens"], rows["split"], strict=True)), {}
    for index, name in enumerate(SPLITS):
        rng = np.random.default_rng([settings.seed, index])
        swaps[name] = _swaps_of(rows[rows["split"] == name], name, schemes, tokenizer, settings, rng, notes)
    for name in reversed(SPLITS):
        kept = [swap for swap in swaps[name] if homes.setdefault(swap.tokens, name) == name or swap.kind in settled]
        if dropped := len(swaps[name]) - len(kept):
            notes["swaps dropped because they are also in another split"] += dropped
        if not kept:
            raise GlifError(f"No text of the {name} split has a swap. Bring more texts that hold a listed word.")
        swaps[name] = kept
    return swaps


def _swaps_of(
    part: pd.DataFrame,
    name: str,
    schemes: Sequence[Scheme],
    tokenizer: Tokenizer,
    settings: Preparation,
    rng: np.random.Generator,
    notes: Counter[str],
) -> list[Swap]:
    """A split's swaps, in the order of their texts. The kinds share the limit on swaps equally."""
    texts, tokens, swaps = part["text"].tolist(), part["tokens"].tolist(), []
    for index, scheme in enumerate(schemes):
        of_kind = f" ({scheme.kind})" if len(schemes) > 1 else ""
        per_text = scheme.most if name == "test" else min(settings.swaps_per_text, scheme.most)
        holders = np.flatnonzero([bool(held[index]) for held in part["held"]])
        if len(holders) > (limit := max(1, settings.max_swaps // len(schemes) // per_text)):
            notes[f"{name} texts left without swaps by the limit on swaps{of_kind}"] = len(holders) - limit
            holders = np.sort(rng.choice(holders, limit, replace=False))
        made = make_swaps(texts, tokens, holders.tolist(), partial(scheme.sample, count=per_text, rng=rng), tokenizer)
        if unchanged := len(holders) - len({swap.owner for swap in made}):
            notes[f"{name} texts left without a pair, as no swap changes the encoder's input{of_kind}"] = unchanged
        swaps += made
    return sorted(swaps, key=lambda swap: swap.owner)


def _examples(texts: pd.Series, swaps: list[Swap], schemes: Sequence[Scheme]) -> list[list[str]]:
    """Short texts with a swap: three in all, or one of each kind."""
    examples = []
    for scheme in schemes:
        first = [swap for swap in swaps if swap.kind == scheme.kind][:400]
        shown = [[texts.iloc[owner], text] for owner, text in {swap.owner: swap.text for swap in first}.items()]
        examples += sorted(shown, key=lambda example: len(example[0]))[: max(1, 3 // len(schemes))]
    return examples


def _codes(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Numbers for names, in an order that letter case does not change. An empty name is -1."""
    names = sorted(set(values) - {""}, key=lambda name: (name.isdigit() and len(name), name.casefold()))
    return pd.Index(names).get_indexer(values), names


def _groups(rows: pd.DataFrame, scheme: Scheme) -> tuple[np.ndarray, list[str]]:
    """The group column. Without one, by the first kind: whether a text holds a term, or else what it holds first."""
    train = rows["split"] == "train"
    if (rows["group"] != "").any():
        if len(found := set(rows["group"][train]) - {""}) < 2:
            raise GlifError(f"The group column needs two groups among the training rows, and has {sorted(found)}.")
        return _codes(rows["group"])
    holdings = rows["held"].map(lambda by_kind: by_kind[0])
    holds, terms = holdings.map(bool), scheme.has_terms
    if terms and not holds[train].all():
        return holds.to_numpy(np.int64), ["without a term", "with a term"]
    first = np.array([held[0] if held else -1 for held in holdings])
    return first, [name if terms or not isinstance(scheme, WordSwap) else f"{name} words" for name in scheme.names]
