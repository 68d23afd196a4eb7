"""How good the swaps are, on public sentence pairs, biographies and test cases, and how long they take."""

import re
import time
from collections.abc import Iterable

import pandas as pd

from benchmarks.inputs import file
from glif_pipeline.counterfactuals.kinds import scheme_of

# Every fourth of the rewrites was never read while the rules were written, so those show how they carry over.
PARTS = {"held-out quarter": slice(3, None, 4), "all rows": slice(None)}
_TITLED = re.compile(r"\b(?:dr|mr|mrs|ms|prof)\b\.? ?[a-z]")


def _csv(name: str) -> pd.DataFrame:
    return pd.read_csv(file(name).with_suffix(".csv"), keep_default_na=False)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _swap(text: str, neutral: bool) -> str:
    swaps = scheme_of("gender").counterfactuals(text)
    return next((swap.text for swap in swaps if (swap.target == "neutral") == neutral), text)


def matches(text: str, ours: str, theirs: str, first_names: set[str]) -> bool:
    """Word for word, but that a listed first name which the annotators kept may have become another word."""
    rows = _words(text), _words(ours), _words(theirs)
    if len(set(map(len, rows))) > 1:
        return rows[1] == rows[2]
    return all(new == wanted or (old == wanted and old in first_names) for old, new, wanted in zip(*rows, strict=True))


def _pronoun_errors(text: str, ours: str, theirs: str, pronoun: str) -> list[bool]:
    """For each use of the pronoun that the annotators changed, whether we chose another word than they did."""
    forms = {"he", "she", "him", "her", "his", "hers"}
    rows = [[word for word in _words(row.lower()) if word in forms] for row in (text, ours, theirs)]
    if len(set(map(len, rows))) > 1:
        return []
    return [new != wanted for old, new, wanted in zip(*rows, strict=True) if old == pronoun and wanted != old]


def _share(hits: Iterable[bool]) -> str:
    hits = list(hits)
    return f"{sum(hits) / len(hits):.1%} ({sum(hits)} of {len(hits)})"


def _gender_pairs(rows: pd.DataFrame, first_names: set[str]) -> None:
    for source, target, pronoun in (("feminine", "masculine", "her"), ("masculine", "feminine", "his")):
        cases = [(text, _swap(text, False), wanted) for text, wanted in zip(rows[source], rows[target], strict=True)]
        print(f"  {source} to {target}: {_share(matches(*case, first_names) for case in cases)} match")
        print(f"  {pronoun}: {_share(wrong for case in cases for wrong in _pronoun_errors(*case, pronoun))} wrong")


def _names(texts: Iterable[str], first_names: set[str]) -> None:
    """A biography counts as naming its subject if it has a title before a word, or a sentence opens with a name."""
    opening = re.compile(r"(?:^|\. )(\w+)")
    swapped = {text: bool(scheme_of("names").counterfactuals(text)) for text in texts}
    by_name = [text for text in swapped if any(word.title() in first_names for word in opening.findall(text))]
    named = {*by_name, *filter(_TITLED.search, swapped)}
    print(f"  biographies with a name swap: {_share(swapped.values())}")
    print(f"    of those that name their subject: {_share(swapped[text] for text in named)}")
    print(f"    of those that do so with no title: {_share(swapped[t] for t in named if not _TITLED.search(t))}")


def run() -> None:
    first_names = set(_csv("first_names")["name"])
    for part, rows in PARTS.items():
        print(part)
        _gender_pairs(_csv("gender_pairs")[rows], first_names)
        pairs = _csv("neutral_pairs")[rows][["gendered", "neutral"]].to_numpy()
        print(f"  singular they: {_share(_words(_swap(text, True)) == _words(wanted) for text, wanted in pairs)} match")
    _names(pd.read_parquet(file("doctors"))["text"], first_names)
    comments = pd.read_parquet(file("toxicity"))["text"].tolist()
    for kind in ("identity", "dixon"):
        swapped = (bool(scheme_of(kind).counterfactuals(text, limit=1)) for text in _csv("hatecheck")["text"])
        print(f"{kind}: {_share(swapped)} of HateCheck's cases get a swap")
    for kind in ("identity", "gender", "names"):
        start = time.process_time()
        count = sum(len(scheme_of(kind).counterfactuals(text)) for text in comments)
        print(f"{kind}: {count:,} swaps of {len(comments):,} comments in {time.process_time() - start:.1f} s of CPU")
