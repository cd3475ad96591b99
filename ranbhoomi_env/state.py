"""The two records that the compiled rules work on, and the numbers that they use as names."""

import numpy as np

from gamecore.compiler import record
from gamecore.contract import DIE_FACES, DIE_NAMES
from gamecore.house import calls
from ranbhoomi_env.data import IMPACT_NAMES, MAX_BLOCKS, MAX_KINDS, SIDE_NAMES, Deck
from ranbhoomi_env.options import VICTORY_NAMES

SIDES = len(SIDE_NAMES)
KAURAVA, PANDAVA = range(SIDES)
SEATS = 6
BLOCKS = MAX_BLOCKS + 1  # with Start
START = 0
NONE = -1  # no seat, side or card
NO_PLACE = 0

FIRST, TEAM, RANKING = range(len(VICTORY_NAMES))
DEFENSIVE, KNOCK_BACK, LOSE_TURN = range(len(IMPACT_NAMES))  # what a card does
ORDINARY, SKIP, DEATH = range(3)  # what kind of event a block has
SPECIALS = {None: ORDINARY, "skip": SKIP, "death": DEATH}

# Phases: what the game waits for. Those after "over" need a house rule, up to "next_turn":
# from there on the game goes on by itself.
PHASE_NAMES = (
    "deal", "turn", "throw", "defence", "attack", "counter", "over", "question", "house_throw", "drawing",
    "next_turn", "landing", "jump", "strike", "hit", "turn_end", "house_rule",
)  # fmt: skip
(
    DEAL, TURN, THROW, DEFENCE, ATTACK, COUNTER, OVER, QUESTION, HOUSE_THROW, DRAWING,
    NEXT_TURN, LANDING, JUMP, STRIKE, HIT, TURN_END, HOUSE_RULE,
) = range(len(PHASE_NAMES))  # fmt: skip

ROLL, PASS, PLAY = range(3)  # a card's action is PLAY + its number
DEALT_CARD = DIE_FACES  # and its outcome DEALT_CARD + its number

DANGERS = 12  # how many weapon blocks the forecast weighs from each block

STATE = record(
    round_number=np.int32,  # 0 during the deal
    actor=np.int16,
    phase=np.int16,
    turn=np.int16,  # the seat whose turn it is, even while another answers
    # Between the dice of one throw.
    dice_thrown=np.int8,
    throw=np.int8,  # their sum
    # The attack in progress.
    weapon=np.int16,
    target=np.int16,  # the seat that is asked to counter, or that draws a card
    # The seats.
    block=(np.int16, SEATS),
    hand_size=(np.int16, SEATS),
    side=(np.int8, SEATS),
    alive=(np.int8, SEATS),  # Numba has no tables of flags in records
    skip=(np.int8, SEATS),
    place=(np.int8, SEATS),  # from 1, once the seat has left the race
    # The cards, counted by kind.
    hand=(np.int8, (SEATS, MAX_KINDS)),
    discard=(np.int8, MAX_KINDS),
    undealt=(np.int8, MAX_KINDS),
    # For a house rule.
    draws=(np.int8, SEATS),  # cards that it has promised and that are yet to be drawn
    **calls.state_fields(SEATS),
)

RULES = record(
    players=np.int64,
    hand_size=(np.int64, SEATS),
    dice_per_throw=np.int64,
    victory=np.int64,
    max_rounds=np.int64,
    exact_finish=np.bool_,
    open_hands=np.bool_,
    back_to_own=np.bool_,
    area_is_board=np.bool_,
    listed_side=(np.int64, SEATS),
    # The cards.
    kinds=np.int64,
    attacking_cards=np.int64,  # a set of cards, as are the next two
    area_cards=np.int64,
    counters=(np.int64, MAX_KINDS),
    copies=(np.int64, MAX_KINDS),
    impact=(np.int64, MAX_KINDS),
    steps=(np.int64, MAX_KINDS),
    # The board.
    throne=np.int64,
    favoured=(np.int8, BLOCKS),  # a side, or NONE
    special=(np.int8, BLOCKS),
    weapon=(np.int16, BLOCKS),
    block_counters=(np.int64, BLOCKS),  # a set of cards
    leads_to=(np.int16, (SIDES, BLOCKS)),  # where a jump or a setback ends; elsewhere the block itself
    # The forecast, by side and block. Observations and agents read it; the rules do not.
    prospect=(np.float32, (SIDES, BLOCKS)),
    turns_left=(np.float32, (SIDES, BLOCKS)),
    death_risk=(np.float32, (SIDES, BLOCKS)),
    danger_block=(np.int16, (SIDES, BLOCKS, DANGERS)),
    danger_stake=(np.float32, (SIDES, BLOCKS, DANGERS)),
    breadth=(np.float32, MAX_KINDS),
    mean_hand_size=np.float64,
    added_features=np.int64,
    **calls.RULES_FIELDS,
)


def action_names(deck: Deck) -> tuple[str, ...]:
    return ("roll", "pass", *(f"play {card}" for card in deck.names))


def outcome_names(deck: Deck) -> tuple[str, ...]:
    return (*DIE_NAMES, *(f"deal {card}" for card in deck.names))
