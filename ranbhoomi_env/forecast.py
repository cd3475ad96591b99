"""What blocks and cards are worth, for observations and agents. The rules never read it.

A block's *prospect* is the chance that a token with no cards gets from there to the throne, times
DISCOUNT for each turn that it takes. So one number weighs both delay and death. *Turns left* is
the same number on the scale of turns, and all costs and gains here are in those turns.
"""

import itertools
import math

import numpy as np

from gamecore.bits import bit, count_of, has, lowest, members, without_lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DIE_FACES
from gamecore.driver import seat_after
from ranbhoomi_env.rules.basics import is_living_enemy, is_plain, is_racing
from ranbhoomi_env.rules.fights import knocked_back, targets_of
from ranbhoomi_env.rules.hidden import cards_unseen
from ranbhoomi_env.rules.turns import block_after_throw, dice_to_throw
from ranbhoomi_env.state import DANGERS, DEATH, DEFENCE, LOSE_TURN, NONE, SIDES, SKIP, START

DISCOUNT = 0.9
ALMOST_ONE = 1 - 1e-9  # keeps the equations solvable on a board that traps a token
LEAST_PROSPECT = 1e-30
HIGHEST_STAKE = 16.0  # in turns; it stands for death too


def write_forecast(rules: Record) -> None:
    reached = np.array([_reached_from(rules, block) for block in range(rules.throne)])
    for side in range(SIDES):
        _forecast_side(rules, side, reached)
    for weapon in members(rules.attacking_cards):
        rules.breadth[members(rules.counters[weapon])] += rules.copies[weapon]
    rules.breadth[:] /= max(rules.breadth.max(), 1)


def _reached_from(rules: Record, block: int) -> list[int]:
    """Give the block after each of the equally likely ways in which the dice can fall."""
    thrown = dice_to_throw(rules, block)
    falls = itertools.product(range(1, DIE_FACES + 1), repeat=rules.dice_per_throw)
    throws = [sum(faces[:thrown]) for faces in falls]
    after = {throw: block_after_throw(rules, block, throw) for throw in set(throws)}
    return [after[throw] for throw in throws]


def _forecast_side(rules: Record, side: int, reached: Array) -> None:
    size = len(reached) + 1
    hostile = rules.favoured[:size] == 1 - side
    deadly, delays = (hostile & (rules.special[:size] == special) for special in (DEATH, SKIP))
    dangers = np.flatnonzero(hostile & (rules.weapon[:size] != NONE))
    leads_to, kept = rules.leads_to[side, :size], np.where(delays, DISCOUNT, 1.0) * ~deadly

    # By block and throw. A token that stays put lands on nothing, as if on Start.
    here = np.arange(len(reached))[:, None]
    landed = np.where(reached == here, START, reached)
    rests = np.where(reached == here, here, leads_to[landed])
    risk = _sum_over_turns(rests, ALMOST_ONE * ~deadly[landed], deadly[landed][:, :, None])[:, 0]
    landings = DISCOUNT * _sum_over_turns(rests, DISCOUNT * kept[landed], landed[:, :, None] == [size - 1, *dangers])
    prospect = np.append(np.maximum(landings[:-1, 0], LEAST_PROSPECT), 1)
    rules.death_risk[side, :size] = np.minimum(risk, 1)
    rules.prospect[side, :size] = prospect
    rules.turns_left[side, :size] = np.abs(np.log(prospect) / math.log(DISCOUNT))

    # A danger's stake: how likely the token is to land there, times what a counter would save.
    saved = np.maximum(prospect - kept * prospect[leads_to], 0)[dangers]
    stakes = np.minimum(landings[:, 1:] * saved / prospect[:, None] / -math.log(DISCOUNT), HIGHEST_STAKE).round(3)
    highest = np.argsort(-stakes, axis=1, kind="stable")[:, :DANGERS]
    rules.danger_block[side, :size, : len(dangers)] = dangers[highest]
    rules.danger_stake[side, :size, : len(dangers)] = np.take_along_axis(stakes, highest, axis=1)


def _sum_over_turns(rests: Array, weights: Array, scores: Array) -> Array:
    """Give each block's expected total of `scores`, where a throw leads to `rests` and scales all later scores."""
    size = len(rests) + 1
    equations = np.eye(size, size + scores.shape[2])
    np.subtract.at(equations, (np.arange(len(rests))[:, None], rests), weights / rests.shape[1])
    equations[:-1, size:] = scores.mean(axis=1)
    # Plain elimination: BLAS takes longer to wake its threads, and rounds differently from machine to machine.
    for block in reversed(range(size)):
        equations[block] /= equations[block, block]
        rows = np.flatnonzero(equations[:, block])
        rows = rows[rows != block]
        equations[rows] -= equations[rows, block, None] * equations[block]
    return equations[:, size:]


