"""What a bot in this process prints goes to stderr, so that it cannot spoil `--json`."""

import contextlib
import sys
import threading
from collections.abc import Iterator

_lock = threading.Lock()
_stdout = sys.stdout
_bots_running = 0


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Unlike `contextlib.redirect_stdout`, this gives stdout back in whatever order several threads leave it."""
    global _stdout, _bots_running
    with _lock:
        if not _bots_running:
            _stdout, sys.stdout = sys.stdout, sys.stderr
        _bots_running += 1
    try:
        yield
    finally:
        with _lock:
            _bots_running -= 1
            if not _bots_running:
                sys.stdout = _stdout
