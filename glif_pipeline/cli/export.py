"""`glif export`."""

import shlex
from argparse import Namespace
from contextlib import chdir

from glif_pipeline.pipeline.export import export, log_model
from glif_pipeline.runtime.progress import log


def main(options: Namespace) -> None:
    description = export(options.out, options.method.lower(), options.dataset, options.seed, options.to)
    metrics, folder = description["test_metrics"], shlex.quote(str(options.to))
    print(
        f"Saved {description['method']} (seed {options.seed}) to {options.to}: on the test split, balanced accuracy "
        f"{metrics['balanced_accuracy']:.1%} and consistency {metrics['consistency']:.1%}."
    )
    try:
        saved = options.to.resolve()
        with chdir(options.out):
            print(f"Logged in MLflow as {log_model(saved, description)}")
    except Exception as error:  # The folder is whole, whatever the tracking server does.
        log.warning("Warning: it is not logged in MLflow; export again to retry. %s", str(error).partition("\n")[0])
    print(f"Serve it with: mlflow models serve --env-manager local -m {folder}")
