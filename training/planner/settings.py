"""The settings of a run that fits the planner."""

import math
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from gamecore.errors import InputError, require, shorten
from gamecore.game import Game
from gamecore.schema import Whole, plain_keys
from training.run.settings import RunSettings, Share

SHARE = "share"  # in a variant's table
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

    @field_validator("variants")
    @classmethod
    def _check_shares(cls, variants: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
        for share in (plain_keys(variant).get(SHARE, 1) for variant in variants):
            is_number = isinstance(share, int | float) and not isinstance(share, bool)
            require(is_number and 0 < share < math.inf, f"{SHARE}: should be a number above 0, not {shorten(share)}")
        return variants

    def shares(self) -> list[float]:
        """Say how often each variant is played, beside the others."""
        return [table.get(SHARE, 1) for table in self.tables()]

    def resolved(self) -> Self:
        settings = super().resolved()
        pairs = zip(settings.variants, self.shares(), strict=True)
        variants = tuple(variant if share == 1 else {SHARE: share} | variant for variant, share in pairs)
        return settings.model_copy(update={"variants": variants})

    def _game(self, options: dict[str, Any]) -> Game:
        game = super()._game({key: value for key, value in options.items() if key != SHARE})
        if SHARE in options and game.house_rules and SHARE in game.house_rules.constants:
            rule = game.house_rules.name
            raise InputError(f"{SHARE}: is both a setting of training and a constant of {rule}; rename the constant")
        require(SHARE not in plain_keys(self.options), f"{SHARE}: belongs to one of the variants, not to the options")
        return game
