"""Embedding, from a list of distinct texts to an array."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.inputs import BERT, MINILM, table
from benchmarks.measure import OURS, compare, heading, measure

Work = Callable[[], np.ndarray]
#: New texts for each round, so that nobody gains from kernels compiled for the last round's shapes.
Lists = list[list[str]]
_EXACT = "sentence-transformers"
_WARM_UP = ["A first call compiles kernels."] * 4


def _warm(encode: Callable[[list[str]], np.ndarray], lists: Lists) -> Work:
    encode(_WARM_UP)
    waiting = iter(lists)
    return lambda: encode(next(waiting))


def ours(name: str, lists: Lists, no_bf16: bool = False) -> Work:
    if no_bf16:
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE"
    from glif_pipeline import Encoder

    return _warm(Encoder(name, precision="fp32" if no_bf16 else "auto").encode, lists)


def sentence_transformers(name: str, lists: Lists, dtype: str) -> Work:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, model_kwargs={"dtype": dtype})
    model.max_seq_length = 128
    return _warm(model.encode, lists)


def openvino(name: str, lists: Lists) -> Work:
    """At its defaults, which are bf16 where the processor has it, on length-sorted batches of 8."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then uses a stub.
    import openvino as ov
    import torch
    from transformers import AutoModel, AutoTokenizer

    class Pooled(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(name).eval()

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
            return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def inputs(batch: list[str], kind: str) -> tuple[Any, Any]:
        made = tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors=kind)
        return made["input_ids"], made["attention_mask"]

    def encode(texts: list[str]) -> np.ndarray:
        order = np.argsort([len(ids) for ids in tokenizer(texts, truncation=True, max_length=128)["input_ids"]])
        batches = ([texts[index] for index in order[start : start + 8]] for start in range(0, len(texts), 8))
        return np.concatenate([compiled(inputs(batch, "np"))[0] for batch in batches])[order.argsort()]

    tokenizer = AutoTokenizer.from_pretrained(name)
    converted = ov.convert_model(Pooled().eval(), example_input=inputs(["Short.", "A longer one, for padding."], "pt"))
    compiled = ov.compile_model(converted, "CPU")
    return _warm(encode, lists)


def _cosine(a: np.ndarray, b: np.ndarray) -> str:
    return f"{((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min():.5f}"


def run() -> None:
    from glif_pipeline.runtime.hardware import Hardware

    native_bf16 = Hardware.choose().bf16
    heading("work", "peer", "seconds, ours / peer", "ratio", "peak MB", "least cosine with fp32, ours / peer")
    for title, name, data, count, rounds in (
        ("MiniLM, 32 biographies", MINILM, "bios", 32, 12),
        ("MiniLM, 1,000 comments", MINILM, "toxicity", 1000, 3),
        ("bert-base, 16 comments", BERT, "toxicity", 16, 6),
        ("bert-base, 200 biographies", BERT, "bios", 200, 3),
    ):
        sample = table(data)["text"].sample(count * rounds, random_state=1).tolist()
        lists = [sample[number::rounds] for number in range(rounds)]
        peers = {_EXACT: partial(sentence_transformers, name, lists, "float32")}
        own = {OURS: partial(ours, name, lists)}
        if native_bf16:
            peers[f"{_EXACT}, bf16"] = partial(sentence_transformers, name, lists, "bfloat16")
            own["no bf16"] = partial(ours, name, lists, no_bf16=True)
        peers["OpenVINO"] = partial(openvino, name, lists)
        found = measure(own | peers, rounds, at_least=0)
        cosines = {key: _cosine(measured.result, found[_EXACT].result) for key, measured in found.items()}
        for key, peer in [(OURS, peer) for peer in peers] + [("no bf16", _EXACT)] * native_bf16:
            work = title if key == OURS else f"{title}, {key}"
            compare(work, peer, found[key], found[peer], f"{cosines[key]} / {cosines[peer]}")
