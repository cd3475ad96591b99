"""Reading the opponents: who leads, and whom to rob."""

from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Record, compiled
from vediic_env.forecast import served_in
from vediic_env.players.hands import held
from vediic_env.rules.basics import has_ascended, opponent, plays_left, spots_of
from vediic_env.rules.hidden import cards_seen
from vediic_env.rules.steals import stealable_enlightenment
from vediic_env.state import ASCENSION_COST, COLORS, PAWNS, PURPLE


@compiled
def donations_needed(state: Record, rules: Record, seat: int) -> int:
    if not rules.ascension:
        return rules.win_cards - state.enlightenment[seat]
    return max(0, ASCENSION_COST * (PAWNS - has_ascended(state, seat)) - state.enlightenment[seat])


@compiled
def is_shedding(state: Record, rules: Record, seat: int) -> bool:
    return rules.ascension and has_ascended(state, seat) and state.enlightenment[seat] >= ASCENSION_COST


@compiled
def threat(state: Record, rules: Record, seat: int) -> float:
    """Give 1 for a seat one donation from winning, and a third as much for each further one."""
    return 1.0 / 3.0 ** min(max(donations_needed(state, rules, seat) - 1, 0), 4)


@compiled
def threat_with_hand(state: Record, rules: Record, seat: int) -> float:
    return threat(state, rules, seat) * min(state.hand_size[seat] + 1, 4) / 4


@compiled
def around(rules: Record, spots: int) -> int:
    """Give the spots from which a plain move reaches one of these."""
    near = 0
    while spots:
        near |= rules.in_move_range[lowest(spots)]
        spots = without_lowest(spots)
    return near


@compiled
def is_near_justice(state: Record, rules: Record, seat: int) -> bool:
    justice = served_in(state, rules, state.justice, 0) | served_in(state, rules, state.justice, 1)
    return spots_of(state, seat) & (justice | around(rules, justice)) != 0


@compiled
def loot(state: Record, rules: Record, style: Record, victim: int) -> float:
    """Say what stealing one card from this seat is worth."""
    if stealable_enlightenment(state, rules, victim) > 0:
        return style.donation
    if state.hand_size[victim] == 0 or is_shedding(state, rules, victim):
        return 0.0
    return style.stolen_card + style.harm + style.harm_leader * threat(state, rules, victim)


@compiled
def steal_worth(state: Record, rules: Record, style: Record) -> float:
    if plays_left(state, rules, state.turn, PURPLE) == 0:
        return 0.0
    best = second = 0.0
    for places in range(1, rules.players):
        value = loot(state, rules, style, opponent(state, rules, places))
        best, second = max(best, value), max(second, min(best, value))
    return best + second * (min(rules.victims_per_purple, rules.players - 1) - 1)


@compiled
def victim_appeal(state: Record, rules: Record, style: Record, hand: int, victim: int) -> float:
    appeal = loot(state, rules, style, victim)
    size = state.hand_size[victim]
    if appeal == 0 or size == 0:
        return appeal
    lacking, uncounted = 0.0, size
    for color in range(COLORS):
        seen = cards_seen(state, rules, state.turn, victim, color)
        uncounted -= seen
        lacking += seen * (held(hand, color) == 0)
    danger = style.rob_leader + style.rob_near_justice * is_near_justice(state, rules, victim)
    breaks_set = size == rules.donation_size or size == rules.donation_size + 1
    useful = (lacking + 0.5 * uncounted) / size
    return appeal + danger * threat(state, rules, victim) + style.rob_set * breaks_set + style.rob_lacking * useful
