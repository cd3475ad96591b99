"""What people run. Each command of the command line is a function here, loaded at first use."""

import importlib
from typing import Any

from gamecore import InputError, __version__

_HOMES = {
    "check_bot": "kreeda.tournaments",
    "check_game": "kreeda.game_check",
    "compare": "kreeda.tournaments",
    "dataset": "kreeda.datasets",
    "demo": "kreeda.demonstration",
    "exploit": "training",
    "match": "agents.matches",
    "new_bot": "kreeda.tournaments",
    "replay": "kreeda.replays",
    "rules": "kreeda.rule_tools",
    "serve": "kreeda.web",
    "solve": "kreeda.solver",
    "study": "kreeda.lab",
    "tournament": "kreeda.tournaments",
    "train": "training",
    "tune": "kreeda.lab",
}

__all__ = ["InputError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kreeda' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
