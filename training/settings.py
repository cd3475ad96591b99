"""The settings of a training run."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import tomlkit
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from agents.network_shape import MAX_WIDTH
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.reading.rule_files import looks_like_path
from gamecore.registry import make_game
from gamecore.schema import Schema, Whole, plain_keys

SETTINGS_FORMAT = 1
DEFAULT_MINUTES = 10.0
MAX_VARIANTS = 200
MAX_ROLLOUT_SAMPLES = 1_000_000


def listed(value: object) -> Sequence[object]:
    if isinstance(value, str):
        return [value] if looks_like_path(value) else re.split(r"\s*,\s*", value.strip())
    return value if isinstance(value, list | tuple) else [value]


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


Listed = BeforeValidator(listed)
Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[Whole, Field(ge=1, le=MAX_WIDTH)]


class Settings(Schema):
    model_config = ConfigDict(title="setting", allow_inf_nan=False)

    format: Whole = Field(SETTINGS_FORMAT, le=SETTINGS_FORMAT)
    game: str
    # What is played: every rule set with every player count, and any further `variants`.
    rules: Annotated[tuple[str | Path, ...], Listed] = ()
    players: Annotated[tuple[Whole, ...], Listed] = ()
    options: dict[str, Any] = {}
    variants: tuple[dict[str, Any], ...] = ()
    # How long.
    minutes: Annotated[float, Field(gt=0, le=100_000)] | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    seed: Whole = Field(0, ge=0, lt=2**63)
    # Against whom, and from what.
    opponents: Annotated[tuple[str, ...], BeforeValidator(_one_or_more)] = ()
    self_play: Share = 0.25
    snapshot_steps: Whole = Field(1_500_000, ge=1)
    init: str | None = None
    teacher: str | None = None  # by default the best script, unless there is an `init`
    warm_start: Whole = Field(1_000_000, ge=0)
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
    # Measuring.
    curve_games: Whole = Field(1000, ge=1, le=1_000_000)
    benchmark_games: Whole = Field(4000, ge=1, le=10_000_000)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.minutes and self.steps:
            raise InputError("give minutes or steps, not both")
        if self.envs * self.rollout > MAX_ROLLOUT_SAMPLES:
            raise InputError(f"envs × rollout is {self.envs * self.rollout:,}; the limit is {MAX_ROLLOUT_SAMPLES:,}")
        count = max(len(self.rules), 1) * max(len(self.players), 1) + len(self.variants)
        if count > MAX_VARIANTS:
            raise InputError(f"{count} variants are more than the limit of {MAX_VARIANTS}")
        return self

    def games(self) -> list[Game]:
        """Make each variant. One that is listed twice is played twice as often."""
        tables = [plain_keys(variant) for variant in self.variants]
        if self.rules or self.players or not tables:
            grid = itertools.product(self.rules or [None], [{"players": count} for count in self.players] or [{}])
            tables[:0] = [{"rules": rules, **players} for rules, players in grid]
        if "rules" in plain_keys(self.options):
            raise InputError("options: rules is a setting of its own; write it above [options]")
        games = [make_game(self.game, table.pop("rules", None), **plain_keys(self.options) | table) for table in tables]
        if len({(game.observation_names, game.action_names) for game in games}) > 1:
            raise InputError("one run needs one board and deck: these variants differ in observations or actions")
        return games

    def resolved(self) -> "Settings":
        """Spell out every variant, board included, so that the run no longer needs any rule file."""
        games = self.games()
        variants = tuple({"rules": game.rule_set, **_without_none(game.resolved_options())} for game in games)
        minutes = self.minutes or (None if self.steps else DEFAULT_MINUTES)
        spelt_out = {"game": games[0].name, "variants": variants, "minutes": minutes}
        return self.model_copy(update={"rules": (), "players": (), "options": {}, **spelt_out})

    def to_toml(self) -> str:
        data = self.model_dump(mode="json", exclude_none=True, exclude={"rules", "players", "options"})
        return tomlkit.dumps(data)


def _without_none(data: Any) -> Any:
    """TOML has no null; a key that is left out means the same."""
    if isinstance(data, dict):
        return {key: _without_none(value) for key, value in data.items() if value is not None}
    return [_without_none(item) for item in data] if isinstance(data, list) else data
