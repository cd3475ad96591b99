"""Exchanges with planets and offers between players. `now` is always what the hand is worth as it is."""

from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.streams import random_fraction
from vediic_env.players.hands import Aim, after_paying, card, cheapest_card, held, packed, size_of, worth
from vediic_env.players.rivals import donations_needed, is_near_justice, steal_worth, threat
from vediic_env.rules.basics import opponent
from vediic_env.rules.dealings import planets_to_exchange_with
from vediic_env.rules.hidden import cards_seen, cards_unseen
from vediic_env.rules.offers import total
from vediic_env.state import COLORS, GIVE, LONGEST_OFFER_SIDE, NONE, PURPLE, SEAT, WANT


@compiled
def best_exchange(state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float) -> int:
    """Pick a planet to trade with, if any. A purple card may be bought only to be played."""
    best, best_worth, planets = NONE, now + style.exchange_margin, planets_to_exchange_with(state, rules)
    while planets:
        planet, planets = lowest(planets), without_lowest(planets)
        value = worth(style, aim, after_paying(style, aim, hand, rules.exchange_cost, card(planet)))
        if planet == PURPLE and not aim.shedding:
            left = after_paying(style, aim, hand, rules.exchange_cost, 0)
            value = max(value, worth(style, aim, left) + aim.card_worth * steal_worth(state, rules, style))
        if value > best_worth:
            best, best_worth = planet, value
    return best


@compiled
def all_unseen(state: Record, rules: Record) -> int:
    """Count the cards in opponents' hands that the seat whose turn it is cannot place."""
    unseen = 0
    for color in range(COLORS):
        unseen += cards_unseen(state, rules, state.turn, color)
    return unseen


@compiled
def chance_to_hold(state: Record, rules: Record, other: int, color: int, unseen: int) -> float:
    """Guess from the counted cards whether an opponent has a colour; a spare one counts for more."""
    seen = cards_seen(state, rules, state.turn, other, color)
    if seen > 0:
        return 1.0 if seen > 1 else 0.7
    uncounted = state.hand_size[other]
    for each in range(COLORS):
        uncounted -= cards_seen(state, rules, state.turn, other, each)
    if uncounted == 0:
        return 0.0
    return 0.7 * min(1.0, uncounted * cards_unseen(state, rules, state.turn, color) / unseen)


@compiled
def best_want(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float, given: int, least: float
) -> int:
    """Pick the colour to ask for in return for `given`, if the gain to expect from any is above `least`."""
    best, best_gain, unseen = NONE, least, NONE
    for color in range(rules.colors):
        if held(given, color) == 0:
            gain = worth(style, aim, hand - given + card(color)) - now
            if gain > 0 and gain > best_gain:
                if unseen == NONE:
                    unseen = all_unseen(state, rules)
                chance = 0.0
                for places in range(1, rules.players):
                    chance = max(chance, chance_to_hold(state, rules, opponent(state, rules, places), color, unseen))
                gain *= chance
            if gain > best_gain:
                best, best_gain = color, gain
    return best


@compiled
def first_gift(state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float) -> int:
    """Pick the card to open an offer with, if one is worth making."""
    color = cheapest_card(style, aim, hand, 0)
    worthwhile = best_want(state, rules, style, aim, hand, now, card(color), style.offer_margin) != NONE
    return color if worthwhile or (aim.shedding and size_of(hand) > 1) else NONE


@compiled
def continue_offer(state: Record, rules: Record, style: Record, aim: Aim, hand: int, stream: Array) -> tuple[int, int]:
    """Give the verb and detail of an offer's next step. A repeated offer is sweetened."""
    given = packed(state.given)
    for color in range(COLORS):
        if state.wanted[color] > 0:
            return SEAT, offer_target(state, rules, color, stream) - 1
    now = worth(style, aim, hand)
    if size_of(given) < LONGEST_OFFER_SIDE and hand != given:
        extra = cheapest_card(style, aim, hand - given, 0)
        sweetens = state.offers > 0 and size_of(given) == 1
        more = given + card(extra)
        if aim.shedding or (sweetens and best_want(state, rules, style, aim, hand, now, more, 1.0) != NONE):
            return GIVE, extra
    return WANT, best_want(state, rules, style, aim, hand, now, given, -1e9)


@compiled
def offer_target(state: Record, rules: Record, color: int, stream: Array) -> int:
    best, best_appeal, unseen = 1, -1e9, all_unseen(state, rules)
    for places in range(1, rules.players):
        other = opponent(state, rules, places)
        appeal = chance_to_hold(state, rules, other, color, unseen) - 0.4 * threat(state, rules, other)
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
