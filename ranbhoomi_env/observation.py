"""What a seat sees, as numbers: the game, each seat and each kind of card.

Values are scaled so that ordinary ones lie between 0 and about 2. `forecast` explains the turns
in which costs and gains are counted.
"""

from collections.abc import Sequence

import numpy as np

from gamecore.bits import bit, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, inlined, local_array
from gamecore.compiling.lanes import LANES, lane_numbers, lanes, load, union, where, write_rows
from gamecore.driver import seat_after
from gamecore.features import feature_names, features, flag, make_room
from gamecore.house.calls import observe_house_rule
from ranbhoomi_env import forecast
from ranbhoomi_env.data import MAX_COPIES, MAX_KINDS, Deck
from ranbhoomi_env.rules.basics import is_racing
from ranbhoomi_env.rules.fights import enemies_met, targets_of
from ranbhoomi_env.rules.flow import fitting_cards
from ranbhoomi_env.rules.hidden import cards_unseen
from ranbhoomi_env.state import ATTACK, COUNTER, DANGERS, DEFENCE, OVER, PHASE_NAMES, QUESTION, RANKING, SEATS, TEAM

GAME = features(
    *(f"phase_{name}" for name in PHASE_NAMES[: OVER + 1]),
    "to_act", "pandava", "round", "rounds_used",
    "passing_costs", "passing_gains", "later_target_can_counter", "uncovered_dangers", "pursuers",
    "players", "hand_size", "back_jump_own", "area_attacks_block", "team", "ranking", "exact_finish", "open_hands",
)  # fmt: skip
SEAT = features(
    "present", "racing", "enemy", "turn", "target", "block", "turns_left", "death_risk", "prospect",
    "hand_size", "skip", "place",
)  # fmt: skip
COUNTS = features("held", "unseen", "to_counter", "breadth")
CARD = features(*COUNTS._fields, "guards", "gain", "unanswered", *(f"open_{places}" for places in range(1, SEATS)))

CardColumns = type(COUNTS)  # the same names, for values

SEAT_SIZE, CARD_SIZE = len(SEAT), len(CARD)
FIRST_SEAT = len(GAME)
FIRST_CARD = FIRST_SEAT + SEATS * SEAT_SIZE
HIGHEST_VALUE = max(DANGERS * forecast.HIGHEST_STAKE, MAX_COPIES)
LARGEST_HAND_SHOWN = 512
BIT_OF_LANE = 1 << np.arange(LANES, dtype=np.int32)


def observation_names(deck: Deck, added: Sequence[str]) -> tuple[str, ...]:
    return (
        *GAME._fields,
        *feature_names(SEAT, (f"seat +{places}" for places in range(SEATS))),
        *added,
        *feature_names(CARD, deck.names),
    )


@compiled
def observe(state: Record, rules: Record, seat: int, observation: Array) -> None:
    observe_game(state, rules, seat, observation)
    observe_seats(state, rules, seat, observation)
    held = observe_cards(state, rules, seat, observation)
    if rules.open_hands:
        observe_open_hands(state, rules, seat, observation)
    if is_racing(state, seat):
        guards = FIRST_CARD + CARD.guards
        uncovered = forecast.weigh_guards(state, rules, seat, held, observation, guards, CARD_SIZE)
        observation[GAME.uncovered_dangers] = uncovered * 0.25
        observation[GAME.pursuers] = forecast.pursuers(state, rules, seat) * 0.5
    if state.phase == DEFENCE or state.phase == COUNTER:
        weapon = state.weapon if state.phase == COUNTER else rules.weapon[state.block[state.turn]]
        observation[FIRST_CARD + weapon * CARD_SIZE + CARD.to_counter] = 1
        if state.actor == seat:
            observe_counters(state, rules, seat, held, observation)
    elif state.phase == ATTACK and state.actor == seat:
        observe_attacks(state, rules, seat, held, observation)
    if rules.added_features:
        make_room(observation, FIRST_CARD, rules.kinds * CARD_SIZE, rules.added_features)
        observe_house_rule(state, rules, seat, state.phase == QUESTION, observation[FIRST_CARD:])


@compiled
def positive_part(turns: float) -> float:
    return min(max(turns, 0.0), forecast.HIGHEST_STAKE)


