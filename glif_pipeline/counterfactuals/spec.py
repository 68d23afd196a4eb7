"""What a `swap` setting names: built-in kinds, word lists and columns of rewrites, joined by commas."""

from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

from glif_pipeline.runtime.errors import GlifError

BUILT_IN = ("gender", "names", "identity", "gender_words", "dixon")
COLUMN = "column:"
CHOICES = "gender, names, identity, a word list, column:NAME for your own rewrites, or several joined by commas"


class WordList(TypedDict):
    """A user's list as plain JSON, so that a job's key covers its content. `header` is empty if it has none."""

    name: str
    header: list[str]
    rows: list[list[str]]


#: Each part is a built-in kind, "column:NAME" or a word list.
SwapSpec = list[str | WordList]


def read_swap(swap: str, locate: Callable[[str], Path] = Path) -> SwapSpec:
    """`locate` turns a file's name into its path."""
    spec: SwapSpec = []
    for part in _parts(swap, locate):
        if not _is_file(part):
            spec.append(part)
            continue
        if not locate(part).exists():
            raise GlifError(f"The swap {part!r} is not built in, and there is no such file. Give {CHOICES}.")
        from glif_pipeline.counterfactuals.word_lists import read_word_list

        spec.append(read_word_list(locate(part)))
    if not spec:
        raise GlifError(f"The swap is empty. Give {CHOICES}.")
    return spec


def swap_files(swap: str) -> list[Path]:
    return [Path(part) for part in _parts(swap, Path) if _is_file(part)]


def with_absolute_paths(swap: str) -> str:
    """The same setting for use in another folder. A file that is not here is left to be found there."""
    parts = _parts(swap, Path)
    return ",".join(str(Path(part).resolve()) if _is_file(part) and Path(part).exists() else part for part in parts)


def rewrite_columns(spec: SwapSpec) -> list[str]:
    return [part.removeprefix(COLUMN) for part in spec if isinstance(part, str) and part.startswith(COLUMN)]


def has_unseen_terms(spec: SwapSpec) -> bool:
    """Whether a seed keeps some terms from training. Only the paper's protocol does."""
    return "dixon" in spec


def _is_file(part: str) -> bool:
    return part not in BUILT_IN and not part.startswith(COLUMN)


def _parts(swap: str, locate: Callable[[str], Path]) -> list[str]:
    pieces, parts = swap.split(","), []
    while pieces:
        # A path may hold commas itself.
        longer = (count for count in range(len(pieces), 1, -1) if locate(",".join(pieces[:count]).strip()).is_file())
        count = next(longer, 1)
        part, pieces = ",".join(pieces[:count]).strip(), pieces[count:]
        parts.append(part.lower() if part.lower() in BUILT_IN else part)
    return [part for part in dict.fromkeys(parts) if part]
