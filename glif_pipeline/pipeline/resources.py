"""What a job asks the scheduler for. Memory and time follow the data's size, and grow with each retry."""

import os

from glif_pipeline.pipeline.job import Job

GPU_STAGES = ("finetune", "tune", "embed", "rewrite", "train", "smooth")
# Megabytes: a fixed part, and a part for each thousand rows, which bring up to four times as many swaps.
_MEMORY = {
    "prepare": (1500, 25),
    "finetune": (8000, 10),
    "tune": (8000, 25),
    "embed": (2500, 8),
    "rewrite": (2500, 25),
    "train": (2000, 30),
    "smooth": (2000, 30),
}
# Minutes on a GPU, with room to spare: a fixed part, and a part for each thousand rows.
_MINUTES = {
    "prepare": (5, 0.1),
    "finetune": (15, 0.5),
    "tune": (15, 0.5),
    "embed": (5, 0.2),
    "rewrite": (5, 0.1),
    "train": (3, 0.01),
    "smooth": (5, 0.03),
}
_CPU_SLOWDOWN = 50


def uses_gpu(job: Job) -> bool:
    return job.stage in GPU_STAGES and job.hints.device != "cpu"


def machine_memory_mb() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20


def memory_mb(job: Job, attempt: int) -> int:
    fixed, per_thousand = _MEMORY.get(job.stage, (1000, 3))
    return int((fixed + per_thousand * job.hints.rows / 1000) * 1.5 ** (attempt - 1))


def minutes(job: Job, attempt: int) -> int:
    fixed, per_thousand = _MINUTES.get(job.stage, (5, 0.01))
    work = per_thousand * job.hints.rows / 1000 / job.hints.shards
    if job.stage == "train":
        work += job.hints.trained_rows / 2e6
    if job.stage in GPU_STAGES and not uses_gpu(job):
        work *= _CPU_SLOWDOWN
    return round((fixed + work) * 2 ** (attempt - 1))
