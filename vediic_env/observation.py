"""What a seat sees, as numbers. `features.py` names them.

Counts are scaled so that ordinary values lie between 0 and about 2. The colours are worked out all
at once, in lanes, and so are the seats.
"""

import numpy as np

from gamecore.bits import bit
from gamecore.compiler import Array, Record, compiled, inlined
from gamecore.compiling.lanes import Lanes, lane, lane_numbers, lanes, lanes_of, store, total, union, where, write_rows
from gamecore.driver import seat_after
from gamecore.features import flag, make_room
from vediic_env.added_features import observe_added
from vediic_env.data import HOUSES, MAX_SPOTS
from vediic_env.features import (
    COLOR_SIZE,
    FIRST_COLOR,
    FIRST_PAWN,
    FIRST_REACH,
    FIRST_SEAT,
    FIRST_SPOT,
    GAME,
    PAWN,
    PAWN_SIZE,
    REACH,
    REACH_SIZE,
    SEAT,
    SEAT_SIZE,
    SPOT,
    SPOT_SIZE,
    ColorColumns,
    ReachTargets,
    SeatColumns,
)
from vediic_env.forecast import next_house, served_in
from vediic_env.marks import observe_marks, write_marks
from vediic_env.rules.basics import starter_of
from vediic_env.rules.dealings import donations_left
from vediic_env.rules.moves import gray_reach, green_reach
from vediic_env.state import (
    ANSWER,
    COLORS,
    NEXT_TURN,
    NO_HOUSE,
    NONE,
    OBSERVED_OPTIONS,
    OVER,
    PAWNS,
    PENALTY,
    PURPLE,
    REWARD_CHOICE,
    TURN,
)


def write_tables(rules: Record) -> None:
    """Work out the parts of the observation that no state changes."""
    write_marks(rules)
    row = np.zeros(len(GAME))
    row[GAME.players] = rules.players * 0.25
    row[GAME.orange] = rules.colors == COLORS
    row[GAME.retrograde] = rules.retrograde
    row[GAME.ascension] = rules.ascension
    row[GAME.win_cards] = rules.win_cards * 0.25
    row[GAME.cards_per_color] = rules.cards_per_color[: rules.colors].mean() * 0.03125
    row[GAME.starting_cards] = rules.starting_cards[: rules.players].mean() * 0.125
    row[GAME.move_range] = rules.move_range * 0.125
    row[GAME.green_range] = rules.green_range * 0.125
    row[GAME.favoritism] = rules.favoritism * 0.125
    row[GAME.exchange_cost] = rules.exchange_cost * 0.125
    row[GAME.rotate_starter] = rules.rotate_starter * 0.25
    row[GAME.gray_from_gray] = rules.gray_from_gray * 0.25
    row[GAME.open_hands] = rules.open_hands * 0.25
    rules.option_features[:] = row[GAME.players :]


@compiled
def observe(state: Record, rules: Record, seat: int, observation: Array) -> None:
    starter = starter_of(rules, state.round_number)
    now, following = served_by_each(state, rules, 0), served_by_each(state, rules, 1)
    own_next = rules.activated[state.color[seat], next_house(state, rules, state.color[seat])]  # retrograde or not
    spots, near, on_board = locate_pawns(state, rules)
    own_spots, occupied = lane(spots, seat), union(where(lane_numbers() != seat, spots, 0))
    observe_game(state, rules, seat, starter, observation)
    observe_colors(state, rules, seat, now & own_spots, following & own_spots, own_next & own_spots, observation)
    observe_reach(state, rules, seat, now, following, own_next, occupied, observation)
    observe_seats(state, rules, seat, starter, spots, near, on_board, union(following), observation)
    observe_marks(state, rules, seat, observation)
    observe_opponents(state, rules, seat, observation)
    observe_own_pawns(state, seat, observation)
    if rules.added_features:
        make_room(observation, FIRST_SPOT, rules.spots * SPOT_SIZE, rules.added_features)
        observe_added(state, rules, seat, observation[FIRST_SPOT:])


@inlined
def served_by_each(state: Record, rules: Record, rounds: int) -> Lanes:
    """As `served_in`, for every planet in play."""
    served = lanes_of((0,))
    for planet in range(COLORS):
        served = where(lane_numbers() == planet, rules.served[rounds, planet, np.uint8(state.house[planet])], served)
    return where(lane_numbers() < rules.colors, served, 0)


