"""A guess at the other hands that agrees with all that one seat saw.

The guess retells the game from the oldest remembered steal. It deals the cards that were uncounted
then, and draws anew each steal that the viewer did not see. A *checkpoint* is a seat's uncounted
cards just before one of those steals, or now; the story holds if no checkpoint is short of a card.
"""

import numpy as np

from gamecore.bits import count_of
from gamecore.compiler import Array, Record, compiled, local_array, record
from gamecore.streams import random_index
from vediic_env.moments import AFTER_STEAL
from vediic_env.rules import moves
from vediic_env.rules.basics import colors_held
from vediic_env.rules.memory import PARTIES, THIEF, VICTIM, forget_oldest, settled_steals
from vediic_env.rules.offers import total
from vediic_env.state import ARRIVAL, COLORS, DONATION, GRAY_MOVE, GREEN_MOVE, MOST_ACTIONS, REMEMBERED_STEALS, SEATS

CHECKPOINT = record(
    seat=np.int64,
    undrawn=np.int64,  # cards that the seat got before this moment, whose colours are yet to be drawn
    cards=(np.int64, COLORS),
)
MOST_CHECKPOINTS = PARTIES * REMEMBERED_STEALS + SEATS
PATIENCE = 2000  # stories that may fail before the oldest steal is given up, so that a guess always ends


@compiled
def resample(state: Record, rules: Record, seat: int, stream: Array) -> None:
    if rules.open_hands:
        return
    forget_oldest(state, settled_steals(state, rules, seat))
    failures = 0
    while not (retell(state, rules, seat, stream) and can_finish_action(state, rules)):
        failures += 1
        if failures % PATIENCE == 0 and state.steals > 0:
            forget_oldest(state, 1)
    if state.moment == AFTER_STEAL and is_onlooker(state, rules, seat):
        state.arguments[2] = latest_loot(state)


@compiled
def is_onlooker(state: Record, rules: Record, viewer: int) -> bool:
    """Say whether a seat has missed the card that a house rule's `after_steal` is told of."""
    is_secret = state.arguments[2] < COLORS and rules.players > PARTIES and not rules.open_hands
    return is_secret and viewer != state.arguments[THIEF] and viewer != state.arguments[VICTIM]


@compiled
def latest_loot(state: Record) -> int:
    """Without a note of the steal, any uncounted card of the thief's will do."""
    if state.steals > 0:
        return state.steal_color[state.steals - 1]
    for color in range(COLORS):
        if state.hand[state.turn, color] > state.known[state.turn, color]:
            return color
    return 0


@compiled
def retell(state: Record, rules: Record, viewer: int, stream: Array) -> bool:
    """Try one story, and write it into the state if it holds."""
    checkpoints = local_array(MOST_CHECKPOINTS, CHECKPOINT)[: PARTIES * state.steals + rules.players]
    pool, pool_share = local_array(COLORS, np.int64), local_array(SEATS, np.int64)
    weights, stolen = local_array(COLORS, np.int64), local_array(REMEMBERED_STEALS, np.int64)
    read_checkpoints(state, rules, checkpoints)
    take_out_secrets(state, rules, viewer, checkpoints, pool, pool_share)
    for seat in range(rules.players):
        for _ in range(pool_share[seat]):
            for color in range(COLORS):
                weights[color] = pool[color] if pool[color] and may_get(checkpoints, seat, color) else 0
            if total(weights) == 0:
                return False
            color = random_index(stream, 0, weights, COLORS)
            pool[color] -= 1
            change(checkpoints, seat, color, 1, -1)
    for steal in range(state.steals):
        stolen[steal] = state.steal_color[steal]
        if not saw(state, viewer, steal):
            thief, victim = state.steal_seats[steal, THIEF], state.steal_seats[steal, VICTIM]
            later = checkpoints[PARTIES * (steal + 1) :]
            for color in range(COLORS):
                held = state.steal_known[steal, color] + checkpoints[PARTIES * steal + VICTIM].cards[color]
                fits = held > 0 and may_get(later, thief, color) and may_lose(later, victim, color)
                weights[color] = held if fits else 0
            if total(weights) == 0:
                return False
            stolen[steal] = random_index(stream, 0, weights, COLORS)
            change(later, thief, stolen[steal], 1, -1)
            change(later, victim, stolen[steal], -1, 0)
    write_checkpoints(state, rules, checkpoints, stolen)
    return True


