"""Counterfactuals that the user wrote, in a column beside the texts."""

from collections.abc import Collection, Iterable

from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, Counterfactual, Scheme


class Rewrites(Scheme):
    """A text that stands in several rows has the rewrites of all of them. An empty cell is no rewrite."""

    names = ("original",)

    def __init__(self, column: str, pairs: Iterable[tuple[str, str]]) -> None:
        self.kind = column
        self._rewrites: dict[str, set[str]] = {}
        self._parents: dict[str, str] = {}
        for text, rewrite in pairs:
            if rewrite.strip() and rewrite != text:
                self._rewrites.setdefault(text, set()).add(rewrite)
                first, second = sorted([self.family(text), self.family(rewrite)])
                self._parents[second] = first
        self.most = min(MAX_SWAPS, max(map(len, self._rewrites.values()), default=1))

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        if targets is not None and self.kind not in targets:
            return []
        rewrites = sorted(self._rewrites.get(text, ()))[: min(limit, self.most)]
        return [Counterfactual(rewrite, self.kind, self.kind, "original", self.kind) for rewrite in rewrites]

    def held(self, text: str) -> list[int]:
        return [0] if text in self._rewrites else []

    def words(self, known: Iterable[int]) -> list[str]:
        return []

    def family(self, text: str) -> str:
        """The first in the alphabet of all the texts that a chain of rewrites joins."""
        while (parent := self._parents.get(text, text)) != text:
            self._parents[text] = self._parents.get(parent, parent)
            text = parent
        return text
