"""What games share in reading a position that a user has written."""

from collections.abc import Iterable

from gamecore.compiler import Record
from gamecore.errors import require
from gamecore.showing.telling import SmallSteps


def check_seats_and_round(state: Record, rules: Record, seat_fields: Iterable[str]) -> None:
    for field in seat_fields:
        require(state[field] < rules.players, f"{field}: there is no seat {state[field]}")
    require(state.round_number <= rules.max_rounds, f"round: past max_rounds, which is {rules.max_rounds}")


def run_on(steps: SmallSteps, state: Record, rules: Record) -> None:
    """Play what nobody chooses, such as a lost turn, so that the state waits for a seat or for chance."""
    while steps.goes_on_by_itself(state):
        steps.proceed(state, rules)
