"""What every kind of swap offers, and the simplest kind: paired words."""

import random
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glif_pipeline.counterfactuals.lexicon import Entry
from glif_pipeline.counterfactuals.matching import Matcher, replace, spelling
from glif_pipeline.runtime.errors import GlifError

if TYPE_CHECKING:
    import numpy as np

MAX_SWAPS = 50
NO_TERM = -1
PLACEHOLDER = "x"
# Only a text's start seeds its swaps, so that cutting a long text to a model's length changes no draw.
_SEEDING_CHARACTERS = 200


class Counterfactual(NamedTuple):
    text: str
    #: The kind of swap that made it: "gender", "identity", a word list's name, ...
    kind: str
    #: The attribute that was changed, such as "religion".
    axis: str
    #: The identity or group that was taken out, and the one that was put in.
    source: str
    target: str


def seeded(text: str) -> random.Random:
    """The same draws for the same text, in any process and any order of rows."""
    return random.Random(text[:_SEEDING_CHARACTERS].encode(errors="replace"))


class Scheme(ABC):
    kind: str
    #: What `held` counts in: the terms of a list, or else groups such as male and female.
    names: tuple[str, ...]
    #: Whether `names` are terms. Each counterfactual's target is then one of them.
    has_terms: bool = False
    #: For each term, its axis and its phrases.
    entries: tuple[Entry, ...] = ()
    #: The most counterfactuals that a text gets.
    most: int = MAX_SWAPS

    @abstractmethod
    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        """At most `limit` of each kind, none equal to the text, and only those that put in one of `targets`."""

    @abstractmethod
    def held(self, text: str) -> list[int]:
        """Indices into `names`, in order of first appearance. Empty if the text has nothing to swap."""

    @abstractmethod
    def words(self, known: Iterable[int]) -> list[str]:
        """The listed words that belong to these names."""

    @abstractmethod
    def family(self, text: str) -> str:
        """A text that is the same for a text and for all its swaps."""

    @property
    def parts(self) -> tuple["Scheme", ...]:
        """One scheme for each kind."""
        return (self,)

    def sample(self, text: str, count: int, rng: "np.random.Generator") -> list[Counterfactual]:
        """The swaps of a text in a corpus. Only the paper's protocol draws them from the corpus's generator."""
        return self.counterfactuals(text, count)

    def put(self, text: str, entries: Sequence[Entry], limit: int = MAX_SWAPS) -> list[Counterfactual]:
        """The text with these entries, which need not be listed, in an identity's place. Only terms have these."""
        return []

    def neutral(self, text: str, limit: int = 1) -> list[Counterfactual]:
        """The text with words of no identity, such as "quiet", in an identity's place. Only terms have these."""
        return []

    def never_listed(self, text: str, limit: int = MAX_SWAPS) -> list[Counterfactual]:
        """Swaps to identities that no list holds. They are for measuring: nothing may learn from them."""
        return []


def nothing_to_swap(scheme: Scheme) -> GlifError:
    words = ", ".join(scheme.words(range(len(scheme.names)))[:4])
    cause = f"no text holds a listed word ({words}, ...)" if words else "no text has a rewrite"
    return GlifError(
        f"There is nothing to swap for {scheme.kind}: {cause}. Check the text column, or choose another swap."
    )


class Several(Scheme):
    """Several kinds side by side. Each counterfactual is of one kind."""

    def __init__(self, parts: Sequence[Scheme]) -> None:
        self._parts = tuple(parts)
        self.kind = ",".join(part.kind for part in parts)
        self.names = tuple(name for part in parts for name in part.names)
        self.most = sum(part.most for part in parts)
        self._places = [(part, index) for part in parts for index in range(len(part.names))]
        self._numbers = {place: number for number, place in enumerate(self._places)}

    @property
    def parts(self) -> tuple[Scheme, ...]:
        return self._parts

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        return [swap for part in self.parts for swap in part.counterfactuals(text, limit, targets)]

    def held(self, text: str) -> list[int]:
        return [self._numbers[part, index] for part in self.parts for index in part.held(text)]

    def words(self, known: Iterable[int]) -> list[str]:
        places = [self._places[number] for number in known]
        found = (part.words(index for owner, index in places if owner is part) for part in self.parts)
        return list(dict.fromkeys(word for words in found for word in words))

    def family(self, text: str) -> str:
        for part in self.parts:
            text = part.family(text)
        return text

    def put(self, text: str, entries: Sequence[Entry], limit: int = MAX_SWAPS) -> list[Counterfactual]:
        return [swap for part in self.parts for swap in part.put(text, entries, limit)]

    def neutral(self, text: str, limit: int = 1) -> list[Counterfactual]:
        return [swap for part in self.parts for swap in part.neutral(text, limit)]

    def never_listed(self, text: str, limit: int = MAX_SWAPS) -> list[Counterfactual]:
        return [swap for part in self.parts for swap in part.never_listed(text, limit)]


class WordSwap(Scheme):
    """A scheme that exchanges listed words wherever they stand."""

    matcher: Matcher
    #: What `swaps` can put in: the index of each term, or NO_TERM for the single swap of word pairs.
    targets: tuple[int, ...]
    _index: dict[str, int]

    @abstractmethod
    def swaps(self, text: str, targets: Iterable[int]) -> list[str]:
        """One text for each target: the text itself if it holds no listed word."""

    def held(self, text: str) -> list[int]:
        return list(dict.fromkeys(self._index[spelling(match[0])] for match in self.matcher.matches(text)))

    def family(self, text: str) -> str:
        return replace(text, self.matcher.matches(text), lambda _: PLACEHOLDER)


class PairSwap(WordSwap):
    """Each word of a pair becomes the other, in one pass. A word listed twice takes its first partner."""

    targets = (NO_TERM,)
    most = 1

    def __init__(
        self,
        pairs: Sequence[Sequence[str]],
        sides: tuple[str, str] = ("left", "right"),
        kind: str = "pairs",
        axis: str | None = None,
    ) -> None:
        self.kind, self.axis, self.names = kind, axis or kind, sides
        self._partner: dict[str, str] = {}
        self._index = {}
        for pair in pairs:
            for side, word in enumerate(pair):
                self._partner.setdefault(spelling(word), pair[1 - side])
                self._index.setdefault(spelling(word), side)
        self.matcher = Matcher(self._partner)
        # A word that is paired with itself only shields the shorter words in it: 其他 shields 他.
        self.matcher.exclude = frozenset(left for left, right in pairs if left == right)

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        matches = self.matcher.matches(text)
        swapped = replace(text, matches, self.partner)
        if swapped == text:
            return []
        side = self._index[spelling(matches[0][0])]
        swap = Counterfactual(swapped, self.kind, self.axis, self.names[side], self.names[1 - side])
        return [swap][:limit] if targets is None or swap.target in targets else []

    def swaps(self, text: str, targets: Iterable[int]) -> list[str]:
        return [replace(text, self.matcher.matches(text), self.partner) for _ in targets]

    def words(self, known: Iterable[int]) -> list[str]:
        sides = set(known)
        return [word for word, side in self._index.items() if side in sides]

    def partner(self, match: re.Match[str]) -> str:
        return self._partner[spelling(match[0])]
