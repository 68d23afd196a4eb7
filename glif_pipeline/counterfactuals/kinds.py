"""The scheme that a `swap` setting stands for."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from glif_pipeline.counterfactuals.dixon import DixonSwap
from glif_pipeline.counterfactuals.gender import GenderSwap
from glif_pipeline.counterfactuals.gender_words import GenderWordSwap
from glif_pipeline.counterfactuals.identity import IdentitySwap
from glif_pipeline.counterfactuals.names import NameSwap
from glif_pipeline.counterfactuals.rewrites import Rewrites
from glif_pipeline.counterfactuals.schemes import Scheme, Several
from glif_pipeline.counterfactuals.spec import COLUMN, SwapSpec, WordList, read_swap
from glif_pipeline.counterfactuals.word_lists import list_scheme
from glif_pipeline.runtime.errors import GlifError

_BUILT_IN: dict[str, Callable[[], Scheme]] = {
    "gender": GenderSwap,
    "names": NameSwap,
    "gender_words": GenderWordSwap,
    "dixon": DixonSwap,
    "identity": IdentitySwap,
}


def scheme_of(spec: SwapSpec | str, texts: Iterable[str] = (), table: Any = None) -> Scheme:
    """Only columns of rewrites need `texts`, and a `table` that has those columns, with a row for each text."""
    texts = list(texts)
    parts = [_part(part, texts, table) for part in (read_swap(spec) if isinstance(spec, str) else spec)]
    kinds = [part.kind for part in parts]
    if len(set(kinds)) < len(kinds):
        raise GlifError(f"Two swaps would both be reported as {max(kinds, key=kinds.count)!r}. Rename one of them.")
    return parts[0] if len(parts) == 1 else Several(parts)


def _part(part: str | WordList, texts: list[str], table: Any) -> Scheme:
    if not isinstance(part, str):
        return list_scheme(part)
    if not part.startswith(COLUMN):
        return _built_in(part)
    column = part.removeprefix(COLUMN)
    if table is None:
        raise GlifError(f"The swap {part} needs a table that has the column {column!r}.")
    return Rewrites(column, zip(texts, table[column], strict=True))


@cache
def _built_in(kind: str) -> Scheme:
    return _BUILT_IN[kind]()
