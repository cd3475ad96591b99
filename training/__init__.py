"""How a policy is fitted: a warm start by imitation, then PPO in a league of opponents."""

from training.exploitation import exploit
from training.trainer import train

__all__ = ["exploit", "train"]
