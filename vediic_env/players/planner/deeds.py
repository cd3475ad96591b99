"""Where a deed ends in Vediic, and which of the legal actions the planner tries."""

from agents.planner.features import AT_REST, AWAITING_CONSENT, MID_DEED
from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import NO_ACTION
from vediic_env.forecast import served_in
from vediic_env.players.planner.colors import favoured_spots
from vediic_env.rules import flow, offers
from vediic_env.rules.basics import has_ascended, opponent, opposing_spots, served
from vediic_env.rules.moves import plain_reach
from vediic_env.state import (
    ACCEPT,
    ANSWER,
    COLORS,
    DONATION,
    EXCHANGE,
    GIVE,
    GRAY_MOVE,
    GREEN_MOVE,
    HAND_LIMIT,
    LONGEST_OFFER_SIDE,
    MOVE,
    NEXT_PLANET,
    NONE,
    OFFER,
    ORANGE,
    PAY,
    PENALTY,
    PLAY,
    PURPLE,
    REWARD_CHOICE,
    SEAT,
    TAKE,
    TURN,
    VICTIM,
    WANT,
    YELLOW,
)


@compiled
def situation(state: Record, rules: Record) -> int:
    """A purple's steals are judged one at a time, which is far cheaper than all their combinations."""
    if state.phase <= TURN or (state.phase == VICTIM and state.target != NONE):
        return AT_REST
    return AWAITING_CONSENT if state.phase == ANSWER else MID_DEED


@compiled
def advance(state: Record, rules: Record, choice: int) -> bool:
    """The round's last turn is judged before the planets move."""
    flow.perform(state, rules, choice)
    while flow.goes_on_by_itself(state):
        if state.phase == NEXT_PLANET and state.planet == YELLOW:
            return True
        flow.proceed(state, rules)
    return False