@compiled
def saw(state: Record, viewer: int, steal: int) -> bool:
    return viewer == state.steal_seats[steal, THIEF] or viewer == state.steal_seats[steal, VICTIM]


@compiled
def read_checkpoints(state: Record, rules: Record, checkpoints: Array) -> None:
    for steal in range(state.steals):
        for party in range(PARTIES):
            then = checkpoints[PARTIES * steal + party]
            then.seat, then.undrawn = state.steal_seats[steal, party], 0
            for color in range(COLORS):
                then.cards[color] = state.steal_uncounted[steal, party, color]
    for seat in range(rules.players):
        now = checkpoints[PARTIES * state.steals + seat]
        now.seat, now.undrawn = seat, 0
        for color in range(COLORS):
            now.cards[color] = state.hand[seat, color] - state.known[seat, color]


@compiled
def write_checkpoints(state: Record, rules: Record, checkpoints: Array, stolen: Array) -> None:
    for steal in range(state.steals):
        state.steal_color[steal] = stolen[steal]
        for party in range(PARTIES):
            for color in range(COLORS):
                state.steal_uncounted[steal, party, color] = checkpoints[PARTIES * steal + party].cards[color]
    for seat in range(rules.players):
        for color in range(COLORS):
            state.hand[seat, color] = state.known[seat, color] + checkpoints[PARTIES * state.steals + seat].cards[color]


@compiled
def take_out_secrets(
    state: Record, rules: Record, viewer: int, checkpoints: Array, pool: Array, pool_share: Array
) -> None:
    """Leave only what the viewer knows. The cards that were uncounted at the start go into one pool."""
    for color in range(COLORS):
        pool[color] = 0
    for seat in range(rules.players):
        first = 0
        while checkpoints[first].seat != seat:
            first += 1
        pool_share[seat] = 0
        for color in range(COLORS):
            cards = checkpoints[first].cards[color]
            if cards > 0 and seat != viewer:
                pool[color] += cards
                pool_share[seat] += cards
                change(checkpoints, seat, color, -cards, cards)
    for steal in range(state.steals):
        if not saw(state, viewer, steal):
            later = checkpoints[PARTIES * (steal + 1) :]
            change(later, state.steal_seats[steal, THIEF], state.steal_color[steal], -1, 1)
            change(later, state.steal_seats[steal, VICTIM], state.steal_color[steal], 1, 0)


@compiled
def change(checkpoints: Array, seat: int, color: int, cards: int, undrawn: int) -> None:
    for index in range(len(checkpoints)):
        if checkpoints[index].seat == seat:
            checkpoints[index].cards[color] += cards
            checkpoints[index].undrawn += undrawn


@compiled
def may_get(checkpoints: Array, seat: int, color: int) -> bool:
    """A seat may not get a card that it did not need while all its undrawn cards are spoken for."""
    for index in range(len(checkpoints)):
        moment = checkpoints[index]
        if moment.seat == seat and moment.cards[color] >= 0 and missing(moment) >= moment.undrawn:
            return False
    return True


@compiled
def may_lose(checkpoints: Array, seat: int, color: int) -> bool:
    """A seat may not lose a card that it showed later, unless an undrawn card could replace it."""
    for index in range(len(checkpoints)):
        moment = checkpoints[index]
        if moment.seat == seat and moment.cards[color] <= 0 and missing(moment) >= moment.undrawn:
            return False
    return True


@compiled
def missing(moment: Record) -> int:
    short = 0
    for color in range(COLORS):
        short += max(0, -moment.cards[color])
    return short


@compiled
def can_finish_action(state: Record, rules: Record) -> bool:
    """The mask has promised that the mover can."""
    actions = local_array(MOST_ACTIONS, np.int64)
    if state.phase == DONATION:
        return count_of(colors_held(state, state.turn) & ~state.paid) >= state.due
    if state.phase == ARRIVAL:
        return moves.legal_arrivals(state, rules, actions) > 0
    if state.phase == GREEN_MOVE or state.phase == GRAY_MOVE:
        return moves.legal_card_moves(state, rules, actions) > 0
    return True
