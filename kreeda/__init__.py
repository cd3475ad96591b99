"""What people run. Each command of the command line is a function here, loaded at first use."""

import importlib
from typing import Any

from gamecore import InputError, __version__
from gamecore.namesakes import share_name as _share_name
from gamecore.packages import require_whole_install as _require_whole_install

_HOMES = {
    "benchmark": "kreeda.benchmarking",
    "check_bot": "kreeda.tournaments",
    "check_bots": "kreeda.tournaments",
    "check_game": "kreeda.game_check",
    "check_house_rules": "kreeda.house_rules",
    "compare": "kreeda.tournaments",
    "dataset": "kreeda.datasets",
    "demo": "kreeda.demonstration",
    "exploit": "training.exploitation",
    "export": "kreeda.exports",
    "match": "agents.play.matches",
    "new_bot": "kreeda.tournaments",
    "new_rule": "kreeda.house_rules",
    "playtest": "kreeda.lab",
    "replay": "kreeda.replays",
    "review": "kreeda.coach",
    "rules": "kreeda.rule_tools",
    "serve": "kreeda.web",
    "solve": "kreeda.solver",
    "study": "kreeda.lab",
    "tournament": "kreeda.tournaments",
    "train": "kreeda.sweeps",
    "tune": "kreeda.lab",
}

__all__ = ["InputError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kreeda' has no attribute {name!r}")
    if name != "match":
        _require_whole_install()
    if name in ("demo", "exploit", "train"):
        _share_name("training")
    return getattr(importlib.import_module(_HOMES[name]), name)


_share_name("agents")  # last, since a user's own `agents` may import this module
