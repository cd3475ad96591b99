"""The two records that the compiled rules work on, and the numbers that they use as names."""

import numpy as np

from gamecore.bits import set_of
from gamecore.compiler import Array, Record, record
from gamecore.contract import DIE_FACES, DIE_NAMES, MAX_ACTIONS
from gamecore.house import calls
from vediic_env.data import COLOR_NAMES, HOUSES, MAX_SPOTS
from vediic_env.options import CHARITY_NAMES, Options

COLORS = len(COLOR_NAMES)
YELLOW, PURPLE, BLUE, GREEN, RED, GRAY, ORANGE = range(COLORS)
SEATS = 7
PAWNS = 2
NONE = -1  # no seat, colour or spot
NO_HOUSE = 0

BOX_ENLIGHTENMENT = 13
ASCENSION_COST = 2
MOST_ENLIGHTENMENT = 4  # with ascension
LONGEST_OFFER_SIDE = 3
FORECAST_ROUNDS = 3  # now, next round and the one after
UNLIMITED = 30_000
MARK_KINDS, MARK_ROLES, MARK_FEATURES = 48, 8, 16  # see `marks.py`
OBSERVED_OPTIONS = 14

OPEN, AFTER_TURN, NO_CHARITY = range(len(CHARITY_NAMES))

# Phases: what the game waits for. Those after "over" need an option or a house rule, up to
# "next_turn": from there on the game goes on by itself.
PHASE_NAMES = (
    "color_draw", "color_pick", "justice_draw", "starting_card", "pawn_placement", "planet_placement",
    "turn", "green_move", "gray_move", "arrival", "victim", "steal", "donation", "exchange", "offer",
    "answer", "planet_throw", "reward_choice", "penalty", "over", "hand_limit", "question", "house_throw",
    "next_turn", "next_planet", "next_reward", "house_rule",
)  # fmt: skip
(
    COLOR_DRAW, COLOR_PICK, JUSTICE_DRAW, STARTING_CARD, PAWN_PLACEMENT, PLANET_PLACEMENT,
    TURN, GREEN_MOVE, GRAY_MOVE, ARRIVAL, VICTIM, STEAL, DONATION, EXCHANGE, OFFER,
    ANSWER, PLANET_THROW, REWARD_CHOICE, PENALTY, OVER, HAND_LIMIT, QUESTION, HOUSE_THROW,
    NEXT_TURN, NEXT_PLANET, NEXT_REWARD, HOUSE_RULE,
) = range(len(PHASE_NAMES))  # fmt: skip

# An action is a verb and a detail, such as a colour. Its number is `rules.first_action[verb] + detail`.
VERBS = 16
(
    COLOR, TAKE, PLAY, PAY, TRADE, GIVE, WANT, MOVE, SEAT, ASCEND, DONATE, ACCEPT, DECLINE, PASS, END, OF_HOUSE_RULE,
) = range(VERBS)  # fmt: skip
MOST_ACTIONS = 7 * COLORS + PAWNS * MAX_SPOTS + (SEATS - 1) + PAWNS + 5  # of the book's

ENLIGHTENMENT = COLORS  # as a card that is stolen
OUTCOME_NAMES = (
    *DIE_NAMES,
    *(f"color {color}" for color in COLOR_NAMES),
    *(f"justice {color}" for color in COLOR_NAMES),
    *(f"steal {card}" for card in (*COLOR_NAMES, "enlightenment")),
)
DRAWN_COLOR, DRAWN_HOST, STOLEN_CARD = (DIE_FACES + COLORS * block for block in range(3))

REMEMBERED_STEALS = 16

