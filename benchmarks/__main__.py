"""python -m benchmarks [PART ...]. docs/speed.md has the method."""

import os
import sys
from importlib import import_module

import torch

from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.runtime.telemetry import turn_off_telemetry

PARTS = ("embedding", "classifiers", "audit", "training", "tuning", "graph", "pipeline", "features", "swaps")

if __name__ == "__main__":
    if not os.environ.get("GLIF_BENCH_DATA") or not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(
            f"Usage: make bench DATA=FOLDER [ONLY='{' '.join(PARTS)}']\n"
            "FOLDER holds bios.parquet (text, profession, gender) and toxicity.parquet (text, toxic).\n"
            "docs/swaps.md lists the files that swaps needs."
        )
    turn_off_telemetry()
    # The peers are set up for the CPU, so ours runs there too.
    os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error", "CUDA_VISIBLE_DEVICES": ""}
    os.environ["PYTHONWARNINGS"] = "ignore"
    processor = torch.cpu.get_capabilities().get("cpu_name")
    print(f"{processor}, {torch.get_num_threads()} threads, torch {torch.__version__}, {Hardware.choose().describe()}")
    for part in sys.argv[1:] or PARTS:
        import_module(f"benchmarks.{part}").run()
