"""Positions: a state as JSON-ready data, and back.

round, turn       the round, which is 0 in setup, and the seat whose turn it is
justice, planets  the host, and each planet's house; null until setup has settled them
charity           counts by colour, as are a seat's `cards` and its counted cards, `known`; zeros may be left out
seats             a pawn is null before it is placed and after it ascends; a seat with `skip` loses its next
                  turn, even the one that `turn` gives it
bank, supply      what is left of the cards and of Enlightenment; optional, but refused if they do not add up
progress          the `phase` and the deed under way; without it the turn is at its start
house_rule        a house rule's counters, extra turns, waiting call and winners

The reset option "dice" fixes the next throws: 14 in setup, then one for each retrograde planet in colour order.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gamecore.bits import members, set_of
from gamecore.compiler import Array, Record
from gamecore.errors import InputError, faults_in, require, unknown
from gamecore.game import Game
from gamecore.house.positions import HousePosition, read_house_position, write_house_position
from gamecore.reading.positions import run_on
from gamecore.schema import Schema, Whole, one_of, parse
from vediic_env import rules as vediic_rules
from vediic_env.consistency import check_state, whose_move
from vediic_env.data import COLOR_NAMES, HOUSES, Color, Spot
from vediic_env.options import Options
from vediic_env.rules.guesses import is_onlooker
from vediic_env.state import COLORS, HOUSE_RULE, HOUSE_THROW, NEXT_TURN, NO_HOUSE, NONE, PHASE_NAMES, QUESTION, STATE

Count = Annotated[Whole, Field(ge=0, le=1000)]
SmallCount = Annotated[Whole, Field(ge=0, le=100)]
Cards = dict[Color, Count]
SeatNumber = Annotated[Whole, Field(ge=0, le=6)]


class Seat(Schema):
    color: Color | None
    pawns: tuple[Spot | None, Spot | None]
    cards: Cards = {}
    known: Cards = {}
    enlightenment: Count = 0
    skip: bool = False


class Progress(Schema):
    """What a turn in progress needs. The names are those of the state record."""

    phase: Annotated[str, one_of("phase", PHASE_NAMES[:NEXT_TURN])]
    first_action: bool = False
    moved: bool = False
    donations: Count = 0
    exchanges: Count = 0
    offers: Count = 0
    due: Count = 0
    rewarded_pawns: Count = 0
    planet: Color | None = None
    paid: tuple[Color, ...] = ()
    moving_pawn: Annotated[Whole, Field(ge=0, le=1)] | None = None
    destination: Spot | None = None
    target: SeatNumber | None = None
    given: Cards = {}
    wanted: Cards = {}
    winner: SeatNumber | None = None
    # These are counted only under the option that needs them.
    turn_donations: SmallCount = 0
    plays: dict[Color, SmallCount] = {}
    protections: tuple[SmallCount, ...] = ()  # by seat
    held_back: dict[Color, SmallCount] = {}
    robbed: tuple[SeatNumber, ...] = ()
    played: tuple[Color, ...] = ()


class Position(Schema):
    round: Annotated[Whole, Field(ge=0, le=1_000_000)] = 1
    turn: SeatNumber = 0
    justice: Color | None
    planets: dict[Color, Annotated[Whole, Field(ge=1, le=HOUSES)] | None]
    charity: Cards = {}
    seats: tuple[Seat, ...]
    bank: Cards | None = None
    supply: Count | None = None
    progress: Progress | None = None
    house_rule: HousePosition | None = None


PLAIN_PROGRESS = ("first_action", "moved", "donations", "exchanges", "offers", "due", "rewarded_pawns")
OPTIONAL_PROGRESS = ("moving_pawn", "target", "winner")


def write_position(game: Game, state: Record, viewer: int | None) -> dict[str, Any]:
    options: Options = game.options
    spots = options.board.spots
    seats = []
    for seat in range(options.players):
        visible = viewer in (None, seat) or options.open_hands
        hand = {"cards": _cards(state.hand[seat])} if visible else {"hand_size": int(state.hand_size[seat])}
        seats.append({
            "color": _name(COLOR_NAMES, state.color[seat]),
            "pawns": [_name(spots, spot) for spot in state.pawn[seat]],
            **hand,
            "known": _cards(state.known[seat]),
            "enlightenment": int(state.enlightenment[seat]),
            "skip": bool(state.skip[seat]),
        })  # fmt: skip
    progress = {
        "phase": PHASE_NAMES[state.phase],
        **{key: state[key].item() for key in PLAIN_PROGRESS},
        **{key: None if state[key] == NONE else int(state[key]) for key in OPTIONAL_PROGRESS},
        "planet": _name(COLOR_NAMES, state.planet),
        "paid": [COLOR_NAMES[color] for color in members(state.paid)],
        "destination": _name(spots, state.destination),
        "given": _cards(state.given),
        "wanted": _cards(state.wanted),
    }
    by_option = {
        "turn_donations": int(state.turn_donations),
        "plays": _cards(state.plays),
        "protections": state.protections[: options.players].tolist() if state.protections.any() else None,
        "held_back": _cards(state.held_back),
        "robbed": members(state.robbed),
        "played": [COLOR_NAMES[color] for color in members(state.played)],
    }
    progress |= {key: value for key, value in by_option.items() if value}
    return {
        "round": int(state.round_number),
        "turn": int(state.turn),
        "justice": _name(COLOR_NAMES, state.justice),
        "planets": {color: house or None for color, house in zip(COLOR_NAMES, state.house.tolist(), strict=True)},
        "charity": _cards(state.charity),
        "seats": seats,
        "bank": _cards(state.bank),
        "supply": int(state.supply),
        "progress": progress,
        **write_house_position(
            game.house_rules, state, options.players, viewer is None or not is_onlooker(state, game.rules[0], viewer)
        ),
    }


def read_position(game: Game, data: object) -> Array:
    options, rules = game.options, game.rules[0]
    position = parse(Position, data, "position")
    states = np.zeros(1, STATE)
    state = states[0]
    with faults_in("position"):
        _fill_seats(state, position, options)
        _fill_table(state, position, rules)
        _fill_progress(state, position.progress, options)
        read_house_position(game.house_rules, position.house_rule, state, rules)
        state.actor = whose_move(state, rules)
        check_state(state, rules)
    if state.phase in (QUESTION, HOUSE_THROW):  # the rule says anew whom it waits for
        state.phase = HOUSE_RULE
        state.round_steps -= 1
    run_on(vediic_rules, state, rules)
    return states


def _fill_seats(state: Record, position: Position, options: Options) -> None:
    players = options.players
    require(len(position.seats) == players, f"seats: {players} players need {players}, not {len(position.seats)}")
    state.color[:] = state.pawn[:] = NONE
    for number, seat in enumerate(position.seats):
        state.color[number] = _number("colour", COLOR_NAMES, seat.color)
        state.pawn[number] = [_number("spot", options.board.spots, spot) for spot in seat.pawns]
        state.hand[number] = _counts(seat.cards)
        state.known[number] = _counts(seat.known)
        state.hand_size[number] = sum(seat.cards.values())
        state.enlightenment[number] = seat.enlightenment
        state.skip[number] = seat.skip


def _fill_table(state: Record, position: Position, rules: Record) -> None:
    state.round_number = position.round
    state.turn = position.turn
    state.justice = _number("colour", COLOR_NAMES, position.justice)
    state.house[:] = [position.planets.get(color) or NO_HOUSE for color in COLOR_NAMES]
    state.charity[:] = _counts(position.charity)
    for color, name in enumerate(COLOR_NAMES):
        in_box = int(rules.cards_per_color[color])
        in_use = state.hand[:, color].sum() + state.charity[color]
        stated = None if position.bank is None else position.bank.get(name, 0)
        state.bank[color] = _left_over(name, in_box, in_use, "bank", stated)
    in_use = state.enlightenment.sum()
    state.supply = _left_over("Enlightenment", rules.enlightenment_cards, in_use, "supply", position.supply)


def _left_over(kind: str, in_box: int, in_use: int, key: str, stated: int | None) -> int:
    if in_use > in_box:
        raise InputError(f"{in_use} {kind} cards are in use, but the box has {in_box}")
    if stated not in (None, in_box - in_use):
        raise InputError(f"{key}: {in_box - in_use} {kind} cards are left, not {stated}; correct or omit {key!r}")
    return in_box - in_use


def _fill_progress(state: Record, given: Progress | None, options: Options) -> None:
    progress = given or Progress(phase="turn")
    state.phase = PHASE_NAMES.index(given.phase) if given else NEXT_TURN
    for key in PLAIN_PROGRESS:
        state[key] = getattr(progress, key)
    for key in OPTIONAL_PROGRESS:
        state[key] = NONE if getattr(progress, key) is None else getattr(progress, key)
    state.planet = _number("colour", COLOR_NAMES, progress.planet)
    state.paid = set_of(COLOR_NAMES.index(color) for color in progress.paid)
    state.played = set_of(COLOR_NAMES.index(color) for color in progress.played)
    state.destination = _number("spot", options.board.spots, progress.destination)
    state.given[:] = _counts(progress.given)
    state.wanted[:] = _counts(progress.wanted)
    require(len(progress.protections) <= options.players, "progress: protections: more numbers than seats")
    state.turn_donations, state.robbed = progress.turn_donations, set_of(progress.robbed)
    state.protections[: len(progress.protections)] = progress.protections
    state.plays[:], state.held_back[:] = _counts(progress.plays), _counts(progress.held_back)


def _cards(counts: Array) -> dict[str, int]:
    return {COLOR_NAMES[color]: int(counts[color]) for color in range(COLORS) if counts[color]}


def _counts(cards: Mapping[str, int]) -> list[int]:
    return [cards.get(color, 0) for color in COLOR_NAMES]


def _name(names: Sequence[str], number: int) -> str | None:
    return None if number == NONE else names[number]


def _number(kind: str, names: Sequence[str], name: str | None) -> int:
    if name is not None and name not in names:
        raise unknown(kind, name, names)
    return NONE if name is None else names.index(name)
