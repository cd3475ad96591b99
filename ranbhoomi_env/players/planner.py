"""What the planner sees of Ranbhoomi. Blocks and cards count by what the forecast makes of them, not by name."""

import math

import numpy as np

from agents.planner.features import AT_REST, MID_DEED, Features, put, put_nth, register_features
from gamecore import driver
from gamecore.bits import bit, count_of, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, record
from gamecore.contract import DIE_FACES
from gamecore.house import calls
from gamecore.house.entry_points import copy_of
from ranbhoomi_env import forecast
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.rules.basics import cards_held, is_living_enemy, is_plain, is_racing
from ranbhoomi_env.state import DANGERS, DEAL, DEATH, LOSE_TURN, RANKING, SEATS, SIDES, START, TEAM, TURN

STAGES = 6  # of the race, by the turns that are left
TURNS_PER_STAGE = 5
PER_TURN, GUARDED_SHARE = (
    0.15,
    0.6,
)  # the prior logit falls so much for each turn left, less this share of those guarded
OUT_OF_IT = -12.0  # the prior logit of a seat that cannot win, and the opposite for one that has won
SKIP_IN_STEPS = 3
HOUSE_COUNTERS = 4

FEATURES = Features()
add = FEATURES.add
STANDING = add("standing", 3, 3, SEATS)  # racing, dead or on the throne; the victory rule; seats that race
SEATING = add("seating", SEATS - 1, SEATS, SIDES, 2)  # players, seats that move first, and whether it is on Start
SIDES_LEFT = add("sides_left", SEATS, SEATS, 3)
TURNS_LEFT = add("turns_left", 256, SIDES)
TEMPO = add("tempo", 24, SEATS, 2)
NEAR_THRONE = add("near_throne", 14, SEATS, 2, 2, rare=True)
LEAD = add("lead", 49, STAGES)
LEADER = add("leader", 24, 3, 2)  # the fewest turns that any rival has left; its rank; the leader is an enemy
DEATH_RISK = add("death_risk", 24, 3, STAGES)  # and held cards that counter a death ahead
GUARDED = add("guarded", 24, STAGES)
UNGUARDED = add("unguarded", 24, STAGES)
SPARE_GUARDS = add("spare_guards", 12, 4)
NEXT_THROW = add("next_throw", 4, 4, 3)  # faces that land on a guarded danger, an unguarded one, an enemy
HAND_SIZE = add("hand_size", 12, STAGES)
WEAPONS = add("weapons", 6, 8, 3)
AREA_WEAPONS = add("area_weapons", 4, STAGES, 4)
COUNTERS = add("counters", 9, 3, STAGES)  # the share of attacks that it could counter, and enemies close behind
DEALING = add("dealing", 8, rare=True)
OPTIONS = add("options", 2, 2, 3, rare=True)
SEAT_COUNTER = add("seat_counter", 12, copies=HOUSE_COUNTERS, rare=True)
TABLE_COUNTER = add("table_counter", 12, copies=HOUSE_COUNTERS, rare=True)
EXTRA_TURNS = add("extra_turns", 3, rare=True)

MEMO = record(
    held=(np.int64, SEATS),
    turns=(np.float64, SEATS),  # left, with its guards and a lost turn
)


@compiled
def write_slots(state: Record, rules: Record, memo: Record, is_fresh: bool, slots: Array, priors: Array) -> int:
    racing = 0
    for seat in range(rules.players):
        memo.held[seat] = held = cards_held(state, rules, seat)
        racing |= bit(seat) * is_racing(state, seat)
        memo.turns[seat] = write_dangers(state, rules, seat, held, slots[seat])
    for seat in range(rules.players):
        own = slots[seat]
        if has(racing, seat):
            write_race(state, rules, memo, seat, racing, own)
            write_hand(state, rules, seat, memo.held[seat], own)
        else:
            driver.clear(own)
        standing = 0 if has(racing, seat) else 1 + state.alive[seat]
        put(own, STANDING, (standing, rules.victory, count_of(racing) - 1))
        priors[seat] = prior_of(state, rules, memo, seat, racing)
    return bit(rules.players) - 1


@compiled
def prior_of(state: Record, rules: Record, memo: Record, seat: int, racing: int) -> float:
    """Team mates win together, so each has its side's mean."""
    if rules.victory == RANKING and state.place[seat] == 1:
        return -OUT_OF_IT
    weight = mates = 0.0
    for other in range(rules.players):
        if other == seat or (rules.victory == TEAM and state.side[other] == state.side[seat]):
            weight += math.exp(-PER_TURN * min(memo.turns[other], 50.0)) if has(racing, other) else 0.0
            mates += 1
    return math.log(weight / mates) if weight else 2 * OUT_OF_IT


@compiled
def stage_of(state: Record, rules: Record, seat: int) -> int:
    return int(rules.turns_left[state.side[seat], state.block[seat]] / TURNS_PER_STAGE)


@compiled
def steps_of(turns: float) -> int:
    """Count finely near 0 and coarsely far from it."""
    return int(6 * math.sqrt(turns) + 0.5)


