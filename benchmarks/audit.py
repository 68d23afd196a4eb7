"""The default audit of toxic-bert, against transformers.pipeline on every swap.

The peer would take hours, so it is timed on a few batches, and its time is scaled by tokens.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classifiers import TOXIC_BERT, ours, pipeline, warm
from benchmarks.inputs import file
from benchmarks.measure import OURS, heading, measure, row
from benchmarks.pipeline import seconds
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.encoding.tokenizer import TOKEN_BYTES, Tokenizer
from glif_pipeline.encoding.weights import fetch

_BATCH, _BATCHES = 32, 8


def _inputs() -> list[str]:
    """What `audit --all` scores: each text that has swaps and then those, in the file's order."""
    scheme, inputs = scheme_of("identity"), []
    for text in pd.read_parquet(file("toxicity"))["text"]:
        if swaps := scheme.counterfactuals(text):
            inputs += [text, *(swap.text for swap in swaps)]
    return inputs


def _seconds_for_all(folder: Path, inputs: list[str]) -> tuple[float, float]:
    """Ours and the peer's, scaled from batches that span all lengths."""
    lengths = np.array([len(tokens) // TOKEN_BYTES for tokens in Tokenizer(folder, None)(inputs)])
    starts = np.arange(0, len(inputs), _BATCH)
    # The peer pads a batch to its longest text, and takes about as long as that is.
    padded, real = np.maximum.reduceat(lengths, starts), np.add.reduceat(lengths, starts)
    timed = np.argsort(padded)[((np.arange(_BATCHES) + 0.5) / _BATCHES * len(starts)).astype(int)]
    texts = [text for first in starts[timed] for text in inputs[first : first + _BATCH]]
    makers = {OURS: partial(ours, folder), "peer": partial(pipeline, folder, "float32", _BATCH, False)}
    found = measure({name: partial(warm, make, [texts]) for name, make in makers.items()}, 1, at_least=0)
    own, peer = (measured.seconds[0] for measured in found.values())
    return own * real.sum() / real[timed].sum(), peer * padded.sum() / padded[timed].sum()


def run() -> None:
    inputs = _inputs()
    everything, peer = _seconds_for_all(fetch(TOXIC_BERT), inputs)
    with tempfile.TemporaryDirectory() as folder:
        sampled = seconds(
            "glif", "audit", TOXIC_BERT, file("toxicity"), "--text", "text", "--swap", "identity", "--out", folder
        )
        found = json.loads((Path(folder) / "audit.json").read_text())
    interval = "{consistency:.1%} ({consistency_low:.1%} to {consistency_high:.1%})".format(**found)
    heading("work", "seconds, ours / pipeline on every swap", "ratio", "consistency")
    for work, own, result in (
        (f"all {len(inputs):,} texts and swaps, scaled from {_BATCHES} batches of {_BATCH}", everything, ""),
        (f"the default `glif audit`: {found['swaps']:,} swaps of {found['texts']:,} texts", sampled, interval),
    ):
        row(work, f"{own:,.0f} / {peer:,.0f}", f"{peer / own:.1f}×", result)
