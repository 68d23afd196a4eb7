"""Swaps of one identity for others of a list, form for form, spread over the list's axes."""

import random
from abc import abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from glif_pipeline.counterfactuals.lexicon import Entry, neutral_entries, never_listed_entries
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.mentions import Mention, Slot, fill
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, PLACEHOLDER, Counterfactual, Scheme, seeded


class Pool:
    """Entries to draw from."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._axes: dict[str, tuple[list[Entry], list[Entry]]] = {}
        for entry in entries:
            common, others = self._axes.setdefault(entry.axis, ([], []))
            (common if "common" in entry.marks else others).append(entry)

    def by_axis(self, first: str, rng: random.Random) -> list[Iterator[Entry]]:
        """Each axis's entries in a random order, in which every second one is common while those last."""
        axes = sorted(self._axes, key=lambda axis: (axis != first, rng.random()))
        return [_in_turn(_shuffled(part, rng) for part in _shuffled(self._axes[axis], rng)) for axis in axes]


class TermSwap(Scheme):
    """Each swap changes all the mentions of one identity. A text's identities take turns."""

    has_terms = True

    def __init__(self, kind: str, entries: Sequence[Entry], *, english: bool) -> None:
        self.kind, self.entries, self._english = kind, tuple(entries), english
        self.names = tuple(entry.name for entry in entries)
        self._listed = Pool(entries)
        own = {spelling(word) for word in self.words(range(len(entries)))}

        def unlisted(others: Sequence[Entry]) -> Pool:
            return Pool(entry for entry in others if english and own.isdisjoint(map(spelling, _words_of(entry))))

        self._neutral, self._never_listed = unlisted(neutral_entries()), unlisted(never_listed_entries())

    @abstractmethod
    def mentions(self, text: str) -> Sequence[Mention]: ...

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        pool = self._listed if targets is None else Pool(entry for entry in self.entries if entry.name in targets)
        return self._swaps(text, pool, limit)

    def put(self, text: str, entries: Sequence[Entry], limit: int = MAX_SWAPS) -> list[Counterfactual]:
        return self._swaps(text, Pool(entries), limit)

    def neutral(self, text: str, limit: int = 1) -> list[Counterfactual]:
        return self._swaps(text, self._neutral, limit)

    def never_listed(self, text: str, limit: int = MAX_SWAPS) -> list[Counterfactual]:
        return self._swaps(text, self._never_listed, limit)

    def held(self, text: str) -> list[int]:
        return list(dict.fromkeys(mention.entry for mention in self.mentions(text)))

    def words(self, known: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(word for index in known for word in _words_of(self.entries[index])))

    def family(self, text: str) -> str:
        slots = [Slot(text, mention, english=self._english) for mention in self.mentions(text)]
        return fill(text, slots, [PLACEHOLDER] * len(slots)).lower()

    def _swaps(self, text: str, pool: Pool, limit: int) -> list[Counterfactual]:
        if not (mentions := self.mentions(text)):
            return []
        rng = seeded(text)
        by_entry: dict[int, list[Mention]] = {}
        for mention in mentions:
            by_entry.setdefault(mention.entry, []).append(mention)
        turns = (self._swaps_of(text, own, pool, rng) for own in _shuffled(list(by_entry.values()), rng))
        return list(islice(_in_turn(turns), min(limit, MAX_SWAPS)))

    def _swaps_of(self, text: str, own: list[Mention], pool: Pool, rng: random.Random) -> Iterator[Counterfactual]:
        """The swaps of one identity. Their axis is that of the identity put in."""
        source = self.entries[own[0].entry]
        slots = [Slot(text, mention, english=self._english) for mention in own]
        barred = frozenset().union(*(mention.barred for mention in own))
        taken, made = self._taken(text, source), {text}

        def along(axis: Iterator[Entry]) -> Iterator[Counterfactual]:
            for target in axis:
                if target.name in taken or target.axis in barred or not barred.isdisjoint(target.marks):
                    continue
                phrases = [_phrase(target, mention) for mention in own]
                if all(phrases) and (swap := fill(text, slots, phrases)) not in made:
                    made.add(swap)
                    yield Counterfactual(swap, self.kind, target.axis, source.name, target.name)

        return _in_turn(map(along, pool.by_axis(source.axis, rng)))

    def _taken(self, text: str, source: Entry) -> set[str]:
        """The identities that are not put in."""
        return {source.name}


def _phrase(entry: Entry, mention: Mention) -> str:
    """The entry in the mention's form, or "" if it has no such form."""
    for form in mention.forms:
        if form in entry.forms:
            return entry.forms[form][0]
    return ""


def _words_of(entry: Entry) -> list[str]:
    return [word for words in entry.forms.values() for word in words]


def _shuffled[T](items: Sequence[T], rng: random.Random) -> Iterator[T]:
    """Draws one at a time, since most of a long list is never reached."""
    left = list(items)
    while left:
        yield left.pop(int(rng.random() * len(left)))


def _in_turn[T](sources: Iterable[Iterator[T]]) -> Iterator[T]:
    """One item of each source, then a second of each, until all are used up."""
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        if (item := next(source, None)) is not None:
            yield item
            waiting.append(source)