@compiled
def write_dangers(state: Record, rules: Record, seat: int, held: int, slots: Array) -> float:
    """Give the turns that the seat has left, as the prior counts them."""
    side, block, stage = state.side[seat], state.block[seat], stage_of(state, rules, seat)
    guarded = unguarded = spare = 0.0
    death_guards = 0
    for danger in range(DANGERS):
        stake, there = rules.danger_stake[side, block, danger], rules.danger_block[side, block, danger]
        if stake == 0:
            break
        guards = forecast.copies_among(state, seat, held & rules.block_counters[there])
        guarded, unguarded, spare = (
            guarded + stake * (guards > 0),
            unguarded + stake * (guards == 0),
            spare + stake * (guards > 1),
        )
        death_guards += guards > 0 and rules.special[there] == DEATH
    put(slots, GUARDED, (steps_of(guarded), stage))
    put(slots, UNGUARDED, (steps_of(unguarded), stage))
    put(slots, SPARE_GUARDS, (steps_of(spare), steps_of(guarded) // 4))
    put(slots, DEATH_RISK, (int(rules.death_risk[side, block] * 40 + 0.5), death_guards, stage))
    return rules.turns_left[side, block] + state.skip[seat] - GUARDED_SHARE * guarded


@compiled
def write_race(state: Record, rules: Record, memo: Record, seat: int, racing: int, slots: Array) -> None:
    side, block, stage = state.side[seat], state.block[seat], stage_of(state, rules, seat)
    turns, fewest, leader = rules.turns_left[side, block], 1e3, seat
    first_to_move = 0 if state.phase == DEAL else state.turn
    waits_for = rank = allies = prey = 0
    for other in range(rules.players):
        if other != seat and has(racing, other):
            waits_for += (other < seat) ^ (other < first_to_move) ^ (seat < first_to_move)
            rank += memo.turns[other] < memo.turns[seat]
            allies += state.side[other] == side
            there = state.block[other]
            prey += 0 < there - block <= DIE_FACES and is_plain(rules, there) and is_living_enemy(state, seat, other)
            if memo.turns[other] < fewest:
                fewest, leader = memo.turns[other], other
    guarded = unguarded = 0
    for there in range(block + 1, min(block + DIE_FACES + 1, rules.throne)):
        if rules.favoured[there] == 1 - side:
            has_guard = memo.held[seat] & rules.block_counters[there] != 0
            guarded, unguarded = guarded + has_guard, unguarded + (not has_guard)
    put(slots, SEATING, (rules.players - 2, waits_for, side, block == START))
    put(slots, SIDES_LEFT, (allies, count_of(racing) - allies - 1, rules.victory))
    put(slots, TURNS_LEFT, (int(turns * 5), side))
    put(slots, TEMPO, (int(turns / 1.5), waits_for, state.skip[seat]))
    nearness = max(0, 14 - (rules.throne - block))
    is_near = nearness > 0
    put(slots, NEAR_THRONE, (nearness, waits_for * is_near, state.skip[seat] * is_near, rules.exact_finish and is_near))
    put(slots, LEAD, (int(24.5 + 1.5 * (fewest - memo.turns[seat])), stage))
    put(slots, LEADER, (int(fewest / 1.5), rank, state.side[leader] != side))
    put(slots, NEXT_THROW, (guarded, unguarded, prey))
    put(slots, OPTIONS, (rules.back_to_own, not rules.area_is_board, rules.dice_per_throw - 1))
    put(slots, EXTRA_TURNS, (state.extra_turns[seat],))
    for counter in range(HOUSE_COUNTERS):
        put_nth(slots, SEAT_COUNTER, counter, (state.seat_counters[seat, counter],))
        put_nth(slots, TABLE_COUNTER, counter, (state.table_counters[counter],))


@compiled
def write_hand(state: Record, rules: Record, seat: int, held: int, slots: Array) -> None:
    stage = stage_of(state, rules, seat)
    weapons = area = strongest = countered = attacks = 0
    cards = rules.attacking_cards
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        attacks += rules.copies[card]
        countered += rules.copies[card] * (held & rules.counters[card] != 0)
        weapons += state.hand[seat, card]
        area += state.hand[seat, card] * has(rules.area_cards, card)
        strongest = max(
            strongest, has(held, card) * (SKIP_IN_STEPS if rules.impact[card] == LOSE_TURN else rules.steps[card])
        )
    put(slots, HAND_SIZE, (state.hand_size[seat], stage))
    put(slots, WEAPONS, (weapons, (strongest + 1) // 2, stage // 2))
    put(slots, AREA_WEAPONS, (area, stage, weapons - area))
    put(slots, COUNTERS, (8 * countered // max(attacks, 1), forecast.pursuers(state, rules, seat), stage))
    put(slots, DEALING, ((rules.hand_size[seat] - state.hand_size[seat]) * (state.phase == DEAL),))


@compiled
def situation(state: Record, rules: Record) -> int:
    return AT_REST if state.phase == TURN or state.phase == DEAL else MID_DEED


@compiled
def partners(state: Record, rules: Record, seat: int) -> int:
    """Ask a house rule who would share the win, at a table where this seat has taken the throne."""
    if not rules.house_key:
        return 0
    won = copy_of(state)
    won.block[seat], won.place[seat], won.alive[seat] = rules.throne, 1, True
    return calls.partners_of(won, rules, seat)


register_features(
    Ranbhoomi,
    FEATURES,
    write_slots,
    MEMO,
    situations=situation,
    partners=partners,
    expansions=1,
    guesses=24,
    rollouts=False,
)