STATE = record(
    round_number=np.int32,
    actor=np.int16,
    phase=np.int16,
    turn=np.int16,  # the seat whose turn it is, even while another answers
    winner=np.int16,
    # The table.
    justice=np.int16,
    supply=np.int16,
    house=(np.int16, COLORS),
    bank=(np.int16, COLORS),
    charity=(np.int16, COLORS),
    # The seats.
    color=(np.int16, SEATS),
    pawn=(np.int16, (SEATS, PAWNS)),
    hand=(np.int16, (SEATS, COLORS)),
    known=(np.int16, (SEATS, COLORS)),  # the fewest that everyone knows the seat to hold
    hand_size=(np.int16, SEATS),
    enlightenment=(np.int16, SEATS),
    skip=(np.int8, SEATS),  # Numba has no tables of flags in records
    # The turn and the sequence in progress.
    first_action=np.bool_,
    moved=np.bool_,
    donations=np.int16,
    exchanges=np.int16,
    offers=np.int16,
    # The action in progress.
    planet=np.int16,  # that trades, moves, pays or penalises
    due=np.int16,  # cards to pay, victims to name, or dice to throw
    paid=np.int16,  # the set of colours donated so far
    moving_pawn=np.int16,
    destination=np.int16,
    target=np.int16,  # of a steal or an offer
    given=(np.int16, COLORS),
    wanted=(np.int16, COLORS),
    rewarded_pawns=np.int16,  # how many pawns `planet` has dealt with, in the round's order
    # Counts that are kept only under the option that needs them.
    turn_donations=np.int8,
    plays=(np.int8, COLORS),  # in this turn
    protections=(np.int8, SEATS),  # orange cards played in this round's rewards
    held_back=(np.int8, COLORS),  # the part of the charity pile that was donated in this turn
    robbed=np.int8,  # the set of this purple card's victims before `target`
    played=np.int8,  # the set of colours whose deed a house rule is yet to hear of
    **calls.state_fields(SEATS),
    # The latest secret steals, oldest first: see `rules/memory.py`.
    steals=np.int16,
    steal_seats=(np.int8, (REMEMBERED_STEALS, 2)),  # thief and victim
    steal_color=(np.int8, REMEMBERED_STEALS),
    steal_uncounted=(np.int8, (REMEMBERED_STEALS, 2, COLORS)),
    steal_known=(np.int8, (REMEMBERED_STEALS, COLORS)),  # of the victim's hand
)

RULES = record(
    players=np.int64,
    colors=np.int64,  # those in play are the first so many
    retrograde=np.bool_,
    ascension=np.bool_,
    pick_colors=np.bool_,
    rotate_starter=np.bool_,
    gray_from_gray=np.bool_,
    open_hands=np.bool_,
    listed_color=(np.int64, SEATS),
    listed_host=np.int64,
    win_cards=np.int64,
    enlightenment_cards=np.int64,
    cards_per_color=(np.int16, COLORS),
    starting_cards=(np.int64, SEATS),
    move_range=np.int64,
    green_range=np.int64,
    favoritism=np.int64,
    exchange_cost=np.int64,
    exchanges_per_turn=np.int64,
    offers_per_turn=np.int64,
    donations_per_sequence=np.int64,
    donations_per_turn=np.int64,
    donation_size=np.int64,
    victims_per_purple=np.int64,
    plays_per_turn=(np.int64, COLORS),
    planet_step=np.int64,
    charity=np.int64,
    hand_limit=np.int64,
    max_rounds=np.int64,
    house_rule_reads_colors=np.bool_,  # the seats' own
    # The board. Apart from the first three, these are sets of spots.
    board_key=np.int64,
    spots=np.int64,
    retrograde_house=(np.int64, COLORS),
    every_spot=np.int64,
    gray_spots=np.int64,
    neighbours=(np.int64, MAX_SPOTS),
    in_move_range=(np.int64, MAX_SPOTS),
    in_green_range=(np.int64, MAX_SPOTS),
    activated=(np.int64, (COLORS, HOUSES + 1)),  # by planet and house, retrograde included
    served=(np.int64, (FORECAST_ROUNDS, COLORS, HOUSES + 1)),  # for trade, so many rounds later, for certain
    served_after_throw=(np.int64, COLORS),  # by a retrograde planet, for at least one face of the die
    # Parts of the observation that no state changes. The rules do not read them.
    marks=(np.int16, (COLORS, HOUSES + 1, MAX_SPOTS)),  # by planet and house, each a kind and a spot
    mark_count=(np.int64, (COLORS, HOUSES + 1)),
    features_of_mark=(np.float32, MARK_ROLES * MARK_KINDS * MARK_FEATURES),  # what it adds to a spot's features
    expected_pay_of_mark=(np.float64, MARK_ROLES * MARK_KINDS),  # sixths, kept apart so that they round only once added
    option_features=(np.float32, OBSERVED_OPTIONS),
    added_features=np.int64,
    # The actions.
    first_action=(np.int64, VERBS),
    verb=(np.int8, MAX_ACTIONS),
    **calls.RULES_FIELDS,
)

