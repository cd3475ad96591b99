"""Leaving the race, by the throne or by death, and who has won."""

import numpy as np

from gamecore.bits import bit, count_of, lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import FINISHED
from gamecore.driver import reward_winners
from ranbhoomi_env.moments import AFTER_DEATH, AFTER_WIN, BEFORE_DEATH, BEFORE_WIN
from ranbhoomi_env.rules.basics import call_before, call_house_rule, is_racing, wait_for
from ranbhoomi_env.state import KAURAVA, OVER, PANDAVA, RANKING, TEAM, TURN_END


@compiled
def racing_seats(state: Record, rules: Record) -> int:
    seats = 0
    for seat in range(rules.players):
        if is_racing(state, seat):
            seats |= bit(seat)
    return seats


@compiled
def seats_of(state: Record, rules: Record, side: int) -> int:
    seats = 0
    for seat in range(rules.players):
        if state.side[seat] == side:
            seats |= bit(seat)
    return seats


@compiled
def finishers(state: Record, rules: Record) -> int:
    """Count the living seats that have a place."""
    count = 0
    for seat in range(rules.players):
        if state.alive[seat] and not is_racing(state, seat):
            count += 1
    return count


@compiled
def reach_throne(state: Record, rules: Record, seat: int) -> None:
    if not call_before(state, rules, BEFORE_WIN, seat, 0, 0, 1):
        take_throne(state, rules, seat)


@compiled
def take_throne(state: Record, rules: Record, seat: int) -> None:
    state.place[seat] = finishers(state, rules) + 1
    if not call_house_rule(state, rules, AFTER_WIN, seat, 0, 0):
        end_if_decided(state, rules)


@compiled
def die(state: Record, rules: Record, seat: int) -> None:
    if not call_before(state, rules, BEFORE_DEATH, seat, 0, 0, 1):
        perish(state, rules, seat)


@compiled
def perish(state: Record, rules: Record, seat: int) -> None:
    fall(state, rules, seat)
    if not call_house_rule(state, rules, AFTER_DEATH, seat, 0, 0):
        end_if_decided(state, rules)


@compiled
def fall(state: Record, rules: Record, seat: int) -> None:
    """The dead take the places from the last one up. Their cards stay hidden."""
    state.place[seat] = finishers(state, rules) + count_of(racing_seats(state, rules))
    state.alive[seat] = False


@compiled
def is_decided(state: Record, rules: Record) -> bool:
    racing = racing_seats(state, rules)
    if count_of(racing) <= 1 or (rules.victory != RANKING and finishers(state, rules) > 0):
        return True
    both_sides_live = racing & seats_of(state, rules, KAURAVA) != 0 and racing & seats_of(state, rules, PANDAVA) != 0
    return rules.victory == TEAM and not both_sides_live


@compiled
def can_die(state: Record, rules: Record, seat: int) -> bool:
    return is_racing(state, seat) and not is_decided(state, rules)


@compiled
def end_if_decided(state: Record, rules: Record) -> None:
    if not is_decided(state, rules):
        state.phase = TURN_END
        return
    racing = racing_seats(state, rules)
    if count_of(racing) == 1:
        state.place[lowest(racing)] = finishers(state, rules) + 1
    wait_for(state, FINISHED, OVER)


@compiled
def win_at_once(state: Record, rules: Record, winner: int) -> None:
    """End the game by a house rule's word. In a ranking the other racers follow, the furthest on first."""
    if is_racing(state, winner):
        state.place[winner] = finishers(state, rules) + 1
    while rules.victory == RANKING and racing_seats(state, rules):
        ahead = lowest(racing_seats(state, rules))
        for seat in range(rules.players):
            if is_racing(state, seat) and state.block[seat] > state.block[ahead]:
                ahead = seat
        state.place[ahead] = finishers(state, rules) + 1
    end_if_decided(state, rules)


@compiled
def winners(state: Record, rules: Record) -> int:
    """Give the set of seats that have won a finished game."""
    for seat in range(rules.players):
        if state.place[seat] == 1:
            return seats_of(state, rules, state.side[seat]) if rules.victory == TEAM else bit(seat)
    return seats_of(state, rules, state.side[lowest(racing_seats(state, rules))])  # its enemies are all dead


@compiled
def result(state: Record, rules: Record, rewards: Array) -> None:
    if state.winners or rules.victory != RANKING:
        reward_winners(np.int64(state.winners) or winners(state, rules), rules.players, rewards)  # type: ignore[arg-type]
    else:
        for seat in range(rules.players):
            rewards[seat] = 1.0 - 2.0 * (state.place[seat] - 1) / (rules.players - 1)
