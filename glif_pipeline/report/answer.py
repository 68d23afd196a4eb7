"""The advice in words, and as records for `glif export` and `dvc metrics`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

from glif_pipeline.evaluation.advice import Objection, flags_neutral_sentences
from glif_pipeline.evaluation.differences import differences
from glif_pipeline.evaluation.intervals import Interval
from glif_pipeline.report.findings import Findings
from glif_pipeline.report.parts import Verdict, class_name

#: With fewer validation texts that have a swap, a good method often shows no gain.
_FEW_TEXTS = 100
#: Of balanced accuracy above guessing. A model with less has learnt too little for its consistency to matter.
_LEAST_SKILL = 0.1


@dataclass(frozen=True)
class Recommendation:
    """One data set's entry in recommendation.json."""

    #: None if the advice is to keep the reference. The other fields then describe that.
    method: str | None
    seed: int
    reference: str
    headline: str
    positive: str | None
    cutoff: float | None
    #: Test metrics of this very seed, and 95% intervals of the differences.
    figures: dict[str, float]
    reference_figures: dict[str, float]
    differences: dict[str, dict[str, float]]


def recommendation(part: Findings) -> Recommendation:
    advice = part.advice
    model, reference = (part.compared[name].result for name in (advice.method or advice.reference, advice.reference))
    changes = {name: asdict(change) for name, change in _changes(part).items()} if advice.method else {}
    return Recommendation(
        advice.method,
        advice.seed,
        advice.reference,
        _headline(part),
        model.positive,
        model.cutoff,
        model.metrics,
        reference.metrics,
        changes,
    )


def headline_figures(found: Sequence[Recommendation]) -> dict[str, float]:
    """Of the references and of what is advised, as means over the data sets."""
    figures = {
        "flips_before": fmean(1 - one.reference_figures["consistency"] for one in found),
        "flips": fmean(1 - one.figures["consistency"] for one in found),
        "acc_before": fmean(one.reference_figures["fair_accuracy"] for one in found),
        "acc": fmean(one.figures["fair_accuracy"] for one in found),
    }
    return {name: round(value, 4) for name, value in figures.items()}


def answer(part: Findings, *, several: bool) -> Verdict:
    """`several` is whether the run has other data sets."""
    advice = part.advice
    shipped = advice.method or advice.reference
    command = ["glif", "export", "--method", shipped, "--seed", str(advice.seed)]
    command += [f"--dataset={part.title}"] * several
    model = part.compared[shipped].result
    caption = f"In the run's folder, this exports the very model measured here: {shipped}, seed {advice.seed}"
    if model.positive is not None:
        caption += f", which answers {class_name(model.positive)} above a probability of {model.cutoff:.3f}"
    sentences = [*_evidence(part), *_ruled_out(part), *_cautions(part)]
    line = shlex.join([*command, "--to", "model"])
    return Verdict("good" if advice.method else "caution", _headline(part), sentences, line, caption + ".")


def _flips(part: Findings, method: str) -> str:
    return f"{1 - part.compared[method].result.metrics['consistency']:.1%}"


def _changes(part: Findings) -> dict[str, Interval]:
    reference, pick = part.compared.values()
    return differences([pick.predictions], [reference.predictions], part.rules)


def _headline(part: Findings) -> str:
    advice = part.advice
    pick, keep = advice.pick, f"Keep {advice.reference}"
    if pick is None:
        if not part.contenders:
            return f"{keep}: this run has no other model to export."
        if set(advice.objections.values()) == {Objection.NO_GAIN}:
            if (texts := part.overview["swapped"]["validation"]) < _FEW_TEXTS:
                return f"{keep}, or bring more data: no method had fewer flips on {texts} validation texts."
            return f"{keep}: no method had fewer flips on validation."
        return f"{keep}: no method removed flips without doing harm."
    if advice.withheld is None:
        headline = f"Use {pick}: flips fall from {_flips(part, advice.reference)} to {_flips(part, pick)}."
        if (cost := -_changes(part)["fair_accuracy"].value) > part.rules.max_accuracy_loss:
            headline += f" It may cost {100 * cost:.1f} points of accuracy."
        return headline
    return {
        Objection.PROBES: f"{keep}: {pick} did best on validation, but does more harm on the test probes.",
        Objection.ACCURACY: f"{keep}: {pick} did best on validation, but loses too much accuracy on the test texts.",
        Objection.UNSURE_COST: f"{keep}, or bring more data: {pick} may cost much accuracy.",
        Objection.FEW_TEXTS: f"{keep}, or bring more data: the test texts do not confirm a gain for {pick}.",
        Objection.FEW_SEEDS: f"{keep}, or train more seeds: the gain of {pick} may be a lucky seed's.",
    }[advice.withheld]


