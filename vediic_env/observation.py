"""What a seat sees, as numbers. `features.py` names them.

Counts are scaled so that ordinary values lie between 0 and about 2.
"""

from gamecore.bits import count_of, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, inlined
from gamecore.contract import DIE_FACES
from gamecore.driver import seat_after
from gamecore.features import flag
from vediic_env.data import HOUSES, MAX_SPOTS
from vediic_env.features import (
    COLOR,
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
)
from vediic_env.forecast import next_house, served_in, turns_retrograde
from vediic_env.rules.basics import colors_held, is_retrograde, opposing_spots, spots_of, starter_of
from vediic_env.rules.hidden import cards_seen, cards_unseen
from vediic_env.rules.moves import gray_reach, green_reach
from vediic_env.state import ANSWER, COLORS, DONATION_SIZE, NONE, PAWNS, PENALTY, PURPLE, REWARD_CHOICE, TURN


@compiled
def observe(state: Record, rules: Record, seat: int, observation: Array) -> None:
    starter = starter_of(rules, state.round_number)
    observe_game(state, rules, seat, starter, observation)
    observe_options(rules, observation)
    if state.justice != NONE:
        observe_justice(state, rules, observation)
    paying_next = 0
    for color in range(COLORS):
        observe_color(state, rules, seat, color, observation)
        if color < rules.colors:
            observe_planet(state, rules, seat, color, observation)
            paying_next |= served_in(state, rules, color, 1)
    observe_sets(observation)
    observe_own_pawns(state, rules, seat, observation)
    for places in range(rules.players):
        observe_seat(state, rules, seat, places, starter, paying_next, observation)


@inlined
def first_of_spot(spot: int) -> int:
    # The mask changes nothing, but shows the compiler that no index is negative and counts from the end.
    return FIRST_SPOT + (spot & (MAX_SPOTS - 1)) * SPOT_SIZE


@inlined
def add_to_spots(observation: Array, spots: int, feature: int, amount: float) -> None:
    while spots:
        observation[first_of_spot(lowest(spots)) + feature] += amount
        spots = without_lowest(spots)


@inlined
def observe_game(state: Record, rules: Record, seat: int, starter: int, row: Array) -> None:
    players = rules.players
    next_starter = seat_after(starter, rules.rotate_starter and state.round_number > 0, players)
    row[state.phase] = 1
    row[GAME.to_act] = flag(state.actor == seat)
    row[GAME.first_action] = flag(state.first_action)
    row[GAME.moved] = flag(state.moved)
    row[GAME.due] = state.due * 0.5
    row[GAME.donations_left] = min(rules.donations_per_sequence - state.donations, 4)
    row[GAME.exchanges_left] = min(rules.exchanges_per_turn - state.exchanges, 4) * 0.25
    row[GAME.offers_left] = min(rules.offers_per_turn - state.offers, 4) * 0.5
    row[GAME.round] = min(state.round_number, 32) * 0.0625
    row[GAME.rounds_used] = state.round_number / rules.max_rounds
    row[GAME.seats_after] = seat_after(starter, players - 1 - seat, players) * 0.25
    row[GAME.seats_before_next_round] = seat_after(seat, players - next_starter, players) * 0.25
    row[GAME.supply] = min(state.supply, 16) * 0.0625


@inlined
def observe_options(rules: Record, row: Array) -> None:
    row[GAME.players] = rules.players * 0.25
    row[GAME.orange] = rules.colors == COLORS
    row[GAME.retrograde] = rules.retrograde
    row[GAME.ascension] = rules.ascension
    row[GAME.win_cards] = rules.win_cards * 0.25
    row[GAME.cards_per_color] = rules.cards_per_color * 0.03125
    row[GAME.starting_cards] = rules.starting_cards * 0.125
    row[GAME.move_range] = rules.move_range * 0.125
    row[GAME.green_range] = rules.green_range * 0.125
    row[GAME.favoritism] = rules.favoritism * 0.125
    row[GAME.exchange_cost] = rules.exchange_cost * 0.125
    row[GAME.rotate_starter] = rules.rotate_starter * 0.25
    row[GAME.gray_from_gray] = rules.gray_from_gray * 0.25
    row[GAME.open_hands] = rules.open_hands * 0.25


