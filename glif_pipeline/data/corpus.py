"""A prepared data set: its rows, their counterfactual pairs, and the distinct inputs of both."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd

from glif_pipeline.counterfactuals.spec import SwapSpec

SPLITS = ("train", "validation", "test")
PROBE, NEVER_LISTED = "probe", "never_listed"
CHECK_COLUMNS = ["split", "check", "row", "target", "input", "twin"]


class Features(Protocol):
    """The encoder's output, looked up by input number."""

    def __getitem__(self, inputs: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Card:
    """The names behind a corpus's numbers, and what preparing it did."""

    classes: list[str]
    groups: list[str]
    #: The terms of every kind of swap that has terms.
    terms: list[str]
    #: Each split's first input, and the one after its last.
    spans: dict[str, list[int]]
    swap: SwapSpec = field(default_factory=list)
    #: The name of each part of `swap`, as the pairs' `kind` gives it.
    kinds: list[str] = field(default_factory=list)
    #: The numbers of the terms that each seed divides into training terms and unseen ones.
    divided_terms: list[int] = field(default_factory=list)
    #: A plain phrase and a count, for each rule that touched some rows.
    notes: dict[str, int] = field(default_factory=dict)
    #: A few texts, each with a swap.
    examples: list[list[str]] = field(default_factory=list)
    #: The class that a model flags, if there are two and it can be told.
    positive: int | None = None


@dataclass(frozen=True)
class Corpus:
    #: source_row, split, label, group (-1 if unknown) and input. Sorted by split.
    rows: pd.DataFrame
    #: row, term (put in by the swap; -1 for kinds without terms), input (the swap's), and the swap's kind, axis,
    #: source and target as strings. Sorted by row.
    pairs: pd.DataFrame
    #: row and term, for each term of a term list that a row holds.
    mentions: pd.DataFrame
    #: One bool column for each annotated identity, in the order of `rows`.
    annotations: pd.DataFrame
    card: Card
    #: Held-out inputs that only measure. Each `input` is a PROBE or a NEVER_LISTED swap of `row`, is about `target`,
    #: and should get the label of the input `twin`.
    checks: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=CHECK_COLUMNS))

    def span(self, split: str) -> np.ndarray:
        return np.arange(*self.card.spans[split])

    def in_split(self, split: str) -> np.ndarray:
        return (self.rows["split"] == split).to_numpy()


@dataclass(frozen=True)
class View:
    """A corpus as one seed may see it: nothing is built from that seed's unseen terms."""

    corpus: Corpus
    #: For each term, whether it is a training term. Empty if no kind of swap has terms.
    seen: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, seed: int, share: float) -> "View":
        divided, seen = corpus.card.divided_terms, np.ones(len(corpus.card.terms), bool)
        order = np.random.default_rng(seed).permutation(len(divided))
        seen[divided] = order < max(2, round(share * len(divided)))
        return cls(corpus, seen)

    @property
    def training_terms(self) -> list[str]:
        return [term for term, seen in zip(self.corpus.card.terms, self.seen, strict=True) if seen]

    def unseen(self, terms: pd.Series) -> np.ndarray:
        return np.isin(terms, np.flatnonzero(~self.seen))

    def usable(self) -> np.ndarray:
        """For each row, whether it is free of unseen terms."""
        mentions = self.corpus.mentions
        usable = np.ones(len(self.corpus.rows), bool)
        usable[mentions["row"][self.unseen(mentions["term"])]] = False
        return usable

    def pairs(self, split: str) -> pd.DataFrame:
        pairs = self.corpus.pairs
        keep = self.corpus.in_split(split)[pairs["row"]]
        if split != "test":
            keep &= self.usable()[pairs["row"]] & ~self.unseen(pairs["term"])
        return pairs[keep]
