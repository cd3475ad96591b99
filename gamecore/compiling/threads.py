"""Sharing a batch between threads. Kernels release the interpreter lock, so threads use every core."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

MAX_THREADS = 256
SMALLEST_SHARE = 128  # below this, handing work to a thread costs more than it saves


def available_cores() -> int:
    """Count the cores that this process may use, within its container's CPU quota if it has one."""
    import loky  # an env that is given its threads never needs it

    return int(loky.cpu_count())


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so pools are kept by process."""
    return ThreadPoolExecutor(threads, thread_name_prefix="kreeda")


def work_together(work: Callable[[NDArray[np.int64]], object], size: int, threads: int) -> None:
    """Call `work` in each thread with one counter, from which it claims items until all `size` are taken.

    A thread that wakes late or runs slowly then takes fewer.
    """
    counter = np.zeros(1, np.int64)
    helpers = min(threads, size // SMALLEST_SHARE) - 1
    pending = [_pool(threads - 1, os.getpid()).submit(work, counter) for _ in range(helpers)]
    try:
        work(counter)
    finally:
        for future in pending:
            if not future.cancel():
                future.result()
