"""Filling each seat's slots. A seat is worked out anew only if something that it depends on has changed."""

import numpy as np

from agents.planner.features import put, put_nth
from gamecore.bits import bit, count_of, has
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.lanes import Lanes, lane, lane_numbers, lanes, lanes_of, total, union, where
from gamecore.contract import DIE_FACES
from vediic_env.players.planner import features as f
from vediic_env.players.planner.features import DONE, IN_SETUP, MOVED, MOVED_WITH_YELLOW, TO_COME, TO_MOVE
from vediic_env.players.planner.memo import follow_planets, planets_key
from vediic_env.rules.basics import spots_of, starter_of
from vediic_env.rules.moves import gray_reach, plain_reach
from vediic_env.state import (
    ASCENSION_COST,
    BLUE,
    COLORS,
    GRAY,
    GREEN,
    NEXT_PLANET,
    NEXT_REWARD,
    NONE,
    PAWNS,
    PENALTY,
    PLANET_THROW,
    PURPLE,
    RED,
    REWARD_CHOICE,
    UNLIMITED,
    VICTIM,
    YELLOW,
)

MOST_DONATIONS = f.DONATIONS - 1
# The prior logit: for each Enlightenment, pawn that has ascended, card, and colour up to a donation's size.
PER_ENLIGHTENMENT, PER_ASCENSION, PER_CARD, PER_COLOR, AT_JUSTICE = 1.2, 3.2, 0.1, 0.1, 0.1


@compiled
def write_slots(state: Record, rules: Record, memo: Record, is_fresh: bool, slots: Array, priors: Array) -> int:
    planets, table, supplies = planets_key(state), table_key(state), supplies_key(state)
    is_new_sky = is_fresh or planets != memo.planets_key
    is_new_turn = is_new_sky or table != memo.table_key
    is_new_table = is_new_turn or supplies != memo.supplies_key
    if is_new_sky:
        follow_planets(state, rules, memo)
    if is_new_turn:
        follow_turn_order(state, rules, memo)
    occupied = shared = 0
    for seat in range(rules.players):
        own = spots_of(state, seat)
        occupied, shared = occupied | own, shared | occupied & own
    moved = occupied ^ memo.occupied | shared ^ memo.shared_spots
    memo.planets_key, memo.table_key, memo.supplies_key = planets, table, supplies
    memo.occupied, memo.shared_spots = occupied, shared
    changed = 0
    for seat in range(rules.players):
        hand, pawns = hand_key(state, seat), pawns_key(state, seat)
        is_new_seat = is_new_table or seat == state.turn or hand != memo.hand_key[seat] or pawns != memo.pawns_key[seat]
        if is_new_seat:
            memo.hand_key[seat], memo.pawns_key[seat] = hand, pawns
            priors[seat] = write_seat(state, rules, memo, seat, slots[seat])
            if is_new_turn:
                write_options(state, rules, slots[seat])
        if is_new_seat or moved & memo.watched[seat]:
            write_access(state, rules, memo, seat, slots[seat])
            changed |= bit(seat)
    return changed


@compiled
def is_between_rounds(state: Record) -> bool:
    phase = state.phase
    return (
        (phase == NEXT_PLANET)
        | (phase == PLANET_THROW)
        | (phase == NEXT_REWARD)
        | (phase == PENALTY)
        | (phase == REWARD_CHOICE)
    )


@compiled
def table_key(state: Record) -> int:
    return (np.int64(state.round_number) << 8 | state.turn) << 1 | is_between_rounds(state)  # type: ignore[return-value]


@compiled
def at_most(values: Lanes, limit: Lanes) -> Lanes:
    return where(values < limit, values, limit)


@compiled
def packed(counts: Lanes) -> int:
    """Put seven counts below 16 into one number."""
    return union(counts * lanes(NIBBLES))


NIBBLES = 16 ** np.arange(COLORS, dtype=np.int32)


@compiled
def supplies_key(state: Record) -> int:
    return packed(at_most(lanes(state.bank), 4)) << 28 | packed(at_most(lanes(state.charity), 15))


@compiled
def hand_key(state: Record, seat: int) -> int:
    cards = packed(at_most(lanes(state.hand[seat]), 15))
    return (cards << 8 | state.enlightenment[seat]) << 1 | state.skip[seat]


@compiled
def pawns_key(state: Record, seat: int) -> int:
    return (np.int64(state.pawn[seat, 0] + 1) << 8 | state.pawn[seat, 1] + 1) << 8 | state.color[seat] + 1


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
def stage_of(state: Record, memo: Record, seat: int) -> int:
    if state.round_number == 0:
        return IN_SETUP
    if memo.waits_for[seat] != 0:
        return TO_COME if memo.waits_for[seat] > 0 and not state.skip[seat] else DONE
    if not state.moved:
        return TO_MOVE
    return MOVED_WITH_YELLOW if state.hand[seat, YELLOW] > 0 else MOVED


