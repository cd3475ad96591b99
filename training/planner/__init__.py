"""Training the planner's value network by self-play."""

from training.planner.loop import SelfPlay, adapt
from training.planner.self_play_settings import SelfPlaySettings

__all__ = ["SelfPlay", "SelfPlaySettings", "adapt"]
