"""Whether play can go on from a state that a user has written. Compiled code checks nothing."""

from gamecore.bits import has
from gamecore.compiler import Record
from gamecore.contract import CAPPED, DICE, DIE_FACES, DRAW, FINISHED, SETUP
from gamecore.errors import require
from gamecore.house.calls import NO_MOMENT, ROUND_ENDS, SETUP_ENDS, is_endless
from gamecore.reading.positions import check_seats_and_round
from ranbhoomi_env import moments
from ranbhoomi_env.rules.basics import is_plain, is_racing
from ranbhoomi_env.rules.ending import is_decided
from ranbhoomi_env.rules.fights import enemies_met, targets_of
from ranbhoomi_env.rules.turns import dice_to_throw
from ranbhoomi_env.state import (
    ATTACK,
    COUNTER,
    DEAL,
    DEFENCE,
    DRAWING,
    HOUSE_THROW,
    NEXT_TURN,
    NO_PLACE,
    NONE,
    OVER,
    PHASE_NAMES,
    QUESTION,
    RANKING,
    THROW,
)

CALL_PHASES = (QUESTION, HOUSE_THROW, DRAWING)
OF_A_PLAY = (moments.PLAY_COST, moments.BEFORE_EFFECT)
OF_A_HIT = (moments.BEFORE_HIT, moments.KNOCKBACK_SIZE)


def settle_places(state: Record, rules: Record) -> None:
    """Check the places that are given, and give out the others: the lower seat left the race first."""
    players = int(rules.players)
    dead = [seat for seat in range(players) if not state.alive[seat]]
    if rules.house_key and state.phase in (OVER, *CALL_PHASES):  # the rule gives places, and is asked before the throne
        placed = [seat for seat in range(players) if seat not in dead and not is_racing(state, seat)]
        require(len(dead) < players, "seats: a game ends before every seat is dead")
        _give_places(state, placed, range(1, len(placed) + 1))
        return _give_places(state, dead, range(players, players - len(dead), -1))
    enthroned = [seat for seat in range(players) if state.block[seat] == rules.throne]
    others = [seat for seat in range(players) if seat not in dead + enthroned]
    require(not set(dead) & set(enthroned), "seats: a dead seat cannot be on the throne")
    require(others, "seats: a game ends before every seat is dead or on the throne")
    require(len(enthroned) <= 1 or rules.victory == RANKING, "seats: only one seat reaches the throne")
    _give_places(state, enthroned, range(1, len(enthroned) + 1))
    _give_places(state, dead, range(players, players - len(dead), -1))
    if len(others) == 1:
        _give_places(state, others, range(len(enthroned) + 1, len(enthroned) + 2))
    else:
        for seat in others:
            require(is_racing(state, seat), f"seats[{seat}]: it is still in the race, so it has no place")


def _give_places(state: Record, seats: list[int], places: range) -> None:
    free = list(places)
    for seat in sorted(seats, key=lambda seat: state.place[seat] == NO_PLACE):
        place = int(state.place[seat]) or free[0]
        require(place in free, f"seats[{seat}]: its place can be {' or '.join(map(str, free))}, not {place}")
        state.place[seat] = place
        free.remove(place)


def whose_move(state: Record, rules: Record) -> int:
    if state.phase == OVER:
        return FINISHED if is_decided(state, rules) else CAPPED
    return {DEAL: SETUP, THROW: DICE, DRAWING: DRAW, COUNTER: state.target}.get(state.phase, state.turn)


def check_state(state: Record, rules: Record) -> None:
    check_seats_and_round(state, rules, ("turn", "target"))
    is_in_setup = state.phase == DEAL or state.moment == SETUP_ENDS or (rules.house_key and state.phase == OVER)
    require(state.round_number > 0 or is_in_setup, "round: turns begin in round 1")
    is_ending = state.phase in (OVER, DRAWING) or state.moment == moments.AFTER_DEATH
    require(is_ending or not is_decided(state, rules), "seats: this game is already won")
    fits = _holds_only_its_phase(state) and _phase_can_go_on(state, rules)
    require(fits, f"progress: does not fit the phase {PHASE_NAMES[state.phase]!r} in this position")


def _holds_only_its_phase(state: Record) -> bool:
    phase, is_countering = state.phase, state.moment in OF_A_PLAY and state.arguments[2] == COUNTER
    return (
        (state.weapon != NONE)
        == (phase == COUNTER or is_countering or state.moment in (moments.AFTER_ATTACK, *OF_A_HIT))
        and (state.target != NONE) == (phase in (COUNTER, DRAWING))
        and (state.moment != NO_MOMENT) == (phase in CALL_PHASES)
        and state.draws.any() == (phase == DRAWING)
        and (phase == THROW or not (state.dice_thrown or state.throw))
    )


def _phase_can_go_on(state: Record, rules: Record) -> object:
    phase, seat, block = state.phase, state.turn, state.block[state.turn]
    if phase == NEXT_TURN:
        return True
    if phase == DEAL:
        return _is_a_point_of_the_deal(state, rules)
    if phase in CALL_PHASES:
        return _is_a_call(state, rules)
    if phase == OVER:
        return state.actor == FINISHED or state.round_number == rules.max_rounds or is_endless(state)
    if not is_racing(state, seat):
        return False
    if phase == THROW:
        return (
            state.dice_thrown < dice_to_throw(rules, block)
            and state.dice_thrown <= state.throw <= DIE_FACES * state.dice_thrown
        )
    if phase == DEFENCE:
        return rules.favoured[block] == 1 - state.side[seat] and rules.weapon[block] != NONE and state.hand_size[seat]
    meets_enemy = is_plain(rules, block) and enemies_met(state, rules)
    if phase == ATTACK:
        return meets_enemy and state.hand_size[seat]
    if phase == COUNTER:
        was_played = has(rules.attacking_cards, state.weapon) and (state.discard[state.weapon] or rules.house_key)
        is_asked = has(targets_of(state, rules, state.weapon), state.target) and state.hand_size[state.target]
        return (meets_enemy or rules.house_key) and was_played and is_asked
    return True


def _is_a_call(state: Record, rules: Record) -> object:
    if state.phase == DRAWING and not (state.draws[state.target] and state.undealt.any()):
        return False
    if state.moment == ROUND_ENDS and state.round_number >= rules.max_rounds:
        return False
    if state.moment in OF_A_PLAY and state.arguments[2] not in (DEFENCE, ATTACK, COUNTER):
        return False
    return (
        (state.pending | state.awaited) >> rules.players == 0
        and (state.moment in OF_A_HIT or not state.awaited)
        and (state.moment in (moments.AFTER_HIT, *OF_A_HIT) or not state.pending)
    )


def _is_a_point_of_the_deal(state: Record, rules: Record) -> bool:
    untouched = not (state.round_number or any(state[key].any() for key in ("block", "skip", "place", "discard")))
    dealt = state.hand_size[state.turn]
    expected = [min(dealt + (seat < state.turn), rules.hand_size[seat]) for seat in range(rules.players)]
    return untouched and dealt < rules.hand_size[state.turn] and state.hand_size[: rules.players].tolist() == expected
