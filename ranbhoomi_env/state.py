"""The two records that the compiled rules work on, and the numbers that they use as names."""

import numpy as np

from gamecore.bits import set_of
from gamecore.compiler import Array, Record, record
from gamecore.contract import DIE_FACES, DIE_NAMES
from ranbhoomi_env.data import IMPACT_NAMES, MAX_BLOCKS, MAX_KINDS, SIDE_NAMES, Deck, Event
from ranbhoomi_env.options import VICTORY_NAMES, Options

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

# Phases: what the game waits for. In those after "over" it goes on by itself.
PHASE_NAMES = (
    "deal", "turn", "throw", "defence", "attack", "counter", "over",
    "next_turn", "landing", "jump", "strike", "hit", "turn_end",
)  # fmt: skip
(
    DEAL, TURN, THROW, DEFENCE, ATTACK, COUNTER, OVER,
    NEXT_TURN, LANDING, JUMP, STRIKE, HIT, TURN_END,
) = range(len(PHASE_NAMES))  # fmt: skip

ROLL, PASS, PLAY = range(3)  # a card's action is PLAY + its number
DEALT_CARD = DIE_FACES  # and its outcome DEALT_CARD + its number

DANGERS = 12  # how many weapon blocks the forecast weighs from each block

STATE = record(
    round_number=np.int32,  # 0 during the deal
    actor=np.int16,
    phase=np.int16,
    turn=np.int16,  # the seat whose turn it is, even while another answers
    # The attack in progress.
    weapon=np.int16,
    target=np.int16,  # the seat that is asked to counter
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
)

RULES = record(
    players=np.int64,
    hand_size=np.int64,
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
)


def action_names(deck: Deck) -> tuple[str, ...]:
    return ("roll", "pass", *(f"play {card}" for card in deck.names))


def outcome_names(deck: Deck) -> tuple[str, ...]:
    return (*DIE_NAMES, *(f"deal {card}" for card in deck.names))


def build_rules(options: Options) -> Array:
    """Write options, cards and board into an array of one rules record, without the forecast."""
    records = np.zeros(1, RULES)
    rules = records[0]
    for name in ("players", "max_rounds", "exact_finish", "open_hands"):
        rules[name] = getattr(options, name)
    rules.hand_size = options.cards_dealt
    rules.victory = VICTORY_NAMES.index(options.victory)
    rules.back_to_own = options.back_jump == "own"
    rules.area_is_board = options.area_attacks == "board"
    rules.listed_side[: options.players] = [SIDE_NAMES.index(side) for side in options.seat_sides]
    _write_cards(options.cards, rules)
    _write_board(options, rules)
    return records


def _write_cards(deck: Deck, rules: Record) -> None:
    rules.kinds = len(deck.cards)
    rules.attacking_cards = set_of(number for number, card in enumerate(deck.cards) if card.impact != "defensive")
    rules.area_cards = set_of(number for number, card in enumerate(deck.cards) if card.area)
    for number, card in enumerate(deck.cards):
        rules.counters[number] = set_of(map(deck.number_of, deck.counters(card.name)))
        rules.copies[number] = card.copies
        rules.impact[number] = IMPACT_NAMES.index(card.impact)
        rules.steps[number] = card.steps


def _write_board(options: Options, rules: Record) -> None:
    deck = options.cards
    rules.throne = options.board.throne
    rules.favoured[:] = rules.weapon[:] = NONE
    rules.leads_to[:] = np.arange(BLOCKS)
    for event in options.board.events:
        rules.favoured[event.block] = SIDE_NAMES.index(event.side)
        rules.special[event.block] = SPECIALS[event.special]
        rules.leads_to[:, event.block] = [_leads_to(options, event, side) for side in SIDE_NAMES]
        if event.weapon is not None:
            counters = deck.counters(event.weapon) if event.countered_only_by is None else event.countered_only_by
            rules.weapon[event.block] = deck.number_of(event.weapon)
            rules.block_counters[event.block] = set_of(map(deck.number_of, counters))


def _leads_to(options: Options, event: Event, side: str) -> int:
    if event.special:
        return event.block
    if event.side == side:
        return min((block for block in options.board.blocks_of(side) if block > event.block), default=event.block)
    followed = side if options.back_jump == "own" else event.side
    return max((block for block in options.board.blocks_of(followed) if block < event.block), default=START)
