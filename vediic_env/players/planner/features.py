"""The planner's features of one seat. Only the board features name a spot or a house."""

from agents.planner.features import Features
from vediic_env.data import HOUSES, MAX_SPOTS
from vediic_env.state import COLORS, PAWNS, SEATS

# Where a seat is in the round.
STAGES = 6
TO_MOVE, MOVED, MOVED_WITH_YELLOW, TO_COME, DONE, IN_SETUP = range(STAGES)

# How a seat could get a pawn onto one of some spots, easiest first.
ACCESSES = 9
(
    ON_IT, BY_WALK, BY_WALK_AND_CARD, BY_MOVING_CARD, BY_TWO_WALKS, BLOCKED, BY_CARD_IT_LACKS, TOO_FAR, NOWHERE,
) = range(ACCESSES)  # fmt: skip
ROUGH_ACCESSES = 4  # on it, by a walk, at the cost of a card, not at all
DISTANCES = 4  # on it, within a walk, within a green card's range, farther or unknown
NEEDS = 4  # it can win in one turn with one, two or three donations, or it cannot
DONATIONS = 4  # that a hand pays for in one turn: 0 to 3
SHORTFALLS = 7  # cards that a hand lacks for the donations that it needs
COUNTERS = 4

FEATURES = Features()
add = FEATURES.add

# The table, from the seat's side.
SEATING = add("seating", SEATS - 1, SEATS, STAGES)  # players, and how many start before it next round
COLOR_AND_HOST = add("color_and_host", COLORS + 1, COLORS + 1)
OWN_PLANET_TURNS = add("own_planet_turns", COLORS, 8)  # rounds until it is retrograde
JUSTICE_TURNS = add("justice_turns", 8, NEEDS, 2)
PROGRESS = add("progress", 16, STAGES)
BANK = add("bank", 5, 3, 3, 2)  # its own colour, purple and yellow
CHARITY_SIZE = add("charity_size", 7, STAGES, 3)
CHARITY_CARDS = add("charity_cards", 3, 3, 3, STAGES)  # yellows, purples, and colours that the seat lacks
TURN_SO_FAR = add("turn_so_far", 2, 2, 2, 3, rare=True)  # may take; may not donate; may not exchange; steals due
LOST_TURN = add("lost_turn", 2, 2, NEEDS, rare=True)  # it has `skip`; a penalty will give it that
LAST_ROUNDS = add("last_rounds", 4, 2, rare=True)

# The hand, as it is.
CARDS = add("cards", 6, STAGES, copies=COLORS)
HAND_SIZE = add("hand_size", 16, NEEDS, STAGES)
COLORS_HELD = add("colors_held", 6, NEEDS, STAGES, 3)  # against a donation's size; steals that it can make
SHORTFALL = add("shortfall", SHORTFALLS, 3, NEEDS - 1, 3, 4)  # and yellows lacking, need, purples, stage
CAN_DONATE = add("can_donate", DONATIONS, NEEDS, ACCESSES, 4)
SHORTFALL_AT_JUSTICE = add("shortfall_at_justice", SHORTFALLS, ROUGH_ACCESSES, 4, 3, 2)  # stage, purples, useful trade
ORDER_AT_JUSTICE = add("order_at_justice", ACCESSES, 3, 3)
LAST_PAWN = add("last_pawn", 8, ROUGH_ACCESSES, 3, 3, rare=True)

# The hand, after the pay and penalties that end this round.
CARDS_AFTER_PAY = add("cards_after_pay", 6, 2, copies=COLORS)
PAY = add("pay", 7, 4, STAGES)
SIZE_AFTER_PAY = add("size_after_pay", 16, NEEDS, 2, 3)  # whether it has moved, and seats that start before it
COLORS_AFTER_PAY = add("colors_after_pay", 6, NEEDS, 2, ROUGH_ACCESSES)
SHORTFALL_AFTER_PAY = add("shortfall_after_pay", SHORTFALLS, 3, NEEDS - 1, 3, 2)
CAN_DONATE_NEXT = add("can_donate_next", DONATIONS, NEEDS, ACCESSES, 2)
THREAT = add("threat", SHORTFALLS, ROUGH_ACCESSES, 4, 2, 2)  # seats that start before it; has moved; can win

ROBBERS = add("robbers", 5, 8, 4)  # purples that others can play before its next turn; its cards; its shortfall

# The planets that a seat could reach, given the other pawns.
TRADES = add("trades", ACCESSES, 4, 4, copies=2)  # with Jupiter and Saturn, by stage and hand size
TRADES_NEXT = add("trades_next", ACCESSES, 2, 3, copies=2)
OWN_PAY = add("own_pay", ACCESSES, 3, 3)  # the spots that its planet will pay, and its pawns that are on them
OWN_PAY_LATER = add("own_pay_later", ACCESSES, 3, 2)
JUSTICE_LATER = add("justice_later", ACCESSES, SHORTFALLS, 2)
JUSTICE_THROW = add("justice_throw", 7, DONATIONS, 2, rare=True)  # faces of the die that bring it within a walk
TRADES_HERE = add("trades_here", 3, 3, 4, 3)  # colours that it can trade for: lacking, held; stage; spare cards

# Each pawn.
PAWN_PAY = add(
    "pawn_pay", 4, 3, 4, 3, 2, copies=PAWNS, shared=True
)  # cards and penalties, next round and the one after
PAWN_PROSPECTS = add("pawn_prospects", 4, 4, 4, 2, copies=PAWNS, shared=True)  # best pay within a walk; pay later
PAWN_THROW = add(
    "pawn_throw", 5, 4, 2, copies=PAWNS, shared=True, rare=True
)  # sixths of a card, from planets that throw
PAWN_SPOT = add("pawn_spot", 8, 6, 2, 2, 2, copies=PAWNS, shared=True)  # its reach and paths, and who ever comes there
PAWN_TO_JUSTICE = add("pawn_to_justice", DISTANCES, DISTANCES, DISTANCES, DISTANCES, copies=PAWNS, shared=True)
PAWN_TO_OWN = add("pawn_to_own", DISTANCES, DISTANCES, DISTANCES, 2, copies=PAWNS, shared=True)

# Options that the rest does not show, and a house rule's counters. Each is empty under the rule book's rules.
OPTION = add("option", 12, copies=12, rare=True)
CAPPED_CARDS = add("capped_cards", 3, 4, copies=COLORS, rare=True)  # plays allowed in a turn, and cards held
COLOR_AND_FAVORITISM = add("color_and_favoritism", 5, COLORS, rare=True)
SEAT_COUNTER = add("seat_counter", 12, copies=COUNTERS, rare=True)
TABLE_COUNTER = add("table_counter", 12, copies=COUNTERS, rare=True)
NEAR_HAND_LIMIT = add("near_hand_limit", 8, 2, rare=True)
EXTRA_TURNS = add("extra_turns", 3, rare=True)

# Each pawn's spot on this very board, by each planet's house, much as NNUE has a piece's square by the king's.
add_for_board = FEATURES.add_for_board
SPOT_BY_PLANET = add_for_board("spot_by_planet", COLORS, HOUSES + 1, 2, copies=PAWNS * COLORS, shared=True)  # has moved
SPOT_BY_JUSTICE = add_for_board("spot_by_justice", COLORS, HOUSES + 1, 2, copies=PAWNS, shared=True)
SPOT_BY_OWN = add_for_board("spot_by_own", COLORS, HOUSES + 1, copies=PAWNS, shared=True)
SPOT_BY_SPOT = add_for_board("spot_by_spot", MAX_SPOTS)  # the two pawns'
