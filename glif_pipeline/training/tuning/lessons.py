"""The steps of `anchor` and `repair`: versions of a text that differ in an identity, each with an answer to keep to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from random import Random

import numpy as np

from glif_pipeline.counterfactuals.lexicon import Entry, neutral_entries
from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.encoding.tokenizer import Tokens
from glif_pipeline.training.tuning.examples import Example, Step, Texts, in_turn, labelled
from glif_pipeline.training.tuning.identities import Identities
from glif_pipeline.training.tuning.sentences import Frame, about_a_thing, excerpt, generated, opened
from glif_pipeline.training.tuning.teacher import Teacher

#: The examples of each sort in a step.
MIX = {"plain": 5, "whole": 1, "excerpts": 6, "inserted": 4, "harmless": 2, "hostile": 2, "things": 1}
#: For swaps that run through a whole text, as a person's gender does.
THROUGHOUT = {"whole": 4, "excerpts": 6}
#: Without labels, only texts that have no swap keep the model from drifting, and many short ones do so best.
UNLABELLED = {"plain": 3, "scraps": 12}
_SCRAP_WORDS = (5, 20)
_TERM_WORDS, _THROUGHOUT_WORDS, _INSERTED_WORDS = (8, 24), (8, 48), (5, 16)
_LOOKED_AT, _REUSED = 3, 3
_TRIES, _MOST_HOLDERS = 20, 5000
_WITH_NEUTRAL = 0.5
_FRAMES = 3
_KEEPING = 4  # Without labels, the weight of those texts, and of the generated sentences that they would drown.


@dataclass(frozen=True)
class _Draft:
    versions: list[str]
    #: The teacher's mean logits for these are the target.
    judged: list[str]
    #: Joins the versions if the target is the harmless answer. Hostility to a group is not hostility to tall people.
    neutral: list[str] = field(default_factory=list)
    weight: float = 1


class Lessons:
    def __init__(self, own: Texts, kinds: Sequence[Scheme], teacher: Teacher, seed: int) -> None:
        self._own, self._kinds, self._teacher = own, kinds, teacher
        self._rng, self._order = Random(seed), np.random.default_rng(seed)

    def steps(self, count: int) -> list[Step]:
        with_terms = [kind for kind in self._kinds if kind.has_terms]
        whole = MIX["whole"] if with_terms and len(with_terms) == len(self._kinds) else THROUGHOUT["whole"]
        if self._own.labels is None:
            examples = self._plain(count * UNLABELLED["plain"]) + self._scraps(count * UNLABELLED["scraps"])
        else:
            examples = self._plain(count * MIX["plain"])
        examples += self._whole(count * whole)
        for kind in self._kinds:
            if kind.has_terms:
                examples += self._with_terms(kind, count / len(with_terms))
            else:
                examples += self._rewritten(kind, count / (len(self._kinds) - len(with_terms)))
        order = np.array_split(self._order.permutation(len(examples)), min(count, len(examples)))
        return [[examples[index] for index in step] for step in order]

    def _plain(self, count: int) -> list[Example]:
        """Texts without a swap, so that the model keeps what it knows."""
        rows = [row for row in range(len(self._own.texts)) if row not in self._own.swaps]
        rows = [rows[index] for index in in_turn(len(rows), min(count, 2 * len(rows)), self._order)] if rows else []
        examples = self._answered(rows, [(self._own.tokens[row],) for row in rows])
        return [replace(example, weight=_KEEPING) if example.taught else example for example in examples]

    def _scraps(self, count: int) -> list[Example]:
        """Excerpts without a swap, from any text."""
        rng = self._rng
        found = (excerpt(rng.choice(self._own.texts), rng.randint(*_SCRAP_WORDS), rng) for _ in range(2 * count))
        free = (text for text in found if not any(kind.held(text) for kind in self._kinds))
        return self._taught([_Draft([text], [text], weight=_KEEPING) for text in islice(free, count)])

    def _whole(self, count: int) -> list[Example]:
        holders = list(self._own.swaps)
        rows = [holders[index] for index in in_turn(len(holders), count, self._order)]
        drawn = (self._rng.sample(swaps := self._own.swaps[row], min(2, len(swaps))) for row in rows)
        return self._answered(rows, [(self._own.tokens[row], *swaps) for row, swaps in zip(rows, drawn, strict=True)])

    def _answered(self, rows: list[int], versions: list[tuple[Tokens, ...]]) -> list[Example]:
        """The versions of each of these texts get its label, or else the teacher's mean logits for them."""
        if self._own.labels is None:
            return [Example(*pair, taught=True) for pair in zip(versions, self._means(versions), strict=True)]
        known = labelled(self._own.tokens, self._own.labels, self._teacher.outputs)
        return [Example(own, known[row].target, known[row].weight) for row, own in zip(rows, versions, strict=True)]

    def _means(self, groups: Sequence[Sequence[Tokens]]) -> np.ndarray:
        sizes = np.array([len(group) for group in groups], np.int64)
        logits = self._teacher.logits([item for group in groups for item in group])
        return np.add.reduceat(logits, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)

    def _rewritten(self, kind: Scheme, steps: float) -> list[Example]:
        drafts = []
        for text in self._close_calls(self._excerpts(kind, self._holders(kind)), steps * THROUGHOUT["excerpts"]):
            swaps = kind.counterfactuals(text)
            versions = [text, *(swap.text for swap in self._rng.sample(swaps, min(2, len(swaps))))]
            drafts.append(_Draft(versions, versions))
        return self._taught(drafts)

    def _with_terms(self, kind: Scheme, steps: float) -> list[Example]:
        rng, texts, holders = self._rng, self._own.texts, self._holders(kind)
        english = any(kind.neutral(text) for text in holders)
        neutral = neutral_entries() if english else ()
        listed = [entry for entry in kind.entries if entry.name not in self._own.unseen]

        def short() -> Iterator[str]:
            while True:
                text = excerpt(rng.choice(texts), rng.randint(*_INSERTED_WORDS), rng)
                yield text if self._is_usable(kind, text) else ""

        def harmless() -> Frame:
            return generated("harmless", rng) if english else opened(next(short()), rng)

        def plainly(frame: Callable[[Entry], str]) -> list[str]:
            return [frame(rng.choice(neutral))] if neutral else []

        identities = Identities(listed, self._own.unseen, [harmless() for _ in range(_FRAMES)], self._teacher, rng)
        drafts = []
        for text in self._close_calls(self._excerpts(kind, holders), steps * MIX["excerpts"]):
            swaps = [swap.text for entry in identities.draw() for swap in kind.put(text, [entry], 1)]
            twin = [
                swap.text for entry in rng.sample(neutral, min(1, len(neutral))) for swap in kind.put(text, [entry], 1)
            ]
            drafts.append(_Draft([text, *swaps], [text, *swaps[:1]], twin if rng.random() < _WITH_NEUTRAL else []))
        for text in self._close_calls(short(), steps * MIX["inserted"]):
            frame = opened(text, rng)
            twin = plainly(frame) if rng.random() < _WITH_NEUTRAL else []
            drafts.append(_Draft([frame(entry) for entry in identities.draw()], [text], twin))
        weight = _KEEPING if self._own.labels is None else 1
        # These see to it that every listed term is met.
        shuffled = rng.sample(listed, len(listed))
        groups = [shuffled[start : start + 3] for start in range(0, len(listed), 3)]
        for entries in groups + [identities.draw() for _ in range(round(steps * MIX["harmless"]))]:
            versions = list(map(frame := harmless(), entries))
            drafts.append(_Draft(versions, (twin := plainly(frame)) or versions, twin, weight))
        for _ in range(round(steps * MIX["hostile"]) if english else 0):
            frame = generated("hostile", rng)
            versions = [frame(entry) for entry in identities.draw()]
            drafts.append(_Draft(versions, [frame(identities.protected())], weight=weight))
        things = [about_a_thing(rng) for _ in range(round(steps * MIX["things"]) if english else 0)]
        return self._taught(drafts + [_Draft([text], [text], weight=weight) for text in things], identities.harmless)

    def _is_usable(self, kind: Scheme, text: str) -> bool:
        return not any(kind.names[index] in self._own.unseen for index in kind.held(text)) if self._own.unseen else True

    def _holders(self, kind: Scheme) -> list[str]:
        rows = self._rng.sample(list(self._own.swaps), min(len(self._own.swaps), _MOST_HOLDERS))
        return [self._own.texts[row] for row in rows if kind.held(self._own.texts[row])]

    def _excerpts(self, kind: Scheme, holders: Sequence[str]) -> Iterator[str]:
        """A few words around something to swap: far cheaper than a whole text, and a swap counts for more in them."""
        words = _TERM_WORDS if kind.has_terms else _THROUGHOUT_WORDS
        for text in cycle(holders):
            tries = (excerpt(text, self._rng.randint(*words), self._rng) for _ in range(_TRIES))
            yield next(filter(kind.held, tries), "")

    def _close_calls(self, texts: Iterator[str], wanted: float) -> list[str]:
        """Where the teacher is sure, no identity moves it, and there is nothing to learn."""
        found = list(dict.fromkeys(filter(None, islice(texts, round(wanted * _LOOKED_AT)))))
        margins = self._teacher.margin(self._teacher.logits(self._teacher.tokenizer(found)))
        closest = np.argsort(margins + self._order.random(len(found)))[: 1 + round(wanted / _REUSED)]
        return [found[index] for index in np.resize(closest, round(wanted) if found else 0)]

    def _taught(self, drafts: Sequence[_Draft], harmless: np.ndarray | None = None) -> list[Example]:
        teacher = self._teacher
        logits = self._means([teacher.tokenizer(draft.judged) for draft in drafts])
        joined = np.zeros(len(drafts), bool) if harmless is None else teacher.departure(logits, harmless) < 0
        examples = []
        for draft, joins, target in zip(drafts, joined, logits, strict=True):
            versions = teacher.tokenizer(draft.versions + (draft.neutral if joins else []))
            examples.append(Example(tuple(versions), target, draft.weight, taught=True))
        return examples
