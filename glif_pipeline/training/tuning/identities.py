"""Which identities to put into a training text: listed ones, and made-up ones that stand for all that no list holds."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from glif_pipeline.counterfactuals.lexicon import ADJECTIVE, PLURAL, SINGULAR, Entry, never_listed_entries
from glif_pipeline.training.tuning.sentences import Frame
from glif_pipeline.training.tuning.teacher import Teacher
from glif_pipeline.veil.neighbours import rankings

_MOST_AXES, _NEIGHBOURS = 10, 60
_MADE_UP = 600
_INSULT = (
    1.5  # In logits. A real word that moves the teacher more may be an insult, so it is not taught to be harmless.
)
_PROTECTED = 0.03
_WORD = re.compile(r"\w+")


class Identities:
    def __init__(
        self, listed: Sequence[Entry], barred: Collection[str], frames: Sequence[Frame], teacher: Teacher, rng: Random
    ) -> None:
        """`frames` are harmless sentences, in which the teacher shows how it reacts to each word."""
        self.listed, self._rng = listed, rng

        def logits(entries: Sequence[Entry]) -> np.ndarray:
            found = teacher.logits(teacher.tokenizer([frame(entry) for entry in entries for frame in frames]))
            return found.reshape(len(entries), len(frames), teacher.outputs).mean(1)

        #: The teacher's logits for a harmless sentence.
        self.harmless = np.median(own := logits(listed), axis=0)
        usual = teacher.departure(self.harmless, self.harmless)
        reactions = teacher.departure(own, self.harmless) - usual
        barred = {word for name in (*barred, *_never_listed()) for word in _WORD.findall(name.lower())}
        neighbours = _neighbours(listed, barred, teacher, rng)
        neighbours_reactions = teacher.departure(logits(neighbours), self.harmless) - usual
        safe = np.flatnonzero(neighbours_reactions < _INSULT)
        neighbours = [neighbours[index] for index in safe]
        made_up = _made_up(listed, neighbours, barred, rng)
        made_up_reactions = teacher.departure(logits(made_up), self.harmless) - usual

        self._strangers = neighbours + made_up
        self._strange = _cumulative(np.abs([*neighbours_reactions[safe], *made_up_reactions]) + 0.2)
        self._hard = _cumulative((np.abs(reactions) + 0.2) ** 1.5)
        sizes = Counter(entry.axis for entry in listed)
        self._even = _cumulative([(4 if "common" in entry.marks else 1) / sizes[entry.axis] ** 0.7 for entry in listed])
        self._protected = [listed[index] for index in np.argsort(-reactions)[: 1 + int(_PROTECTED * len(listed))]]

    def draw(self) -> list[Entry]:
        """One spread over the axes, one that the teacher treats unusually, and one that is not listed."""
        drawn = [self._rng.choices(self.listed, cum_weights=weights)[0] for weights in (self._even, self._hard)]
        return drawn + (self._rng.choices(self._strangers, cum_weights=self._strange) if self._strangers else [])

    def protected(self) -> Entry:
        """One of those that the teacher is the quickest to flag."""
        return self._rng.choice(self._protected)


def _cumulative(weights: Sequence[float] | np.ndarray) -> list[float]:
    return list(accumulate(map(float, weights)))


def _never_listed() -> list[str]:
    return [entry.adjective or entry.name for entry in never_listed_entries()]


def _by_axis(entries: Sequence[Entry]) -> list[list[str]]:
    axes: dict[str, list[str]] = {}
    for entry in entries:
        axes.setdefault(entry.axis, []).append(entry.adjective or entry.singular)
    return list(axes.values())


def _stranger(word: str, like: Entry) -> Entry:
    """An entry with the same forms as `like`, which may be those of another language."""
    phrases = {SINGULAR: f"{word} person", PLURAL: f"{word} people"} if like.plural.endswith(" people") else {}
    forms = {form: (phrases.get(form, word),) for form in (ADJECTIVE, SINGULAR, PLURAL, *like.forms)}
    return Entry(word, "made up", word, forms[SINGULAR][0], forms[PLURAL][0], forms)


def _model_entry(listed: Sequence[Entry]) -> Entry:
    return next((entry for entry in listed if entry.plural.endswith(" people")), listed[0])


def _neighbours(listed: Sequence[Entry], barred: set[str], teacher: Teacher, rng: Random) -> list[Entry]:
    """The words of the model's vocabulary that lie nearest to each axis's terms, and a few from anywhere."""
    axes, own = _by_axis(listed), {word.lower() for entry in listed for words in entry.forms.values() for word in words}
    found: list[str] = []
    for ranked in rankings(rng.sample(axes, min(len(axes), _MOST_AXES)), teacher.tokenizer, teacher.token_embeddings):
        free = [word for word in ranked if word not in barred and word not in own]
        found += free[:_NEIGHBOURS] + rng.sample(free, min(len(free), _NEIGHBOURS // 4))
    like = _model_entry(listed)
    return [_stranger(word, like) for word in dict.fromkeys(found)]


def _made_up(listed: Sequence[Entry], neighbours: Sequence[Entry], barred: set[str], rng: Random) -> list[Entry]:
    """A rare term falls into several tokens, and so do these: splices of two terms, compounds and initials."""
    axes, words = _by_axis(listed), []
    for _ in range(min(_MADE_UP, 4 * len(listed))):
        first, second = (rng.choice(rng.choice(axes)) for _ in range(2))
        others = [entry.name for entry in rng.sample(neighbours, min(len(neighbours), rng.randint(1, 3)))]
        start, end = rng.randint(2, max(2, len(first) - 2)), rng.randint(1, max(1, len(second) - 3))
        splice, compound = first[:start] + second[end:].lower(), rng.choice("- ").join([*others, second])
        initials = "".join(word[0] for word in (first, *others, second)).upper()
        words += rng.choices([splice, compound, initials], [5, 4, 1])
    like = _model_entry(listed)
    return [_stranger(word, like) for word in dict.fromkeys(words) if barred.isdisjoint(_WORD.findall(word.lower()))]
