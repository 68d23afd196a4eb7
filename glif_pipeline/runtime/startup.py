"""For the processes that are ours alone: the command line and the pipeline's workers."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """torch and transformers make millions of lasting objects. Searching them for cycles takes a quarter of a start."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
