"""The process that runs rehearsals. Each argument names a function and an installed game."""

import contextlib
import pkgutil
import sys

from gamecore.errors import InputError
from gamecore.registry import make_game

if __name__ == "__main__":
    for argument in sys.argv[1:]:
        rehearsal, game = argument.split(maxsplit=1)
        with contextlib.suppress(InputError):  # the game may not be installed, or ship no weights
            pkgutil.resolve_name(rehearsal)(make_game(game))
