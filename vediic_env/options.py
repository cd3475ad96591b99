"""The options and the rule sets."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from gamecore.errors import InputError, unknown
from gamecore.house import HouseRulesOption
from gamecore.reading.amounts import as_table, number_or_list, table_of, whole_number
from gamecore.schema import Schema, Whole, one_of, plain_name
from vediic_env.data import COLOR_ALIASES, COLOR_NAMES, Board, Color, listed_words

RULE_SETS: dict[str, dict[str, Any]] = {
    "simplified": {"orange": False, "retrograde": False},
    "standard": {},
    "extended": {"ascension": True},
    # Ours, not the rule book's: docs/findings.md says what each change is for.
    "balanced": {"donations_per_turn": 1, "victims_per_purple": 1, "favoritism": 1},
}
FORMER_RULE_SETS = {"balanced": {"donations_per_turn": 1, "win_cards": 2, "justice": "purple", "starting_cards": 0}}
COLOR_METHODS = ("random", "pick")
CHARITY_NAMES = ("open", "after_turn", "none")
CARDS_PER_COLOR = 11
NO_LIMIT_WORDS = ("unlimited", "no_limit", "inf")

UNLIMITED_IF_UNSET: dict[str, Any] = {"unset": "unlimited"}
# Stored files know a game by its resolved options, so those that a release has added stay out at their default.
ADDED_OPTIONS = (
    "donations_per_turn", "donation_size", "victims_per_purple", "plays_per_turn", "planet_step", "charity",
    "hand_limit",
)  # fmt: skip

CardsByColor = dict[Color, Annotated[Whole, Field(ge=0, le=99)]]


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
    cards_per_color: int | dict[str, int] = Field(
        CARDS_PER_COLOR,
        description="Benefit cards of each colour in the box, or a table for those that differ: {purple = 6}.",
        json_schema_extra={"minimum": 1, "maximum": 99},
    )
    starting_cards: int | tuple[int, ...] = Field(
        2,
        description="Cards that each seat takes in setup, or a list with a number for each seat.",
        json_schema_extra={"minimum": 0, "maximum": 20},
    )
    move_range: Whole = Field(2, ge=1, le=20, description="Steps of a plain move.")
    green_range: Whole = Field(4, ge=1, le=20, description="Steps of a move with a green card.")
    favoritism: Whole = Field(2, ge=0, le=10, description="Cards that a seat's own planet pays.")
    exchange_cost: Whole = Field(
        2, le=10, description="Cards paid in an exchange with a planet.", json_schema_extra={"minimum": 2}
    )
    exchanges_per_turn: Annotated[Whole, Field(ge=0, le=100)] | None = Field(
        None, description='Exchanges allowed in a turn, or "unlimited".', json_schema_extra=UNLIMITED_IF_UNSET
    )
    offers_per_turn: Whole = Field(2, ge=0, le=20, description="Offers allowed in a turn; 0 turns trading off.")
    donations_per_sequence: Whole = Field(1, ge=1, le=20, description="Donations allowed in one sequence of a turn.")
    donations_per_turn: Annotated[Whole, Field(ge=1, le=100)] | None = Field(
        None, description='Donations allowed in a whole turn, or "unlimited".', json_schema_extra=UNLIMITED_IF_UNSET
    )
    donation_size: Whole = Field(3, ge=1, le=7, description="Cards of different colours in a donation.")
    victims_per_purple: Whole = Field(2, ge=1, le=6, description="Opponents that one purple card robs.")
    plays_per_turn: CardsByColor = Field(
        {}, description="The most cards of a colour that may be played in a turn: {purple = 1}. 0 takes its power away."
    )
    planet_step: Whole = Field(1, ge=1, le=11, description="Houses that a planet moves each round.")
    charity: Annotated[str, one_of("value", CHARITY_NAMES, {"false": "none", "off": "none"})] = Field(
        "open", description='Donated cards are "open" to all at once, only "after_turn", or go to the bank: "none".'
    )
    hand_limit: Annotated[Whole, Field(ge=0, le=100)] | None = Field(
        None,
        description='Cards that a seat may keep as its turn ends, or "unlimited".',
        json_schema_extra=UNLIMITED_IF_UNSET,
    )
    rotate_starter: bool = Field(True, description="Each round starts one seat further on.")
    gray_from_gray: bool = Field(False, description="A gray card teleports only from a gray spot.")
    open_hands: bool = Field(False, description="Everyone sees every hand.")
    max_rounds: Whole = Field(100, ge=1, le=100_000, description="The game is truncated after this round.")
    house_rules: HouseRulesOption = None
    board: Board = Field(  # type: ignore[assignment]
        "north_indian", description='"north_indian", "sri_lankan", "shuffled:N", a board file, or a table.'
    )

    @property
    def colors_in_play(self) -> tuple[str, ...]:
        return COLOR_NAMES if self.orange else COLOR_NAMES[:-1]

    @property
    def cards_by_color(self) -> dict[str, int]:
        """How many cards the box has of each colour in play."""
        given = self.cards_per_color
        return {c: given if isinstance(given, int) else given.get(c, CARDS_PER_COLOR) for c in self.colors_in_play}

    @property
    def starting_cards_by_seat(self) -> tuple[int, ...]:
        given = self.starting_cards
        return (given,) * self.players if isinstance(given, int) else given

    @field_validator("starting_cards", mode="before")
    @classmethod
    def _read_starting_cards(cls, value: object) -> object:
        return number_or_list(value, 0, 20)

    @field_validator("cards_per_color", mode="before")
    @classmethod
    def _read_cards_per_color(cls, value: object) -> object:
        if isinstance(table := as_table(value), Mapping):
            return _in_color_order(table_of(table, Color, 0, 99)) or CARDS_PER_COLOR
        return whole_number(value, 1, 99)

    @field_validator("plays_per_turn", mode="before")
    @classmethod
    def _read_plays(cls, value: object) -> object:
        return {} if plain_name(value) in ("none", "", *NO_LIMIT_WORDS) else as_table(value)

    @field_validator("plays_per_turn")
    @classmethod
    def _sort_plays(cls, plays: dict[str, int]) -> dict[str, int]:
        return _in_color_order(plays)

    @field_validator("exchanges_per_turn", "donations_per_turn", "hand_limit", mode="before")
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
        self._check_cards()
        if len(self.board.spots) < 2 * self.players:
            raise InputError(f"board: {len(self.board.spots)} spots are too few for {self.players} players")
        return self

    def _check_cards(self) -> None:
        starting, in_box = self.starting_cards_by_seat, self.cards_by_color.values()
        if len(starting) != self.players:
            raise InputError(f"starting_cards: {self.players} players need {self.players} numbers, not {len(starting)}")
        # The last seat must still find cards that are not of its own colour.
        if sum(starting) > sum(in_box) - max(in_box):
            each = f"{self.starting_cards} each" if isinstance(self.starting_cards, int) else f"{sum(starting)} in all"
            raise InputError(
                f"starting_cards: cards_per_color={self.cards_per_color} makes the bank too small"
                f" for {self.players} players to take {each}"
            )
        colors = sum(cards > 0 for cards in in_box)
        if self.donation_size > colors:
            raise InputError(f"donation_size: there are cards of {colors} colours, so not {self.donation_size}")


def _in_color_order(table: Mapping[str, int]) -> dict[str, int]:
    return {color: table[color] for color in COLOR_NAMES if color in table}
