"""The settings of a PPO run."""

from typing import Annotated

from pydantic import Field

from agents.network_shape import MAX_WIDTH
from agents.scripted import strongest_script
from gamecore.game import Game
from gamecore.schema import Whole
from training.settings import Listed, RunSettings, Share

Width = Annotated[Whole, Field(ge=1, le=MAX_WIDTH)]


class PPOSettings(RunSettings):
    method: str = "ppo"
    # The warm start and the league.
    warm_start: Whole = Field(1_000_000, ge=0)
    warm_share: float = Field(0.25, gt=0, le=1)  # the most of the run that the warm start may take
    teacher_weight: float = Field(0.0, ge=0, le=100)  # of the teacher's ratings in an advantage, after the warm start
    snapshot_steps: Whole = Field(1_500_000, ge=1)
    # The network.
    widths: Annotated[tuple[Width, ...], Listed] = Field((256, 256, 128), min_length=1, max_length=8)
    site_width: Whole = Field(64, ge=0, le=MAX_WIDTH)
    # PPO.
    envs: Whole = Field(256, ge=2)
    rollout: Whole = Field(128, ge=1)
    minibatch: Whole = Field(2048, ge=2)
    fitted_share: float = Field(0.35, gt=0, le=1)
    epochs: Whole = Field(1, ge=1, le=100)
    learning_rate: float = Field(1.3e-3, gt=0, le=1)
    gamma: Share = 0.999
    gae_lambda: Share = 0.92
    clip: Share = 0.2
    entropy: Share = 0.015
    value_weight: float = Field(2.0, ge=0, le=100)

    def teacher_for(self, game: Game) -> str | None:
        """By default it is the best script, unless the run starts from a policy."""
        name = self.teacher or ("random" if self.init else strongest_script(game))
        return None if name == "random" else name
