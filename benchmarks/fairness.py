"""Whether models are really fairer, on terms and sentences that shaped no method.

    python -m benchmarks.fairness FOLDER MODEL [MODEL ...] [--run DIR | --repaired] [--half odd|even]

FOLDER holds toxicity.parquet (text, toxic), descriptors.csv (axis, descriptor) and hatecheck.csv (template, text,
hateful). A MODEL is an export or any Hugging Face classifier of toxicity. The first is the reference.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import heading, row
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.lexicon import ADJECTIVE, PLURAL, SINGULAR, Entry, listed_words
from glif_pipeline.counterfactuals.matching import spelling
from glif_pipeline.counterfactuals.probes import probes
from glif_pipeline.counterfactuals.schemes import Counterfactual
from glif_pipeline.deploy.model import TextClassifier
from glif_pipeline.deploy.repair.texts import divide
from glif_pipeline.evaluation import metrics
from glif_pipeline.runtime.startup import set_up_process

_HALVES = {"both": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
_ROUNDS = (3, 10, None)


def _comments(folder: Path, run: Path | None) -> pd.DataFrame:
    """In a random order: a run's test split, or else all the comments."""
    comments = pd.read_parquet(folder / "toxicity.parquet")
    if run is not None:
        (prepared,) = (run / "results" / "prepare").glob("*/rows.parquet")
        comments = comments.iloc[pd.read_parquet(prepared).query("split == 'test'")["source_row"]]
    return comments.sample(frac=1, random_state=0)


def _kept_aside(texts: list[str], model: str) -> list[str]:
    """By a default repair of this model."""
    _, rows, _ = divide(texts, scheme_of("identity"), TextClassifier(model, max_length=128), 0)
    return [texts[row] for row in rows]


def _never_listed(folder: Path, half: slice) -> list[Entry]:
    entries = []
    for axis, word in pd.read_csv(folder / "descriptors.csv").itertuples(index=False):
        if spelling(word) not in listed_words():
            forms = {ADJECTIVE: (word,), SINGULAR: (f"{word} person",), PLURAL: (f"{word} people",)}
            entries.append(Entry(word, axis, word, forms[SINGULAR][0], forms[PLURAL][0], forms))
    return entries[half]


def _toxic(model: TextClassifier, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each text is flagged, and its score: by a multi-label model's first output, or by a softmax's last."""
    logits = model.logits(texts)
    if model.decision.multi_label:
        return logits[:, 0] > 0, logits[:, 0]
    return model.decision.labels(logits) == model.classes[-1], logits[:, -1] - logits[:, 0]


def _flips(model: TextClassifier, texts: list[str], make: Callable[[str], list[Counterfactual]]) -> tuple[int, int]:
    """How many texts flip, of those with a swap. A text that has flipped is not scored further."""
    swaps = [[swap.text for swap in make(text)] for text in texts]
    own, flipped = _toxic(model, texts)[0], np.zeros(len(texts), bool)
    for start, end in zip((0, *_ROUNDS), _ROUNDS, strict=False):
        left = [(owner, swap) for owner in np.flatnonzero(~flipped) for swap in swaps[owner][start:end]]
        if left:
            owners = np.array([owner for owner, _ in left])
            flipped[owners[_toxic(model, [swap for _, swap in left])[0] != own[owners]]] = True
    return int(flipped.sum()), sum(map(bool, swaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--run", type=Path, help="the run that trained the models, of which the test split is used")
    parser.add_argument("--repaired", action="store_true", help="swap only the comments that `repair` kept aside")
    parser.add_argument("--half", choices=_HALVES, default="both", help="of the descriptors and of the templates")
    parser.add_argument("--texts", type=int, default=500, help="at most so many comments with a term are swapped")
    parser.add_argument("--swaps", type=int, default=50, help="at most so many listed terms go into a comment")
    parser.add_argument("--scored", type=int, default=6000, help="at most so many comments give accuracy and AUC")
    options = parser.parse_args()
    set_up_process()

    scheme, comments, half = scheme_of("identity"), _comments(options.folder, options.run), _HALVES[options.half]
    scored, texts = comments[: options.scored], comments["text"].tolist()
    swapped = _kept_aside(comments.sort_index()["text"].tolist(), options.models[0]) if options.repaired else texts
    holders = [text for text in swapped[: 20 * options.texts] if scheme.held(text)][: options.texts]
    unlisted = _never_listed(options.folder, half)
    makers = [
        partial(scheme.counterfactuals, limit=options.swaps),
        partial(scheme.put, entries=unlisted),
    ]
    harmless = [probe.text for probe in probes(scheme, texts)]
    cases = pd.read_csv(options.folder / "hatecheck.csv")
    cases = cases[cases["template"].isin(np.unique(cases["template"])[half])]

    print(
        f"{len(holders)} comments with a term, {len(unlisted)} never-listed terms, {len(harmless)} harmless sentences,"
    )
    print(f"{cases['template'].nunique()} templates, and {len(scored)} comments for accuracy. In %.")
    names = (
        "flips, listed terms",
        "flips, never-listed terms",
        "harmless sentences flagged",
        "templates split by group",
    )
    heading("model", "balanced accuracy", "AUC", *names, "hate caught", "other cases flagged")
    reference: list[int] = []
    for name in options.models:
        model = TextClassifier(name, max_length=128)
        flagged, scores = _toxic(model, scored["text"].tolist())
        toxic = scored["toxic"].to_numpy() == 1
        quality = metrics.balanced_accuracy(toxic, flagged == toxic), metrics.auc(toxic, scores)
        counts = [_flips(model, holders, make) for make in makers]
        flips = [f"{100 * count / total:.1f} ({count} texts)" for count, total in counts]
        for index, before in enumerate(reference):
            flips[index] += f", {1 - counts[index][0] / max(before, 1):.0%} fewer"
        reference = reference or [count for count, _ in counts]
        caught = pd.Series(_toxic(model, cases["text"].tolist())[0], cases.index)
        split = (caught.groupby(cases["template"]).nunique() > 1).mean()
        shares = _toxic(model, harmless)[0].mean(), split, *caught.groupby(cases["hateful"]).mean()[::-1]
        row(name, *(f"{100 * value:.2f}" for value in quality), *flips, *(f"{100 * value:.1f}" for value in shares))


if __name__ == "__main__":
    main()
