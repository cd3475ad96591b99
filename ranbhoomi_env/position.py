"""Positions: a state as JSON-ready data, and back.

round, turn  the round, which is 0 in the deal, and the seat whose turn it is; the turn passes on if that seat
             is out of the race or has `skip`
discard      counts by card, as are a seat's `cards`; cards that are named nowhere were not dealt
seats        `side` outranks the option `sides`; a dead seat keeps its block and cards; `place` is null while a
             seat races, and if it is left out for seats that are dead or on the throne, the lower one left first
progress     the `phase`, and an attack's `weapon` and `target`; without it the turn is at its start
house_rule   a house rule's counters, extra turns, waiting call and winners
"""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gamecore.compiler import Array, Record
from gamecore.errors import faults_in, require
from gamecore.game import Game
from gamecore.house.positions import HousePosition, read_house_position, write_house_position
from gamecore.reading.positions import run_on
from gamecore.schema import Schema, Whole, one_of, parse
from ranbhoomi_env import rules as ranbhoomi_rules
from ranbhoomi_env.consistency import check_state, settle_places, whose_move
from ranbhoomi_env.data import SIDE_NAMES, CardName, Deck, Side, check_sides
from ranbhoomi_env.options import Options
from ranbhoomi_env.state import (
    DRAWING,
    HOUSE_RULE,
    HOUSE_THROW,
    NEXT_TURN,
    NO_PLACE,
    NONE,
    PHASE_NAMES,
    QUESTION,
    SEATS,
    START,
    STATE,
)

Cards = dict[CardName, Annotated[Whole, Field(ge=0, le=1000)]]
SeatNumber = Annotated[Whole, Field(ge=0, lt=SEATS)]


class Seat(Schema):
    side: Side | None = None  # by default as in the options
    block: Annotated[Whole, Field(ge=START)] = START
    alive: bool = True
    skip: bool = False
    cards: Cards = {}
    place: Annotated[Whole, Field(ge=1, le=SEATS)] | None = None


class Progress(Schema):
    """What a turn in progress needs. The names are those of the state record."""

    phase: Annotated[str, one_of("phase", PHASE_NAMES[:NEXT_TURN])]
    weapon: CardName | None = None
    target: SeatNumber | None = None
    dice_thrown: Annotated[Whole, Field(ge=0, le=2)] = 0  # between the dice of one throw
    throw: Annotated[Whole, Field(ge=0, le=12)] = 0
    draws: tuple[Annotated[Whole, Field(ge=0, le=100)], ...] = ()  # by seat: cards that a house rule has promised


class Position(Schema):
    round: Annotated[Whole, Field(ge=0, le=1_000_000)] = 1
    turn: SeatNumber = 0
    discard: Cards = {}
    seats: tuple[Seat, ...]
    progress: Progress | None = None
    house_rule: HousePosition | None = None


def write_position(game: Game, state: Record, viewer: int | None) -> dict[str, Any]:
    options: Options = game.options
    deck = options.cards
    seats = []
    for seat in range(options.players):
        visible = viewer in (None, seat) or options.open_hands
        hand = {"cards": _cards(deck, state.hand[seat])} if visible else {"hand_size": int(state.hand_size[seat])}
        seats.append({
            "side": SIDE_NAMES[state.side[seat]],
            "block": int(state.block[seat]),
            "alive": bool(state.alive[seat]),
            "skip": bool(state.skip[seat]),
            **hand,
            "place": int(state.place[seat]) or None,
        })  # fmt: skip
    return {
        "round": int(state.round_number),
        "turn": int(state.turn),
        "discard": _cards(deck, state.discard),
        "seats": seats,
        "progress": {
            "phase": PHASE_NAMES[state.phase],
            "weapon": None if state.weapon == NONE else deck.names[state.weapon],
            "target": None if state.target == NONE else int(state.target),
            **({"dice_thrown": int(state.dice_thrown), "throw": int(state.throw)} if state.dice_thrown else {}),
            **({"draws": state.draws[: options.players].tolist()} if state.draws.any() else {}),
        },
        **write_house_position(game.house_rules, state, options.players),
    }


def read_position(game: Game, data: object) -> Array:
    options, rules = game.options, game.rules[0]
    position = parse(Position, data, "position")
    states = np.zeros(1, STATE)
    state = states[0]
    with faults_in("position"):
        _fill_seats(state, position, options)
        _fill_cards(state, position, options.cards)
        _fill_progress(state, position, options.cards)
        read_house_position(game.house_rules, position.house_rule, state, rules)
        state.begun = bool(game.house_rules) and state.round_number > 0
        state.has_run = state.phase == DRAWING
        settle_places(state, rules)
        state.actor = whose_move(state, rules)
        check_state(state, rules)
    if state.phase in (QUESTION, HOUSE_THROW):  # the rule says anew whom it waits for
        state.phase = HOUSE_RULE
        state.round_steps -= 1
    run_on(ranbhoomi_rules, state, rules)
    return states


def _fill_seats(state: Record, position: Position, options: Options) -> None:
    players, throne = options.players, options.board.throne
    require(len(position.seats) == players, f"seats: {players} players need {players}, not {len(position.seats)}")
    sides = [seat.side or listed for seat, listed in zip(position.seats, options.seat_sides, strict=True)]
    check_sides(sides)
    for number, seat in enumerate(position.seats):
        require(seat.block <= throne, f"seats[{number}]: block {seat.block} is past the throne, which is {throne}")
        state.side[number] = SIDE_NAMES.index(sides[number])
        state.block[number] = seat.block
        state.alive[number] = seat.alive
        state.skip[number] = seat.skip
        state.place[number] = seat.place or NO_PLACE


def _fill_cards(state: Record, position: Position, deck: Deck) -> None:
    hands = np.array([_counts(deck, seat.cards) for seat in position.seats])
    discard = _counts(deck, position.discard)
    for number, (card, used) in enumerate(zip(deck.cards, hands.sum(axis=0) + discard, strict=True)):
        require(used <= card.copies, f"{used} {card.name} cards are in use, but the box has {card.copies}")
        state.undealt[number] = card.copies - used
    players, kinds = hands.shape
    state.hand[:players, :kinds] = hands
    state.hand_size[:players] = hands.sum(axis=1)
    state.discard[:kinds] = discard


def _fill_progress(state: Record, position: Position, deck: Deck) -> None:
    progress = position.progress or Progress(phase="turn")
    state.round_number = position.round
    state.turn = position.turn
    state.phase = PHASE_NAMES.index(progress.phase) if position.progress else NEXT_TURN
    state.weapon = NONE if progress.weapon is None else deck.number_of(progress.weapon)
    state.target = NONE if progress.target is None else progress.target
    state.dice_thrown, state.throw = progress.dice_thrown, progress.throw
    require(len(progress.draws) <= len(position.seats), "progress: draws: more numbers than seats")
    state.draws[: len(progress.draws)] = progress.draws


def _cards(deck: Deck, counts: Array) -> dict[str, int]:
    return {name: count for name, count in zip(deck.names, counts.tolist(), strict=False) if count}


def _counts(deck: Deck, cards: Mapping[str, int]) -> Array:
    counts = np.zeros(len(deck.cards), np.int64)
    for name, count in cards.items():
        counts[deck.number_of(name)] = count
    return counts
