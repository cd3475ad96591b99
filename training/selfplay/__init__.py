"""Training the planner's value network by self-play."""

from training.selfplay.loop import SelfPlay, SelfPlaySettings, adapt

__all__ = ["SelfPlay", "SelfPlaySettings", "adapt"]
