"""A house rule's part of a position: its counters, the turns that it has granted, and a call in progress."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from gamecore.compiler import Record
from gamecore.errors import require, unknown
from gamecore.house import calls
from gamecore.house.rules import HouseRules
from gamecore.house.table import MOST_EXTRA_TURNS
from gamecore.schema import Schema, Whole
from gamecore.showing.plain import counted

Count = Annotated[Whole, Field(ge=0, le=calls.HIGHEST_COUNT)]


class Call(Schema):
    moment: str
    arguments: tuple[Annotated[Whole, Field(ge=0, le=1000)], ...] = Field((), max_length=calls.MOST_ARGUMENTS)
    answers: tuple[Annotated[Whole, Field(ge=0, le=6)], ...] = Field((), max_length=calls.MOST_ANSWERS)
    pending: Annotated[Whole, Field(ge=0, lt=2**15)] = 0
    turn_cut_short: bool = False


class HousePosition(Schema):
    counters: dict[str, tuple[Count, ...]] = {}  # each by seat
    table_counters: dict[str, Count] = {}
    extra_turns: tuple[Annotated[Whole, Field(ge=0, le=MOST_EXTRA_TURNS)], ...] = ()
    round_steps: Annotated[Whole, Field(ge=0, le=calls.MOST_STEPS_IN_ROUND)] = 0
    call: Call | None = None


def write_house_position(house: HouseRules | None, state: Record, players: int) -> dict[str, Any]:
    """Give the key "house_rule", or nothing for a game without one."""
    if house is None:
        return {}
    call = None
    if state.moment > calls.NO_MOMENT:
        call = {
            "moment": house.all_moments[state.moment - 1],
            "arguments": state.arguments.tolist(),
            "answers": state.answers[: state.answered].tolist(),
            "pending": int(state.pending),
            "turn_cut_short": bool(state.turn_cut_short),
        }
    return {
        "house_rule": {
            "counters": dict(zip(house.seat_counters, state.seat_counters[:players].T.tolist(), strict=False)),
            "table_counters": dict(zip(house.table_counters, state.table_counters.tolist(), strict=False)),
            "extra_turns": state.extra_turns[:players].tolist(),
            "round_steps": int(state.round_steps),
            "call": call,
        }
    }


def read_house_position(house: HouseRules | None, given: HousePosition | None, state: Record, players: int) -> None:
    """Fill in a state. The game must check that a call fits its phase, and then run the call again."""
    if given is None:
        return
    require(house is not None, "house_rule: this game has no house rule")
    assert house is not None
    for key, values in (*given.counters.items(), ("extra_turns", given.extra_turns or (0,) * players)):
        require(len(values) == players, f"house_rule: {key}: {players} players need {players}, not {len(values)}")
    for name, values in given.counters.items():
        state.seat_counters[:players, _place(name, house.seat_counters, "counter")] = values
    for name, value in given.table_counters.items():
        state.table_counters[_place(name, house.table_counters, "table counter")] = value
    state.extra_turns[: len(given.extra_turns)] = given.extra_turns
    state.round_steps = given.round_steps
    if given.call:
        _place(given.call.moment, tuple(name for name in house.moments if name not in ("forbids", "winner")), "moment")
        state.moment = 1 + house.all_moments.index(given.call.moment)
        state.arguments[: len(given.call.arguments)] = given.call.arguments
        state.answered = len(given.call.answers)
        state.answers[: state.answered] = given.call.answers
        state.pending, state.turn_cut_short = given.call.pending, given.call.turn_cut_short


def house_notes(position: Mapping[str, Any], seat: int | None) -> list[str]:
    """Put a seat's counters and extra turns into words for a picture; for no seat, the table's counters."""
    house = position.get("house_rule")
    if house is None:
        return []
    if seat is None:
        return [f"{name} {count}" for name, count in house["table_counters"].items()]
    extra_turns = house["extra_turns"][seat]
    counters = [f"{name} {counts[seat]}" for name, counts in house["counters"].items()]
    return counters + ([counted(extra_turns, "extra turn")] if extra_turns else [])


def _place(name: str, names: tuple[str, ...], kind: str) -> int:
    if name not in names:
        raise unknown(f"house rule's {kind}", name, names)
    return names.index(name)