@inlined
def observe_justice(state: Record, rules: Record, observation: Array) -> None:
    host = state.justice
    observation[GAME.justice_retrograde] = flag(is_retrograde(state, rules, host))
    observation[GAME.justice_retrograde_next] = flag(turns_retrograde(state, rules, host))
    add_to_spots(observation, served_in(state, rules, host, 0), SPOT.justice_now, 1.0)
    add_to_spots(observation, served_in(state, rules, host, 1), SPOT.justice_next, 1.0)
    add_to_spots(observation, served_in(state, rules, host, 2), SPOT.justice_in_two, 1.0)
    if is_retrograde(state, rules, host):
        add_to_spots(observation, rules.served_after_throw[host], SPOT.justice_next, 1 / DIE_FACES)


@inlined
def observe_own_pawns(state: Record, rules: Record, seat: int, observation: Array) -> None:
    justice_now = served_in(state, rules, state.justice, 0)
    justice_next = served_in(state, rules, state.justice, 1)
    by_foot = by_green = by_gray = 0
    for pawn in range(PAWNS):
        spot = state.pawn[seat, pawn]
        if spot != NONE:
            at = FIRST_PAWN + pawn * PAWN_SIZE
            observation[at + PAWN.on_board] = 1
            observation[at + PAWN.moving] = flag(seat == state.turn and pawn == state.moving_pawn)
            under = first_of_spot(spot)
            observation[under + SPOT.pawn_0 + pawn] = 1
            observation[at + PAWN.justice_now] = observation[under + SPOT.justice_now]
            observation[at + PAWN.justice_next] = observation[under + SPOT.justice_next]
            observation[at + PAWN.purple_now] = observation[under + SPOT.purple_now]
            observation[at + PAWN.pays_next] = observation[under + SPOT.pays_next]
            observation[at + PAWN.lacking_next] = observation[under + SPOT.lacking_next]
            observation[at + PAWN.purple_next] = observation[under + SPOT.purple_next]
            observation[at + PAWN.penalty_next] = observation[under + SPOT.penalty_next]
            observation[at + PAWN.pays_in_two] = observation[under + SPOT.pays_in_two]
            by_foot |= rules.in_move_range[spot]
            by_green |= green_reach(rules, spot)
            by_gray |= gray_reach(rules, spot)
    held = colors_held(state, seat)
    lacking_now = lacking_next = 0
    for color in range(rules.colors):
        lacking_now |= served_in(state, rules, color, 0) * (not has(held, color))
        lacking_next |= served_in(state, rules, color, 1) * (not has(held, color))
    occupied = opposing_spots(state, rules, seat)
    purple_now = served_in(state, rules, PURPLE, 0)
    own_next = rules.activated[state.color[seat], next_house(state, rules, state.color[seat])]
    for kind, reach in enumerate((by_foot, by_green, by_gray)):
        at, free = FIRST_REACH + kind * REACH_SIZE, reach & ~occupied
        observation[at + REACH.justice_now] = flag(free & justice_now != 0)
        observation[at + REACH.justice_now_occupied] = flag(reach & occupied & justice_now != 0)
        observation[at + REACH.justice_next] = flag(free & justice_next != 0)
        observation[at + REACH.purple_now] = flag(free & purple_now != 0)
        observation[at + REACH.own_planet_next] = flag(free & own_next != 0)
        observation[at + REACH.lacking_now] = flag(free & lacking_now != 0)
        observation[at + REACH.lacking_next] = flag(free & lacking_next != 0)