@compiled
def prospect_of(state: Record, rules: Record, seat: int) -> float:
    if not is_racing(state, seat):
        return 0.0
    return float(rules.prospect[state.side[seat], state.block[seat]]) * (DISCOUNT if state.skip[seat] else 1.0)


@compiled
def total_prospect(state: Record, rules: Record) -> float:
    """A seat's share of this is roughly its chance to finish next."""
    total = LEAST_PROSPECT
    for seat in range(rules.players):
        total += prospect_of(state, rules, seat)
    return total


@compiled
def turns_lost(rules: Record, side: int, block: int, sent_to: int) -> float:
    """Being sent back can gain turns: then this is negative."""
    return float(rules.turns_left[side, sent_to] - rules.turns_left[side, block])


@compiled
def harm_of_weapon(state: Record, rules: Record, seat: int, weapon: int) -> float:
    if rules.impact[weapon] == LOSE_TURN:
        return 0.0 if state.skip[seat] else 1.0
    block = state.block[seat]
    return turns_lost(rules, state.side[seat], block, knocked_back(rules, block, weapon))


@compiled
def cost_of_passing(state: Record, rules: Record, seat: int) -> float:
    """Give what the event or the attack at hand would cost a seat that it strikes."""
    if state.phase != DEFENCE:
        return harm_of_weapon(state, rules, seat, state.weapon)
    side, block = state.side[seat], state.block[seat]
    if rules.special[block] == DEATH:
        return HIGHEST_STAKE
    return 1.0 if rules.special[block] == SKIP else turns_lost(rules, side, block, rules.leads_to[side, block])


@compiled
def harm_to_targets(state: Record, rules: Record, weapon: int, seat: int) -> float:
    """Give the turns that a weapon would cost the rivals of `seat`, each weighed by its share of their prospects."""
    targets = targets_of(state, rules, weapon)
    harm, rivals = 0.0, LEAST_PROSPECT
    for other in range(rules.players):
        if other != seat:
            rivals += prospect_of(state, rules, other)
            if has(targets, other):
                harm += prospect_of(state, rules, other) * harm_of_weapon(state, rules, other, weapon)
    return harm / rivals


@compiled
def chance_unanswered(state: Record, rules: Record, viewer: int, weapon: int, last_asked: int) -> float:
    """Give the chance, as the viewer can count it, that no target after `last_asked` holds a counter."""
    targets, counters = targets_of(state, rules, weapon), rules.counters[weapon]
    if not targets & ~bit(last_asked):
        return 1.0
    unseen = harmless = 0
    for card in range(rules.kinds):
        copies = cards_unseen(state, rules, viewer, card)
        unseen += copies
        harmless += 0 if has(counters, card) else copies
    chance = 1.0
    seat = seat_after(last_asked, 1, rules.players)
    while seat != state.turn:
        if has(targets, seat) and (rules.open_hands or seat == viewer):
            if copies_among(state, seat, counters):
                return 0.0
        elif has(targets, seat):
            for _ in range(state.hand_size[seat]):
                if harmless == 0:
                    return 0.0
                chance *= harmless / unseen
                harmless, unseen = harmless - 1, unseen - 1
        seat = seat_after(seat, 1, rules.players)
    return chance


@compiled
def copies_among(state: Record, seat: int, cards: int) -> int:
    """Count the cards in a seat's hand that are in a set."""
    copies = np.int64(0)
    while cards:
        copies += state.hand[seat, lowest(cards)]
        cards = without_lowest(cards)
    return copies  # type: ignore[return-value]


@compiled
def weigh_guards(state: Record, rules: Record, seat: int, held: int, worth: Array, first: int, stride: int) -> float:
    """Share each danger's stake among the held cards that counter it, adding to `worth[first + card * stride]`.

    Return the stakes that no held card covers.
    """
    side, block = state.side[seat], state.block[seat]
    uncovered = 0.0
    for danger in range(DANGERS):
        stake = rules.danger_stake[side, block, danger]
        if stake == 0:
            break
        guards = held & rules.block_counters[rules.danger_block[side, block, danger]]
        if guards == 0:
            uncovered += stake
            continue
        share = stake / count_of(guards)
        while guards:
            worth[first + lowest(guards) * stride] += share
            guards = without_lowest(guards)
    return uncovered


@compiled
def pursuers(state: Record, rules: Record, seat: int) -> int:
    """Count the enemies with cards who could attack a seat with their next throw."""
    block, count = state.block[seat], 0
    if is_plain(rules, block):
        for other in range(rules.players):
            behind = block - state.block[other]
            if rules.dice_per_throw <= behind <= rules.dice_per_throw * DIE_FACES and is_living_enemy(
                state, seat, other
            ):
                count += 1 if state.hand_size[other] else 0
    return count
