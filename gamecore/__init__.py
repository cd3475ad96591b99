"""What a game is, and all that works for any game.

Import from the modules: `gamecore.game`, `gamecore.contract` and so on. This file imports none of
them, so that the command line can answer without loading the compiler.
"""

from gamecore.errors import InputError

__all__ = ["InputError", "__version__"]

__version__ = "0.4.0"
