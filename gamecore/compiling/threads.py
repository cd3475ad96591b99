"""Sharing a batch between threads. Kernels release the interpreter lock, so threads use every core."""

import functools
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gamecore.compiler import Array

MAX_THREADS = 256
SMALLEST_SHARE = 128  # below this, handing work to a thread costs more than it saves


def available_cores() -> int:
    """Count the cores that this process may use, within its container's CPU quota if it has one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.ceil(min([cores, *cpu_quotas(Path("/"))])))


def cpu_quotas(root: Path) -> list[float]:
    """Read, in cores, the quota of this process's control group and of each group above it."""
    mount = root / "sys/fs/cgroup"
    quotas = []
    for line in _text_of(root / "proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            if not controllers:  # version 2
                limit = _text_of(mount / level / "cpu.max").split()
            elif "cpu" in controllers.split(","):
                limit = [_text_of(mount / "cpu" / level / f"cpu.cfs_{name}_us") for name in ("quota", "period")]
            else:
                break
            if len(limit) == 2 and all(word.isdecimal() and int(word) for word in limit):
                quotas.append(int(limit[0]) / int(limit[1]))
    return quotas


def _text_of(file: Path) -> str:
    try:
        return file.read_text(errors="replace").strip()
    except OSError:
        return ""


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so pools are kept by process."""
    return ThreadPoolExecutor(threads, thread_name_prefix="kreeda")


def work_together(work: Callable[[Array], object], size: int, threads: int) -> None:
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
