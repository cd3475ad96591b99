"""Limits on a new PPO run's sizes, which keep it within about a gigabyte of memory."""

from collections.abc import Sequence
from itertools import pairwise

from agents.policy.shape import MAX_WIDTH
from gamecore.errors import require
from training.ppo.settings import PPOSettings

MAX_ENVS = 65_536
MAX_ROLLOUT_SAMPLES = 1_000_000
MAX_ACTIVATIONS = 100_000_000  # the numbers that a minibatch holds for backpropagation
SITE_ROWS = 16  # of the site scorer's activations, for an average decision


def check_sizes(settings: PPOSettings, widths: Sequence[int], site_width: int, features: int) -> None:
    for narrow, wide in pairwise(settings.widths):  # TOML reads [1,536] as two layers
        require(
            narrow >= 10 or wide < 100, f"widths: is {narrow},{wide} one number? No layer has over {MAX_WIDTH:,} units"
        )
    samples = settings.envs * settings.rollout
    require(settings.envs <= MAX_ENVS, f"envs: {settings.envs:,} are more than the limit of {MAX_ENVS:,}")
    require(samples <= MAX_ROLLOUT_SAMPLES, f"envs × rollout is {samples:,}; the limit is {MAX_ROLLOUT_SAMPLES:,}")
    most = MAX_ACTIVATIONS // (features + sum(widths) + SITE_ROWS * site_width)
    require(
        min(settings.minibatch, samples) <= most,
        f"minibatch: {settings.minibatch:,} would take gigabytes; the limit for a network of this size is {most:,}",
    )
