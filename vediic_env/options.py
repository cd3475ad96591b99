"""The options and the three rule sets."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from gamecore.errors import InputError, unknown
from gamecore.reading.rule_files import load_data
from gamecore.schema import Schema, Whole, one_of, plain_name
from vediic_env.data import BUILT_IN_BOARDS, COLOR_ALIASES, COLOR_NAMES, Board, Color, listed_words

RULE_SETS: dict[str, dict[str, Any]] = {
    "simplified": {"orange": False, "retrograde": False},
    "standard": {},
    "extended": {"ascension": True},
}
COLOR_METHODS = ("random", "pick")
NO_LIMIT_WORDS = ("unlimited", "no_limit", "inf")


class Options(Schema):
    model_config = ConfigDict(title="option", validate_default=True)

    players: Whole = Field(4, ge=2, le=7, description="Seats at the table.")
    orange: bool = Field(True, description="Orange pawns and cards are in play; if not, Justice rides orange.")
    retrograde: bool = Field(True, description="A planet in its R house is retrograde.")
    ascension: bool = Field(False, description="A seat wins by ascending both pawns.")
    colors: str | tuple[str, ...] = Field(
        "random", description='"random", "pick", or a list with a colour for each seat.'
    )
    justice: Annotated[str, one_of("host", ("random", *COLOR_NAMES), COLOR_ALIASES)] = Field(
        "random", description='The planet that Justice rides: "random" or a colour.'
    )
    win_cards: Whole = Field(3, ge=1, le=20, description="Enlightenment cards that win, without ascension.")
    cards_per_color: Whole = Field(11, ge=1, le=99, description="Benefit cards of each colour in the box.")
    starting_cards: Whole = Field(2, ge=0, le=20, description="Cards that each seat takes in setup.")
    move_range: Whole = Field(2, ge=1, le=20, description="Steps of a plain move.")
    green_range: Whole = Field(4, ge=1, le=20, description="Steps of a move with a green card.")
    favoritism: Whole = Field(2, ge=0, le=10, description="Cards that a seat's own planet pays.")
    exchange_cost: Whole = Field(
        2, le=10, description="Cards paid in an exchange with a planet.", json_schema_extra={"minimum": 2}
    )
    exchanges_per_turn: Annotated[Whole, Field(ge=0, le=100)] | None = Field(
        None, description='Exchanges allowed in a turn, or "unlimited".', json_schema_extra={"unset": "unlimited"}
    )
    offers_per_turn: Whole = Field(2, ge=0, le=20, description="Offers allowed in a turn; 0 turns trading off.")
    donations_per_sequence: Whole = Field(1, ge=1, le=20, description="Donations allowed in one sequence of a turn.")
    rotate_starter: bool = Field(True, description="Each round starts one seat further on.")
    gray_from_gray: bool = Field(False, description="A gray card teleports only from a gray spot.")
    open_hands: bool = Field(False, description="Everyone sees every hand.")
    max_rounds: Whole = Field(100, ge=1, le=100_000, description="The game is truncated after this round.")
    board: Board = Field("north_indian", description='"north_indian", "sri_lankan", a board file, or a table.')  # type: ignore[assignment]

    @property
    def colors_in_play(self) -> tuple[str, ...]:
        return COLOR_NAMES if self.orange else COLOR_NAMES[:-1]

    @field_validator("board", mode="before")
    @classmethod
    def _load_board(cls, value: object) -> object:
        return load_data("board", value, BUILT_IN_BOARDS)

    @field_validator("exchanges_per_turn", mode="before")
    @classmethod
    def _read_no_limit(cls, value: object) -> object:
        if isinstance(value, str) and plain_name(value) == "none":
            raise InputError(f'{value!r} can be read in two ways: write 0 or "unlimited"')
        return None if plain_name(value) in NO_LIMIT_WORDS else value

    @field_validator("colors", mode="before")
    @classmethod
    def _read_colors(cls, value: object) -> object:
        if plain_name(value) in COLOR_METHODS:
            return plain_name(value)
        if isinstance(value, str) and len(value.replace(",", " ").split()) == 1:
            raise unknown("way to choose colours", value, (*COLOR_METHODS, "a list with a colour for each seat"))
        try:
            return TypeAdapter(tuple[Color, ...]).validate_python(listed_words(value))
        except ValidationError as error:
            cause = error.errors()[0].get("ctx", {}).get("error")
            raise InputError(cause or 'should be "random", "pick" or a list of colours') from None

    @field_validator("exchange_cost")
    @classmethod
    def _refuse_endless_exchanges(cls, cost: int) -> int:
        if cost < 2:
            raise InputError(f"should be at least 2, not {cost}: a cheaper exchange allows an endless turn")
        return cost

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        colors = len(self.colors_in_play)
        if self.players > colors:
            raise InputError(f"players: without orange there are colours for 2 to {colors}, not {self.players}")
        if not self.orange and self.justice not in ("random", "orange"):
            raise InputError(f"justice: without orange in play Justice rides orange, not {self.justice}")
        if isinstance(self.colors, tuple):
            if len(self.colors) != self.players or len(set(self.colors)) != self.players:
                raise InputError(f"colors: {self.players} players need {self.players} different colours")
            if not set(self.colors) <= set(self.colors_in_play):
                raise InputError("colors: orange is not in play")
        # The last seat must still find cards that are not of its own colour.
        if self.players * self.starting_cards > (colors - 1) * self.cards_per_color:
            raise InputError(
                f"starting_cards: cards_per_color={self.cards_per_color} makes the bank too small"
                f" for {self.players} players to take {self.starting_cards} each"
            )
        if len(self.board.spots) < 2 * self.players:
            raise InputError(f"board: {len(self.board.spots)} spots are too few for {self.players} players")
        return self
