"""The names and places of the observation's values: the game, own reach, each colour, seat and spot."""

from collections.abc import Sequence

from gamecore.features import feature_names, features
from vediic_env.data import COLOR_NAMES, Board
from vediic_env.state import COLORS, OVER, PAWNS, PHASE_NAMES, SEATS

GAME = features(
    *(f"phase_{name}" for name in PHASE_NAMES[: OVER + 1]),
    "to_act", "first_action", "moved", "due", "donations_left", "exchanges_left", "offers_left",
    "round", "rounds_used", "seats_after", "seats_before_next_round", "supply",
    "justice_retrograde", "justice_retrograde_next",
    "colors", "has_pair", "has_set", "colors_next", "has_pair_next", "has_set_next", "victims",
    "players", "orange", "retrograde", "ascension", "win_cards", "cards_per_color", "starting_cards",
    "move_range", "green_range", "favoritism", "exchange_cost", "rotate_starter", "gray_from_gray", "open_hands",
)  # fmt: skip
PAWN = features(
    "on_board", "moving", "justice_now", "justice_next", "purple_now", "pays_next", "lacking_next", "purple_next",
    "penalty_next", "pays_in_two",
)  # fmt: skip
REACHES = ("plain", "green", "gray")
REACH = features(
    "justice_now",
    "justice_now_occupied",
    "justice_next",
    "purple_now",
    "own_planet_next",
    "lacking_now",
    "lacking_next",
)
COLOR = features(
    "held", "holds_any", "own", "justice", "bank", "charity", "unseen", "house", "retrograde", "retrograde_next",
    "given", "wanted", "paid", "planet_at_hand", "last_one", "trades_now", "coming", "still_lacking",
)  # fmt: skip
STANDING = features(
    "present", "turn", "target", "at_destination", "hand_size", "enlightenment", "one_short", "ascended", "skip",
    "moves_this_round", "on_justice", "near_justice", "near_purple", "near_justice_next", "paid_next",
    "has_cards", "has_three_cards", "may_donate", "may_win", "known_colors", "lacking_share", "purple_share",
)  # fmt: skip
SEAT = features(*STANDING._fields, *(f"{what}_{color}" for what in ("color", "known") for color in COLOR_NAMES))
SPOT = features(
    "pawn_0", "pawn_1", "opponents", "opponents_enlightenment",
    "justice_now", "justice_next", "justice_in_two", "trades_now", "lacking_now", "own_planet_now", "purple_now",
    "pays_next", "lacking_next", "purple_next", "penalty_next", "pays_in_two",
)  # fmt: skip

ReachTargets, ColorColumns, SeatColumns = type(REACH), type(COLOR), type(STANDING)  # the same names, for values

PAWN_SIZE, REACH_SIZE, COLOR_SIZE, SEAT_SIZE, SPOT_SIZE = map(len, (PAWN, REACH, COLOR, SEAT, SPOT))
FIRST_PAWN = len(GAME)
FIRST_REACH = FIRST_PAWN + PAWNS * PAWN_SIZE
FIRST_COLOR = FIRST_REACH + len(REACHES) * REACH_SIZE
FIRST_SEAT = FIRST_COLOR + COLORS * COLOR_SIZE
FIRST_SPOT = FIRST_SEAT + SEATS * SEAT_SIZE
HIGHEST_VALUE = 200.0  # a hand of every card in the largest box


def observation_names(board: Board, added: Sequence[str]) -> tuple[str, ...]:
    return (
        *GAME._fields,
        *feature_names(PAWN, (f"pawn {pawn}" for pawn in range(PAWNS))),
        *feature_names(REACH, (f"{reach} reach" for reach in REACHES)),
        *feature_names(COLOR, COLOR_NAMES),
        *feature_names(SEAT, (f"seat +{places}" for places in range(SEATS))),
        *added,
        *feature_names(SPOT, board.spots),
    )
