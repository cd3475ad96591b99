"""Choosing the move: every way to reach every spot, judged by this turn and the next two rounds.

`now` is always what the hand is worth as it is.
"""

from typing import NamedTuple

import numpy as np

from gamecore.bits import bit, count_of, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.contract import DIE_FACES
from gamecore.streams import random_fraction
from vediic_env.data import MAX_SPOTS
from vediic_env.forecast import next_house, served_in, will_strike
from vediic_env.players.hands import Aim, card, colors_in, held, size_of, worth
from vediic_env.players.rivals import around, donations_needed, steal_worth, threat_with_hand
from vediic_env.rules.basics import (
    has_ascended,
    is_retrograde,
    opponent,
    opposing_spots,
    plays_left,
    spots_of,
    starter_of,
)
from vediic_env.rules.dealings import may_gain_enlightenment
from vediic_env.rules.moves import (
    affordable_spots,
    can_displace,
    gray_reach,
    green_reach,
    opposing_pawns_on,
    plain_reach,
)
from vediic_env.state import ASCENSION_COST, BLUE, GRAY, GREEN, NONE, ORANGE, PAWNS, PURPLE, RED, YELLOW

ON_FOOT = -1  # in place of the card that makes a move
CHOICE_OPEN = -2
WINNING = 100.0


class MoveChoice(NamedTuple):
    gain: float
    means: int  # ON_FOOT, GREEN or GRAY; or YELLOW to stay
    pawn: int
    spot: int


class Targets(NamedTuple):
    """Sets of spots worth reaching."""

    justice_now: int
    ascension_now: int
    purple_now: int
    lacking_now: int
    goal_next: int  # Justice, and the seat's own planet once it can ascend
    near_goal_next: int
    goal_in_two: int
    purple_next: int
    near_purple_next: int


@compiled
def can_play(state: Record, rules: Record, hand: int, color: int) -> bool:
    return held(hand, color) > 0 and plays_left(state, rules, state.turn, color) > 0


@compiled
def add_to(values: Array, spots: int, amount: float) -> None:
    while spots:
        values[lowest(spots)] += amount
        spots = without_lowest(spots)


@compiled
def value_spots(state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float, values: Array) -> None:
    """Write what it is worth to leave a pawn on each spot: rewards, penalties and blocking."""
    seat = state.turn
    for spot in range(rules.spots):
        values[spot] = style.mobility * count_of(rules.neighbours[spot])
    for planet in range(rules.colors):
        own = planet == state.color[seat]
        cards = min(rules.favoritism if own else 1, state.bank[planet] + 1)
        pay = style.income * max(0.0, worth(style, aim, hand + cards * card(planet)) - now)
        activated_next = rules.activated[planet, next_house(state, rules, planet)]
        if is_retrograde(state, rules, planet):
            add_to(values, rules.served_after_throw[planet], pay / DIE_FACES)
        elif not will_strike(state, rules, planet, seat):
            add_to(values, activated_next, pay)
        elif aim.shedding and hand:
            add_to(values, activated_next, 2.0)
        elif not can_play(state, rules, hand, ORANGE):
            add_to(values, activated_next, -style.penalty * (1 if hand else 3))
        add_to(values, served_in(state, rules, planet, 2), style.income_in_two * pay)
    still_to_move = leader = 0.0
    round_goes_on = True
    for places in range(1, rules.players):
        other = opponent(state, rules, places)
        round_goes_on &= other != starter_of(rules, state.round_number)
        leader = max(leader, threat_with_hand(state, rules, other))
        if round_goes_on:
            still_to_move = leader
    add_to(values, served_in(state, rules, state.justice, 0), style.block_now * still_to_move)
    add_to(values, served_in(state, rules, state.justice, 1), style.block_next * leader)


@compiled
def find_targets(state: Record, rules: Record, aim: Aim, hand: int, may_donate: bool) -> Targets:
    seat = state.turn
    can_ascend = rules.ascension and state.enlightenment[seat] >= ASCENSION_COST
    other_goal = state.color[seat] if can_ascend else state.justice
    justice_now = served_in(state, rules, state.justice, 0)
    goal_next = served_in(state, rules, state.justice, 1) | served_in(state, rules, other_goal, 1)
    may_trade = state.exchanges < rules.exchanges_per_turn
    lacking_now = 0
    for planet in range(rules.colors):
        if may_trade and state.bank[planet] > 0 and (aim.shedding or held(hand, planet) == 0):
            lacking_now |= served_in(state, rules, planet, 0)
    purple_next = served_in(state, rules, PURPLE, 1)
    return Targets(
        justice_now if may_donate and may_gain_enlightenment(state, rules, seat) else 0,
        justice_now | served_in(state, rules, other_goal, 0) if can_ascend else 0,
        served_in(state, rules, PURPLE, 0) if may_trade and state.bank[PURPLE] > 0 else 0,
        lacking_now,
        goal_next,
        around(rules, goal_next),
        served_in(state, rules, state.justice, 2),
        purple_next,
        around(rules, purple_next),
    )


