"""Compiling on a second core. Numba compiles one function at a time in a process, so that takes another process.

Code that will need a large kernel names a *rehearsal*: a function that takes a game and calls that kernel on no
states. If this process then has much to compile, an understudy runs the rehearsals, which fill the cache.
"""

import atexit
import contextlib
import os
import subprocess
import sys

from gamecore.compiling.threads import available_cores
from gamecore.namesakes import INSTALLED_IN

UNDERSTUDY = "gamecore.compiling.understudy"
COMPILE_ALONE = "KREEDA_COMPILE_ALONE"  # set for a process that should start no other

_is_longest: dict[str, bool] = {}  # by rehearsal and game
_begun: set[str] = set()
_understudies: list[subprocess.Popen[bytes]] = []


def rehearse(rehearsal: str, game: str, *, is_longest: bool = False) -> None:
    """Name it as "module:function". The longest is run first, while this process compiles the game's rules."""
    _is_longest[f"{rehearsal} {game}"] = is_longest


def waiting() -> list[str]:
    return sorted(_is_longest.keys() - _begun, key=lambda name: (not _is_longest[name], name))


def call_understudy() -> None:
    names, is_busy = waiting(), any(one.poll() is None for one in _understudies)
    if not names or is_busy or COMPILE_ALONE in os.environ or available_cores() == 1:
        return
    _begun.update(names)
    path = INSTALLED_IN, *sys.path  # ours first, so that a user's own `agents.py` is not run again
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path)), COMPILE_ALONE: "1"}
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", UNDERSTUDY, *names]
    with contextlib.suppress(OSError):  # without it, compiling only takes longer
        _understudies.append(subprocess.Popen(command, env=variables, **silent))  # type: ignore[call-overload]


@atexit.register
def _dismiss() -> None:
    for understudy in _understudies:
        understudy.kill()
        understudy.wait()