@compiled
def has_moved(stage: int) -> bool:
    return (stage != TO_MOVE) & (stage != TO_COME)


@compiled
def pawns_left(state: Record, seat: int) -> int:
    return PAWNS if state.round_number == 0 else np.int64(state.pawn[seat, 0] != NONE) + (state.pawn[seat, 1] != NONE)


@compiled
def donations_needed(state: Record, rules: Record, seat: int) -> int:
    goal = ASCENSION_COST * pawns_left(state, seat) if rules.ascension else rules.win_cards
    return goal - state.enlightenment[seat]


@compiled
def shortfall_of(rules: Record, hand: Lanes, charity: Lanes, donations: int) -> tuple[int, int]:
    """Estimate the cards that a hand lacks for so many donations in one turn, and the yellows among them.

    Each further sequence costs a yellow, and may begin by taking a card from the charity pile.
    """
    yellows = donations - 1 if rules.donations_per_sequence == 1 else (donations - 1) // rules.donations_per_sequence
    lacking_yellows = max(0, yellows - lane(hand, YELLOW))
    kept = hand - where(lane_numbers() == YELLOW, yellows - lacking_yellows, 0)
    takes = yellows + (total((charity > 0) & (kept < donations)) > 0)
    lacking = max(0, 3 * donations - total(at_most(kept, donations)) - takes)
    return lacking + lacking_yellows, lacking_yellows


@compiled
def donation_outlook(rules: Record, hand: Lanes, charity: Lanes, goal: int) -> tuple[int, int, int]:
    """Give the donations that a hand pays for, and the cards and yellows that it lacks for `goal` of them."""
    possible = lacking = yellows = 0
    for donations in range(1, MOST_DONATIONS + 1):
        cards, for_sequences = shortfall_of(rules, hand, charity, np.int64(donations))  # type: ignore[arg-type]
        possible += (cards == 0) & (donations <= goal)
        lacking, yellows = (cards, for_sequences) if donations == goal else (lacking, yellows)
    return possible, lacking, yellows


@compiled
def one_for_each(colors: int) -> Lanes:
    return (where(lane_numbers() < COLORS, colors, 0) >> lane_numbers()) & 1


