"""How an agent is fitted: one kind of run, whose method is PPO or the planner's self-play."""

import importlib
from typing import TYPE_CHECKING, Any

from gamecore.namesakes import folders_of_namesakes, share_name
from gamecore.packages import require_whole_install

if TYPE_CHECKING:
    from training.exploitation import exploit
    from training.trainer import train

__all__ = ["exploit", "train"]

_HOMES = {"exploit": "training.exploitation", "train": "training.trainer"}

share_name("agents")
__path__ += folders_of_namesakes(__name__)


def __getattr__(name: str) -> Any:
    """Load them at first use, so that a small install can still import a user's own `training.x`."""
    if name not in _HOMES:
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    require_whole_install()
    return getattr(importlib.import_module(_HOMES[name]), name)
