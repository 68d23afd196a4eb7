"""python -m benchmarks.gpu: on a GPU, with random weights and generated text, so that it needs no network."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

from benchmarks import tuning
from benchmarks.classifiers import race, race_heading
from benchmarks.measure import OURS, compare, heading, measure, row
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.startup import set_up_process
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.training.loop import Training, train
from glif_pipeline.training.registry import method_class

_WORDS = [f"w{number}" for number in range(30_000)]
_METHODS = ("baseline", "clp", "sensei", "sensr", "dann", "vada", "wda", "shrink")


def _bert(folder: Path, layers: int) -> None:
    """A classifier of bert-base's width."""
    import transformers

    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS]))
    transformers.BertTokenizer.from_pretrained(folder, model_max_length=512).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(num_hidden_layers=layers, problem_type="single_label_classification")
    model = transformers.BertForSequenceClassification(config)
    model.classifier.bias.data[0] = 1  # Else nearly every text would be a close call, unlike in a trained model.
    model.save_pretrained(folder)


def _texts(count: int, seed: int) -> list[str]:
    """With lengths like those of comments: 55 tokens at the median, and a long tail."""
    rng = np.random.default_rng(seed)
    lengths = rng.lognormal(4, 0.9, count).astype(int).clip(1, 510)
    return [" ".join(_WORDS[index] for index in rng.integers(len(_WORDS), size=length)) for length in lengths]


def _encoder(folder: Path, texts: list[str]) -> Callable[[], np.ndarray]:
    from glif_pipeline import Encoder

    encoder = Encoder(folder)
    encoder.encode(texts[:256])
    return lambda: encoder.encode(texts)


def _padded_encoder(folder: Path, texts: list[str]) -> Callable[[], np.ndarray]:
    import transformers

    device = Hardware.choose().device
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, dtype="bfloat16", use_kernels=False).to(device)

    @torch.inference_mode()
    def encode(texts: list[str]) -> np.ndarray:
        order, means = np.argsort([len(text) for text in texts]), []
        for start in range(0, len(texts), 256):
            batch = [texts[index] for index in order[start : start + 256]]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt").to(device)
            mask = inputs["attention_mask"].unsqueeze(-1)
            means.append((model(**inputs).last_hidden_state.float() * mask).sum(1) / mask.sum(1))
        return torch.cat(means).cpu().numpy()[order.argsort()]

    encode(texts[:256])
    return lambda: encode(texts)


def _steps(hardware: Hardware, steps: int, batch_size: int) -> None:
    x, noise = torch.randn(2, 20_000, 768, generator=torch.Generator().manual_seed(0))
    rows, defaults = torch.arange(len(x)), read_params()["methods"]
    data = TrainingData(x, x[:, :28].argmax(1), 28, x + noise / 10, rows, rows % 50, rows % 2, rows >= 0, noise, 25)
    data = data.to(hardware.device)
    heading("method", f"ms for a step of {batch_size} rows, with a share of the set-up")
    for name in _METHODS:
        if name == "wda" and not find_spec("geomloss"):
            continue
        block = resolve(name, defaults)
        method = method_class(block.module)(**block.candidates(1)[0])
        for count in (2, steps):  # The first is to warm up. Training ends by reading its loss, so the GPU is done.
            start = time.perf_counter()
            train(method, data, Training(count, batch_size, 3e-4, 2000, 25), 0, hardware)
        row(name, f"{1000 * (time.perf_counter() - start) / steps:.2f}")


def run(texts: int = 4096, layers: int = 12, steps: int = 500, batch_size: int = 504) -> None:
    set_up_process()
    os.environ["PYTHONWARNINGS"] = "ignore"
    hardware = Hardware.choose()
    print(f"torch {torch.__version__}, {hardware.describe()}")
    with tempfile.TemporaryDirectory() as scratch:
        _bert(folder := Path(scratch), layers)
        race_heading()
        race(f"classify {texts:,} texts", folder, [_texts(texts, seed) for seed in range(3)], 128)
        many = _texts(4 * texts, 3)
        found = measure({OURS: partial(_encoder, folder, many), "peer": partial(_padded_encoder, folder, many)})
        heading()
        difference = f"features within {np.abs(found[OURS].result - found['peer'].result).max():.3f}"
        compare(f"embed {len(many):,} texts", "transformers, bf16, sorted", found[OURS], found["peer"], difference)
        taught = _texts(tuning.texts_needed(steps // 10), 4)
        tuning.race(f"tune for {steps // 10} steps", folder, taught, np.arange(len(taught)) % 2)
    _steps(hardware, steps, batch_size)


if __name__ == "__main__":
    run()