@inlined
def retrograde_planets(state: Record, rules: Record) -> tuple[Lanes, Lanes]:
    """Flag the planets that are retrograde, and those that their next move makes so."""
    house, retrograde_house = lanes(state.house), lanes(rules.retrograde_house)
    placed, later = rules.retrograde & (house != NO_HOUSE), house + rules.planet_step
    return placed & (house == retrograde_house), placed & (
        where(later > HOUSES, later - HOUSES, later) == retrograde_house
    )


@inlined
def unseen_by_color(state: Record, rules: Record, viewer: int) -> Lanes:
    """As `hidden.cards_unseen`, for every colour."""
    cards = lanes(rules.cards_per_color) - lanes(state.bank) - lanes(state.charity)
    cards = cards - (lanes(state.hand[viewer]) - lanes(state.known[viewer]))
    for seat in range(rules.players):
        cards = cards - lanes(state.known[seat])
    return where((lane_numbers() < rules.colors) & (not rules.open_hands), cards, 0)


@inlined
def locate_pawns(state: Record, rules: Record) -> tuple[Lanes, Lanes, Lanes]:
    """By seat: the spots of its pawns, those and the spots within a plain move, and the number of pawns."""
    spots = near = lanes_of((0,))
    on_board = lane_numbers() * 0
    for seat in range(rules.players):
        for pawn in range(PAWNS):
            if state.pawn[seat, pawn] != NONE:
                spot, its_lane = np.uint8(state.pawn[seat, pawn]), lane_numbers() == seat
                spots = where(its_lane, spots | bit(spot), spots)  # type: ignore[arg-type]
                near = where(its_lane, near | rules.in_move_range[spot], near)
                on_board = on_board + its_lane
    return spots, near | spots, on_board


@inlined
def observe_game(state: Record, rules: Record, seat: int, starter: int, row: Array) -> None:
    players = rules.players
    next_starter = seat_after(starter, rules.rotate_starter and state.round_number > 0, players)
    if state.phase <= OVER:  # the later ones are among the added features
        row[state.phase] = 1
    row[GAME.to_act] = flag(state.actor == seat)
    row[GAME.first_action] = flag(state.first_action)
    row[GAME.moved] = flag(state.moved)
    row[GAME.due] = min(state.due, 64) * 0.5
    row[GAME.donations_left] = min(donations_left(state, rules), 4)
    row[GAME.exchanges_left] = min(rules.exchanges_per_turn - state.exchanges, 4) * 0.25
    row[GAME.offers_left] = min(rules.offers_per_turn - state.offers, 4) * 0.5
    row[GAME.round] = min(state.round_number, 32) * 0.0625
    row[GAME.rounds_used] = state.round_number / rules.max_rounds
    row[GAME.seats_after] = seat_after(starter, players - 1 - seat, players) * 0.25
    row[GAME.seats_before_next_round] = seat_after(seat, players - next_starter, players) * 0.25
    row[GAME.supply] = min(state.supply, 16) * 0.0625
    for option in range(OBSERVED_OPTIONS):
        row[GAME.players + option] = rules.option_features[option]


@inlined
def observe_colors(
    state: Record, rules: Record, seat: int, trades: Lanes, rewards: Lanes, own_reward: int, observation: Array
) -> None:
    """The sets are the spots under the seat's pawns where each planet trades now, and pays next round."""
    color, hand = lane_numbers(), lanes(state.hand[seat])
    own, host = color == state.color[seat], color == state.justice
    coming = where(own, own_reward, rewards) != 0
    retrograde, retrograde_next = retrograde_planets(state, rules)
    columns = ColorColumns(
        held=hand * 0.5,
        holds_any=hand > 0,
        own=own,
        justice=host,
        bank=lanes(state.bank) * 0.0625,
        charity=lanes(state.charity) * 0.5,
        unseen=unseen_by_color(state, rules, seat) * 0.25,
        house=lanes(state.house) / HOUSES,
        retrograde=retrograde,
        retrograde_next=retrograde_next,
        given=lanes(state.given),
        wanted=lanes(state.wanted),
        paid=state.paid >> color & 1,
        planet_at_hand=color == state.planet,
        last_one=hand == 1,
        trades_now=trades != 0,
        coming=coming,
        still_lacking=(hand == 0) & ~coming & (color < rules.colors),
    )
    write_rows(observation, FIRST_COLOR, COLOR_SIZE, COLORS, 0, columns)
    observation[GAME.justice_retrograde] = total(host & retrograde)
    observation[GAME.justice_retrograde_next] = total(host & retrograde_next)
    observe_sets(rules, total(hand > 0), total((hand > 0) | coming), observation)


