"""The paper's identity swap: the 50 terms of Dixon et al. (2018), spelt as published, with no grammar."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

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

    has_terms = True

    def __init__(self, terms: Iterable[str] = IDENTITY_TERMS, kind: str = "dixon") -> None:
        self.kind, self.names = kind, tuple(map(spelling, terms))
        self.targets = tuple(range(len(self.names)))
        self.matcher = Matcher(self.names)
        self._index = {term: index for index, term in enumerate(self.names)}

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        chosen = [index for index, term in enumerate(self.names) if targets is None or term in targets]
        if limit < len(chosen):
            seeded(text).shuffle(chosen)
        return self._to(text, chosen)[:limit]

    def sample(self, text: str, count: int, rng: "np.random.Generator") -> list[Counterfactual]:
        return self._to(text, self.targets if count >= self.most else rng.permutation(self.targets)[:count])

    def swaps(self, text: str, targets: Iterable[int]) -> list[str]:
        matches = self.matcher.matches(text)
        return [_put(text, matches, self.names[target]) for target in targets]

    def words(self, known: Iterable[int]) -> list[str]:
        return [self.names[index] for index in known]

    def _to(self, text: str, targets: Iterable[int]) -> list[Counterfactual]:
        if not (matches := self.matcher.matches(text)):
            return []
        source, terms = spelling(matches[0][0]), self.words(targets)
        swaps = [Counterfactual(_put(text, matches, term), self.kind, "identity", source, term) for term in terms]
        return [swap for swap in swaps if swap.text != text]


def _put(text: str, matches: list[re.Match[str]], term: str) -> str:
    return replace(text, matches, lambda match: match[0] if spelling(match[0]) == term else term)