@inlined
def observe_game(state: Record, rules: Record, seat: int, row: Array) -> None:
    if state.phase <= OVER:  # a house rule's question is among the added features
        row[state.phase] = 1
    row[GAME.to_act] = flag(state.actor == seat)
    row[GAME.pandava] = state.side[seat]
    row[GAME.round] = min(state.round_number, 64) * 0.03125
    row[GAME.rounds_used] = state.round_number / rules.max_rounds
    row[GAME.players] = rules.players * 0.25
    row[GAME.hand_size] = rules.mean_hand_size * 0.125
    row[GAME.back_jump_own] = rules.back_to_own
    row[GAME.area_attacks_block] = not rules.area_is_board
    row[GAME.team] = rules.victory == TEAM
    row[GAME.ranking] = rules.victory == RANKING
    row[GAME.exact_finish] = rules.exact_finish
    row[GAME.open_hands] = rules.open_hands


@compiled
def seats_under_threat(state: Record, rules: Record) -> int:
    if state.phase == ATTACK:
        return enemies_met(state, rules)
    if state.phase == COUNTER:
        return targets_of(state, rules, state.weapon)
    return bit(state.turn) if state.phase == DEFENCE else 0


@inlined
def observe_seats(state: Record, rules: Record, viewer: int, observation: Array) -> None:
    threatened = seats_under_threat(state, rules)
    per_prospect, per_block = 1.0 / forecast.total_prospect(state, rules), 1.0 / rules.throne
    for places in range(rules.players):
        seat = seat_after(viewer, places, rules.players)
        side, block = state.side[seat], state.block[seat]
        at = FIRST_SEAT + places * SEAT_SIZE
        observation[at + SEAT.present] = 1
        observation[at + SEAT.enemy] = flag(side != state.side[viewer])
        observation[at + SEAT.turn] = flag(seat == state.turn)
        observation[at + SEAT.target] = flag(has(threatened, seat))
        observation[at + SEAT.block] = block * per_block
        observation[at + SEAT.hand_size] = min(state.hand_size[seat], LARGEST_HAND_SHOWN) * 0.125
        if is_racing(state, seat):
            observation[at + SEAT.racing] = 1
            observation[at + SEAT.turns_left] = rules.turns_left[side, block] * 0.0625
            observation[at + SEAT.death_risk] = rules.death_risk[side, block]
            observation[at + SEAT.prospect] = forecast.prospect_of(state, rules, seat) * per_prospect
            observation[at + SEAT.skip] = state.skip[seat]
        else:
            observation[at + SEAT.place] = state.place[seat] / rules.players


@inlined
def observe_cards(state: Record, rules: Record, seat: int, observation: Array) -> int:
    """Return the set of cards that the seat holds."""
    unseen, held = local_array(MAX_KINDS, np.int32), 0
    for card in range(MAX_KINDS):
        unseen[card] = cards_unseen(state, rules, seat, card)
    for first in range(0, rules.kinds, LANES):
        hand = load(state.hand[seat], first)
        held |= union(where(hand > 0, lanes(BIT_OF_LANE), 0)) << first
        columns = CardColumns(
            held=hand,
            unseen=load(unseen, first) * 0.5,
            to_counter=lane_numbers() * 0,
            breadth=load(rules.breadth, first),
        )
        write_rows(observation, FIRST_CARD + first * CARD_SIZE, CARD_SIZE, min(rules.kinds - first, LANES), 0, columns)
    return held


@inlined
def observe_open_hands(state: Record, rules: Record, viewer: int, observation: Array) -> None:
    for places in range(1, rules.players):
        seat = seat_after(viewer, places, rules.players)
        for card in range(rules.kinds):
            observation[FIRST_CARD + card * CARD_SIZE + CARD.open_1 + places - 1] = state.hand[seat, card] * 0.5


@compiled
def observe_counters(state: Record, rules: Record, seat: int, held: int, observation: Array) -> None:
    cost = forecast.cost_of_passing(state, rules, seat)
    observation[GAME.passing_costs] = positive_part(cost)
    observation[GAME.passing_gains] = positive_part(-cost)
    if state.phase == COUNTER:
        unanswered = forecast.chance_unanswered(state, rules, seat, state.weapon, seat)
        observation[GAME.later_target_can_counter] = 1.0 - unanswered
    cards = held & fitting_cards(state, rules)
    while cards:
        observation[FIRST_CARD + lowest(cards) * CARD_SIZE + CARD.gain] = positive_part(cost)
        cards = without_lowest(cards)


@compiled
def observe_attacks(state: Record, rules: Record, seat: int, held: int, observation: Array) -> None:
    cards = held & fitting_cards(state, rules)
    while cards:
        weapon = lowest(cards)
        row = observation[FIRST_CARD + weapon * CARD_SIZE :]
        row[CARD.gain] = positive_part(forecast.harm_to_targets(state, rules, weapon, seat))
        row[CARD.unanswered] = forecast.chance_unanswered(state, rules, seat, weapon, seat)
        cards = without_lowest(cards)