@inlined
def observe_color(state: Record, rules: Record, seat: int, color: int, observation: Array) -> None:
    at = FIRST_COLOR + color * COLOR_SIZE
    observation[at + COLOR.held] = state.hand[seat, color] * 0.5
    observation[at + COLOR.holds_any] = flag(state.hand[seat, color] > 0)
    observation[at + COLOR.own] = flag(color == state.color[seat])
    observation[at + COLOR.justice] = flag(color == state.justice)
    observation[at + COLOR.bank] = state.bank[color] * 0.0625
    observation[at + COLOR.charity] = state.charity[color] * 0.5
    observation[at + COLOR.unseen] = cards_unseen(state, rules, seat, color) * 0.25
    observation[at + COLOR.house] = state.house[color] * (1 / HOUSES)
    observation[at + COLOR.retrograde] = flag(is_retrograde(state, rules, color))
    observation[at + COLOR.retrograde_next] = flag(turns_retrograde(state, rules, color))
    observation[at + COLOR.given] = state.given[color]
    observation[at + COLOR.wanted] = state.wanted[color]
    observation[at + COLOR.paid] = flag(has(state.paid, color))
    observation[at + COLOR.planet_at_hand] = flag(color == state.planet)
    observation[at + COLOR.last_one] = flag(state.hand[seat, color] == 1)


@inlined
def observe_planet(state: Record, rules: Record, seat: int, color: int, observation: Array) -> None:
    """Describe what the planet of a colour in play does for this seat, now and in the next two rounds."""
    at = FIRST_COLOR + color * COLOR_SIZE
    own, lacking = color == state.color[seat], state.hand[seat, color] == 0
    now = served_in(state, rules, color, 0)
    following = rules.activated[color, next_house(state, rules, color)]
    coming = spots_of(state, seat) & (following if own else served_in(state, rules, color, 1)) != 0
    observation[at + COLOR.trades_now] = flag(spots_of(state, seat) & now != 0)
    observation[at + COLOR.coming] = flag(coming)
    observation[at + COLOR.still_lacking] = flag(lacking & (not coming))
    cards = (rules.favoritism if own else 1) * 0.5
    while now:
        at, now = first_of_spot(lowest(now)), without_lowest(now)
        observation[at + SPOT.trades_now] += 0.5
        observation[at + SPOT.lacking_now] += flag(lacking)
        observation[at + SPOT.own_planet_now] += flag(own)
        observation[at + SPOT.purple_now] += flag(color == PURPLE)
    add_to_spots(observation, served_in(state, rules, color, 2), SPOT.pays_in_two, cards)
    if is_retrograde(state, rules, color):
        add_to_spots(observation, rules.served_after_throw[color], SPOT.pays_next, cards / DIE_FACES)
    elif turns_retrograde(state, rules, color) and not own:
        add_to_spots(observation, following, SPOT.penalty_next, 1.0)
    else:
        while following:
            at, following = first_of_spot(lowest(following)), without_lowest(following)
            observation[at + SPOT.pays_next] += cards
            observation[at + SPOT.lacking_next] += flag(lacking)
            observation[at + SPOT.purple_next] += flag(color == PURPLE)


@inlined
def observe_sets(observation: Array) -> None:
    """Count the colours in hand, and those after the next rewards if the pawns stay."""
    now = after_rewards = 0
    for color in range(COLORS):
        at = FIRST_COLOR + color * COLOR_SIZE
        now += observation[at + COLOR.holds_any] > 0
        after_rewards += observation[at + COLOR.holds_any] + observation[at + COLOR.coming] > 0
    observation[GAME.colors] = now * 0.25
    observation[GAME.has_pair] = flag(now >= DONATION_SIZE - 1)
    observation[GAME.has_set] = flag(now >= DONATION_SIZE)
    observation[GAME.colors_next] = after_rewards * 0.25
    observation[GAME.has_pair_next] = flag(after_rewards >= DONATION_SIZE - 1)
    observation[GAME.has_set_next] = flag(after_rewards >= DONATION_SIZE)


