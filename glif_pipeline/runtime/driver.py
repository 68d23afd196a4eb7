"""Tell a GPU that torch cannot use from no GPU at all."""

import os
import re
import subprocess

from glif_pipeline.runtime.errors import GlifError


def check_no_gpu_is_wasted(built_for: str | None, *, asked: bool) -> None:
    """For a torch that sees no GPU, and is built for that CUDA or for none. On the CPU, a job would time out."""
    allotted = os.environ.get("CUDA_VISIBLE_DEVICES", os.environ.get("SLURM_JOB_GPUS", "")).strip()
    if not (asked or allotted not in ("", "-1", "NoDevFiles")) or (driver := _driver_cuda()) is None:
        return
    major = int(driver.partition(".")[0])
    problem = f"This job was given a GPU, but torch cannot use it: the NVIDIA driver supports CUDA {driver}, and "
    if built_for is not None and int(built_for.partition(".")[0]) <= major:
        remedy = f"torch is built for {built_for}. Check `nvidia-smi`, and CUDA_VISIBLE_DEVICES, which is {allotted!r}."
    else:
        remedy = f"this torch is built {f'for CUDA {built_for}' if built_for else 'without CUDA'}. "
        if major < 13:
            remedy += "No wheel of a recent torch runs on so old a driver, so it must be updated."
        else:
            remedy += f"Install a wheel of torch for CUDA {major}, as pytorch.org/get-started/locally shows."
    raise GlifError(
        f"{problem}{remedy} To compute on the CPU, set compute.device to cpu or CUDA_VISIBLE_DEVICES to nothing."
    )


def _driver_cuda() -> str | None:
    """The newest CUDA that the machine's NVIDIA driver supports, if it has a driver and a GPU."""
    try:
        report = subprocess.run(["nvidia-smi"], capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(r"CUDA (?:UMD )?Version\s*: (\d+\.\d+)", report)
    return found[1] if found else None
