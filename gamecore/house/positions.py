"""A house rule's part of a position: its counters, the turns that it has granted, and a call in progress."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from gamecore.bits import members, set_of
from gamecore.compiler import Record
from gamecore.contract import MAX_SEATS
from gamecore.errors import require, unknown
from gamecore.house import calls
from gamecore.house.members import ranges_by_argument
from gamecore.house.moments import ONLY_READ
from gamecore.house.rules import HouseRules
from gamecore.house.table import MOST_EXTRA_TURNS
from gamecore.schema import Schema, Whole
from gamecore.showing.plain import counted

Count = Annotated[Whole, Field(ge=0, le=calls.HIGHEST_COUNT)]


class Call(Schema):
    moment: str
    arguments: tuple[Annotated[Whole, Field(ge=0, le=1000)], ...] = Field((), max_length=calls.MOST_ARGUMENTS)
    answers: tuple[Annotated[Whole, Field(ge=0, le=calls.MOST_OPTIONS)], ...] = Field((), max_length=calls.MOST_ANSWERS)
    pending: Annotated[Whole, Field(ge=0, lt=2**15)] = 0
    turn_cut_short: bool = False
    # Before an effect.
    awaited: Annotated[Whole, Field(ge=0, lt=2**15)] = 0
    amount: Annotated[Whole, Field(ge=0, le=calls.LARGEST_AMOUNT)] = 0
    verdict: Annotated[Whole, Field(ge=-calls.LARGEST_AMOUNT, le=calls.LARGEST_AMOUNT)] = 0


class HousePosition(Schema):
    counters: dict[str, tuple[Count, ...]] = {}  # each by seat
    table_counters: dict[str, Count] = {}
    extra_turns: tuple[Annotated[Whole, Field(ge=0, le=MOST_EXTRA_TURNS)], ...] = ()
    round_steps: Annotated[Whole, Field(ge=0, le=calls.MOST_STEPS_IN_ROUND)] = 0
    call: Call | None = None
    winners: tuple[Annotated[Whole, Field(ge=0, lt=MAX_SEATS)], ...] = ()  # where the rule has named several


def write_house_position(
    house: HouseRules | None, state: Record, players: int, is_witness: bool = True
) -> dict[str, Any]:
    """Give the key "house_rule", or nothing for a game without one. Only a witness sees a moment's secret."""
    if house is None:
        return {}
    call = None
    if state.moment > calls.NO_MOMENT:
        name, arguments = house.all_moments[state.moment - 1], state.arguments.tolist()
        if not is_witness and (moment := house.declared.get(name)) and moment.secret:
            arguments[moment.arguments.index(moment.secret)] = 0
        call = {
            "moment": name,
            "arguments": arguments,
            "answers": state.answers[: state.answered].tolist(),
            "pending": int(state.pending),
            "turn_cut_short": bool(state.turn_cut_short),
            **{key: int(state[key]) for key in ("awaited", "amount", "verdict") if state[key]},
        }
    return {
        "house_rule": {
            "counters": dict(zip(house.seat_counters, state.seat_counters[:players].T.tolist(), strict=False)),
            "table_counters": dict(zip(house.table_counters, state.table_counters.tolist(), strict=False)),
            "extra_turns": state.extra_turns[:players].tolist(),
            "round_steps": int(state.round_steps),
            "call": call,
            **({"winners": members(state.winners)} if state.winners else {}),
        }
    }


def read_house_position(house: HouseRules | None, given: HousePosition | None, state: Record, rules: Record) -> None:
    """Fill in a state. The game must check that a call fits its phase, and then run the call again."""
    if given is None:
        return
    require(house is not None, "house_rule: this game has no house rule")
    assert house is not None
    players = int(rules.players)
    for key, values in (*given.counters.items(), ("extra_turns", given.extra_turns or (0,) * players)):
        require(len(values) == players, f"house_rule: {key}: {players} players need {players}, not {len(values)}")
    for name, values in given.counters.items():
        state.seat_counters[:players, _place(name, house.seat_counters, "counter")] = values
    for name, value in given.table_counters.items():
        state.table_counters[_place(name, house.table_counters, "table counter")] = value
    state.extra_turns[: len(given.extra_turns)] = given.extra_turns
    state.round_steps = given.round_steps
    state.winners = set_of(given.winners)
    require(
        state.winners >> players == 0 and len(set(given.winners)) != 1, "house_rule: winners: should be several seats"
    )
    if call := given.call:
        possible = [name for name in house.moments if name not in ONLY_READ]
        if house.new_actions:
            possible.append("action")
        _place(call.moment, tuple(possible), "moment")
        state.moment = 1 + house.all_moments.index(call.moment)
        state.arguments[: len(call.arguments)] = call.arguments
        state.answered = len(call.answers)
        state.answers[: state.answered] = call.answers
        for key in ("pending", "turn_cut_short", "awaited", "amount", "verdict"):
            state[key] = getattr(call, key)
        require(_has_possible_arguments(house, state, rules), f"house_rule: call: these do not fit {call.moment}")


def _has_possible_arguments(house: HouseRules, state: Record, rules: Record) -> bool:
    """The game goes on with them, and compiled code checks no index."""
    seat, number, option, _ = state.arguments.tolist()
    if state.moment == calls.ACTION:
        return seat < rules.players and number < rules.new_actions and option < rules.new_action_options[number]
    moment, ranges = house.declared[house.all_moments[state.moment - 1]], ranges_by_argument(house.sources.members)
    named = zip(moment.arguments[: -1 if moment.amounts else None], state.arguments.tolist(), strict=False)
    amounts = moment.amounts or range(2 if moment.effect else 1)
    is_amount = state.amount in amounts and state.verdict in amounts
    return is_amount and all(value < ranges[name].end_in(rules) for name, value in named if name in ranges)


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
