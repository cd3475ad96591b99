"""Exchanges with planets and offers between players."""

from gamecore.compiler import Array, Record, compiled
from gamecore.streams import random_fraction
from vediic_env.players.hands import Aim, after_paying, card, cheapest_card, held, packed, size_of, worth
from vediic_env.players.rivals import donations_needed, is_near_justice, steal_worth, threat
from vediic_env.rules.basics import opponent
from vediic_env.rules.dealings import can_exchange
from vediic_env.rules.hidden import cards_seen, cards_unseen
from vediic_env.rules.offers import total
from vediic_env.state import COLORS, GIVE, LONGEST_OFFER_SIDE, NONE, PURPLE, SEAT, WANT


@compiled
def best_exchange(state: Record, rules: Record, style: Record, aim: Aim, hand: int) -> int:
    """Pick a planet to trade with, if any. A purple card may be bought only to be played."""
    best, best_worth = NONE, worth(style, aim, hand) + style.exchange_margin
    for planet in range(rules.colors):
        if can_exchange(state, rules, planet):
            value = worth(style, aim, after_paying(style, aim, hand, rules.exchange_cost, card(planet)))
            if planet == PURPLE and not aim.shedding:
                left = after_paying(style, aim, hand, rules.exchange_cost, 0)
                value = max(value, worth(style, aim, left) + aim.card_worth * steal_worth(state, rules, style))
            if value > best_worth:
                best, best_worth = planet, value
    return best


@compiled
def chance_to_hold(state: Record, rules: Record, other: int, color: int) -> float:
    """Guess from the counted cards whether an opponent has a colour; a spare one counts for more."""
    seen = cards_seen(state, rules, state.turn, other, color)
    if seen > 0:
        return 1.0 if seen > 1 else 0.7
    uncounted, unseen = state.hand_size[other], 0
    for each in range(COLORS):
        uncounted -= cards_seen(state, rules, state.turn, other, each)
    if uncounted == 0:
        return 0.0
    for each in range(COLORS):
        unseen += cards_unseen(state, rules, state.turn, each)
    return 0.7 * min(1.0, uncounted * cards_unseen(state, rules, state.turn, color) / unseen)


@compiled
def best_want(state: Record, rules: Record, style: Record, aim: Aim, hand: int, given: int) -> tuple[int, float]:
    """Pick the colour to ask for in return for `given`, with the gain to expect."""
    best, best_gain, before = NONE, -1e9, worth(style, aim, hand)
    for color in range(rules.colors):
        if held(given, color) == 0:
            gain = worth(style, aim, hand - given + card(color)) - before
            if gain > 0 and gain > best_gain:
                chance = 0.0
                for places in range(1, rules.players):
                    chance = max(chance, chance_to_hold(state, rules, opponent(state, rules, places), color))
                gain *= chance
            if gain > best_gain:
                best, best_gain = color, gain
    return best, best_gain


@compiled
def first_gift(state: Record, rules: Record, style: Record, aim: Aim, hand: int) -> int:
    """Pick the card to open an offer with, if one is worth making."""
    color = cheapest_card(style, aim, hand, 0)
    worthwhile = best_want(state, rules, style, aim, hand, card(color))[1] > style.offer_margin
    return color if worthwhile or (aim.shedding and size_of(hand) > 1) else NONE


@compiled
def continue_offer(state: Record, rules: Record, style: Record, aim: Aim, hand: int, stream: Array) -> tuple[int, int]:
    """Give the verb and detail of an offer's next step. A repeated offer is sweetened."""
    given = packed(state.given)
    for color in range(COLORS):
        if state.wanted[color] > 0:
            return SEAT, offer_target(state, rules, color, stream) - 1
    if size_of(given) < LONGEST_OFFER_SIDE and hand != given:
        extra = cheapest_card(style, aim, hand - given, 0)
        sweetens = state.offers > 0 and size_of(given) == 1
        if aim.shedding or (sweetens and best_want(state, rules, style, aim, hand, given + card(extra))[1] > 1):
            return GIVE, extra
    return WANT, best_want(state, rules, style, aim, hand, given)[0]


@compiled
def offer_target(state: Record, rules: Record, color: int, stream: Array) -> int:
    best, best_appeal = 1, -1e9
    for places in range(1, rules.players):
        other = opponent(state, rules, places)
        appeal = chance_to_hold(state, rules, other, color) - 0.4 * threat(state, rules, other)
        appeal += 0.3 * random_fraction(stream, 0)
        if state.hand_size[other] >= total(state.wanted) and appeal > best_appeal:
            best, best_appeal = places, appeal
    return best


@compiled
def accepts_offer(state: Record, rules: Record, style: Record, aim: Aim, hand: int) -> bool:
    proposer = state.turn
    at_justice = is_near_justice(state, rules, proposer)
    if at_justice and donations_needed(state, rules, proposer) == 1 and not rules.ascension:
        return False
    gain = worth(style, aim, hand - packed(state.wanted) + packed(state.given)) - worth(style, aim, hand)
    return gain > style.accept_margin + style.accept_caution * threat(state, rules, proposer) * (1 + at_justice)
