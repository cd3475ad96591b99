"""How an agent is fitted: one kind of run, whose method is PPO or the planner's self-play."""

from training.exploitation import exploit
from training.trainer import train

__all__ = ["exploit", "train"]
