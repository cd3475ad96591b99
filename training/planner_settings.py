"""The settings of a run that fits the planner."""

from typing import Annotated

from pydantic import Field, field_validator

from gamecore.errors import require
from gamecore.schema import Whole
from training.settings import RunSettings, Share

MAX_SAMPLES = 131_072  # an iteration holds about 2 kB for each


class PlannerSettings(RunSettings):
    """A setting that is left unset has the value that `SelfPlaySettings` gives it."""

    method: str = "planner"
    self_play: Share | None = None  # type: ignore[assignment]  # all games, or half if opponents are named
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None
    trace_decay: Share | None = None
    samples_per_iteration: Annotated[Whole, Field(ge=1, le=MAX_SAMPLES)] | None = None
    batch_size: Annotated[Whole, Field(ge=1, le=MAX_SAMPLES)] | None = None
    reuse: Annotated[float, Field(ge=0.1, le=100)] | None = None
    noise: Share | None = None
    offer_share: Share | None = None
    # Its games take longer than a policy's, so it measures fewer.
    curve_games: Whole = Field(200, ge=0, le=1_000_000)
    benchmark_games: Whole = Field(1000, ge=0, le=10_000_000)

    @field_validator("teacher")
    @classmethod
    def _refuse_a_teacher(cls, teacher: str | None) -> None:
        require(teacher is None, "the planner learns from its own games, and imitates nobody")
