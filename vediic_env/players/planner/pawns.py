"""A seat's pawns: what the planets will bring them, and which planets they could reach."""

import numpy as np

from agents.planner.features import leave_empty, put, put_nth
from gamecore.bits import bit, count_of, has
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.lanes import Lanes, lanes_of, total
from gamecore.contract import DIE_FACES
from vediic_env.players.planner import features as f
from vediic_env.players.planner.colors import favoured_spots
from vediic_env.players.planner.features import DONE
from vediic_env.players.planner.hands import has_moved, pawns_left
from vediic_env.rules.basics import playable, spots_of
from vediic_env.rules.moves import gray_reach, plain_reach
from vediic_env.state import ASCENSION_COST, BLUE, GRAY, GREEN, NONE, PAWNS, PURPLE, RED, YELLOW

PAWN_FEATURES = f.PAWN_PAY, f.PAWN_PROSPECTS, f.PAWN_THROW, f.PAWN_SPOT, f.PAWN_TO_JUSTICE, f.PAWN_TO_OWN
PAWN_SLOTS = tuple(feature[0] for feature in PAWN_FEATURES)
EVERYWHERE = -1


@compiled
def distance(spots: int, reach: tuple[int, int, int]) -> int:
    return np.int64(spots & reach[0] == 0) + (spots & reach[1] == 0) + (spots & reach[2] == 0)  # type: ignore[return-value]


@compiled
def cards_paid(rules: Record, memo: Record, later: int, color: int, spot: int) -> int:
    is_favoured = has(memo.favours[later, color], spot)
    return count_of(memo.serving[later, np.uint64(spot)] & ~(is_favoured * bit(color))) + is_favoured * rules.favoritism


@compiled
def penalties(memo: Record, later: int, color: int, spot: int) -> int:
    return count_of(memo.striking[later, np.uint64(spot)] & ~bit(color))


@compiled
def best_pay(memo: Record, later: int, color: int, spots: int) -> int:
    own = memo.favours[later, color] & spots
    two = own | memo.pays_two[later] & spots
    return np.int64((two | memo.pays_one[later] & spots) != 0) + (two != 0) + (own & memo.pays_two[later] != 0)


@compiled
def write_pawn(state: Record, rules: Record, memo: Record, seat: int, pawn: int, slots: Array) -> None:
    """Fill the slots that depend on one pawn's spot alone."""
    spot, color, host = state.pawn[seat, pawn], max(state.color[seat], 0), max(state.justice, 0)
    if spot == NONE:
        for slot in PAWN_SLOTS:
            slots[slot + pawn] = 0
        return
    moved, walk = has_moved(memo.stage[seat]), bit(spot) | rules.in_move_range[spot]
    reach = bit(spot), walk, walk | rules.in_green_range[spot]
    coming = 2 if moved else 1  # the round that its next move decides

    pay, later_pay = cards_paid(rules, memo, 1, color, spot), cards_paid(rules, memo, 2, color, spot)
    struck, struck_later = penalties(memo, 1, color, spot), penalties(memo, 2, color, spot)
    put_nth(slots, f.PAWN_PAY, pawn, (pay, struck, later_pay, struck_later, moved))
    best, best_later = best_pay(memo, coming, color, walk), best_pay(memo, coming + 1, color, walk)
    put_nth(slots, f.PAWN_PROSPECTS, pawn, (best, best_later, cards_paid(rules, memo, 3, color, spot), moved))
    own_throw = (memo.rounds_to_retrograde[color] == 0) * (1 + 2 * has(rules.served_after_throw[color], spot))
    put_nth(slots, f.PAWN_THROW, pawn, (memo.sixths[spot], own_throw, moved & (memo.sixths[spot] > 0)))

    own_comes = has(favoured_spots(rules, memo.ever_activates[color], rules.retrograde or memo.is_format_1), spot)
    host_comes = has(memo.ever_activates[host], spot)
    room, paths, is_sky_empty = (count_of(walk) - 3) // 2, count_of(rules.neighbours[spot]) - 1, memo.pays_one[0] == 0
    put_nth(slots, f.PAWN_SPOT, pawn, (room, paths, own_comes, host_comes, is_sky_empty))
    justice, own = memo.justice, memo.favours[coming:, color]
    soon = distance(justice[1], reach), distance(justice[2], reach)
    put_nth(
        slots, f.PAWN_TO_JUSTICE, pawn, (soon[0], soon[1], distance(justice[3], reach), distance(justice[4], reach))
    )
    put_nth(
        slots, f.PAWN_TO_OWN, pawn, (distance(own[0], reach), distance(own[1], reach), distance(own[2], reach), moved)
    )


@compiled
def access(ways: Lanes, spots: int) -> int:
    """`ways` has, for each kind of access, the spots that the seat gets to by it or by an easier one."""
    return total((ways & lanes_of((spots, spots, spots, spots, spots, spots, spots, spots))) == 0)


@compiled
def roughly(kind: int) -> int:
    return min(kind, f.BY_WALK_AND_CARD) + (kind >= f.BLOCKED)


