"""For the processes that are ours alone: the command line and the pipeline's workers. The library never calls it."""

import ctypes
import gc
import os
import platform


def set_up_process() -> None:
    _collect_garbage_seldom()
    _keep_freed_memory()
    # The loader makes its own checks of what transformers would warn of.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def _collect_garbage_seldom() -> None:
    """torch and transformers make millions of lasting objects. Searching them for cycles takes a quarter of a start."""
    gc.set_threshold(100_000)


def _keep_freed_memory() -> None:
    """glibc hands each freed tensor back to the kernel, and the page faults then cost a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
