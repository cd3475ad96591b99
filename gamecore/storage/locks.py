"""Whatever writes to a folder takes its lock, so that no two processes overwrite each other's files."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from gamecore.errors import InputError
from gamecore.storage.files import StrPath

LOCK = ".lock"


@contextlib.contextmanager
def locked(folder: StrPath, advice: str = "wait for it, or choose another folder") -> Iterator[Path]:
    """Make the folder if need be, and give its absolute path: a bot changes the working folder while it thinks."""
    home = Path(folder).expanduser().absolute()
    if home.is_file():
        raise InputError(f"{folder}: is a file, not a folder")
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(home / LOCK, thread_local=False).acquire(timeout=0)  # the system frees it if we are killed
    except Timeout:
        raise InputError(f"{folder}: is in use by another run; {advice}") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a folder ({error.strerror})") from None
    with lock:
        yield home
