"""The latest secret steals, kept so that a guess at the hidden cards can agree with all that a seat saw.

A hand's *uncounted* cards are those beyond what everyone knows it to hold. Between two steals they
only get fewer, as they are shown or played. So noting them just before each steal, for thief and
victim, keeps all that the cards played in between have revealed. No rule of play reads these notes.
"""

import numpy as np

from gamecore.compiler import Record, compiled, local_array
from vediic_env.rules.offers import total
from vediic_env.state import COLORS, NONE, REMEMBERED_STEALS, SEATS

THIEF, VICTIM = 0, 1
PARTIES = 2


@compiled
def remember_steal(state: Record, rules: Record, thief: int, victim: int, color: int) -> None:
    """Call it before the card changes hands."""
    if state.steals == REMEMBERED_STEALS:
        forget_oldest(state, max(1, settled_steals(state, rules, NONE)))
    steal = state.steals
    state.steals += 1
    state.steal_seats[steal, THIEF] = thief
    state.steal_seats[steal, VICTIM] = victim
    state.steal_color[steal] = color
    for card in range(COLORS):
        state.steal_uncounted[steal, THIEF, card] = state.hand[thief, card] - state.known[thief, card]
        state.steal_uncounted[steal, VICTIM, card] = state.hand[victim, card] - state.known[victim, card]
        state.steal_known[steal, card] = state.known[victim, card]


@compiled
def forget(state: Record, rules: Record) -> None:
    forget_oldest(state, np.int64(state.steals))  # type: ignore[arg-type]


@compiled
def forget_oldest(state: Record, count: int) -> None:
    """The notes that fall free are wiped, since they hold secrets."""
    for steal in range(state.steals if count else 0):
        later = min(steal + count, REMEMBERED_STEALS - 1)
        kept = steal + count < state.steals
        state.steal_color[steal] = state.steal_color[later] if kept else 0
        for party in range(PARTIES):
            state.steal_seats[steal, party] = state.steal_seats[later, party] if kept else 0
            for card in range(COLORS):
                state.steal_uncounted[steal, party, card] = state.steal_uncounted[later, party, card] if kept else 0
        for card in range(COLORS):
            state.steal_known[steal, card] = state.steal_known[later, card] if kept else 0
    state.steals -= count


@compiled
def settled_steals(state: Record, rules: Record, viewer: int) -> int:
    """Count the oldest steals that no longer matter to a viewer, because it can place every card after them.

    It can whenever at most one other seat has uncounted cards, since the bank tells which those are.
    """
    has_uncounted = local_array(SEATS, np.int64)
    for seat in range(rules.players):
        has_uncounted[seat] = state.hand_size[seat] > total(state.known[seat])
    for steal in range(state.steals, 0, -1):
        in_doubt = 0
        for seat in range(rules.players):
            in_doubt += has_uncounted[seat] and seat != viewer
        if in_doubt <= 1:
            return steal
        for party in range(PARTIES):
            has_uncounted[state.steal_seats[steal - 1, party]] = total(state.steal_uncounted[steal - 1, party]) > 0
    return 0