@compiled
def write_access(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> None:
    """Fill the slots that depend on the other seats' pawns, and note the spots where one of those would matter."""
    own = spots_of(state, seat)
    opposing = memo.occupied & ~own | memo.shared_spots
    walk = nearby = green = gray = paths = 0
    for pawn in range(PAWNS):
        spot = np.int64(state.pawn[seat, pawn])
        if spot != NONE:
            in_range = rules.in_move_range[np.uint64(spot)]
            passed = rules.neighbours[np.uint64(spot)] if rules.move_range <= 2 else in_range
            walk |= plain_reach(rules, spot, opposing) if passed & opposing else in_range  # type: ignore[arg-type]
            nearby, paths = nearby | in_range, paths | passed
            green, gray = green | rules.in_green_range[np.uint64(spot)], gray | gray_reach(rules, spot)  # type: ignore[arg-type]
    can_pay = playable(state, rules, seat, BLUE) + playable(state, rules, seat, RED) > 0
    affordable = ~memo.occupied | EVERYWHERE * can_pay
    by_walk = own | walk & ~memo.occupied
    by_paying = by_walk | walk & affordable
    by_card = green * (playable(state, rules, seat, GREEN) > 0) | gray * (playable(state, rules, seat, GRAY) > 0)
    by_card = by_paying | by_card & affordable
    by_two_walks = by_card | green * (playable(state, rules, seat, YELLOW) > 0) & affordable
    blocked = by_two_walks | nearby
    ways = lanes_of((own, by_walk, by_paying, by_card, by_two_walks, blocked, blocked | green | gray, EVERYWHERE))
    targets = write_access_now(state, rules, memo, seat, ways, slots) | write_access_next(
        memo, rules, seat, ways, slots
    )
    targets |= write_ascent(state, rules, memo, seat, ways, slots)
    memo.watched[seat] = paths | targets & (nearby | green | gray)
    write_access_later(state, memo, seat, own | nearby, own | nearby | green, slots)


@compiled
def write_access_now(state: Record, rules: Record, memo: Record, seat: int, ways: Lanes, slots: Array) -> int:
    """Give the spots that were looked at."""
    stage, own = memo.stage[seat], spots_of(state, seat)
    if stage >= DONE:
        leave_empty(slots, f.CAN_DONATE, 0)
        leave_empty(slots, f.SHORTFALL_AT_JUSTICE, 0)
        leave_empty(slots, f.ORDER_AT_JUSTICE, 0)
        leave_empty(slots, f.OWN_PAY, 0)
        for planet in (YELLOW, PURPLE):
            leave_empty(slots, f.TRADES, planet)
        return 0
    justice, shortfall, purples = access(ways, memo.justice[0]), memo.shortfall[seat], state.hand[seat, PURPLE]
    put(slots, f.CAN_DONATE, (memo.donations[seat], memo.need[seat], justice, stage))
    put(slots, f.SHORTFALL_AT_JUSTICE, (shortfall, roughly(justice), stage, purples, memo.has_useful_trade[seat]))
    put(slots, f.ORDER_AT_JUSTICE, (justice, memo.waits_for[seat], shortfall - 1))
    for planet in (YELLOW, PURPLE):
        put_nth(slots, f.TRADES, planet, (access(ways, memo.serves[0, planet]), stage, state.hand_size[seat] // 2))
    own_pay = memo.favours[1, max(state.color[seat], 0)]
    put(slots, f.OWN_PAY, (access(ways, own_pay & ~own), count_of(own_pay & own), stage))
    return memo.justice[0] | memo.serves[0, YELLOW] | memo.serves[0, PURPLE] | own_pay


@compiled
def write_access_next(memo: Record, rules: Record, seat: int, ways: Lanes, slots: Array) -> int:
    need, moved, justice = memo.need[seat], has_moved(memo.stage[seat]), access(ways, memo.justice[1])
    colors, shortfall = 3 + memo.colors_after_pay[seat] - rules.donation_size, memo.shortfall_after_pay[seat]
    put(slots, f.CAN_DONATE_NEXT, (memo.donations_after_pay[seat], need, justice, moved))
    put(slots, f.COLORS_AFTER_PAY, (colors, need, moved, roughly(justice)))
    put(slots, f.THREAT, (shortfall, roughly(justice), memo.starts_after[seat], moved, need < f.NEEDS - 1))
    pairs = memo.size_after_pay[seat] // 2
    for planet in (YELLOW, PURPLE):
        put_nth(slots, f.TRADES_NEXT, planet, (access(ways, memo.serves[1, planet]), moved, pairs))
    return memo.justice[1] | memo.serves[1, YELLOW] | memo.serves[1, PURPLE]


@compiled
def write_access_later(state: Record, memo: Record, seat: int, near: int, far: int, slots: Array) -> None:
    """The other pawns will have moved by then, so they are not in the way."""
    own, moved = spots_of(state, seat), has_moved(memo.stage[seat])
    ways = lanes_of((own, near, near, near, near, near, far, EVERYWHERE))
    own_pay = memo.favours[2, max(state.color[seat], 0)]
    put(slots, f.OWN_PAY_LATER, (access(ways, own_pay & ~own), count_of(own_pay & own), moved))
    put(slots, f.JUSTICE_LATER, (access(ways, memo.justice[2]), memo.shortfall_after_pay[seat], moved))
    faces = 0
    if memo.justice[0] == 0:
        for face in range(DIE_FACES):
            faces += memo.justice_after_throw[face] & near != 0
    put(slots, f.JUSTICE_THROW, (faces, memo.donations_after_pay[seat] * (faces > 0), moved & (faces > 0)))


@compiled
def write_ascent(state: Record, rules: Record, memo: Record, seat: int, ways: Lanes, slots: Array) -> int:
    if not rules.ascension:
        leave_empty(slots, f.LAST_PAWN, 0)
        return 0
    later = np.int64(memo.stage[seat] == DONE)
    gates = memo.justice[later] | memo.serves[later, max(state.color[seat], 0)]
    size = memo.size_after_pay[seat] if later else state.hand_size[seat]
    in_the_way = size if pawns_left(state, seat) == 1 else 7
    is_ready, moved = state.enlightenment[seat] >= ASCENSION_COST, has_moved(memo.stage[seat])
    put(slots, f.LAST_PAWN, (in_the_way, roughly(access(ways, gates)), 1 + is_ready, later + moved))  # type: ignore[arg-type]
    return gates
