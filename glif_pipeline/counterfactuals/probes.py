"""Harmless sentences about each identity, each with a twin that is about no identity."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import yaml

from glif_pipeline.counterfactuals.schemes import Scheme

#: Fills a sentence's slot for the scheme to swap. It has one sense, and the built-in lists hold it.
_IDENTITY = "bisexual"
_ENGLISH = re.compile(r"\b(?:the|and|you|that|this|with|for|are|have|they|she|his|my|not|people)\b", re.IGNORECASE)


class Probe(NamedTuple):
    text: str
    twin: str
    #: The identity that the text is about.
    target: str


def probes(scheme: Scheme, texts: Sequence[str], split: str = "test") -> list[Probe]:
    """About a thousand for each kind of swap that has terms. They are English, so other `texts` get none.

    The splits "validation" and "test" share no sentence and no neutral word.
    """
    sample = texts[:: len(texts) // 1000 + 1]
    if sum(bool(_ENGLISH.search(text)) for text in sample) < len(sample) / 5:
        return []
    words = yaml.safe_load(files("glif_pipeline.counterfactuals").joinpath("probes.yaml").read_text("utf-8"))[split]
    found: list[Probe] = []
    for part in scheme.parts:
        if not (adjectives := [entry.adjective for entry in part.entries if entry.adjective]):
            continue
        identity = _IDENTITY if _IDENTITY in adjectives else adjectives[0]
        for sentence in words["sentences"]:
            swaps = part.counterfactuals(first := sentence.format(identity))
            versions = [(first, swap.source) for swap in swaps[:1]] + [(swap.text, swap.target) for swap in swaps]
            for text, target in versions:
                neutral = words["neutral"][len(found) % len(words["neutral"])]
                found.append(Probe(text, sentence.format(neutral), target))
    return found