@compiled
def gain_now(
    state: Record, rules: Record, style: Record, aim: Aim, targets: Targets, hand: int, spot: int, others: int
) -> float:
    """Value what a pawn can do on arriving, beyond what the pawns on `others` could do anyway."""
    seat, gain = state.turn, 0.0
    size, colors = size_of(hand), colors_in(hand)
    if has(targets.ascension_now, spot) and (size == 0 or not aim.shedding):
        gain += WINNING if aim.shedding else style.donation
    can_trade = size >= rules.exchange_cost
    at_purple = has(targets.purple_now, spot) and not aim.shedding
    if has(targets.justice_now, spot):
        prize = style.donation * (4 if donations_needed(state, rules, seat) == 1 else 1)
        if colors >= aim.set_size:
            gain += prize
        elif size >= aim.set_size and not aim.shedding:
            loops = at_purple or others & targets.purple_now != 0
            gain += prize * (0.7 if loops else style.nearly_a_set * (colors == aim.set_size - 1))
    if can_trade and at_purple and not others & targets.purple_now:
        gain += style.purple_loop * min(steal_worth(state, rules, style) / 3, 1.5)
    if can_trade and has(targets.lacking_now, spot):
        gain += 3.0 if aim.shedding else style.lacking_trade * (size > aim.set_size > colors)
    return gain


@compiled
def readiness(style: Record, aim: Aim, hand: int) -> float:
    """Say how much of its access to Justice a hand can use. When shedding, the access is divided by this instead."""
    if aim.shedding:
        return 1.0 + size_of(hand)
    return 1.0 if colors_in(hand) >= aim.set_size - 1 else style.justice_unprepared


@compiled
def access(style: Record, aim: Aim, targets: Targets, ready: float, spots: int) -> float:
    """Value how well these pawns stand for Justice and Saturn next round. One pawn is enough for each."""
    to_justice = max(
        1.0 * (spots & targets.goal_next != 0),
        style.near_justice_next * (spots & targets.near_goal_next != 0),
    )
    to_justice += style.justice_in_two * (spots & targets.goal_in_two != 0)
    if aim.shedding:
        return style.justice_next * to_justice / ready
    to_saturn = max(
        1.0 * (spots & targets.purple_next != 0), style.near_purple_next * (spots & targets.near_purple_next != 0)
    )
    return style.justice_next * to_justice * ready + style.purple_next * to_saturn


@compiled
def best_arrival(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float, spot: int
) -> tuple[int, int, float]:
    """Pick blue or red for an occupied spot. Give it, the hand after it, and the gain from both."""
    seat = state.turn
    color, left, gain = BLUE, hand - card(BLUE), -1e9
    if can_play(state, rules, hand, BLUE):
        gain = worth(style, aim, left) - now
    if can_displace(state, rules, seat, spot):
        after = (
            hand
            - opposing_pawns_on(state, rules, seat, spot) * card(RED)
            - has(spots_of(state, seat), spot) * card(BLUE)
        )
        value = worth(style, aim, after) - now
        if has(served_in(state, rules, state.justice, 0) | served_in(state, rules, state.justice, 1), spot):
            for places in range(1, rules.players):
                other = opponent(state, rules, places)
                value += style.displace * threat_with_hand(state, rules, other) * has(spots_of(state, other), spot)
        if value > gain:
            color, left, gain = RED, after, value
    return color, left, gain


@compiled
def best_move(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, may_donate: bool, played: int, stream: Array
) -> MoveChoice:
    """Find the best move with this hand. `played` is a green or gray card already paid, or CHOICE_OPEN."""
    seat, now = state.turn, worth(style, aim, hand)
    values = local_array(MAX_SPOTS, np.float64)
    value_spots(state, rules, style, aim, hand, now, values)
    targets = find_targets(state, rules, aim, hand, may_donate)
    own, opposing = spots_of(state, seat), opposing_spots(state, rules, seat)
    affordable = affordable_spots(state, rules, seat, opposing)
    before = now + access(style, aim, targets, readiness(style, aim, hand), own)
    act_now = targets.justice_now | targets.ascension_now | targets.purple_now | targets.lacking_now

    best = MoveChoice(-1e9, YELLOW, NONE, NONE)
    for means in (ON_FOOT, GREEN, GRAY):
        is_open = played == CHOICE_OPEN and (means == ON_FOOT or can_play(state, rules, hand, means))
        if means != played and not is_open:
            continue
        paid = hand if means == played or means == ON_FOOT else hand - card(means)
        paid_worth, paid_ready = now if paid == hand else worth(style, aim, paid), readiness(style, aim, paid)
        for pawn in range(PAWNS):
            origin = state.pawn[seat, pawn]
            if means == ON_FOOT:
                reach = plain_reach(rules, origin, opposing)
            else:
                reach = green_reach(rules, origin) if means == GREEN else gray_reach(rules, origin)
            reach &= affordable
            other_pawn = 0 if has_ascended(state, seat) else bit(state.pawn[seat, 1 - pawn])
            while reach:
                spot, reach = lowest(reach), without_lowest(reach)
                left, ready, gain = paid, paid_ready, paid_worth - before + values[spot] - values[origin]
                if has(own | opposing, spot):
                    _, left, arrival_gain = best_arrival(state, rules, style, aim, paid, paid_worth, spot)
                    ready, gain = readiness(style, aim, left), gain + arrival_gain
                gain += access(style, aim, targets, ready, other_pawn | bit(spot))
                if has(act_now, spot):
                    gain += gain_now(state, rules, style, aim, targets, left, spot, own)
                if gain + style.noise > best.gain:
                    gain += style.noise * random_fraction(stream, 0)
                    if gain > best.gain:
                        best = MoveChoice(gain, means, pawn, spot)
    return best