COPIED_OPTIONS = (
    "players", "retrograde", "ascension", "rotate_starter", "gray_from_gray", "open_hands", "win_cards",
    "move_range", "green_range", "favoritism", "exchange_cost", "offers_per_turn", "donations_per_sequence",
    "donation_size", "victims_per_purple", "planet_step", "max_rounds",
)  # fmt: skip
OPTIONAL_LIMITS = ("exchanges_per_turn", "donations_per_turn", "hand_limit")


def actions_by_verb(options: Options) -> list[list[str]]:
    with_color = ("color", "take", "play", "pay", "exchange", "give", "want")
    return [
        *([f"{verb} {color}" for color in COLOR_NAMES] for verb in with_color),
        [f"move {pawn} {spot}" for pawn in range(PAWNS) for spot in options.board.spots],
        [f"seat +{places}" for places in range(1, SEATS)],
        [f"ascend {pawn}" for pawn in range(PAWNS)],
        *([verb] for verb in ("donate", "accept", "decline", "pass", "end")),
    ]


def build_rules(options: Options) -> Array:
    """Write options, board and action numbers into an array of one rules record."""
    records = np.zeros(1, RULES)
    rules = records[0]
    for name in COPIED_OPTIONS:
        rules[name] = getattr(options, name)
    for name in OPTIONAL_LIMITS:
        rules[name] = UNLIMITED if getattr(options, name) is None else getattr(options, name)
    rules.plays_per_turn[:] = [options.plays_per_turn.get(color, UNLIMITED) for color in COLOR_NAMES]
    rules.charity = CHARITY_NAMES.index(options.charity)
    rules.colors = len(options.colors_in_play)
    rules.cards_per_color[: rules.colors] = list(options.cards_by_color.values())
    rules.starting_cards[: options.players] = options.starting_cards_by_seat
    rules.pick_colors = options.colors == "pick"
    rules.listed_color[:] = NONE
    if isinstance(options.colors, tuple):
        rules.listed_color[: options.players] = [COLOR_NAMES.index(color) for color in options.colors]
    host = options.justice if options.orange else "orange"
    rules.listed_host = NONE if host == "random" else COLOR_NAMES.index(host)
    rules.enlightenment_cards = max(BOX_ENLIGHTENMENT, options.players * (options.win_cards - 1) + 1)
    _write_board(options, records)
    verbs = [verb for verb, names in enumerate(actions_by_verb(options)) for _ in names]
    verbs += [OF_HOUSE_RULE] * (MAX_ACTIONS - len(verbs))
    rules.verb[:] = verbs
    rules.first_action[:] = [verbs.index(verb) for verb in range(VERBS)]
    return records


def _write_board(options: Options, records: Array) -> None:
    rules, board = records[0], options.board
    numbers = {spot: number for number, spot in enumerate(board.spots)}

    def spot_set(spots: set[str]) -> int:
        return set_of(numbers[spot] for spot in spots)

    rules.board_key = board.key
    rules.spots = len(board.spots)
    rules.every_spot = spot_set(set(board.spots))
    for spot, number in numbers.items():
        rules.neighbours[number] = spot_set(board.neighbours[spot])
        rules.in_move_range[number] = spot_set(board.within(spot, options.move_range) - {spot})
        rules.in_green_range[number] = spot_set(board.within(spot, options.green_range) - {spot})
    for planet, color in enumerate(COLOR_NAMES):
        rules.activated[planet, 1:] = [spot_set(house.activated_by(color)) for house in board.houses]
        everywhere = np.bitwise_or.reduce(rules.activated[planet])
        rules.retrograde_house[planet] = board.retrograde_house(color)
        if options.retrograde:
            rules.activated[planet, board.retrograde_house(color)] = everywhere
        if planet == GRAY:
            rules.gray_spots = everywhere
        _write_forecast(rules, planet)


def _write_forecast(rules: Record, planet: int) -> None:
    """A retrograde planet serves nobody, and where it goes next depends on a die."""
    retrograde_house = int(rules.retrograde_house[planet])
    activated, served = rules.activated[planet], rules.served[:, planet]
    for house in range(1, HOUSES + 1):
        for rounds in range(FORECAST_ROUNDS):
            later = (house + rounds * rules.planet_step - 1) % HOUSES + 1
            if rules.retrograde and later == retrograde_house:
                break
            served[rounds, house] = activated[later]
    after_throw = [(retrograde_house + die) % HOUSES + 1 for die in range(DIE_FACES)]
    rules.served_after_throw[planet] = np.bitwise_or.reduce(activated[after_throw])
