"""The features that belong to one board."""

from agents.planner.features import leave_empty, put_on_board
from gamecore.compiler import Array, Record, compiled
from vediic_env.players.planner import features as f
from vediic_env.players.planner.colors import favours_own_seat
from vediic_env.players.planner.hands import has_moved
from vediic_env.players.planner.memo import house_of
from vediic_env.state import COLORS, NONE


@compiled
def board_in_play(state: Record, rules: Record) -> tuple[int, int]:
    """What a house promises depends on the houses that follow it, so another `planet_step` makes another board."""
    return rules.board_key + rules.planet_step - 1, rules.spots


@compiled
def write_spot(state: Record, rules: Record, memo: Record, seat: int, pawn: int, slots: Array) -> None:
    spot, other, color, host = state.pawn[seat, pawn], state.pawn[seat, 1 - pawn], state.color[seat], state.justice
    moved, spots = has_moved(memo.stage[seat]), rules.spots
    for planet in range(COLORS):
        leave_empty(slots, f.SPOT_BY_PLANET, pawn * COLORS + planet)
    leave_empty(slots, f.SPOT_BY_JUSTICE, pawn)
    leave_empty(slots, f.SPOT_BY_OWN, pawn)
    leave_empty(slots, f.SPOT_BY_SPOT, 0)
    if spot == NONE:
        return
    for planet in range(COLORS):
        numbers = planet, house_of(state, planet), moved
        put_on_board(slots, f.SPOT_BY_PLANET, pawn * COLORS + planet, spot, spots, numbers)
    put_on_board(slots, f.SPOT_BY_JUSTICE, pawn, spot, spots, (host, house_of(state, host), moved))
    if favours_own_seat(rules):
        put_on_board(slots, f.SPOT_BY_OWN, pawn, spot, spots, (color, house_of(state, color)))
    if other != NONE:
        put_on_board(slots, f.SPOT_BY_SPOT, 0, min(spot, other), spots, (max(spot, other),))
