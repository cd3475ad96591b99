"""The move: plain, green or gray, and arriving on an occupied spot with blue or red."""

import numpy as np

from gamecore.bits import bit, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.house import calls
from vediic_env.moments import AFTER_DISPLACEMENT, AFTER_MOVE, BEFORE_DISPLACEMENT, BEFORE_MOVE
from vediic_env.rules.basics import (
    allow,
    allow_if,
    call_before,
    has_ascended,
    opposing_spots,
    playable,
    resume_turn,
    spots_of,
    wait_for,
)
from vediic_env.state import (
    ARRIVAL,
    BLUE,
    GRAY,
    GREEN,
    GREEN_MOVE,
    HOUSE_RULE,
    MOVE,
    NONE,
    PASS,
    PAWNS,
    PLAY,
    RED,
    YELLOW,
)


@compiled
def plain_reach(rules: Record, origin: int, blockers: int) -> int:
    """Give the spots within a plain move, which may end on an opponent but not pass one."""
    if origin == NONE:
        return 0
    frontier = reached = rules.neighbours[origin]
    for _ in range(rules.move_range - 1):
        passable, frontier = frontier & ~blockers, 0
        while passable:
            frontier |= rules.neighbours[lowest(passable)] & ~reached
            passable = without_lowest(passable)
        reached |= frontier
    return reached & ~bit(origin)


@compiled
def green_reach(rules: Record, origin: int) -> int:
    return 0 if origin == NONE else rules.in_green_range[origin]


@compiled
def gray_reach(rules: Record, origin: int) -> int:
    if origin == NONE or (rules.gray_from_gray and not has(rules.gray_spots, origin)):
        return 0
    return rules.gray_spots & ~bit(origin)


@compiled
def opposing_pawns_on(state: Record, rules: Record, seat: int, spot: int) -> int:
    pawns = 0
    for other in range(rules.players):
        for pawn in range(PAWNS):
            if other != seat and state.pawn[other, pawn] == spot:
                pawns += 1
    return pawns


@compiled
def can_displace(state: Record, rules: Record, seat: int, spot: int) -> bool:
    if has(spots_of(state, seat), spot) and playable(state, rules, seat, BLUE) == 0:
        return False
    return 0 < opposing_pawns_on(state, rules, seat, spot) <= playable(state, rules, seat, RED)


@compiled
def affordable_spots(state: Record, rules: Record, seat: int, opposing: int) -> int:
    """Give the spots where the seat could arrive: the empty ones, and those that it can pay for."""
    if playable(state, rules, seat, BLUE) > 0:
        return rules.every_spot
    spots = rules.every_spot & ~opposing & ~spots_of(state, seat)
    while opposing and playable(state, rules, seat, RED) > 0:
        if can_displace(state, rules, seat, lowest(opposing)):
            spots |= bit(lowest(opposing))
        opposing = without_lowest(opposing)
    return spots


@compiled
def allow_moves(rules: Record, actions: Array, count: int, pawn: int, spots: int) -> int:
    while spots:
        count = allow(rules, actions, count, MOVE, pawn * rules.spots + lowest(spots))
        spots = without_lowest(spots)
    return count


@compiled
def allow_ways_to_move(state: Record, rules: Record, actions: Array, count: int) -> int:
    seat = state.turn
    opposing = opposing_spots(state, rules, seat)
    affordable = affordable_spots(state, rules, seat, opposing)
    by_foot = by_green = by_gray = 0
    for pawn in range(PAWNS):
        reach = plain_reach(rules, state.pawn[seat, pawn], opposing)
        count = allow_moves(rules, actions, count, pawn, reach & affordable)
        by_foot |= reach
        by_green |= green_reach(rules, state.pawn[seat, pawn])
        by_gray |= gray_reach(rules, state.pawn[seat, pawn])
    has_green, has_gray = playable(state, rules, seat, GREEN) > 0, playable(state, rules, seat, GRAY) > 0
    count = allow_if(has_green & (by_green & affordable != 0), rules, actions, count, PLAY, GREEN)
    count = allow_if(has_gray & (by_gray & affordable != 0), rules, actions, count, PLAY, GRAY)
    count = allow_if(playable(state, rules, seat, YELLOW) > 0, rules, actions, count, PLAY, YELLOW)
    if has_ascended(state, seat) or not by_foot & ~opposing & ~spots_of(state, seat):
        count = allow(rules, actions, count, PASS, 0)
    return count


