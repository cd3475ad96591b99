"""The two sides, and the board and the deck as their data files give them."""

import random
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.reading.data_tables import DataTable, Rows, Table, shuffle
from gamecore.schema import Schema, Whole, one_of, plain_name, rows_of

SIDE_NAMES = ("kaurava", "pandava")
SIDE_ALIASES = {spelling: side for side in SIDE_NAMES for spelling in (f"{side}s", side[:-1], side[0])}
SPECIAL_NAMES = ("skip", "death")
IMPACT_NAMES = ("defensive", "back", "skip")
CARD_ALIASES = {
    "raudrastra": "rudrastra",
    "vishosanastra": "vishoshanastra",
    "indrajai": "indrajala",
    "pragyasthra": "pragyashtra",
    "tvashtashtra": "tvashtastra",
}
MOST_SEATS_A_SIDE = 4
MAX_BLOCKS = 500
MAX_KINDS = 48
MAX_COPIES = 99
LONGEST_CARD_NAME = 32
MOST_SHUFFLED_COPIES = 4
RAREST_CARD = "narayanastra"  # the rule book calls it so
OWN_BOARD = "Own board"
BUILT_IN_BOARDS = Path(__file__).parent / "boards"
BUILT_IN_DECKS = Path(__file__).parent / "decks"


def card_name(text: object) -> str:
    name = plain_name(text)
    is_word = all(letter == "_" or unicodedata.category(letter)[0] in "LMN" for letter in name)
    if not (isinstance(text, str) and is_word and 0 < len(name) <= LONGEST_CARD_NAME):
        raise InputError(f"a card's name is 1 to {LONGEST_CARD_NAME} letters, digits or spaces, not {shorten(text)}")
    return CARD_ALIASES.get(name, name)


def as_list(value: object) -> object:
    """Read "a, b" as a list."""
    return [word for word in value.split(",") if word.strip()] if isinstance(value, str) else value


def check_sides(sides: Sequence[str]) -> None:
    for side in SIDE_NAMES:
        if not 1 <= sides.count(side) <= MOST_SEATS_A_SIDE:
            raise InputError(f"a side has 1 to {MOST_SEATS_A_SIDE} seats, but {side} has {sides.count(side)}")


Side = Annotated[str, one_of("side", SIDE_NAMES, SIDE_ALIASES)]
CardName = Annotated[str, BeforeValidator(card_name)]
CardNames = Annotated[tuple[CardName, ...], BeforeValidator(as_list)]


class Event(Schema):
    block: Whole = Field(ge=1, description="Where it stands; Start is 0.")
    side: Side = Field(description='The side that it favours: "kaurava" or "pandava".')
    weapon: CardName | None = Field(None, description="The card fired here, which enemies may counter.")
    countered_only_by: CardNames | None = Field(None, description="The only cards that counter it on this block.")
    special: Annotated[str, one_of("special effect", SPECIAL_NAMES)] | None = Field(
        None, description='"skip" or "death" befalls an enemy in place of a setback, and nobody jumps.'
    )
    text: str = Field("", max_length=200, description="What happens here, for pictures and narration.")

    @model_validator(mode="after")
    def _check_counters(self) -> Self:
        if self.countered_only_by is not None and self.weapon is None:
            raise InputError(f"block {self.block} has countered_only_by but no weapon")
        return self


