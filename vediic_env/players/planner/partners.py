"""Who would share a seat's win, under a house rule whose `winner` names several."""

from gamecore.compiler import Record, compiled
from gamecore.house import calls
from gamecore.house.entry_points import copy_of
from vediic_env.state import BOX_ENLIGHTENMENT, NONE, PAWNS


@compiled
def partners(state: Record, rules: Record, seat: int) -> int:
    """Ask the rule about a table at which this seat has reached the goal, and then one at which it is far past it."""
    if not rules.house_key:
        return 0
    won = copy_of(state)
    won.enlightenment[seat] = rules.win_cards
    for pawn in range(PAWNS if rules.ascension else 0):
        won.pawn[seat, pawn] = NONE
    found = calls.partners_of(won, rules, seat)
    won.enlightenment[seat] += BOX_ENLIGHTENMENT
    return found or calls.partners_of(won, rules, seat)