@inlined
def observe_seat(
    state: Record, rules: Record, viewer: int, places: int, starter: int, paying_next: int, observation: Array
) -> None:
    seat, at = seat_after(viewer, places, rules.players), FIRST_SEAT + places * SEAT_SIZE
    spots, near, pawns = spots_of(state, seat), 0, 0
    for pawn in range(PAWNS):
        spot = state.pawn[seat, pawn]
        if spot != NONE:
            near |= rules.in_move_range[spot]
            pawns += 1
            if seat != viewer:
                at_spot = first_of_spot(spot)
                observation[at_spot + SPOT.opponents] += 1
                observation[at_spot + SPOT.opponents_enlightenment] += state.enlightenment[seat] * 0.5
    ascended, size = pawns < PAWNS and state.round_number > 0, state.hand_size[seat]
    if rules.ascension:
        one_short = ascended and state.enlightenment[seat] > 0
    else:
        one_short = state.enlightenment[seat] + 1 == rules.win_cards
    observation[at + SEAT.present] = 1
    observation[at + SEAT.turn] = flag(seat == state.turn)
    observation[at + SEAT.target] = flag(seat == state.target)
    observation[at + SEAT.at_destination] = flag(state.destination != NONE and has(spots, state.destination))
    observation[at + SEAT.hand_size] = size * 0.25
    observation[at + SEAT.enlightenment] = state.enlightenment[seat] * 0.5
    observation[at + SEAT.one_short] = flag(one_short)
    observation[at + SEAT.ascended] = flag(ascended)
    observation[at + SEAT.skip] = state.skip[seat]
    if state.color[seat] != NONE:
        observation[at + SEAT.color_yellow + state.color[seat]] = 1

    # Justice and Saturn as they will stand when this seat next has a turn.
    from_starter, in_turn = rules.players - starter, (state.phase >= TURN) & (state.phase <= ANSWER)
    moves_this_round = in_turn & (
        seat_after(seat, from_starter, rules.players) >= seat_after(state.turn, from_starter, rules.players)
    )
    rounds = 1 - (moves_this_round | (state.phase == PENALTY) | (state.phase == REWARD_CHOICE))
    justice, near, paid = served_in(state, rules, state.justice, rounds), near | spots, count_of(spots & paying_next)
    may_donate = (near & justice != 0) & (size + rounds * paid >= DONATION_SIZE - 1)  # charity may give the third
    observation[at + SEAT.moves_this_round] = flag(moves_this_round)
    observation[at + SEAT.on_justice] = flag(spots & justice != 0)
    observation[at + SEAT.near_justice] = flag(near & justice != 0)
    observation[at + SEAT.near_purple] = flag(near & served_in(state, rules, PURPLE, rounds) != 0)
    observation[at + SEAT.near_justice_next] = flag(near & served_in(state, rules, state.justice, 1) != 0)
    observation[at + SEAT.paid_next] = paid * 0.5
    observation[at + SEAT.has_cards] = flag(size > 0)
    observation[at + SEAT.has_three_cards] = flag(size >= DONATION_SIZE)
    observation[at + SEAT.may_donate] = flag(may_donate)
    observation[at + SEAT.may_win] = flag(may_donate & one_short)
    observation[GAME.victims] += flag((size > 0) & (seat != viewer)) * 0.5
    observe_counted_cards(state, rules, viewer, seat, at, observation)


@inlined
def observe_counted_cards(state: Record, rules: Record, viewer: int, seat: int, at: int, observation: Array) -> None:
    """Of its own hand the viewer learns here what the others have counted."""
    colors = lacking = 0
    for color in range(COLORS):
        cards = cards_seen(state, rules, NONE, seat, color)
        observation[at + SEAT.known_yellow + color] = cards * 0.5
        colors += cards > 0
        lacking += cards * (state.hand[viewer, color] == 0)
    one_card = 1 / max(state.hand_size[seat], 1)
    observation[at + SEAT.known_colors] = colors * 0.5
    observation[at + SEAT.lacking_share] = lacking * one_card
    observation[at + SEAT.purple_share] = cards_seen(state, rules, NONE, seat, PURPLE) * one_card