@inlined
def observe_sets(rules: Record, now: int, after_rewards: int, observation: Array) -> None:
    """The counts are of the colours in hand, and of those after the next rewards if the pawns stay."""
    observation[GAME.colors] = now * 0.25
    observation[GAME.has_pair] = flag(now >= rules.donation_size - 1)
    observation[GAME.has_set] = flag(now >= rules.donation_size)
    observation[GAME.colors_next] = after_rewards * 0.25
    observation[GAME.has_pair_next] = flag(after_rewards >= rules.donation_size - 1)
    observation[GAME.has_set_next] = flag(after_rewards >= rules.donation_size)


@inlined
def observe_reach(
    state: Record, rules: Record, seat: int, now: Lanes, following: Lanes, own_next: int, occupied: int,
    observation: Array,
) -> None:  # fmt: skip
    by_foot = by_green = by_gray = 0
    for pawn in range(PAWNS):
        spot = state.pawn[seat, pawn]
        if spot != NONE:
            by_foot |= rules.in_move_range[spot]
            by_green |= green_reach(rules, spot)
            by_gray |= gray_reach(rules, spot)
    lacking, justice_now = lanes(state.hand[seat]) == 0, served_in(state, rules, state.justice, 0)
    named = ReachTargets(
        justice_now=justice_now,
        justice_now_occupied=justice_now,
        justice_next=served_in(state, rules, state.justice, 1),
        purple_now=served_in(state, rules, PURPLE, 0),
        own_planet_next=own_next,
        lacking_now=union(where(lacking, now, 0)),
        lacking_next=union(where(lacking, following, 0)),
    )
    targets = lanes_of(named)
    targets = where(lane_numbers() == REACH.justice_now_occupied, targets & occupied, targets & ~occupied)
    store(observation, FIRST_REACH, targets & by_foot != 0, REACH_SIZE)
    store(observation, FIRST_REACH + REACH_SIZE, targets & by_green != 0, REACH_SIZE)
    store(observation, FIRST_REACH + 2 * REACH_SIZE, targets & by_gray != 0, REACH_SIZE)


@inlined
def observe_seats(
    state: Record, rules: Record, viewer: int, starter: int, spots: Lanes, near: Lanes, on_board: Lanes,
    paying_next: int, observation: Array,
) -> None:  # fmt: skip
    seat, size, enlightenment = lane_numbers(), lanes(state.hand_size), lanes(state.enlightenment)
    ascended = (on_board < PAWNS) & (state.round_number > 0)
    one_short = ascended & (enlightenment > 0) if rules.ascension else enlightenment + 1 == rules.win_cards
    paying = spots & paying_next
    paid = where(paying != 0, 1, 0) + (paying & (paying - 1) != 0)  # one spot, or both
    known_colors, known_lacking, known_purple = observe_counted_cards(state, rules, viewer, observation)

    # Justice and Saturn as they will stand when each seat next has a turn.
    place = where(seat >= starter, seat - starter, seat - starter + rules.players)
    in_turn = (state.phase >= TURN) & (state.phase <= ANSWER) | (state.phase > OVER) & (state.phase < NEXT_TURN)
    moves_this_round = in_turn & (place >= seat_after(state.turn, rules.players - starter, rules.players))
    as_now = moves_this_round | (state.phase == PENALTY) | (state.phase == REWARD_CHOICE)
    justice_now, justice_next = served_in(state, rules, state.justice, 0), served_in(state, rules, state.justice, 1)
    purple_now, purple_next = served_in(state, rules, PURPLE, 0), served_in(state, rules, PURPLE, 1)
    near_justice = where(as_now, near & justice_now, near & justice_next) != 0
    may_donate = near_justice & (
        where(as_now, size, size + paid) >= rules.donation_size - 1
    )  # charity may give the third
    destination, at_least_one = 0 if state.destination == NONE else bit(state.destination), where(size > 0, size, 1)
    columns = SeatColumns(
        present=seat < rules.players,
        turn=seat == state.turn,
        target=seat == state.target,
        at_destination=spots & destination != 0,
        hand_size=size * 0.25,
        enlightenment=enlightenment * 0.5,
        one_short=one_short,
        ascended=ascended,
        skip=lanes(state.skip),
        moves_this_round=moves_this_round,
        on_justice=where(as_now, spots & justice_now, spots & justice_next) != 0,
        near_justice=near_justice,
        near_purple=where(as_now, near & purple_now, near & purple_next) != 0,
        near_justice_next=near & justice_next != 0,
        paid_next=paid * 0.5,
        has_cards=size > 0,
        has_three_cards=size >= rules.donation_size,
        may_donate=may_donate,
        may_win=may_donate & one_short,
        known_colors=known_colors * 0.5,
        lacking_share=known_lacking / at_least_one,
        purple_share=known_purple / at_least_one,
    )
    write_rows(observation, FIRST_SEAT, SEAT_SIZE, rules.players, viewer, columns)
    observation[GAME.victims] = total((size > 0) & (seat != viewer)) * 0.5


