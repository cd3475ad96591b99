"""The disk cache of compiled kernels: a file for each, which processes share. A cache that fails only costs time."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from gamecore.storage.files import write_atomically

DEFAULT_MEGABYTES = 2000
CHECKSUM_BYTES = hashlib.sha256().digest_size
ENTRY_NAME = re.compile(r".+-[0-9a-f]{24}\.nbc")
PATIENCE = 120  # seconds to wait for another process, which may have been suspended


def cache_folder() -> Path:
    chosen = os.environ.get("KREEDA_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) if chosen else user_cache_path("kreeda")


def size_limit() -> int:
    megabytes = os.environ.get("KREEDA_CACHE_MB", "").strip()
    return (int(megabytes) if megabytes.isdecimal() else DEFAULT_MEGABYTES) * 1_000_000


def write_entry(path: Path, payload: bytes) -> None:
    write_atomically(path, payload + _checksum(path, payload))


def read_entry(path: Path) -> bytes:
    """Give a file's payload, and mark it as used. Damaged machine code would crash the process."""
    content = path.read_bytes()
    payload = content[:-CHECKSUM_BYTES]
    if content[-CHECKSUM_BYTES:] != _checksum(path, payload):
        raise ValueError(f"{path} is damaged")
    with contextlib.suppress(OSError):  # the cache may be read-only
        path.touch()
    return payload


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def evict_least_used(folder: Path, limit: int) -> None:
    """Delete the kernels that were used longest ago, until the rest fit. Other files are left alone."""
    entries = []
    for path in folder.iterdir():
        if ENTRY_NAME.fullmatch(path.name):
            with contextlib.suppress(OSError):  # another process may be evicting too
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > limit:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def claimed(path: Path) -> Iterator[bool]:
    """Wait while another process compiles this entry, and make others wait in turn. Say whether that works."""
    from filelock import FileLock  # a run with a warm cache never needs it

    lock = FileLock(path.with_suffix(".lock"), PATIENCE)
    with contextlib.suppress(OSError, NotImplementedError):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            os.remove(lock.lock_file)
