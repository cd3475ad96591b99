"""The settings of a PPO run."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agents.policy.shape import MAX_WIDTH
from agents.scripted import strongest_script
from agents.spec import AgentSpec
from gamecore.errors import require
from gamecore.game import Game
from gamecore.schema import Whole, plain_name
from training.run.settings import Listed, RunSettings, Share

Width = Annotated[Whole, Field(ge=1, le=MAX_WIDTH)]


def _by_start(new: float, adapting: float) -> Callable[[dict[str, Any]], float]:
    """Steps that suit a new network undo what a trained one knows."""
    return lambda settings: adapting if settings.get("init") else new


def _is_advised(settings: dict[str, Any]) -> bool:
    """Imitation weakens a trained policy, so a teacher that rates every action advises it instead."""
    return bool(settings.get("init")) and AgentSpec.parse(settings.get("teacher") or "").kind in ("planner", "level")


class PPOSettings(RunSettings):
    method: str = "ppo"
    # The warm start and the league.
    warm_start: Whole = Field(default_factory=lambda settings: 0 if _is_advised(settings) else 1_000_000, ge=0)
    warm_share: float = Field(0.25, gt=0, le=1)  # the most of the run that the warm start may take
    # Of the teacher's ratings beside the rewards, after the warm start.
    teacher_weight: float = Field(
        default_factory=lambda settings: 2.0 if _is_advised(settings) and not settings.get("warm_start") else 0.0,
        ge=0,
        le=100,
    )
    snapshot_steps: Whole = Field(1_500_000, ge=1)
    # The network: a user's, or ours in these sizes.
    network: str | None = None
    widths: Annotated[tuple[Width, ...], Listed] = Field((256, 256, 128), min_length=1, max_length=8)
    site_width: Whole = Field(64, ge=0, le=MAX_WIDTH)
    # PPO.
    envs: Whole = Field(256, ge=2)
    rollout: Whole = Field(128, ge=1)
    minibatch: Whole = Field(2048, ge=2)
    fitted_share: float = Field(0.35, gt=0, le=1)
    epochs: Whole = Field(1, ge=1, le=100)
    optimiser: Annotated[Literal["muon", "adam"], BeforeValidator(plain_name)] = "muon"
    learning_rate: float = Field(default_factory=_by_start(new=1.3e-3, adapting=3e-4), gt=0, le=1)
    target_kl: float = Field(default_factory=_by_start(new=0.1, adapting=0.02), gt=0)
    gamma: Share = 0.999
    gae_lambda: Share = 0.92
    clip: Share = 0.2
    entropy: Share = 0.015
    value_weight: float = Field(2.0, ge=0, le=100)

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        for size in ("widths", "site_width") if self.network else ():
            is_usual = getattr(self, size) == type(self).model_fields[size].default
            require(is_usual, f"{size}: is a size of Kreeda's own network, and another was named")
        return self

    def network_name(self) -> str | None:
        return self.network

    def teacher_for(self, game: Game) -> str | None:
        """By default it is the best script, unless the run starts from a policy."""
        name = self.teacher or ("random" if self.init else strongest_script(game))
        return None if name == "random" else name
