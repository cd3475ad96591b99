"""Fights between seats: the attack, each target's chance to counter it, and its impact."""

import numpy as np

from gamecore.bits import bit, has, lowest, without_lowest
from gamecore.compiler import Record, compiled
from gamecore.driver import seat_after
from ranbhoomi_env.data import Deck
from ranbhoomi_env.moments import AFTER_ATTACK, AFTER_COUNTER, AFTER_HIT, BEFORE_HIT, KNOCKBACK_SIZE
from ranbhoomi_env.rules.basics import call_before, call_house_rule, is_living_enemy, is_plain, is_racing, wait_for
from ranbhoomi_env.state import COUNTER, HIT, LOSE_TURN, NONE, START, TURN_END


def counters_of(deck: Deck, weapon: str) -> list[str]:
    """Name the cards that counter a weapon: itself, those of a lower level number, and those that it lists."""
    fired = deck.cards[deck.number_of(weapon)]
    return [card.name for card in deck.cards if card.level < fired.level or card.name in (weapon, *fired.countered_by)]


@compiled
def enemies_met(state: Record, rules: Record) -> int:
    """Give the set of living enemies on the mover's block."""
    seats = 0
    for other in range(rules.players):
        if state.block[other] == state.block[state.turn] and is_living_enemy(state, state.turn, other):
            seats |= bit(other)
    return seats


@compiled
def targets_of(state: Record, rules: Record, weapon: int) -> int:
    """Give the set of seats that the mover would strike with a weapon."""
    if not (rules.area_is_board and has(rules.area_cards, weapon)):
        return enemies_met(state, rules)
    seats = 0
    for other in range(rules.players):
        if is_plain(rules, state.block[other]) and is_living_enemy(state, state.turn, other):
            seats |= bit(other)
    return seats


@compiled
def attack(state: Record, rules: Record, weapon: int) -> None:
    state.weapon = weapon
    if not call_house_rule(state, rules, AFTER_ATTACK, state.turn, weapon, 0):
        ask_next_target(state, rules, state.turn)


@compiled
def ask_next_target(state: Record, rules: Record, last_asked: int) -> None:
    """Ask the targets who hold any card, in turn order after the attacker."""
    targets = targets_of(state, rules, state.weapon)
    seat = seat_after(last_asked, 1, rules.players)
    while seat != state.turn:
        if has(targets, seat) and state.hand_size[seat]:
            state.target = seat
            wait_for(state, seat, COUNTER)
            return
        seat = seat_after(seat, 1, rules.players)
    state.target = NONE
    wait_for(state, state.turn, HIT)


@compiled
def counter_attack(state: Record, rules: Record, seat: int, card: int) -> None:
    """One counter ends the attack for every target."""
    end_fight(state)
    call_house_rule(state, rules, AFTER_COUNTER, seat, card, 0)


@compiled
def knocked_back(rules: Record, block: int, weapon: int) -> int:
    return max(block - rules.steps[weapon], START)


@compiled
def hit_targets(state: Record, rules: Record) -> None:
    state.awaited = targets_of(state, rules, state.weapon)
    hit_next_target(state, rules)


@compiled
def hit_next_target(state: Record, rules: Record) -> None:
    weapon = state.weapon
    while state.awaited:
        target = lowest(np.int64(state.awaited))  # type: ignore[arg-type]
        state.awaited &= state.awaited - 1
        if call_before(state, rules, BEFORE_HIT, state.turn, target, weapon, 1) or not hit(state, rules, target):
            return
    end_fight(state)
    call_for_next_hit(state, rules, weapon)


@compiled
def hit(state: Record, rules: Record, target: int) -> bool:
    """Say whether the hit is over, or waits for a house rule."""
    weapon = state.weapon
    if has(rules.house_moments, AFTER_HIT):
        state.pending |= bit(target)
    if rules.impact[weapon] == LOSE_TURN:
        state.skip[target] = True
    elif call_before(state, rules, KNOCKBACK_SIZE, state.turn, target, weapon, rules.steps[weapon]):
        return False
    else:
        knock_back(state, target, rules.steps[weapon])
    return True


@compiled
def knock_back(state: Record, target: int, steps: int) -> None:
    """The block so reached triggers nothing."""
    if is_racing(state, target):
        state.block[target] = max(state.block[target] - steps, START)


@compiled
def call_for_next_hit(state: Record, rules: Record, weapon: int) -> None:
    """A house rule hears of each target in the set `pending`."""
    targets = np.int64(state.pending)
    if targets:
        state.pending = without_lowest(targets)  # type: ignore[arg-type]
        call_house_rule(state, rules, AFTER_HIT, state.turn, lowest(targets), weapon)  # type: ignore[arg-type]


@compiled
def end_fight(state: Record) -> None:
    state.weapon = state.target = NONE
    wait_for(state, state.turn, TURN_END)
