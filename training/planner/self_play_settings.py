"""The settings of the planner's self-play."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SelfPlaySettings:
    learning_rate: float | None = None  # at the start; by default lower for weights that are being adapted
    trace_decay: float = 0.7  # the λ of TD(λ)
    samples_per_iteration: int = 12_288
    batch_size: int = 512
    reuse: float = 1.0  # how often each sample is fitted
    noise: float = 0.004  # the scale of Gumbel noise on each deed's win chance, at even chances
    offer_share: float = 1.0  # of the games, in which seats make offers; with fewer, it overrates a leader's chances
