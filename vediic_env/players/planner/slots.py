"""Filling the seats' slots. Each part is worked out anew only if something that it depends on has changed."""

import numpy as np

from agents.planner.features import leave_empty, put, put_nth
from gamecore.bits import bit
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.lanes import Lanes, lanes, total, union
from vediic_env.players.planner import features as f
from vediic_env.players.planner.board import write_spot
from vediic_env.players.planner.colors import favours_own_seat
from vediic_env.players.planner.features import DONE, TO_COME
from vediic_env.players.planner.hands import at_most, has_moved, stage_of, takeable, write_hand, write_pay
from vediic_env.players.planner.memo import follow_planets, planets_key
from vediic_env.players.planner.pawns import write_access, write_pawn
from vediic_env.rules.basics import spots_of, starter_of
from vediic_env.state import (
    COLORS,
    NEXT_PLANET,
    NEXT_REWARD,
    PAWNS,
    PENALTY,
    PLANET_THROW,
    PURPLE,
    REWARD_CHOICE,
    UNLIMITED,
    VICTIM,
    YELLOW,
)

NIBBLES = 16 ** np.arange(COLORS, dtype=np.int32)
BETWEEN_ROUNDS = sum(1 << phase for phase in (NEXT_PLANET, PLANET_THROW, NEXT_REWARD, PENALTY, REWARD_CHOICE))
PLENTY = 4  # cards of a colour in the bank
HAS_MOVED = 1 << 16  # in a seat's key of its pawns


@compiled
def write_slots(state: Record, rules: Record, memo: Record, is_fresh: bool, slots: Array, priors: Array) -> int:
    planets, turn, supplies, sequence = planets_key(state), turn_key(state), supplies_key(state), sequence_key(state)
    is_new_sky = is_fresh or planets != memo.planets_key
    is_new_turn = is_new_sky or turn != memo.turn_key
    is_new_table = is_new_turn or supplies != memo.supplies_key
    is_new_sequence = sequence != memo.sequence_key
    memo.planets_key, memo.turn_key, memo.supplies_key, memo.sequence_key = planets, turn, supplies, sequence
    if is_new_sky:
        follow_planets(state, rules, memo)
    if is_new_turn:
        follow_turn_order(state, rules, memo)
    moves = follow_pawns(state, rules, memo)
    changed = 0
    for seat in range(rules.players):
        own, hand = slots[seat], hand_key(state, seat)
        is_new_hand = is_new_table or hand != memo.hand_key[seat] or (is_new_sequence and seat == state.turn)
        if is_new_hand:
            is_new_color = is_new_sky or (hand ^ memo.hand_key[seat]) & 15 != 0
            memo.hand_key[seat], memo.stage[seat] = hand, stage_of(state, rules, memo, seat)
            memo.pawns_key[seat] = -1 if is_new_color else memo.pawns_key[seat]
            write_hand(state, rules, memo, seat, own)
            write_table(state, rules, memo, seat, own)
            if is_fresh or rules.house_key:
                write_options(state, rules, seat, own)
        pawns = pawns_key(state, memo, seat)
        differences, memo.pawns_key[seat] = pawns ^ memo.pawns_key[seat], pawns
        for pawn in range(PAWNS):
            if differences & (HAS_MOVED | 255 << 8 * pawn) or differences < 0:
                write_pawn(state, rules, memo, seat, pawn, own)
                write_spot(state, rules, memo, seat, pawn, own)
        if is_new_hand or differences:
            priors[seat] = write_pay(state, rules, memo, seat, own)
            memo.robbers[seat] = -1
        if is_new_hand or differences or moves & memo.watched[seat]:
            write_access(state, rules, memo, seat, own)
            changed |= bit(seat)
    return changed | write_robbers(state, rules, memo, slots)


@compiled
def is_between_rounds(state: Record) -> bool:
    return BETWEEN_ROUNDS >> state.phase & 1 != 0


