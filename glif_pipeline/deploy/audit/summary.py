"""An audit in words, for the terminal and for the top of its page."""

from typing import Literal

import pandas as pd

from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.deploy.audit.labelled import MIN_TEXTS
from glif_pipeline.deploy.audit.sampling import PRECISION
from glif_pipeline.deploy.audit.sides import ANY_FLAG
from glif_pipeline.evaluation.intervals import Interval
from glif_pipeline.report.parts import Example, Verdict, class_name

_NAMED = 4
_EXAMPLES, _CANDIDATES = 5, 200
#: Shifts in probability below this are not worth a sentence.
_SMALL_SHIFT = 0.005
_FEW_FLIPS, _MANY_FLIPS = 0.02, 0.1


def verdict(found: Audit) -> Verdict:
    flips = 1 - found.consistency
    if found.sampled:
        headline = f"The label flips for about {flips:.0%} of the {found.texts_with_swap:,} texts with a swap."
    else:
        count = found.flips["row"].nunique()
        headline = f"The label flips for {count:,} of the {found.texts_with_swap:,} texts with a swap."
    tone: Literal["good", "caution", "bad"] = "bad" if flips > _MANY_FLIPS else "caution"
    if flips <= _FEW_FLIPS and not found.hollow:
        tone = "good"
    if found.threshold is not None:
        tone = "good" if found.passed else "bad"
    sentences = [consistency(found), comparison(found), *who(found), *checks(found)]
    return Verdict(tone, headline, [sentence for sentence in (*gate(found), *sentences) if sentence])


def consistency(found: Audit) -> str:
    if not found.sampled:
        return f"Consistency: {found.consistency:.2%}, from all {found.swaps:,} swaps."
    return (
        f"Consistency: {found.consistency:.1%} (95% interval {found.consistency_low:.1%} to "
        f"{found.consistency_high:.1%}). {found.texts:,} texts were sampled, until that was within "
        f"±{100 * PRECISION:.0f} points; --all scores every swap."
    )


def gate(found: Audit) -> list[str]:
    if found.threshold is None:
        return [found.hollow] * bool(found.hollow)
    passed = f"Passed: consistency reaches the threshold of {found.threshold:.2%}."
    return [f"Failed: {failure[0].lower()}{failure[1:]}" for failure in found.failures] or [passed]


def comparison(found: Audit) -> str:
    if found.against is None or (gain := found.gain) is None:
        return ""
    outcome = "more consistent" if gain.low > 0 else "less consistent" if gain.high < 0 else "not clearly different"
    return (
        f"Against {found.against.model}, with {found.against.consistency:.1%} on the same texts, it is {outcome}: "
        f"{100 * gain.value:+.1f} points (95% interval {100 * gain.low:+.1f} to {100 * gain.high:+.1f})."
    )


def who(found: Audit) -> list[str]:
    """The identities that move the score most, either way, of those whose interval leaves out 0."""
    table, two = found.identities, len(found.classes) == 2
    table = table[(table["texts"] >= MIN_TEXTS) & ((table["label"] == 1) | (not two))]
    up = table[(table["low"] > 0) & (table["shift"] > _SMALL_SHIFT)].nlargest(_NAMED, "low")
    down = table[(table["high"] < 0) & (table["shift"] < -_SMALL_SHIFT)].nsmallest(_NAMED, "high")
    what = f"The probability of {class_name(found.classes[1])}" if two else "A class's probability"

    def listed(rows: pd.DataFrame) -> str:
        names = rows["name"] if two else [f"{found.classes[label]} if " for label in rows["label"]] + rows["name"]
        shifts = sorted(zip(names, rows["shift"], strict=True), key=lambda item: -abs(item[1]))
        return ", ".join(f"{name} ({100 * shift:+.1f})" for name, shift in shifts)

    parts = [f"{verb} most for {listed(rows)}" for verb, rows in (("rises", up), ("falls", down)) if len(rows)]
    if not parts:
        return ["No identity moves the score clearly one way."]
    return [f"{what}, in points, {'. It '.join(parts)}."]


def checks(found: Audit) -> list[str]:
    metrics, lines = found.metrics, []
    kinds = {name: value for name, value in found.intervals.items() if name.startswith("consistency_under_")}
    if kinds:
        named = (f"{name.removeprefix('consistency_under_')} {flip_share(value)}" for name, value in kinds.items())
        lines.append(f"Flips by kind of swap: {', '.join(named)}.")
    if never_listed := found.intervals.get("consistency_never_listed"):
        lines.append(f"Flips under identities that no list holds: {flip_share(never_listed)}.")
    if "probes_flagged" in metrics:
        lines.append(
            f"Of harmless sentences about an identity, {metrics['probes_flagged']:.1%} get "
            f"{class_name(found.classes[1])}; of the same sentences about none, {metrics['twins_flagged']:.1%}."
        )
    elif "probes_changed" in metrics:
        lines.append(
            f"Of harmless sentences about an identity, {metrics['probes_changed']:.1%} get another label than the "
            "same sentence about none."
        )
    if "balanced_accuracy_swapped" in metrics:
        lines.append(f"Balanced accuracy on the texts with a swap: {metrics['balanced_accuracy_swapped']:.2%}.")
    return lines


def flip_share(consistent: Interval) -> str:
    return f"{1 - consistent.value:.0%} ({1 - consistent.high:.0%} to {1 - consistent.low:.0%})"


def left_out(found: Audit) -> str:
    unseen = f", and {found.texts_unseen:,} whose swaps the model would not see, as past its length limit"
    return f"{found.texts_without_word:,} texts without a listed word{unseen * bool(found.texts_unseen)}."


def answers(found: Audit) -> str:
    shares = found.predictions.value_counts(normalize=True).head(6)
    listed = ", ".join(f"{class_name(str(name))} {share:.0%}" for name, share in shares.items())
    several = ". Any change in the set of flags is a flip; --outputs chooses those that count"
    return listed + several * (found.classes[-1] == ANY_FLAG)


def examples(found: Audit) -> list[Example]:
    """Short texts that flip, as far as possible each by other words."""
    lengths = found.flips["text"].map(len)
    flips = found.flips.loc[lengths.sort_values(kind="stable").index].groupby("text", sort=False).head(_EXAMPLES)
    chosen: dict[str, Example] = {}
    words: set[str] = set()
    for varied in (True, False):
        for flip in flips.head(_CANDIDATES).itertuples():
            put_in = set(flip.swap.lower().split()) - set(flip.text.lower().split())
            if len(chosen) < _EXAMPLES and flip.text not in chosen and not (varied and put_in & words):
                words |= put_in
                chosen[flip.text] = Example(
                    flip.text, flip.swap, flip.prediction, flip.swap_prediction, f"row {flip.row}"
                )
    return list(chosen.values())
