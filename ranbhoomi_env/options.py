"""The options and the rule sets."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.house import HouseRulesOption
from gamecore.reading.amounts import number_or_list
from gamecore.schema import Schema, Whole, one_of, plain_keys, plain_name
from ranbhoomi_env.data import SIDE_NAMES, Board, Deck, Side, check_sides

RULE_SETS: dict[str, dict[str, Any]] = {
    "easy": {"hand_size": 0},
    "hard": {},
    "balanced": {"exact_finish": False},  # ours, not the rule book's: see docs/findings.md
}
VICTORY_NAMES = ("first", "team", "ranking")
ALTERNATE = "alternate"
AUTO = "auto"
MAX_HAND_SIZE = 100
# Stored files know a game by its resolved options, so those that a release has added stay out at their default.
ADDED_OPTIONS = ("dice_per_throw",)


class Options(Schema):
    model_config = ConfigDict(title="option", validate_default=True)

    players: Whole = Field(4, ge=2, le=6, description="Seats at the table.")
    sides: str | tuple[str, ...] = Field(
        ALTERNATE, description='"alternate" (kaurava, pandava, kaurava, ...), or a list with a side for each seat.'
    )
    hand_size: int | str | tuple[int, ...] = Field(
        AUTO,
        description='Cards dealt to each seat, or a list by seat; "auto" is 11 for up to four players and 7 for more.',
        json_schema_extra={"minimum": 0, "maximum": MAX_HAND_SIZE},
    )
    dice_per_throw: Whole = Field(1, ge=1, le=3, description="Dice that a seat throws; their sum is the move.")
    back_jump: Annotated[str, one_of("value", ("enemy", "own"))] = Field(
        "enemy", description='Whose previous event a setback leads to: "enemy" or "own".'
    )
    area_attacks: Annotated[str, one_of("value", ("board", "block"))] = Field(
        "board", description='What an area weapon strikes: the whole "board", or only the attacker\'s "block".'
    )
    victory: Annotated[str, one_of("value", VICTORY_NAMES)] = Field(
        "first", description='Who wins: the "first" seat on the throne, its "team", or a "ranking" of all seats.'
    )
    exact_finish: bool = Field(True, description="The throne needs an exact throw; if not, an overshoot wins.")
    open_hands: bool = Field(False, description="Everyone sees every hand.")
    max_rounds: Whole = Field(1000, ge=1, le=100_000, description="The game is truncated after this round.")
    house_rules: HouseRulesOption = None
    board: Board = Field("kurukshetra", description='"kurukshetra", "short", a board file, or a table.')  # type: ignore[assignment]
    cards: Deck = Field("divyastras", description='"divyastras", "shuffled:N", a deck file, or a table.')  # type: ignore[assignment]

    @property
    def seat_sides(self) -> tuple[str, ...]:
        if isinstance(self.sides, tuple):
            return self.sides
        return tuple(SIDE_NAMES[seat % 2] for seat in range(self.players))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat gets."""
        if isinstance(self.hand_size, tuple):
            return self.hand_size
        usual = 11 if self.players <= 4 else 7
        return (self.hand_size if isinstance(self.hand_size, int) else usual,) * self.players

    @property
    def cards_dealt(self) -> int:
        """The size of the largest hand."""
        return max(self.hand_sizes)

    @model_validator(mode="before")
    @classmethod
    def _count_players_from_sides(cls, data: Any) -> Any:
        given = plain_keys(data) if isinstance(data, Mapping) else {}
        sides = _split(given.get("sides"))
        if "players" not in given and isinstance(sides, list | tuple) and 2 <= len(sides) <= 6:
            return given | {"players": len(sides)}
        return data

    @field_validator("sides", mode="before")
    @classmethod
    def _read_sides(cls, value: object) -> object:
        if value is None or plain_name(value) == ALTERNATE:
            return ALTERNATE
        try:
            sides = TypeAdapter(tuple[Side, ...]).validate_python(_split(value))
        except ValidationError as error:
            cause = error.errors()[0].get("ctx", {}).get("error")
            raise InputError(cause or f'should be "{ALTERNATE}" or a list of sides, not {shorten(value)}') from None
        check_sides(sides)
        return sides

    @field_validator("hand_size", mode="before")
    @classmethod
    def _read_hand_size(cls, value: object) -> object:
        if value is None or plain_name(value) == AUTO:
            return AUTO
        try:
            return number_or_list(value, 0, MAX_HAND_SIZE)
        except InputError:
            each = " for each seat" * isinstance(value, list | tuple)
            raise InputError(f'should be "{AUTO}" or 0 to {MAX_HAND_SIZE}{each}, not {shorten(value)}') from None

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if len(self.seat_sides) != self.players:
            raise InputError(f"sides: {self.players} players need {self.players} sides, not {len(self.seat_sides)}")
        if len(self.hand_sizes) != self.players:
            raise InputError(
                f"hand_size: {self.players} players need {self.players} numbers, not {len(self.hand_sizes)}"
            )
        if sum(self.hand_sizes) > self.cards.size:
            dealt = (
                f"{sum(self.hand_sizes)} in all" if isinstance(self.hand_size, tuple) else f"{self.cards_dealt} each"
            )
            raise InputError(
                f"hand_size: the deck's {self.cards.size} cards are too few to deal {dealt} to {self.players} players"
            )
        for event in self.board.events:
            for card in (event.weapon, *(event.countered_only_by or ())):
                if card is not None and card not in self.cards.names:
                    raise InputError(
                        f"board: block {event.block} names a card that the deck lacks (list it, with copies = 0"
                        f" if none is dealt): {unknown('card', card, self.cards.names)}"
                    )
        return self


def _split(sides: object) -> object:
    return re.findall(r"[^,\s]+", sides) if isinstance(sides, str) else sides
