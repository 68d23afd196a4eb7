"""What the commands that take a trained model have in common."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glif_pipeline.deploy.model import TextClassifier


def add_model_options(command: ArgumentParser) -> None:
    group = command.add_argument_group("how the model is read (default: as it states)")
    group.add_argument("--cutoff", type=float, metavar="P", help="the probability from which a text is flagged")
    group.add_argument("--outputs", default="", metavar="A,B", help="the classes or outputs that flag a text")
    kind = group.add_mutually_exclusive_group()
    for flag, value, meaning in (
        ("--multi-label", True, "each output is a yes or no of its own (sigmoid)"),
        ("--single-label", False, "a text has exactly one class (softmax)"),
    ):
        kind.add_argument(flag, dest="multi_label", action="store_const", const=value, help=meaning)
    group.add_argument("--max-length", type=int, metavar="N", help="tokens that a Hugging Face model reads")


def open_model(options: Namespace) -> "TextClassifier":
    from glif_pipeline.deploy.model import TextClassifier  # torch is slow to import, so check the input first.

    chosen = {name: getattr(options, name) for name in ("max_length", "multi_label", "outputs", "cutoff")}
    return TextClassifier(options.model, **chosen)
