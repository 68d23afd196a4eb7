"""The default audit of toxic-bert, against transformers.pipeline on every swap.

The peer would take hours, so it is timed on a few batches, and its time is scaled by tokens.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classifiers import TOXIC_BERT, pipeline
from benchmarks.inputs import file
from benchmarks.measure import heading, row
from benchmarks.pipeline import seconds
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.encoding.tokenizer import TOKEN_BYTES, Tokenizer
from glif_pipeline.encoding.weights import fetch

_BATCH, _BATCHES = 32, 8


def _peer(folder: Path) -> tuple[float, int]:
    """Its seconds on all the texts and swaps in the file's order, and their number."""
    scheme, tokenizer = scheme_of("identity"), Tokenizer(folder, None)
    inputs = []
    for text in pd.read_parquet(file("toxicity"))["text"]:
        if swaps := scheme.counterfactuals(text):
            inputs += [text, *(swap.text for swap in swaps)]
    lengths = np.array([len(tokens) // TOKEN_BYTES for tokens in tokenizer(inputs)])
    # A batch is padded to its longest text, and takes about as long as that is. The timed ones span all lengths.
    starts = np.arange(0, len(inputs), _BATCH)
    longest = np.maximum.reduceat(lengths, starts)
    timed = np.argsort(longest)[((np.arange(_BATCHES) + 0.5) / _BATCHES * len(starts)).astype(int)]
    score = pipeline(folder, "float32", _BATCH, False)
    score(["A first call sets things up."])
    start = time.perf_counter()
    score([text for first in starts[timed] for text in inputs[first : first + _BATCH]])
    return (time.perf_counter() - start) * longest.sum() / longest[timed].sum(), len(inputs)


def run() -> None:
    peer, inputs = _peer(fetch(TOXIC_BERT))
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds(
            "glif", "audit", TOXIC_BERT, file("toxicity"), "--text", "text", "--swap", "identity", "--out", folder
        )
        found = json.loads((Path(folder) / "audit.json").read_text())
    interval = "{consistency:.1%} ({consistency_low:.1%} to {consistency_high:.1%})".format(**found)
    heading("work", "peer", "seconds, ours / peer", "ratio", "consistency")
    row(
        f"`glif audit` of toxic-bert: {found['swaps']:,} swaps of {found['texts']:,} texts",
        f"pipeline on all {inputs:,} texts and swaps, scaled from {_BATCHES} batches of {_BATCH}",
        f"{ours:,.0f} / {peer:,.0f}",
        f"{peer / ours:.0f}×",
        interval,
    )
