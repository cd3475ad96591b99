"""Sharing a batch between threads. Kernels release the interpreter lock, so threads use every core."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

MAX_THREADS = 256
SMALLEST_SHARE = 128  # below this, handing work to a thread costs more than it saves
NEXT, END = 0, 1
WORDS_APART = 16  # so that no two threads count in one cache line


def available_cores() -> int:
    """Count the cores that this process may use, within its container's CPU quota if it has one."""
    import loky  # an env that is given its threads never needs it

    return int(loky.cpu_count())


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so pools are kept by process."""
    return ThreadPoolExecutor(threads, thread_name_prefix="kreeda")


def work_together(work: Callable[[NDArray[np.int64]], object], size: int, threads: int, weight: int = 1) -> None:
    """Share `size` items, each worth `weight` steps of a batch. `work` claims items from a *share*: [next, end].

    Each thread has the same share at every call, so its data stays in its core's cache. One that has finished
    helps the others, in case they woke late or run slowly.
    """
    count = min(threads, size * weight // SMALLEST_SHARE)
    if count <= 1:
        work(np.array([0, size]))
        return
    bounds, shares = np.arange(count + 1) * size // count, np.zeros((count, WORDS_APART), np.int64)
    shares[:, NEXT], shares[:, END] = bounds[:-1], bounds[1:]

    def work_from(own: int) -> None:
        for share in (*shares[own:], *shares[:own]):
            if share[NEXT] < share[END]:
                work(share)

    pending = [_pool(threads - 1, os.getpid()).submit(work_from, own) for own in range(1, count)]
    try:
        work_from(0)
    finally:
        for future in pending:
            if not future.cancel():
                future.result()
