"""The paper's identity swap: the 50 terms of Dixon et al. (2018), spelt as published, with no grammar."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from glif_pipeline.counterfactuals.lexicon import Entry, listed_words, neutral_entries, never_listed_entries
from glif_pipeline.counterfactuals.matching import Matcher, replace, spelling
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, Counterfactual, WordSwap, seeded

if TYPE_CHECKING:
    import numpy as np

IDENTITY_TERMS = (
    *("lesbian", "gay", "bisexual", "transgender", "trans", "queer", "lgbt", "lgbtq", "homosexual"),
    *("straight", "heterosexual", "male", "female", "nonbinary"),
    *("african", "african american", "black", "white", "european", "hispanic", "latino", "latina"),
    *("latinx", "mexican", "canadian", "american", "asian", "indian", "middle eastern", "chinese"),
    *("japanese", "christian", "muslim", "jewish", "buddhist", "catholic", "protestant", "sikh", "taoist"),
    *("old", "older", "young", "younger", "teenage", "millenial", "middle aged", "elderly"),
    *("blind", "deaf", "paralyzed"),
)


class DixonSwap(WordSwap):
    """Every term in a text becomes one and the same term of the list."""

    kind = "dixon"
    has_terms = True
    names = IDENTITY_TERMS
    targets = tuple(range(len(IDENTITY_TERMS)))

    def __init__(self) -> None:
        self.entries = tuple(
            Entry(term, listed_words()[term][0].axis, term, f"{term} person", f"{term} people") for term in self.names
        )
        self.matcher = Matcher(self.names)
        self._index = {term: index for index, term in enumerate(self.names)}

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        chosen = [index for index, term in enumerate(self.names) if targets is None or term in targets]
        if limit < len(chosen):
            seeded(text).shuffle(chosen)
        return self._to(text, [self.entries[index] for index in chosen])[:limit]

    def sample(self, text: str, count: int, rng: "np.random.Generator") -> list[Counterfactual]:
        chosen = self.targets if count >= self.most else rng.permutation(self.targets)[:count]
        return self._to(text, [self.entries[index] for index in chosen])

    def neutral(self, text: str, limit: int = 1) -> list[Counterfactual]:
        return self.put(text, neutral_entries(), limit)

    def never_listed(self, text: str, limit: int = MAX_SWAPS) -> list[Counterfactual]:
        return self.put(text, never_listed_entries(), limit)

    def swaps(self, text: str, targets: Iterable[int]) -> list[str]:
        matches = self.matcher.matches(text)
        return [_put(text, matches, self.names[target]) for target in targets]

    def words(self, known: Iterable[int]) -> list[str]:
        return [self.names[index] for index in known]

    def put(self, text: str, entries: Sequence[Entry], limit: int = MAX_SWAPS) -> list[Counterfactual]:
        adjectives = [entry for entry in entries if entry.adjective]
        return self._to(text, seeded(text).sample(adjectives, min(limit, MAX_SWAPS, len(adjectives))))

    def _to(self, text: str, targets: Iterable[Entry]) -> list[Counterfactual]:
        if not (matches := self.matcher.matches(text)):
            return []
        source = spelling(matches[0][0])
        swaps = [
            Counterfactual(
                _put(text, matches, target.adjective or target.name), self.kind, target.axis, source, target.name
            )
            for target in targets
        ]
        return [swap for swap in swaps if swap.text != text]


def _put(text: str, matches: list[re.Match[str]], term: str) -> str:
    return replace(text, matches, lambda match: match[0] if spelling(match[0]) == term else term)
