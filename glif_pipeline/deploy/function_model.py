"""A model that is only a function from texts to answers, in any of the shapes that such functions return."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from glif_pipeline.deploy.decision import Decision
from glif_pipeline.runtime.errors import GlifError

_TEXTS_AT_ONCE = 512
_TRIED, _TRIED_FOR_LABELS = 16, 2000
_ROUNDING = 0.02  # By this much, probabilities that were rounded may miss 0, 1 or a sum of 1.
_TINY = 1e-15  # A probability of 0 has no logit.
_UNSEEN = "another label"
_SHAPES = "one probability for each text, or one for each text and class"


class FunctionModel:
    #: Whether it is known to answer thousands of texts a second.
    cheap = False

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        name: str,
        texts: Sequence[str],
        *,
        classes: Sequence[object] | None = None,
        multi_label: bool | None = None,
        tokenizer: Callable[[Sequence[str]], list[Any]] = list,
    ) -> None:
        """It is tried on some of `texts`, to learn its classes. `tokenizer` tells which texts it reads alike."""
        self._function, self._name, self.tokenizer = function, name, tokenizer
        #: Whether it gives only the likeliest class, perhaps with its score.
        self._labels_only = False
        first = self._answers(_spread(texts, _TRIED))
        if _one_label_each(first) or first.isin([0, 1]).all(axis=None):  # More texts may show more classes.
            first = self._answers(_spread(texts, _TRIED_FOR_LABELS))
        self._labels_only = _one_label_each(first)
        self._columns = list(first.columns)
        names = [str(name).removeprefix("probability_") for name in (self._columns if classes is None else classes)]
        if self._labels_only:
            # Labels that no tried text got share one class, unless there seem to be just two.
            self.decision = Decision(tuple(names if len(names) == 2 else [*names, _UNSEEN]))
        elif len(self._columns) == 1:
            self.decision = Decision(("0", "1"), outputs=(1,))
        else:
            exclusive = _sum_to_one(first.to_numpy(float))
            self.decision = Decision(tuple(names), not exclusive if multi_label is None else multi_label)
        self._logits_of(first)

    def logits(self, texts: Sequence[str], tokens: Sequence[Any] | None = None) -> np.ndarray:
        parts = (list(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return np.concatenate([self._logits_of(self._answers(part)) for part in parts])

    def _answers(self, texts: list[str]) -> pd.DataFrame:
        try:
            answers = self._function(list(texts))
        except GlifError:
            raise
        except (Exception, SystemExit) as error:  # Else the command would exit with 1, as for a failed gate.
            raise GlifError(f"{self._name} failed on a list of {len(texts):,} raw texts: {cause_of(error)}") from error
        try:
            table = _as_table(answers, self._labels_only)
        except (TypeError, ValueError, LookupError) as error:
            raise GlifError(f"{self._name} returned {answers!r:.80}, and should return {_SHAPES}.") from error
        if len(table) != len(texts):
            raise GlifError(f"{self._name} returned {len(table):,} answers for {len(texts):,} texts. Return {_SHAPES}.")
        given = np.isfinite(table.to_numpy(float))
        for row in np.flatnonzero(~(given.any(1) if table.attrs.get("labelled") else given.all(1)))[:1]:
            raise GlifError(f"{self._name} gives no number (NaN) for the text {texts[row]!r:.80}.")
        return table

    def _logits_of(self, table: pd.DataFrame) -> np.ndarray:
        columns, others = self._columns, [name for name in table if name not in self._columns]
        if self._labels_only and _UNSEEN in self.decision.classes:
            columns, table = [*columns, _UNSEEN], table.assign(**{_UNSEEN: table[others].max(axis=1)})
        elif others or (not self._labels_only and len(table.columns) < len(columns)):
            raise GlifError(
                f"{self._name} gave the classes {self._columns} at first, and now {list(table)}. "
                "Let it return a probability for every class."
            )
        values = table.reindex(columns=columns).to_numpy(float)
        for value in values[(values < -_ROUNDING) | (values > 1 + _ROUNDING)][:1]:
            raise GlifError(
                f"{self._name} gives the score {value:g}, and a probability lies from 0 to 1. "
                "If these are logits, apply a sigmoid or a softmax first."
            )
        return _as_logits(self._completed(values), self.decision.multi_label, self._name)

    def _completed(self, values: np.ndarray) -> np.ndarray:
        """A column for each class. Those that the model was silent on share what is left."""
        classes = len(self.decision.classes)
        if not self._labels_only:
            return np.c_[1 - values, values] if values.shape[1] < classes else values
        top = np.nanmax(values, 1, keepdims=True).clip(1 / classes + 1e-9)
        return np.where(np.isnan(values), (1 - top) / (classes - 1), top)


def cause_of(error: BaseException) -> str:
    """Only its first line, since the others may quote every text."""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line:.300}"


def _as_logits(values: np.ndarray, multi_label: bool, name: str) -> np.ndarray:
    if np.isnan(values).any():
        raise GlifError(f"{name} leaves out some classes for some texts. Let it return a probability for every class.")
    if multi_label:
        return logit(values.clip(_TINY, 1 - _TINY))
    if not _sum_to_one(values):
        raise GlifError(
            f"The probabilities of {name} do not sum to 1 for every text. "
            "If each is a yes or no of its own, give --multi-label (multi_label=True in Python)."
        )
    return np.log(values.clip(_TINY))


def _sum_to_one(values: np.ndarray) -> bool:
    return bool(np.allclose(values.sum(1), 1, rtol=0, atol=_ROUNDING * max(1, values.shape[1] / 4)))


def _spread(texts: Sequence[str], count: int) -> list[str]:
    return list(texts[:: len(texts) // count + 1])


def _as_table(answers: Any, labels_only: bool) -> pd.DataFrame:
    """A column for each class. `attrs["labelled"]` marks answers that name their classes, and may name only some."""
    if hasattr(answers, "detach"):
        answers = answers.detach().cpu().double()
    if isinstance(answers, Mapping):
        answers = pd.DataFrame(answers)
    if not isinstance(answers, pd.DataFrame):
        rows = answers.tolist() if hasattr(answers, "tolist") else list(answers)
        if rows and isinstance(rows[0], list) and rows[0] and isinstance(rows[0][0], Mapping):
            return _labelled([{str(item["label"]): item["score"] for item in row} for row in rows])
        if isinstance(answers, str) or np.ndim(rows) > 2:
            raise TypeError
        answers = pd.DataFrame(rows)
    if {"label", "score"} <= set(answers):
        return _labelled([{str(label): score} for label, score in answers[["label", "score"]].to_numpy()])
    if stated := [name for name in answers if str(name).startswith("probability_")]:
        answers = answers[stated]
    if answers.shape[1] == 1 and (labels_only or _are_labels(answers.iloc[:, 0])):
        return _labelled([{} if pd.isna(label) else {str(label): 1.0} for label in answers.iloc[:, 0].tolist()])
    numbers = [name for name in answers if all(isinstance(cell, Real | None) for cell in answers[name].tolist())]
    if not numbers and len(answers):
        raise TypeError
    return answers[numbers].astype(float).reset_index(drop=True)


def _are_labels(cells: pd.Series) -> bool:
    """Words, or whole numbers that are no probabilities."""
    return any(isinstance(cell, str) or (isinstance(cell, int) and cell not in (0, 1)) for cell in cells.tolist())


def _one_label_each(table: pd.DataFrame) -> bool:
    return bool(table.attrs.get("labelled") and table.notna().sum(axis=1).max() == 1)


def _labelled(rows: list[dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, index=range(len(rows)), dtype=float).sort_index(axis=1)
    table.attrs["labelled"] = True
    return table
