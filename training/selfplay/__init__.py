"""Training the planner's value network by self-play."""

from training.selfplay.loop import SelfPlay, adapt
from training.selfplay.settings import SelfPlaySettings

__all__ = ["SelfPlay", "SelfPlaySettings", "adapt"]