class Board(DataTable):
    kind: ClassVar = "board"
    folder: ClassVar = BUILT_IN_BOARDS
    default: ClassVar = "kurukshetra"
    rows: ClassVar = Rows("events", Event, "block", known_by="block")

    name: str = Field(OWN_BOARD, max_length=80, description="Shown in pictures and reports.")
    reconstructed: bool = Field(False, description="Not the published board: reports then say so.")
    throne: Whole = Field(100, ge=2, le=MAX_BLOCKS, description="The block that ends the race.")
    events: Annotated[tuple[Event, ...], rows_of(Event, "block", known_by="block")] = Field(
        description="In any order. A block with no event is plain."
    )

    @cached_property
    def event_at(self) -> dict[int, Event]:
        return {event.block: event for event in self.events}

    def blocks_of(self, side: str) -> list[int]:
        """Give the blocks of the events that favour a side, in order."""
        return [event.block for event in self.events if event.side == side]

    def warnings(self) -> list[str]:
        """A bare list of a few events is more often meant as a change than as a whole board."""
        usual = Board.model_validate(self.default)
        if self.name != OWN_BOARD or self.throne != usual.throne or not 0 < 2 * len(self.events) < len(usual.events):
            return []
        return [
            f"this list replaces all {len(usual.events)} events with {len(self.events)}; to keep the rest, add"
            f' base = "{self.default}" above it (or, if it is meant, give the board a name)'
        ]

    @field_validator("events")
    @classmethod
    def _sort_events(cls, events: tuple[Event, ...]) -> tuple[Event, ...]:
        for block, count in Counter(event.block for event in events).items():
            if count > 1:
                raise InputError(f"block {block} has {count} events")
        return tuple(sorted(events, key=lambda event: event.block))

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.events and self.events[-1].block >= self.throne:
            raise InputError(f"block {self.events[-1].block} is not before the throne, which is {self.throne}")
        return self


class Card(Schema):
    name: CardName = Field(description="As it stands in actions, positions and boards.")
    level: Whole = Field(ge=1, le=99, description="Any card of a lower level number counters it.")
    copies: Whole = Field(1, ge=0, le=MAX_COPIES, description="How many are in the deck.")
    impact: Annotated[str, one_of("impact", IMPACT_NAMES)] = Field(
        "back", description='"back" (with steps), "skip" (a lost turn) or "defensive" (it cannot attack).'
    )
    steps: Whole = Field(0, ge=0, le=MAX_BLOCKS, description="How far it knocks a target back.")
    area: bool = Field(False, description="It strikes the enemies on every plain block.")
    countered_by: CardNames = Field((), description="Besides the card itself and those of a lower level number.")

    @model_validator(mode="after")
    def _check_impact(self) -> Self:
        if self.impact == "back" and not self.steps:
            raise InputError(f'{self.name} needs steps, or the impact "skip" or "defensive"')
        if self.impact != "back" and self.steps:
            raise InputError(f'{self.name} has steps, so its impact should be "back", not {self.impact!r}')
        if self.impact == "defensive" and self.area:
            raise InputError(f"{self.name} is defensive, so it cannot strike an area")
        return self


class Deck(DataTable):
    kind: ClassVar = "deck"
    folder: ClassVar = BUILT_IN_DECKS
    default: ClassVar = "divyastras"
    rows: ClassVar = Rows("cards", Card, "card", known_by="name")

    name: str = Field("Own deck", max_length=80, description="Shown in reports.")
    reconstructed: bool = Field(False, description="Not known to be the published deck: reports then say so.")
    cards: Annotated[tuple[Card, ...], rows_of(Card, "card", known_by="name")] = Field(
        description="Each kind of card, in the order of the actions."
    )

    @classmethod
    def row_name(cls, typed: object) -> str:
        return card_name(typed)

    @classmethod
    def shuffled(cls, table: Table, number: int) -> Table:
        """The book gives each card and the size of the deck, so only the copies of each are dealt anew."""
        cards = table["cards"]
        spare = [card["name"] for card in cards if card["name"] != RAREST_CARD] * (MOST_SHUFFLED_COPIES - 1)
        extra = shuffle(spare, random.Random(number))[: sum(card["copies"] - 1 for card in cards)]
        return table | {"cards": [card | {"copies": 1 + extra.count(card["name"])} for card in cards]}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(card.name for card in self.cards)

    @property
    def size(self) -> int:
        return sum(card.copies for card in self.cards)

    def number_of(self, name: str) -> int:
        if name not in self.names:
            raise unknown("card", name, self.names)
        return self.names.index(name)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not 1 <= len(self.cards) <= MAX_KINDS:
            raise InputError(f"a deck has 1 to {MAX_KINDS} kinds of card, not {len(self.cards)}")
        for card in self.cards:
            if self.names.count(card.name) > 1:
                raise InputError(f"{card.name} is listed twice")
            for counter in card.countered_by:
                if counter not in self.names:
                    raise InputError(f"{card.name}: countered_by: {unknown('card', counter, self.names)}")
        return self
