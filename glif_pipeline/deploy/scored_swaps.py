"""A model that lives elsewhere, known only by the scores that it gave to a table of `glif swaps`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from glif_pipeline.deploy.function_model import FunctionModel
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.reading import column_names, read_table, to_numbers

COLUMNS = ["id", "row", "text", "target", "source", "axis", "kind"]
#: The target of a row that holds a text itself.
ORIGINAL = "original"


class ScoredSwaps(FunctionModel):
    """Scores are looked up by text, so a table that was made from another file or swap is noticed."""

    def __init__(
        self, path: Path, scores: Sequence[str], multi_label: bool | None, source: tuple[Path, str] | None
    ) -> None:
        """`source` is the audited file and its column of texts. It may hold the scores of the texts themselves."""
        self._path, self._names = path, list(scores) or _score_columns(path)
        self._scores = _read(path, "text", self._names)
        if source and set(self._names) <= set(column_names(source[0])):
            own = _read(*source, self._names)
            self._scores = pd.concat([self._scores, own[~own.index.isin(self._scores.index)]])
        if self._scores.empty:
            raise GlifError(f"{path} has no row with a score in {', '.join(self._names)}.")
        super().__init__(self._look_up, str(path), list(self._scores.index), multi_label=multi_label)

    def knows(self, texts: Sequence[str]) -> np.ndarray:
        return self._scores.index.get_indexer(list(map(_key, texts))) >= 0

    def _look_up(self, texts: list[str]) -> pd.DataFrame:
        places = self._scores.index.get_indexer(list(map(_key, texts)))
        for place in np.flatnonzero(places < 0)[:1]:
            raise GlifError(
                f"{self._path} has no score for {texts[place]!r:.80}. It needs one for each swap and for each text "
                "itself: make it with `glif swaps --originals`, from the same file and --swap, and score every row."
            )
        return self._scores.iloc[places].rename(columns=lambda name: name.removeprefix("smoothed_"))


def _score_columns(path: Path) -> list[str]:
    added = [name for name in column_names(path) if name not in COLUMNS and not name.startswith("Unnamed: ")]
    if len(added) > 1:
        added = [name for name in added if not name.endswith("prediction")]
    if not added:
        raise GlifError(f"{path} has no column of scores. Add your model's probability for each row's text.")
    if len(added) > 1 and not all(name.startswith("probability_") for name in added):
        table = read_table(path, added).head(100).apply(pd.to_numeric, errors="coerce")
        if not np.allclose(table.sum(axis=1, skipna=False), 1, atol=0.02):
            raise GlifError(
                f"{path} has the added columns {', '.join(added)}. Say with --scores which hold the probabilities: "
                "one column, or one for each class."
            )
    log.info("The scores are read from %s.", ", ".join(added))
    return added


def _read(path: Path, text: str, names: list[str]) -> pd.DataFrame:
    """By the text's key, without the rows that have no score."""
    table = read_table(path, [text, *names])
    scores = pd.DataFrame({name: to_numbers(table[name], name) for name in names})
    scores = scores.set_axis(pd.Index(table[text].map(_key), dtype=object)).dropna()
    return scores[~scores.index.duplicated()]


def _key(text: str) -> str:
    """A spreadsheet or a script may have changed a text's line ends on the way."""
    return " ".join(text.split())
