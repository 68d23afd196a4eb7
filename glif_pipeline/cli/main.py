"""The `glif` command. It imports a command's code only once that command is chosen."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from glif_pipeline.cli.models import add_model_options
from glif_pipeline.counterfactuals.spec import CHOICES
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.runtime.startup import set_up_process
from glif_pipeline.runtime.telemetry import turn_off_telemetry

_TABLE = "CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not"
_AUDITED = (
    "a folder from `glif export`; a Hugging Face text classifier; an MLflow model's folder, or its models:/ or runs:/ "
    "URI; a scikit-learn pipeline in a .joblib file; module:function, from texts to probabilities; or a table of "
    "`glif swaps --originals` with scores added. Loading a .joblib file or an MLflow model runs code that it holds, "
    "so open only those that you trust"
)
_EXAMPLE = """from a file to a served model:
  glif run --data comments.csv --text text --label toxic --swap identity
  glif export --to model
  glif predict model new.csv --text text --to predictions.csv"""


class _Joined(argparse.Action):
    """A repeated option adds to the earlier ones, as if commas joined them."""

    def __call__(self, parser: object, options: argparse.Namespace, value: object, option: object = None) -> None:
        earlier = getattr(options, self.dest)
        setattr(options, self.dest, value if earlier is None else f"{earlier},{value}")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="glif",
        description="Measure and enforce individual fairness in text classifiers.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, project: bool = False) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if project:
            made.add_argument(
                "--out", type=Path, default=Path(), metavar="DIR", help="the run's folder (default: here)"
            )
        return made

    def table(made: argparse.ArgumentParser) -> None:
        made.add_argument("file", type=Path, metavar="FILE", help=_TABLE)
        made.add_argument("--text", required=True, metavar="COL", help="the column of texts")

    def missing_labels(made: "argparse._ActionsContainer") -> None:
        made.add_argument("--unlabelled", action="append", metavar="VALUE", help="a label that means none, such as -1")
        made.add_argument(
            "--keep-labels", action="append", metavar="VALUE", help="a class that looks like none, such as NA"
        )

    run = command("run", "train and compare the methods, and write results/report/index.html", project=True)
    run.add_argument("--study", metavar="NAME", help="demo (default), laptop, paper, shift or alignment")
    run.add_argument(
        "--methods",
        metavar="A,B",
        help="names, `paper` for the paper's nine, or `all` (default with --data: tuned,anchor)",
    )
    run.add_argument("--seeds", type=int, metavar="N", help="how many times to train each method")
    run.add_argument("--encoder", metavar="NAME", help="a Hugging Face model or its folder")
    run.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="e.g. methods.clp.weight=[1,3] or steps=800",
    )
    run.add_argument("--cores", type=int, metavar="N", help="default: all")
    run.add_argument("--profile", metavar="NAME", help="`slurm`, or the folder of a Snakemake profile")
    own = run.add_argument_group("your own data")
    own.add_argument("--data", type=Path, metavar="FILE", help=_TABLE)
    own.add_argument("--text", metavar="COL", help="the column of texts")
    own.add_argument("--label", metavar="COL", help="the column of classes, or of scores with --threshold")
    own.add_argument("--swap", action=_Joined, help=CHOICES)
    own.add_argument("--group", metavar="COL", help="a column such as gender (optional)")
    own.add_argument("--split", metavar="COL", help="a column of train, validation and test (optional)")
    own.add_argument("--threshold", type=float, metavar="X", help="a score from X up is class 1")
    missing_labels(own)
    own.add_argument("--positive", metavar="CLASS", help="of two classes, the one to flag (default: 1, or the rarer)")

    init = command("init", "make a project folder for Snakemake and DVC")
    init.add_argument("folder", type=Path, metavar="DIR")

    export = command("export", "save a trained method as a model folder that predicts from raw text", project=True)
    export.add_argument("--method", metavar="NAME", help="a method of the last run (default: the one that it advises)")
    export.add_argument("--to", required=True, type=Path, metavar="MODEL", help="the folder to make")
    export.add_argument("--dataset", metavar="NAME", help="needed if the run had several")
    export.add_argument("--seed", type=int, metavar="N", help="default: the advised one, or with --method 0")

    swaps = command("swaps", "write the counterfactuals of a table's texts")
    table(swaps)
    swaps.add_argument("--swap", required=True, action=_Joined, help=CHOICES)
    swaps.add_argument("--originals", action="store_true", help="add the texts themselves, to be scored with the swaps")
    swaps.add_argument("--to", required=True, type=Path, metavar="FILE", help="the table to write")

    predict = command("predict", "add a `prediction` column and class probabilities to a table")
    predict.add_argument(
        "model", metavar="MODEL", help="a folder from `glif export`, or a Hugging Face text classifier"
    )
    table(predict)
    add_model_options(predict)
    predict.add_argument("--to", required=True, type=Path, metavar="FILE", help="the table to write")

    audit = command("audit", "measure how often a model changes its answer under a swap, and for whom")
    audit.add_argument("model", metavar="MODEL", help=_AUDITED)
    table(audit)
    audit.add_argument("--swap", required=True, action=_Joined, help=CHOICES)
    audit.add_argument("--label", metavar="COL", help="a column of true classes, for error rates and bias AUCs")
    audit.add_argument("--all", action="store_true", help="score every swap (default: sample until ±3 points)")
    audit.add_argument("--out", type=Path, metavar="DIR", help="write index.html and audit.json there")
    audit.add_argument(
        "--threshold",
        type=float,
        metavar="SHARE",
        help="exit with 1 if consistency is below this, e.g. 0.95, or if the model flags everyone or no one",
    )
    audit.add_argument("--against", metavar="MODEL", help="another model, to compare on the same texts")
    audit.add_argument("--to", type=Path, metavar="FILE", help="write every flipped pair to this table; implies --all")
    audit.add_argument("--seed", type=int, default=0, metavar="N", help="of the sample (default: 0)")
    audit.add_argument("--scores", default="", metavar="COLS", help="the columns of scores, in a table of scored swaps")
    missing_labels(audit)
    add_model_options(audit)

    repair = command("repair", "tune a Hugging Face classifier into a copy that swaps do not move, and audit both")
    repair.add_argument("model", metavar="MODEL", help="a Hugging Face text classifier: its name or its folder")
    table(repair)
    repair.add_argument("--swap", required=True, action=_Joined, help=CHOICES)
    repair.add_argument("--to", required=True, type=Path, metavar="DIR", help="the folder to make")
    repair.add_argument("--label", metavar="COL", help="a column of true classes, to judge the result by accuracy too")
    repair.add_argument("--steps", type=int, metavar="N", help="more remove more flips (default: 350)")
    repair.add_argument("--learning-rate", type=float, metavar="X", help="default: by the model's width")
    repair.add_argument("--seed", type=int, metavar="N", help="of the texts kept aside and the steps (default: 0)")
    missing_labels(repair)
    add_model_options(repair)

    smooth = command("smooth", "apply GLIF to any model's scores, so that like texts in a table score alike")
    table(smooth)
    smooth.add_argument("--scores", required=True, nargs="+", metavar="COLS", help="one column, or one for each class")
    smooth.add_argument("--swap", required=True, action=_Joined, help=CHOICES)
    smooth.add_argument("--to", required=True, type=Path, metavar="FILE", help="the table to write")
    smooth.add_argument(
        "--kind", choices=["probabilities", "logits"], help="default: probabilities if all are from 0 to 1"
    )
    smooth.add_argument("--method", choices=["glif", "glif_nrw"], default="glif")
    smooth.add_argument("--strength", type=float, metavar="X", help="λ (default: the method's)")
    smooth.add_argument("--quantile", type=float, metavar="Q", help="the share of swaps that count as close")
    smooth.add_argument("--encoder", metavar="NAME", help="a Hugging Face model or its folder")

    clean = command("clean", "delete stored work that the current results do not use", project=True)
    clean.add_argument("--yes", action="store_true", help="delete; without it, only list")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """0 on success, 1 for a failed run or audit, and 2 for bad input."""
    options = parser().parse_args(arguments)
    turn_off_telemetry()
    set_up_process()
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        return import_module(f"glif_pipeline.cli.{options.command}").main(options) or 0
    except BrokenPipeError:  # The reader has gone, as after `| head`.
        return 141
    except (GlifError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
