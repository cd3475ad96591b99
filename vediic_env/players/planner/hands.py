"""A seat's hand, as it is and after this round's pay, measured by the donations that it could make."""

import numpy as np

from agents.planner.features import leave_empty, put, put_nth
from gamecore.bits import bit, count_of
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.lanes import Lanes, lane, lane_numbers, lanes, total, where
from vediic_env.players.planner import features as f
from vediic_env.players.planner.features import DONE, IN_SETUP, MOVED, MOVED_WITH_YELLOW, TO_COME, TO_MOVE
from vediic_env.rules.basics import playable
from vediic_env.rules.dealings import donations_left
from vediic_env.state import ASCENSION_COST, COLORS, NONE, OPEN, PAWNS, PURPLE, VICTIM, YELLOW

MOST_DONATIONS = f.DONATIONS - 1
BEYOND_THE_CAP = 2  # a donation that the rules do not allow in this turn counts as so many cards lacking
# The prior logit: for each Enlightenment, each pawn that has ascended, and each card and different colour.
PER_ENLIGHTENMENT, PER_ASCENSION, PER_CARD = 1.2, 3.2, 0.1


@compiled
def at_most(values: Lanes, limit: Lanes) -> Lanes:
    return where(values < limit, values, limit)


@compiled
def one_for_each(colors: int) -> Lanes:
    return (where(lane_numbers() < COLORS, colors, 0) >> lane_numbers()) & 1


@compiled
def stage_of(state: Record, rules: Record, memo: Record, seat: int) -> int:
    if state.round_number == 0:
        return IN_SETUP
    if memo.waits_for[seat] != 0:
        return TO_COME if memo.waits_for[seat] > 0 and not state.skip[seat] else DONE
    if not state.moved:
        return TO_MOVE
    return MOVED_WITH_YELLOW if playable(state, rules, seat, YELLOW) > 0 else MOVED


@compiled
def has_moved(stage: int) -> bool:
    return (stage != TO_MOVE) & (stage != TO_COME)


@compiled
def takeable(state: Record, stage: int) -> Lanes:
    """The charity pile, less what is held back from the seat whose turn it is."""
    return lanes(state.charity) - lanes(state.held_back) * (stage < TO_COME)


@compiled
def pawns_left(state: Record, seat: int) -> int:
    on_board = np.int64(state.pawn[seat, 0] != NONE) + (state.pawn[seat, 1] != NONE)
    return PAWNS if state.round_number == 0 else on_board


@compiled
def donations_needed(state: Record, rules: Record, seat: int) -> int:
    goal = ASCENSION_COST * pawns_left(state, seat) if rules.ascension else rules.win_cards
    return goal - state.enlightenment[seat]


@compiled
def shortfall_of(rules: Record, hand: Lanes, charity: Lanes, donations: int) -> tuple[int, int]:
    """Estimate the cards that a hand lacks for so many donations in one turn, and the yellows among them.

    Each further sequence costs a yellow, and may begin by taking a card from the charity pile.
    """
    yellows = np.int64(donations > rules.donations_per_sequence) + (donations > 2 * rules.donations_per_sequence)
    lacking_yellows = max(0, yellows - lane(hand, YELLOW))
    kept = hand - where(lane_numbers() == YELLOW, yellows - lacking_yellows, 0)
    useful = total((charity > 0) & (kept < donations))
    takes = yellows + (useful > 0) if rules.charity == OPEN else min(yellows + 1, useful)
    lacking = max(0, rules.donation_size * donations - total(at_most(kept, donations)) - takes)
    return lacking + lacking_yellows, lacking_yellows


@compiled
def donation_outlook(rules: Record, hand: Lanes, charity: Lanes, goal: int, allowed: int) -> tuple[int, int, int]:
    """Give the donations that a hand pays for, and the cards and yellows that it lacks for `goal` of them."""
    allowed = min(allowed, (1 + rules.plays_per_turn[YELLOW]) * rules.donations_per_sequence)
    possible = lacking = yellows = 0
    for donations in range(1, MOST_DONATIONS + 1):
        cards, for_sequences = shortfall_of(rules, hand, charity, donations)
        possible += (cards == 0) & (donations <= min(goal, allowed))
        lacking, yellows = (cards, for_sequences) if donations == goal else (lacking, yellows)
    return possible, lacking + BEYOND_THE_CAP * max(0, goal - allowed), yellows


