"""The settings that every training run has. Each method adds its own."""

import itertools
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

import tomlkit
from pydantic import BeforeValidator, Field, model_validator

from gamecore.errors import InputError, require, unknown
from gamecore.game import Game
from gamecore.reading.settings import FORMAT, Settings
from gamecore.reading.settings_files import check_format, looks_like_path
from gamecore.reading.values import split_at_commas
from gamecore.registry import game_class, make_game
from gamecore.schema import UnknownKey, Whole, plain_keys

DEFAULT_MINUTES = 10.0
MAX_VARIANTS = 200
MAX_OPPONENTS = 100
MAX_KEPT = 200


def listed(value: object) -> Sequence[object]:
    if isinstance(value, str):
        return [value] if looks_like_path(value) else split_at_commas(value)
    return value if isinstance(value, list | tuple) else [value]


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


Listed = BeforeValidator(listed)
Share = Annotated[float, Field(ge=0, le=1)]


class RunSettings(Settings):
    format: Annotated[int, BeforeValidator(lambda value: check_format(value, FORMAT))] = FORMAT
    game: str
    method: str
    # What is played: every rule set with every player count, and any further `variants`.
    rules: Annotated[tuple[str | Path, ...], Listed] = ()
    players: Annotated[tuple[Whole, ...], Listed] = ()
    variants: tuple[dict[str, Any], ...] = ()
    # How long.
    minutes: Annotated[float, Field(gt=0, le=100_000)] | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    keep_every: Annotated[float, Field(gt=0)] | None = None  # minutes or steps, as the run's length is given
    seed: Whole = Field(0, ge=0, lt=2**63)
    # Against whom, and from what.
    opponents: Annotated[tuple[str, ...], BeforeValidator(_one_or_more)] = Field((), max_length=MAX_OPPONENTS)
    self_play: Share = 0.25
    init: str | None = None
    teacher: str | None = None
    # Measuring.
    curve_games: Whole = Field(1000, ge=0, le=1_000_000)
    benchmark_games: Whole = Field(4000, ge=0, le=10_000_000)

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        require(not (self.minutes and self.steps), "give minutes or steps, not both")
        count = max(len(self.rules), 1) * max(len(self.players), 1) + len(self.variants)
        require(count <= MAX_VARIANTS, f"{count} variants are more than the limit of {MAX_VARIANTS}")
        if self.keep_every and not self.length / MAX_KEPT <= self.keep_every <= self.length:
            raise InputError(
                f"keep_every: counts {self.unit}, as this run does, so it should be from"
                f" {self.length / MAX_KEPT:,.10g} to {self.length:,.12g}, not {self.keep_every:,.12g}"
            )
        return self

    @property
    def unit(self) -> str:
        return "steps" if self.steps else "minutes"

    @property
    def length(self) -> float:
        return self.steps or self.minutes or DEFAULT_MINUTES

    def teacher_for(self, game: Game) -> str | None:
        """Name the agent that the run begins by imitating, if any."""
        return None

    def network_name(self) -> str | None:
        """Name the user's own network, if the run has one."""
        return None

    def games(self) -> list[Game]:
        """Make each variant. One that is listed twice is played twice as often."""
        if "rules" in plain_keys(self.options):
            raise InputError("options: rules is a setting of its own; write it above [options]")
        return [self._game(plain_keys(self.options) | table) for table in self.tables()]

    def tables(self) -> list[dict[str, Any]]:
        """Give what sets each variant apart."""
        tables = [plain_keys(variant) for variant in self.variants]
        if self.rules or self.players or not tables:
            grid = itertools.product(self.rules or [None], [{"players": count} for count in self.players] or [{}])
            tables[:0] = [{"rules": rules, **players} for rules, players in grid]
        return tables

    def _game(self, options: dict[str, Any]) -> Game:
        try:
            return make_game(self.game, options.pop("rules", None), **options)
        except UnknownKey as error:  # what was taken for an option may be a misspelt setting
            names = [*game_class(self.game).options_schema.model_fields, *type(self).model_fields]
            if error.key in self.options and get_close_matches(error.key, names):
                raise unknown("option or setting", error.key, names) from None
            raise

    def resolved(self) -> Self:
        """Spell out every variant, board included, so that the run no longer needs any rule file.

        A house rule is code, so the run holds its path and hash, and not a copy.
        """
        games = self.games()
        variants = tuple(
            {"rules": game.rule_set, **_without_none(game.resolved_options(with_files=True))} for game in games
        )
        spelt_out = {"game": games[0].name, "variants": variants, self.unit: self.length}
        return self.model_copy(update={"rules": (), "players": (), "options": {}, **spelt_out})

    def to_toml(self) -> str:
        data = self.model_dump(mode="json", exclude_none=True, exclude={"rules", "players", "options"})
        return tomlkit.dumps(data)


def _without_none(data: Any) -> Any:
    """TOML has no null; a key that is left out means the same."""
    if isinstance(data, dict):
        return {key: _without_none(value) for key, value in data.items() if value is not None}
    return [_without_none(item) for item in data] if isinstance(data, list) else data