@compiled
def packed(counts: Lanes) -> int:
    """Put a count for each colour into 28 bits. No feature tells higher counts than 15 apart."""
    return union(at_most(counts, 15) * lanes(NIBBLES))


@compiled
def packed_counters(counters: Array) -> int:
    key = 0
    for counter in range(f.COUNTERS):
        key = key << 4 | min(np.int64(counters[counter]), 15)  # type: ignore[operator]
    return key


@compiled
def turn_key(state: Record) -> int:
    key = np.int64(state.round_number) << 16 | packed_counters(state.table_counters)
    return (key << 8 | state.turn) << 1 | is_between_rounds(state)


@compiled
def supplies_key(state: Record) -> int:
    return packed(at_most(lanes(state.bank), 4)) << 28 | packed(lanes(state.charity))


@compiled
def sequence_key(state: Record) -> int:
    """All that matters only to the seat whose turn it is."""
    key = packed(at_most(lanes(state.plays), 7) + 8 * (lanes(state.held_back) >= lanes(state.charity)))
    key = ((key << 5 | state.donations) << 7 | min(state.exchanges, 127)) << 7 | state.turn_donations
    key = key << 7 | min(total(lanes(state.held_back)), 127)
    return ((key << 3 | state.due * (state.phase == VICTIM)) << 1 | state.moved) << 1 | state.first_action


@compiled
def hand_key(state: Record, seat: int) -> int:
    key = packed(lanes(state.hand[seat])) << 16 | packed_counters(state.seat_counters[seat])
    key = ((key << 5 | min(state.enlightenment[seat], 31)) << 2 | min(state.extra_turns[seat], 3)) << 1 | state.skip[
        seat
    ]
    pawns_off = np.int64(state.pawn[seat, 0] < 0) + (state.pawn[seat, 1] < 0)
    return ((key << 5 | state.hand_size[seat] & 31) << 2 | pawns_off) << 4 | state.color[seat] + 1


@compiled
def pawns_key(state: Record, memo: Record, seat: int) -> int:
    return HAS_MOVED * has_moved(memo.stage[seat]) | (state.pawn[seat, 1] + 1) << 8 | state.pawn[seat, 0] + 1


@compiled
def follow_pawns(state: Record, rules: Record, memo: Record) -> int:
    """Give the spots where pawns have come or gone."""
    occupied = shared = 0
    for seat in range(rules.players):
        own = spots_of(state, seat)
        occupied, shared = occupied | own, shared | occupied & own
    moves = occupied ^ memo.occupied | shared ^ memo.shared_spots
    memo.occupied, memo.shared_spots = occupied, shared
    return moves


@compiled
def follow_turn_order(state: Record, rules: Record, memo: Record) -> None:
    starter, next_starter = starter_of(rules, state.round_number), starter_of(rules, state.round_number + 1)
    for seat in range(rules.players):
        memo.starts_after[seat] = places_after(next_starter, seat, rules.players)
        waits_for = places_after(starter, seat, rules.players) - places_after(starter, state.turn, rules.players)
        memo.waits_for[seat] = -1 if is_between_rounds(state) else waits_for


@compiled
def places_after(first: int, seat: int, players: int) -> int:
    return seat - first if seat >= first else seat - first + players