@inlined
def observe_counted_cards(state: Record, rules: Record, viewer: int, observation: Array) -> tuple[Lanes, Lanes, Lanes]:
    """Write each seat's colour and counted cards: of its own hand the viewer learns here what the others know.

    Give by seat how many colours these are, how many cards of colours that the viewer lacks, and how many purple.
    """
    counted = state.hand if rules.open_hands else state.known
    viewer_lacks = lanes(state.hand[viewer]) == 0
    colors = lacking = purple = lane_numbers() * 0
    for seat in range(rules.players):
        at = FIRST_SEAT + seat_after(seat, rules.players - viewer, rules.players) * SEAT_SIZE
        cards, its_lane = lanes(counted[seat]), lane_numbers() == seat
        store(observation, at + SEAT.color_yellow, lane_numbers() == state.color[seat], COLORS)
        store(observation, at + SEAT.known_yellow, cards * 0.5, COLORS)
        colors = where(its_lane, total(cards > 0), colors)
        lacking = where(its_lane, total(where(viewer_lacks, cards, 0)), lacking)
        purple = where(its_lane, counted[seat, PURPLE], purple)
    return colors, lacking, purple


@inlined
def first_of_spot(spot: int) -> int:
    # The mask changes nothing, but shows the compiler that no index is negative and counts from the end.
    return FIRST_SPOT + (spot & (MAX_SPOTS - 1)) * SPOT_SIZE


@inlined
def observe_opponents(state: Record, rules: Record, viewer: int, observation: Array) -> None:
    for places in range(1, rules.players):
        seat = np.uint8(seat_after(viewer, places, rules.players))
        for pawn in range(PAWNS):
            if state.pawn[seat, pawn] != NONE:
                at = first_of_spot(state.pawn[seat, pawn])
                observation[at + SPOT.opponents] += np.float32(1)
                observation[at + SPOT.opponents_enlightenment] += np.float32(state.enlightenment[seat] * 0.5)


@inlined
def observe_own_pawns(state: Record, seat: int, observation: Array) -> None:
    """A pawn's features repeat those of its spot."""
    for pawn in range(PAWNS):
        if state.pawn[seat, pawn] != NONE:
            at, under = FIRST_PAWN + pawn * PAWN_SIZE, first_of_spot(state.pawn[seat, pawn])
            observation[under + SPOT.pawn_0 + pawn] = 1
            observation[at + PAWN.on_board] = 1
            observation[at + PAWN.moving] = flag((seat == state.turn) & (pawn == state.moving_pawn))
            observation[at + PAWN.justice_now] = observation[under + SPOT.justice_now]
            observation[at + PAWN.justice_next] = observation[under + SPOT.justice_next]
            observation[at + PAWN.purple_now] = observation[under + SPOT.purple_now]
            observation[at + PAWN.pays_next] = observation[under + SPOT.pays_next]
            observation[at + PAWN.lacking_next] = observation[under + SPOT.lacking_next]
            observation[at + PAWN.purple_next] = observation[under + SPOT.purple_next]
            observation[at + PAWN.penalty_next] = observation[under + SPOT.penalty_next]
            observation[at + PAWN.pays_in_two] = observation[under + SPOT.pays_in_two]