@compiled
def write_hand(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> None:
    stage, needed = memo.stage[seat], donations_needed(state, rules, seat)
    memo.need[seat] = need = min(max(needed - 1, 0), f.NEEDS - 1)
    memo.goal[seat] = goal = max(1, min(needed, MOST_DONATIONS))
    is_acting, hand, charity = stage < TO_COME, lanes(state.hand[seat]), takeable(state, stage)
    ascents = PAWNS - pawns_left(state, seat)
    progress = 6 + 5 * ascents + state.enlightenment[seat] if rules.ascension else min(needed, 6) - 1
    put(slots, f.PROGRESS, (progress, stage))

    may_take = is_acting & state.first_action & (total(charity) > 0)
    may_not_donate = is_acting & (donations_left(state, rules) <= 0)
    may_not_exchange = is_acting & (state.exchanges >= rules.exchanges_per_turn)
    steals_due = state.due if is_acting and state.phase == VICTIM else 0
    steals = playable(state, rules, seat, PURPLE) + steals_due
    put(slots, f.TURN_SO_FAR, (may_take, may_not_donate, may_not_exchange, steals_due))
    for color in range(COLORS):
        put_nth(slots, f.CARDS, color, (state.hand[seat, color], stage))
    put(slots, f.HAND_SIZE, (state.hand_size[seat], need, stage))
    put(slots, f.COLORS_HELD, (3 + total(hand > 0) - rules.donation_size, need, stage, steals))

    # A seat that has donated in this sequence must spend a yellow before it can again, and may then take a card.
    has_yellow = playable(state, rules, seat, YELLOW) > 0
    will_take = (stage == TO_COME) | may_take | may_not_donate & (stage == MOVED_WITH_YELLOW)
    spent = where(lane_numbers() == YELLOW, may_not_donate & has_yellow, False)
    allowed = rules.donations_per_turn - state.turn_donations * is_acting
    possible, lacking, yellows = donation_outlook(rules, hand - spent, charity * will_take, goal, allowed)
    memo.donations[seat], memo.shortfall[seat] = possible * (has_yellow or not may_not_donate), lacking
    put(slots, f.SHORTFALL, (lacking, yellows, goal - 1, steals, stage))
    if stage >= DONE:
        leave_empty(slots, f.SHORTFALL, 0)


@compiled
def write_pay(state: Record, rules: Record, memo: Record, seat: int, slots: Array) -> float:
    """Fill the slots that depend on the hand and on where the seat's own pawns stand; give the prior logit."""
    stage, need, goal, color = memo.stage[seat], memo.need[seat], memo.goal[seat], max(state.color[seat], 0)
    hand, size, moved = lanes(state.hand[seat]), state.hand_size[seat], has_moved(stage)
    pay, penalties, trades = hand * 0, 0, 0
    for pawn in range(PAWNS):
        if state.pawn[seat, pawn] != NONE:
            spot = np.uint64(state.pawn[seat, pawn])
            paying = memo.serving[1, spot] | memo.striking[1, spot] & bit(color)
            pay = pay + one_for_each(paying) * where(lane_numbers() == color, rules.favoritism, 1)
            penalties += count_of(memo.striking[1, spot] & ~bit(color))
            trades |= memo.serving[0, spot]
    for_trade, spare = (one_for_each(trades) > 0) & (lanes(state.bank) > 0), size - total(at_most(hand, goal))
    memo.has_useful_trade[seat] = (total(for_trade & (hand < goal)) > 0) & (spare >= rules.exchange_cost)
    put(slots, f.TRADES_HERE, (total(for_trade & (hand == 0)), total(for_trade & (hand > 0)), stage, spare))
    if stage >= DONE:
        leave_empty(slots, f.TRADES_HERE, 0)

    pay = at_most(pay, at_most(lanes(state.bank), 4))
    later, paid = hand + pay, total(pay)
    for card in range(COLORS):
        put_nth(slots, f.CARDS_AFTER_PAY, card, (lane(later, card), moved))
    loses_turn = penalties > size + paid
    put(slots, f.PAY, (paid, penalties, stage))
    put(slots, f.LOST_TURN, (state.skip[seat], loses_turn, need * (loses_turn | (state.skip[seat] != 0))))
    size_later = max(0, size + paid - penalties)
    colors_later = min(total(later > 0), size_later)
    possible, lacking, yellows = donation_outlook(rules, later, lanes(state.charity), goal, rules.donations_per_turn)
    lacking += max(0, penalties - (size + paid - total(at_most(later, goal))))
    memo.size_after_pay[seat], memo.colors_after_pay[seat] = size_later, colors_later
    memo.donations_after_pay[seat], memo.shortfall_after_pay[seat] = min(possible, (size_later + 1) // 2), lacking
    memo.purples_after_pay[seat] = lane(later, PURPLE)
    put(slots, f.SIZE_AFTER_PAY, (size_later, need, moved, memo.starts_after[seat]))
    put(slots, f.SHORTFALL_AFTER_PAY, (lacking, yellows, goal - 1, lane(later, PURPLE), moved))

    needed, ascents = donations_needed(state, rules, seat), PAWNS - pawns_left(state, seat)
    must_empty_hand = rules.ascension and ascents > 0 and needed <= 0
    cards = -size if must_empty_hand else min(size_later, 12) + min(colors_later, rules.donation_size)
    enlightenment = state.enlightenment[seat] + min(needed, 0) if rules.ascension else -needed
    return PER_ENLIGHTENMENT * enlightenment + PER_ASCENSION * ascents + PER_CARD * cards