@compiled
def write_table(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> None:
    stage, color, host = memo.stage[seat], max(state.color[seat], 0), max(state.justice, 0)
    moved, charity = has_moved(stage), takeable(state, stage)
    put(slots, f.SEATING, (rules.players - 2, memo.starts_after[seat], stage))
    is_favoured = favours_own_seat(rules) or memo.is_format_1
    put(slots, f.COLOR_AND_HOST, ((state.color[seat] + 1) * is_favoured, state.justice + 1))
    favoritism = unless_usual(rules.favoritism, 2) * is_favoured
    put(slots, f.COLOR_AND_FAVORITISM, (favoritism, color * (favoritism > 0)))
    if rules.retrograde or memo.is_format_1:
        put(slots, f.OWN_PLANET_TURNS, (color, memo.rounds_to_retrograde[color]))
    else:
        leave_empty(slots, f.OWN_PLANET_TURNS, 0)
    put(slots, f.JUSTICE_TURNS, (memo.rounds_to_retrograde[host], memo.need[seat], stage == DONE))
    own_supply = state.bank[color] if is_favoured else PLENTY
    put(slots, f.BANK, (own_supply, state.bank[PURPLE], state.bank[YELLOW], moved))
    waits_for = memo.waits_for[seat] if stage < DONE else memo.starts_after[seat]
    put(slots, f.CHARITY_SIZE, (total(lanes(state.charity)), stage, waits_for))
    lacking = total((charity > 0) & (lanes(state.hand[seat]) == 0))
    put(slots, f.CHARITY_CARDS, (state.charity[YELLOW], state.charity[PURPLE], lacking, stage))
    closeness = 3 - (rules.max_rounds - state.round_number)
    put(slots, f.LAST_ROUNDS, (closeness, moved and closeness > 0))
    for card in range(COLORS):
        cap = rules.plays_per_turn[card]
        put_nth(slots, f.CAPPED_CARDS, card, ((1 + cap) * (cap < 2), state.hand[seat, card] * (cap < 2)))
    over_limit = state.hand_size[seat] + 5 - rules.hand_limit
    put(slots, f.NEAR_HAND_LIMIT, (over_limit, stage == DONE and over_limit > 0))


@compiled
def write_robbers(state: Record, rules: Record, memo: Record, slots: Array) -> int:
    """Count for each seat the purples that others can play before its next turn; give the seats with a new count."""
    changed = 0
    for seat in range(rules.players):
        is_to_come, robbers = memo.stage[seat] == TO_COME, 0
        for other in range(rules.players):
            plays_now = memo.stage[other] < DONE and (not is_to_come or memo.waits_for[other] < memo.waits_for[seat])
            plays_next = not is_to_come and memo.starts_after[other] < memo.starts_after[seat]
            purples = memo.purples_after_pay[other] if plays_next else state.hand[other, PURPLE] * plays_now
            robbers += purples * (other != seat)
        robbers = min(robbers, 4) * (rules.plays_per_turn[PURPLE] > 0)
        if robbers != memo.robbers[seat]:
            memo.robbers[seat] = robbers
            cards = state.hand_size[seat] if is_to_come else memo.size_after_pay[seat]
            shortfall = memo.shortfall[seat] if is_to_come else memo.shortfall_after_pay[seat]
            put(slots[seat], f.ROBBERS, (robbers, cards, shortfall))
            changed |= bit(seat)
    return changed


@compiled
def unless_usual(value: int, usual: int) -> int:
    return 0 if value == usual else 1 + min(value, 10)


@compiled
def write_options(state: Record, rules: Record, seat: int, slots: Array) -> None:
    options = (
        unless_usual(rules.exchange_cost, 2),
        unless_usual(rules.exchanges_per_turn, UNLIMITED),
        unless_usual(rules.favoritism, 2),
        unless_usual(rules.move_range, 2),
        unless_usual(rules.donations_per_sequence, 1),
        np.int64(not rules.retrograde),
        unless_usual(rules.victims_per_purple, 2),
        unless_usual(rules.donation_size, 3),
        unless_usual(rules.donations_per_turn, UNLIMITED),
        unless_usual(rules.planet_step, 1),
        np.int64(rules.charity),
        np.int64(rules.offers_per_turn == 0),
    )
    for number in range(len(options)):
        put_nth(slots, f.OPTION, number, (options[number],))  # type: ignore[arg-type]
    for counter in range(f.COUNTERS):
        put_nth(slots, f.SEAT_COUNTER, counter, (state.seat_counters[seat, counter],))
        put_nth(slots, f.TABLE_COUNTER, counter, (state.table_counters[counter],))
    put(slots, f.EXTRA_TURNS, (state.extra_turns[seat],))