@compiled
def legal_card_moves(state: Record, rules: Record, actions: Array) -> int:
    """List the moves that finish a green or a gray card."""
    seat, count = state.turn, 0
    affordable = affordable_spots(state, rules, seat, opposing_spots(state, rules, seat))
    for pawn in range(PAWNS):
        origin = state.pawn[seat, pawn]
        reach = green_reach(rules, origin) if state.phase == GREEN_MOVE else gray_reach(rules, origin)
        count = allow_moves(rules, actions, count, pawn, reach & affordable)
    return count


@compiled
def legal_arrivals(state: Record, rules: Record, actions: Array) -> int:
    count = 0
    if playable(state, rules, state.turn, BLUE) > 0:
        count = allow(rules, actions, count, PLAY, BLUE)
    if can_displace(state, rules, state.turn, state.destination):
        count = allow(rules, actions, count, PLAY, RED)
    return count


@compiled
def stay_put(state: Record) -> None:
    state.awaited = 0
    state.moved = True
    resume_turn(state)


@compiled
def move(state: Record, rules: Record, pawn: int, spot: int) -> None:
    state.moving_pawn = pawn
    state.destination = spot
    if not call_before(state, rules, BEFORE_MOVE, state.turn, pawn, spot, 1):
        set_out(state, rules)


@compiled
def set_out(state: Record, rules: Record) -> None:
    seat = state.turn
    if has(spots_of(state, seat) | opposing_spots(state, rules, seat), state.destination):
        wait_for(state, seat, ARRIVAL)
    else:
        arrive(state, rules)


@compiled
def mark_opposing_pawns(state: Record, rules: Record) -> None:
    for other in range(rules.players):
        for pawn in range(PAWNS):
            if other != state.turn and state.pawn[other, pawn] == state.destination:
                state.awaited |= bit(other * PAWNS + pawn)


@compiled
def displace_next_pawn(state: Record, rules: Record) -> None:
    """Drive off the marked pawns, if there are any, and arrive."""
    while state.awaited:
        victim, pawn = divmod(lowest(np.int64(state.awaited)), PAWNS)  # type: ignore[arg-type]
        state.awaited &= state.awaited - 1
        if call_before(state, rules, BEFORE_DISPLACEMENT, state.turn, victim, pawn, 1):
            state.arguments[3] = state.destination
            return
        drive_off(state, rules, victim, pawn)
    arrive(state, rules)


@compiled
def drive_off(state: Record, rules: Record, victim: int, pawn: int) -> None:
    if state.pawn[victim, pawn] == state.destination:  # a house rule may have moved it since
        state.pawn[victim, pawn] = state.pawn[state.turn, state.moving_pawn]
        if has(rules.house_moments, AFTER_DISPLACEMENT):
            state.pending |= bit(victim * PAWNS + pawn)


@compiled
def arrive(state: Record, rules: Record) -> None:
    seat, pawn, spot = state.turn, state.moving_pawn, state.destination
    state.pawn[seat, pawn] = spot
    state.moved = True
    resume_turn(state)
    if rules.house_moments:
        if has(rules.house_moments, AFTER_MOVE):
            state.pending |= bit(seat * PAWNS + pawn)
        call_for_next_pawn(state, spot)


@compiled
def call_for_next_pawn(state: Record, spot: int) -> None:
    """A house rule hears of each pawn in the set `pending`: the displaced ones first, then the mover's."""
    mover = state.turn
    displaced = state.pending & ~(bit(mover * PAWNS) | bit(mover * PAWNS + 1))
    if state.pending:
        pawn = lowest(displaced if displaced else np.int64(state.pending))  # type: ignore[arg-type]
        state.pending &= ~bit(pawn)
        if displaced:
            calls.begin_call(state, AFTER_DISPLACEMENT, mover, pawn // PAWNS, pawn % PAWNS, spot)
        else:
            calls.begin_call(state, AFTER_MOVE, mover, pawn % PAWNS, 0, 0)
        wait_for(state, mover, HOUSE_RULE)