@compiled
def worth_trying(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    phase = state.phase
    if phase == TURN:
        return keep_turn_actions(state, rules, listing, actions, count)
    if phase == OFFER:
        return keep_offer_steps(state, rules, listing, actions, count)
    if phase == DONATION or phase == EXCHANGE or phase == HAND_LIMIT:
        return keep_payments(state, rules, listing, actions, count)
    if (phase == GREEN_MOVE or phase == GRAY_MOVE) and not listing.thorough:
        return keep_card_moves(state, rules, actions, count)
    if state.actor == listing.seat:
        return count
    if phase == ANSWER:
        return keep_only(actions, count, rules.first_action[ACCEPT])
    if phase == PENALTY:
        return keep_only(actions, count, usual_penalty(state, rules)) or 1
    return 1 if phase == REWARD_CHOICE else count


@compiled
def keep_if(wanted: bool, actions: Array, kept: int, index: int) -> int:
    actions[kept], actions[index] = actions[index], actions[kept]
    return kept + wanted


@compiled
def keep_only(actions: Array, count: int, action: int) -> int:
    kept = 0
    for index in range(count):
        kept = keep_if(actions[index] == action, actions, kept, index)
    return kept


@compiled
def usual_penalty(state: Record, rules: Record) -> int:
    """Another seat is expected to protect itself, or else to pay its most plentiful colour."""
    hand, most = state.hand[state.actor], 0
    for color in range(COLORS):
        most = color if hand[color] >= hand[most] else most
    return rules.first_action[PLAY] + ORANGE if hand[ORANGE] > 0 else rules.first_action[PAY] + most


@compiled
def keep_turn_actions(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    """A free card from the charity pile comes first, except for a seat that has to empty its hand."""
    if listing.thorough:
        return count
    kept = 0
    if state.first_action and not has_ascended(state, state.turn):
        for index in range(count):
            kept = keep_if(rules.verb[actions[index]] == TAKE, actions, kept, index)
    if kept == 0:
        may_offer = listing.offers and state.offers < LONGEST_OFFER_SIDE and state.offers < state.hand_size[state.turn]
        for index in range(count):
            kept = keep_if(may_offer or rules.verb[actions[index]] != GIVE, actions, kept, index)
    return kept


@compiled
def lowest_next(rules: Record, listing: Record, verb: int) -> int:
    """Cards of one payment or one side of an offer are named in colour order only."""
    previous = listing.previous
    return previous - rules.first_action[verb] if previous != NO_ACTION and rules.verb[previous] == verb else 0


@compiled
def keep_payments(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    hand, kept, first = state.hand[state.turn], 0, lowest_next(rules, listing, PAY)
    is_wasteful = state.phase == EXCHANGE and not listing.thorough and not has_ascended(state, state.turn)
    usable, enough_from = 0, -1
    for color in range(COLORS - 1, -1, -1):
        if state.phase == DONATION:
            usable += hand[color] > 0 and not has(state.paid, color)
        elif not (is_wasteful and color == state.planet):
            usable += hand[color]
        enough_from = max(enough_from, color if usable >= state.due else -1)
    if listing.thorough and listing.previous == NO_ACTION:
        return count
    for index in range(count):
        color = actions[index] - rules.first_action[PAY]
        kept = keep_if(
            first <= color <= enough_from and not (is_wasteful and color == state.planet), actions, kept, index
        )
    return kept


@compiled
def keep_card_moves(state: Record, rules: Record, actions: Array, count: int) -> int:
    """A card is worth playing only for a spot that a walk does not reach, and that Justice or a planet makes useful."""
    seat, color, kept = state.turn, state.color[state.turn], 0
    useful = served(state, rules, state.justice) | served(state, rules, YELLOW) | served(state, rules, PURPLE)
    useful |= served_in(state, rules, state.justice, 2)
    useful |= favoured_spots(rules, served_in(state, rules, color, 2), False)
    for planet in range(COLORS):
        useful |= served_in(state, rules, planet, 1)
    if served_in(state, rules, color, 1) == 0:  # it may be about to pay from every house
        useful |= favoured_spots(rules, rules.activated[color, rules.retrograde_house[color]], rules.retrograde)
    if has_ascended(state, seat):
        useful = rules.every_spot
    opposing = opposing_spots(state, rules, seat)
    first = useful & ~plain_reach(rules, state.pawn[seat, 0], opposing)
    second = useful & ~plain_reach(rules, state.pawn[seat, 1], opposing)
    for index in range(count):
        spot = actions[index] - rules.first_action[MOVE]
        kept = keep_if(
            has(first, spot) if spot < rules.spots else has(second, spot - rules.spots), actions, kept, index
        )
    return kept


@compiled
def is_known_to_hold(state: Record, rules: Record, seat: int, also: int) -> bool:
    """Say whether a seat surely has the wanted cards, and one more of the colour `also`, if that is one."""
    cards = state.hand[seat] if rules.open_hands else state.known[seat]
    holds = True
    for color in range(COLORS):
        holds &= cards[color] >= state.wanted[color] + (color == also)
    return holds


@compiled
def keep_offer_steps(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    """A turn's first offer gives one card, its second two and its third three, so that none is ever repeated.

    Each asks for one card that the other seat is known to hold.
    """
    kept, gives_more = 0, offers.total(state.given) <= state.offers
    wants_more = not gives_more and offers.total(state.wanted) == 0
    for index in range(count):
        verb = rules.verb[actions[index]]
        detail = actions[index] - rules.first_action[verb]
        is_worth_it = False
        if verb == GIVE:
            is_worth_it = gives_more and detail >= lowest_next(rules, listing, GIVE)
        elif verb == SEAT:
            is_worth_it = is_known_to_hold(state, rules, opponent(state, rules, detail + 1), COLORS)
        elif verb == WANT and wants_more:
            for places in range(1, rules.players):
                is_worth_it |= is_known_to_hold(state, rules, opponent(state, rules, places), detail)
        kept = keep_if(is_worth_it, actions, kept, index)
    return kept
