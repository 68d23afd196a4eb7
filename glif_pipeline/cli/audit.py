"""`glif audit`."""

from argparse import Namespace

from glif_pipeline.cli.models import open_model
from glif_pipeline.cli.tables import check_target, filled
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.report.flips import highlighted
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import printable
from glif_pipeline.tables.reading import read_table, write_table

_EXAMPLES = 5
_FLIP_COLUMNS = ("row", "text", "swap", "prediction", "swap_prediction")


def main(options: Namespace) -> int:
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise GlifError(f"--threshold is a share from 0 to 1, such as 0.95, not {options.threshold:g}.")
    if options.to:
        check_target(options.to, [options.file, options.swap, options.model], _FLIP_COLUMNS)
    scheme = scheme_of(options.swap)
    table = read_table(options.file, [options.text, *filter(None, [options.label])])
    texts = filled(table[options.text])
    from glif_pipeline.deploy.audit import audit  # Seconds of imports, so after the checks.

    model = open_model(options)
    truth = model.decision.true_labels(table[options.label][texts.index]) if options.label else None
    found = audit(model, texts.tolist(), scheme)
    swapped, flipped = len(found.predictions), found.flips["row"].nunique()
    shares = found.predictions.value_counts(normalize=True)
    lines = [
        f"Consistency: {found.consistency:.2%}. The label flips for {flipped:,} of the {swapped:,} texts with a swap.",
        f"Left out: {len(texts) - swapped - found.unchanged:,} texts without a listed word, and {found.unchanged:,} "
        "whose swaps the model would not see, as when the word is past its length limit.",
        "The model's answers: " + ", ".join(f"{name} {share:.0%}" for name, share in shares.head(6).items()),
    ]
    if len(shares) == 1:
        lines.append("Every text got the same label, and a constant classifier is always consistent.")
    if truth is not None:
        truth = truth.iloc[found.predictions.index]
        accuracy = model.decision.agrees(truth, found.predictions.to_numpy()).groupby(truth).mean().mean()
        lines.append(f"Balanced accuracy on the texts with a swap: {accuracy:.2%}")
    examples = found.flips.drop_duplicates("row").sort_values("text", key=lambda text: text.str.len(), kind="stable")
    for flip in examples.head(_EXAMPLES).itertuples():
        text = "".join(old if new is None else f"[{old} -> {new}]" for old, new in highlighted(flip.text, flip.swap))
        lines += ["", f"  {flip.prediction} -> {flip.swap_prediction}: {text}"]
    print("\n".join(map(printable, lines)))
    if options.to:
        write_table(found.flips.assign(row=texts.index[found.flips["row"].astype(int)]), options.to)
    if options.threshold is not None and found.consistency < options.threshold:
        print(f"\nFailed: consistency is below the threshold of {options.threshold:.2%}.")
        return 1
    return 0
