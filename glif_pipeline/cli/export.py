"""`glif export`."""

import shlex
from argparse import Namespace
from contextlib import chdir
from typing import Any

from glif_pipeline.pipeline.export import export, log_model
from glif_pipeline.pipeline.study import Study
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log, printable

_WITH_TRANSFORMERS = (
    "transformers.pipeline, with truncation=True, gives the same probabilities, but it labels at 0.5: "
    "apply this cut-off to get these figures."
)
_WITH_TRANSFORMERS_UNWEIGHTED = (
    "transformers.pipeline, with truncation=True, gives the same probabilities, and the likeliest class. "
    "These figures count all classes as equally common: for that, subtract `offsets` in glif.json from the logits."
)


def main(options: Namespace) -> None:
    study = Study(options.out)
    dataset = study.dataset(options.dataset)
    method, seed = _wanted(options, study.advice(dataset))
    description = export(study, dataset, method, seed, options.to)
    metrics, folder = description["test_metrics"], shlex.quote(str(options.to))
    print(
        f"Saved {method} (seed {seed}) to {options.to}: on the test split, balanced accuracy "
        f"{metrics['balanced_accuracy']:.1%} and consistency {metrics['consistency']:.1%}."
    )
    if (cutoff := description["cutoff"]) is not None:
        print(printable(f"It answers '{description['positive']}' above a probability of {cutoff:.3f}."))
    if (options.to / "config.json").exists():
        print(_WITH_TRANSFORMERS if cutoff is not None else _WITH_TRANSFORMERS_UNWEIGHTED)
    try:
        saved = options.to.resolve()
        with chdir(options.out):
            print(f"Logged in MLflow as {log_model(saved, description)}")
    except Exception as error:  # The folder is whole, whatever the tracking server does.
        log.warning("Warning: it is not logged in MLflow; export again to retry. %s", str(error).partition("\n")[0])
    print(f"Serve it with: mlflow models serve --env-manager local -m {folder}")


def _wanted(options: Namespace, advice: dict[str, Any] | None) -> tuple[str, int]:
    """The method and seed. Without --method, the very model whose figures the run's answer states."""
    if options.method is not None:
        return options.method.lower(), options.seed or 0
    if advice is None:
        raise GlifError("This run stored no recommendation. Name a method with --method, or run the study again.")
    print(f"The run's advice: {advice['headline']}")
    return advice["method"] or advice["reference"], advice["seed"] if options.seed is None else options.seed
