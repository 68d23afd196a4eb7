"""Independent pieces of torch work, one to a core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

_MIN_PIECES_PER_CORE = 4  # With fewer, the cores would wait too long for pieces that are left over.


def across_cores[Piece, Result](
    function: Callable[[Piece], Result], pieces: Sequence[Piece], device: torch.device
) -> Iterator[Result]:
    """`map`, in order. A core that has a piece to itself keeps it in its cache, and waits for no other core.

    Autocast and the gradient mode belong to a thread, so `function` has to set them itself.
    """
    cores = torch.get_num_threads()
    if device.type != "cpu" or cores == 1 or (len(pieces) % cores and len(pieces) < _MIN_PIECES_PER_CORE * cores):
        yield from map(function, pieces)
        return
    try:
        with ThreadPoolExecutor(cores, initializer=_use_one_core) as pool:
            yield from pool.map(function, pieces)
    finally:
        torch.set_num_threads(cores)  # torch gives new threads the last count that any thread set.


def _use_one_core() -> None:
    torch.get_num_threads()  # A thread's first call sets its count, which must not come after ours.
    torch.set_num_threads(1)