@compiled
def write_seat(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> float:
    """Fill the slots that do not depend on where the other seats' pawns are; give the prior logit."""
    stage, color, needed = stage_of(state, memo, seat), max(state.color[seat], 0), donations_needed(state, rules, seat)
    need = max(needed - 1, 0) if needed <= MOST_DONATIONS else f.NEEDS - 1
    goal, turn_stage, moved = max(1, min(needed, MOST_DONATIONS)), min(stage, TO_COME), has_moved(stage)
    is_acting, hand, size = stage < TO_COME, lanes(state.hand[seat]), state.hand_size[seat]
    charity, purples = lanes(state.charity), state.hand[seat, PURPLE]
    memo.stage[seat], memo.need[seat], memo.cards[seat] = stage, need, size

    left = pawns_left(state, seat)
    progress = 6 + 5 * (PAWNS - left) + state.enlightenment[seat] if rules.ascension else min(needed, 6) - 1
    put(slots, f.PROGRESS, (progress, stage))
    put(slots, f.SEATING, (rules.players - 2, memo.starts_after[seat], stage))
    put(slots, f.COLOR_AND_HOST, (state.color[seat] + 1, state.justice + 1))
    put(slots, f.OWN_PLANET_TURNS, (color, memo.rounds_to_retrograde[color]))
    put(slots, f.JUSTICE_TURNS, (memo.rounds_to_retrograde[max(state.justice, 0)], need, stage == DONE))
    put(slots, f.BANK, (state.bank[color], state.bank[PURPLE], state.bank[YELLOW], moved))
    waits_for = memo.waits_for[seat] if stage < DONE else memo.starts_after[seat]
    put(slots, f.CHARITY_SIZE, (total(charity), stage, waits_for))
    put(
        slots,
        f.CHARITY_CARDS,
        (state.charity[YELLOW], state.charity[PURPLE], total((charity > 0) & (hand == 0)), stage),
    )
    put(
        slots,
        f.LAST_ROUNDS,
        (4 - rules.max_rounds + state.round_number - 1, moved & (rules.max_rounds - state.round_number < 3)),
    )
    may_take = is_acting & state.first_action & (total(charity) > 0)
    may_not_donate = is_acting & (state.donations >= rules.donations_per_sequence)
    may_not_exchange = is_acting & (state.exchanges >= rules.exchanges_per_turn)
    steals_due = state.due if is_acting and state.phase == VICTIM else 0
    put(slots, f.TURN_SO_FAR, (may_take, may_not_donate, may_not_exchange, steals_due))

    for card in range(COLORS):
        put_nth(slots, f.CARDS, card, (state.hand[seat, card], stage))
    colors = total(hand > 0)
    put(slots, f.HAND_SIZE, (size, need, stage))
    put(slots, f.COLORS_HELD, (colors - 3 + 3, need, stage, purples + steals_due))
    takeable = charity * ((stage == TO_COME) | may_take | is_acting & may_not_donate & (stage == MOVED_WITH_YELLOW))
    spare_yellow = where(lane_numbers() == YELLOW, is_acting & may_not_donate & (lane(hand, YELLOW) > 0), False)
    possible, lacking, yellows = donation_outlook(rules, hand - spare_yellow, takeable, goal)
    possible *= not (may_not_donate & (lane(hand, YELLOW) == 0))
    memo.donations[seat], memo.shortfall[seat] = possible, lacking
    put(slots, f.SHORTFALL, (lacking, yellows, goal - 1, purples + steals_due, turn_stage))

    pay, penalties, trades = hand * 0, 0, 0
    for pawn in range(PAWNS):
        spot = np.int64(state.pawn[seat, pawn])
        write_pawn(rules, memo, color, max(state.justice, 0), moved, pawn, spot, slots)
        if spot != NONE:
            paying = memo.serving[1, spot] | memo.striking[1, spot] & bit(color)
            pay = pay + one_for_each(paying) * where(lane_numbers() == color, rules.favoritism, 1)
            penalties += count_of(memo.striking[1, spot] & ~bit(color))
            trades |= memo.serving[0, spot]
    for_trade = (one_for_each(trades) > 0) & (lanes(state.bank) > 0)
    spare_cards = size - total(at_most(hand, goal))
    memo.has_useful_trade[seat] = (total(for_trade & (hand < goal)) > 0) & (spare_cards >= rules.exchange_cost)
    put(slots, f.TRADES_HERE, (total(for_trade & (hand == 0)), total(for_trade & (hand > 0)), turn_stage, spare_cards))

    pay = at_most(pay, at_most(lanes(state.bank), 4))
    later, paid = hand + pay, total(pay)
    for card in range(COLORS):
        put_nth(slots, f.CARDS_AFTER_PAY, card, (lane(later, card), moved))
    loses_turn = penalties > size + paid
    put(slots, f.PAY, (paid, penalties, stage))
    put(slots, f.LOST_TURN, (state.skip[seat], loses_turn, need * (loses_turn | (state.skip[seat] != 0))))
    size_later = max(0, size + paid - penalties)
    colors_later = min(total(later > 0), size_later)
    possible, lacking, yellows = donation_outlook(rules, later, charity, goal)
    lacking += max(0, penalties - (size + paid - total(at_most(later, goal))))
    memo.size_after_pay[seat], memo.colors_after_pay[seat] = size_later, colors_later
    memo.donations_after_pay[seat], memo.shortfall_after_pay[seat] = min(possible, (size_later + 1) // 2), lacking
    put(slots, f.SIZE_AFTER_PAY, (size_later, need, moved, memo.starts_after[seat]))
    put(slots, f.SHORTFALL_AFTER_PAY, (lacking, yellows, goal - 1, lane(later, PURPLE), moved))
    if stage >= DONE:  # what it could do in this round no longer matters
        slots[f.SHORTFALL[0]] = slots[f.TRADES_HERE[0]] = 0

    must_empty_hand = rules.ascension and left == 1 and needed <= 0
    cards = -size if must_empty_hand else min(size_later, 12) + PER_COLOR / PER_CARD * min(colors_later, 3)
    enlightenment = state.enlightenment[seat] + min(needed, 0) if rules.ascension else -min(needed, 20)
    return PER_ENLIGHTENMENT * enlightenment + PER_ASCENSION * (PAWNS - left) + PER_CARD * cards


@compiled
def distance(spots: int, here: int, walk: int, far: int) -> int:
    return np.int64(spots & here == 0) + (spots & walk == 0) + (spots & far == 0)  # type: ignore[return-value]


@compiled
def cards_paid(rules: Record, memo: Record, later: int, color: int, spot: int) -> int:
    others = count_of(memo.serving[later, spot] & ~bit(color))
    return others + has(memo.favours[later, color], spot) * rules.favoritism


@compiled
def best_pay(memo: Record, later: int, color: int, spots: int) -> int:
    own = memo.favours[later, color] & spots
    two = own | memo.pays_two[later] & spots
    return np.int64((two | memo.pays_one[later] & spots) != 0) + (two != 0) + (own & memo.pays_two[later] != 0)  # type: ignore[return-value]


@compiled
def write_pawn(
    rules: Record, memo: Record, color: int, host: int, moved: bool, pawn: int, spot: int, slots: Array
) -> None:
    if spot == NONE:
        for feature in (
            f.PAWN_PAY[0],
            f.PAWN_PROSPECTS[0],
            f.PAWN_THROW[0],
            f.PAWN_SPOT[0],
            f.PAWN_TO_JUSTICE[0],
            f.PAWN_TO_OWN[0],
        ):
            slots[feature + pawn] = 0
        return
    here = bit(spot)
    walk = here | rules.in_move_range[spot]
    far = walk | rules.in_green_range[spot]
    others = ~bit(color)
    next_pay = cards_paid(rules, memo, 1, color, spot), count_of(memo.striking[1, spot] & others)
    later_pay = cards_paid(rules, memo, 2, color, spot), count_of(memo.striking[2, spot] & others)
    put_nth(slots, f.PAWN_PAY, pawn, (next_pay[0], next_pay[1], later_pay[0], later_pay[1], moved))
    coming = 2 if moved else 1  # the round that its next move decides
    prospects = best_pay(memo, coming, color, walk), best_pay(memo, coming + 1, color, walk)
    put_nth(slots, f.PAWN_PROSPECTS, pawn, (prospects[0], prospects[1], cards_paid(rules, memo, 3, color, spot), moved))
    own_throws = memo.rounds_to_retrograde[color] == 0
    own_chance = own_throws * (1 + 2 * has(rules.served_after_throw[color], spot))
    put_nth(slots, f.PAWN_THROW, pawn, (memo.sixths[spot], own_chance, moved & (memo.sixths[spot] > 0)))
    visitors = has(memo.ever_activates[color], spot), has(memo.ever_activates[host], spot)
    is_setup = memo.pays_one[0] == 0
    put_nth(
        slots,
        f.PAWN_SPOT,
        pawn,
        ((count_of(walk) - 3) // 2, count_of(rules.neighbours[spot]) - 1, visitors[0], visitors[1], is_setup),
    )
    justice, own = memo.justice, memo.favours
    put_nth(slots, f.PAWN_TO_JUSTICE, pawn, (
        distance(justice[1], here, walk, far), distance(justice[2], here, walk, far),
        distance(justice[3], here, walk, far), distance(justice[4], here, walk, far),
    ))  # fmt: skip
    put_nth(slots, f.PAWN_TO_OWN, pawn, (
        distance(own[coming, color], here, walk, far), distance(own[coming + 1, color], here, walk, far),
        distance(own[coming + 2, color], here, walk, far), moved,
    ))  # fmt: skip


@compiled
def access(ways: Lanes, spots: int) -> int:
    """`ways` has, for each kind of access, the spots that the seat gets to by it or by an easier one."""
    return total((ways & lanes_of((spots, spots, spots, spots, spots, spots, spots, spots))) == 0)


@compiled
def roughly(kind: int) -> int:
    return min(kind, f.BY_WALK_AND_CARD) + (kind >= f.BLOCKED)


@compiled
def write_access(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> None:
    """Fill the slots that say which planets the seat could reach, past the other seats' pawns."""
    own, hand = spots_of(state, seat), state.hand[seat]
    opposing = memo.occupied & ~own | memo.shared_spots
    walk = nearby = green = gray = paths = 0
    for pawn in range(PAWNS):
        spot = np.int64(state.pawn[seat, pawn])
        if spot != NONE:
            passes = rules.neighbours[spot] if rules.move_range <= 2 else rules.in_move_range[spot]
            walk |= plain_reach(rules, spot, opposing) if passes & opposing else rules.in_move_range[spot]
            nearby, paths = nearby | rules.in_move_range[spot], paths | passes
            green, gray = green | rules.in_green_range[spot], gray | gray_reach(rules, spot)
    free = ~memo.occupied
    affordable = free | -np.int64((hand[BLUE] > 0) | (hand[RED] > 0))
    by_walk = own | walk & free
    by_paying = by_walk | walk & affordable
    by_card = by_paying | (green * (hand[GREEN] > 0) | gray * (hand[GRAY] > 0)) & affordable
    by_two_walks = by_card | green * (hand[YELLOW] > 0) & affordable
    blocked = by_two_walks | nearby
    ways = lanes_of((own, by_walk, by_paying, by_card, by_two_walks, blocked, blocked | green | gray, -1))

    stage, need, color = memo.stage[seat], memo.need[seat], max(state.color[seat], 0)
    moved, turn_stage, starts_after = has_moved(stage), min(stage, TO_COME), memo.starts_after[seat]
    justice, trade_spots = memo.justice, memo.serves
    targets = justice[1] | trade_spots[1, YELLOW] | trade_spots[1, PURPLE]
    if stage < DONE:
        targets |= justice[0] | trade_spots[0, YELLOW] | trade_spots[0, PURPLE] | memo.favours[1, color]
        now, purples = access(ways, justice[0]), hand[PURPLE]
        put(slots, f.CAN_DONATE, (memo.donations[seat], need, now, turn_stage))
        put(
            slots,
            f.SHORTFALL_AT_JUSTICE,
            (memo.shortfall[seat], roughly(now), turn_stage, purples, memo.has_useful_trade[seat]),
        )
        put(slots, f.ORDER_AT_JUSTICE, (now, memo.waits_for[seat], memo.shortfall[seat] - 1))
        for planet in (YELLOW, PURPLE):
            put_nth(slots, f.TRADES, planet, (access(ways, trade_spots[0, planet]), turn_stage, memo.cards[seat] // 2))
        own_pay = memo.favours[1, color]
        put(slots, f.OWN_PAY, (access(ways, own_pay & ~own), count_of(own_pay & own), turn_stage))
    else:
        for feature in (
            f.CAN_DONATE[0],
            f.SHORTFALL_AT_JUSTICE[0],
            f.ORDER_AT_JUSTICE[0],
            f.TRADES[0],
            f.TRADES[0] + 1,
            f.OWN_PAY[0],
        ):
            slots[feature] = 0

    coming, lacking = access(ways, justice[1]), memo.shortfall_after_pay[seat]
    put(slots, f.CAN_DONATE_NEXT, (memo.donations_after_pay[seat], need, coming, moved))
    put(slots, f.COLORS_AFTER_PAY, (memo.colors_after_pay[seat] - 3 + 3, need, moved, roughly(coming)))
    put(slots, f.THREAT, (lacking, roughly(coming), starts_after, moved, need < f.NEEDS - 1))
    for planet in (YELLOW, PURPLE):
        put_nth(
            slots, f.TRADES_NEXT, planet, (access(ways, trade_spots[1, planet]), moved, memo.size_after_pay[seat] // 2)
        )
    # Pawns will have moved by the round after next, so those spots are not watched and count as free.
    open_ways = lanes_of(
        (own, own | nearby, own | nearby, own | nearby, own | nearby, own | nearby, own | green | nearby, -1)
    )
    own_later = memo.favours[2, color]
    put(slots, f.OWN_PAY_LATER, (access(open_ways, own_later & ~own), count_of(own_later & own), moved))
    put(slots, f.JUSTICE_LATER, (access(open_ways, justice[2]), lacking, moved))
    faces = 0
    if justice[0] == 0:
        for face in range(DIE_FACES):
            faces += memo.justice_after_throw[face] & (own | nearby) != 0
    put(slots, f.JUSTICE_THROW, (faces, memo.donations_after_pay[seat] * (faces > 0), moved & (faces > 0)))
    if rules.ascension:
        is_ready = state.enlightenment[seat] >= ASCENSION_COST
        later = np.int64(stage == DONE)
        gate = roughly(access(ways, justice[later] | trade_spots[later, color]))
        targets |= trade_spots[later, color]
        cards = (memo.size_after_pay[seat] if later else memo.cards[seat]) if pawns_left(state, seat) == 1 else 7
        put(slots, f.LAST_PAWN, (cards, gate, 1 + is_ready, np.int64(moved) + later))
    else:
        slots[f.LAST_PAWN[0]] = 0
    memo.watched[seat] = paths | targets & (nearby | green | gray)


@compiled
def unless_usual(value: int, usual: int) -> int:
    return 0 if value == usual else 1 + min(value, 10)


@compiled
def write_options(state: Record, rules: Record, slots: Array) -> None:
    options = (
        unless_usual(rules.exchange_cost, 2),
        unless_usual(rules.exchanges_per_turn, UNLIMITED),
        unless_usual(rules.favoritism, 2),
        unless_usual(rules.move_range, 2),
        unless_usual(rules.donations_per_sequence, 1),
        np.int64(not rules.retrograde),
    )
    for number in range(len(options)):
        put_nth(slots, f.OPTION, number, (options[number],))