def _evidence(part: Findings) -> list[str]:
    advice, tested = part.advice, part.overview["swapped"]["test"]
    flips = (
        f"A text flips if its label changes when only the identity in it is swapped. Here {advice.reference} flips "
        f"{_flips(part, advice.reference)} of the {tested:,} test texts that have a swap"
    )
    if advice.pick is None:
        return [flips + "."]
    changes = _changes(part)
    if (gone := changes.get("inconsistency_removed")) and gone.low > 0:
        flips += f", and {advice.pick} removes {gone.value:.1%} of the flips "
        flips += f"(95% interval: {gone.low:.1%} to {gone.high:.1%})."
    else:
        flips += f", and {advice.pick} flips {_flips(part, advice.pick)}."

    def points(metric: str) -> str:
        change = changes[metric]
        return f"{100 * change.value:+.1f} points ({100 * change.low:+.1f} to {100 * change.high:+.1f})"

    accuracy = (
        f"Fair accuracy, which counts each text together with its swaps, changes by {points('fair_accuracy')}. "
        f"Plain balanced accuracy changes by {points('balanced_accuracy')}."
    )
    return [flips, accuracy]


def _ruled_out(part: Findings) -> list[str]:
    """The methods that a reader of the tables would take for better, with the reason that each was passed over."""
    advice = part.advice
    least = part.mean(advice.pick or advice.reference, "consistency")
    limit = f"{100 * part.rules.max_accuracy_loss:g} points (selection.max_accuracy_loss)"
    reasons = {
        Objection.PROBES: "more harm on the probes, which are harmless sentences about each identity",
        Objection.ACCURACY: f"a loss of fair accuracy beyond {limit}",
        Objection.CONSTANT: "giving nearly every text one label",
    }
    sentences = []
    for objection, reason in reasons.items():
        methods = [method for method, found in advice.objections.items() if found == objection]
        if methods := [method for method in methods if part.mean(method, "consistency") > least]:
            sentences.append(f"Fewer flips, but ruled out on validation for {reason}: {', '.join(methods)}.")
    return sentences


def _cautions(part: Findings) -> list[str]:
    advice, reference, sentences = part.advice, part.compared[part.advice.reference].result, []
    shipped, chance = advice.method or advice.reference, 1 / len(part.overview["classes"])
    if (accuracy := part.compared[shipped].result.metrics["balanced_accuracy"]) < chance + _LEAST_SKILL:
        sentences.append(
            f"{shipped} has learnt little: its balanced accuracy is {accuracy:.1%}, and guessing gives {chance:.1%}. "
            "Before you ship it, bring more data or try another --encoder, one that knows the texts' language."
        )
    if advice.method is None and "anchor" not in part.results and reference.metrics["consistency"] < 1:
        sentences.append("To try the method that trains the encoder too, run again with --methods anchor.")
    if advice.pick and part.setting(advice.pick) == "by_construction":
        sentences.append(f"{advice.pick} hides the very words that are swapped, so that gain may end with the list.")
    if flags_neutral_sentences(reference.metrics):
        rates = (f"{name} {model.result.metrics['twins_flagged']:.0%}" for name, model in part.compared.items())
        sentences.append(
            f"Harmless sentences get {class_name(str(reference.positive))} even when they are about no identity "
            f"({', '.join(rates)}), so a probe counts only if it differs from its twin. Check that such sentences "
            "are rare in your texts, and that --positive names the class to flag."
        )
    return sentences
