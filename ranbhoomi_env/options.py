"""The options and the two rule sets."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.reading.rule_files import load_data
from gamecore.schema import Schema, Whole, one_of, plain_keys, plain_name
from ranbhoomi_env.data import BUILT_IN_BOARDS, BUILT_IN_DECKS, SIDE_NAMES, Board, Deck, Side, check_sides

RULE_SETS: dict[str, dict[str, Any]] = {"easy": {"hand_size": 0}, "hard": {}}
VICTORY_NAMES = ("first", "team", "ranking")
ALTERNATE = "alternate"
AUTO = "auto"
MAX_HAND_SIZE = 100


class Options(Schema):
    model_config = ConfigDict(title="option", validate_default=True)

    players: Whole = Field(4, ge=2, le=6, description="Seats at the table.")
    sides: str | tuple[str, ...] = Field(
        ALTERNATE, description='"alternate" (kaurava, pandava, kaurava, ...), or a list with a side for each seat.'
    )
    hand_size: int | str = Field(
        AUTO,
        description='Cards dealt to each seat; "auto" is 11 for up to four players and 7 for more.',
        json_schema_extra={"minimum": 0, "maximum": MAX_HAND_SIZE},
    )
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
    board: Board = Field("kurukshetra", description='"kurukshetra", "short", a board file, or a table.')  # type: ignore[assignment]
    cards: Deck = Field("divyastras", description='"divyastras", a deck file, or a table.')  # type: ignore[assignment]

    @property
    def seat_sides(self) -> tuple[str, ...]:
        if isinstance(self.sides, tuple):
            return self.sides
        return tuple(SIDE_NAMES[seat % 2] for seat in range(self.players))

    @property
    def cards_dealt(self) -> int:
        """How many cards each seat gets."""
        if isinstance(self.hand_size, int):
            return self.hand_size
        return 11 if self.players <= 4 else 7

    @model_validator(mode="before")
    @classmethod
    def _count_players_from_sides(cls, data: Any) -> Any:
        given = plain_keys(data) if isinstance(data, Mapping) else {}
        sides = _split(given.get("sides"))
        if "players" not in given and isinstance(sides, list | tuple) and 2 <= len(sides) <= 6:
            return given | {"players": len(sides)}
        return data

    @field_validator("board", mode="before")
    @classmethod
    def _load_board(cls, value: object) -> object:
        return load_data("board", value, BUILT_IN_BOARDS)

    @field_validator("cards", mode="before")
    @classmethod
    def _load_deck(cls, value: object) -> object:
        return load_data("deck", value, BUILT_IN_DECKS)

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
            return TypeAdapter(Annotated[Whole, Field(ge=0, le=MAX_HAND_SIZE)]).validate_python(value)
        except ValidationError:
            raise InputError(f'should be "{AUTO}" or 0 to {MAX_HAND_SIZE}, not {shorten(value)}') from None

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if len(self.seat_sides) != self.players:
            raise InputError(f"sides: {self.players} players need {self.players} sides, not {len(self.seat_sides)}")
        if self.players * self.cards_dealt > self.cards.size:
            raise InputError(
                f"hand_size: the deck's {self.cards.size} cards are too few"
                f" to deal {self.cards_dealt} each to {self.players} players"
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
