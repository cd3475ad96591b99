"""Writing options, cards and board into the rules record, with what the rules make of them looked up once."""

import numpy as np

from gamecore.bits import set_of
from gamecore.compiler import Array, Record
from ranbhoomi_env.data import IMPACT_NAMES, SIDE_NAMES, Deck
from ranbhoomi_env.options import VICTORY_NAMES, Options
from ranbhoomi_env.rules.events import counters_on, leads_to
from ranbhoomi_env.rules.fights import counters_of
from ranbhoomi_env.state import BLOCKS, NONE, RULES, SPECIALS


def build_rules(options: Options) -> Array:
    """Give an array of one rules record, without the forecast."""
    records = np.zeros(1, RULES)
    rules = records[0]
    for name in ("players", "dice_per_throw", "max_rounds", "exact_finish", "open_hands"):
        rules[name] = getattr(options, name)
    rules.hand_size[: options.players] = options.hand_sizes
    rules.mean_hand_size = np.mean(options.hand_sizes)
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
        rules.counters[number] = set_of(map(deck.number_of, counters_of(deck, card.name)))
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
        rules.leads_to[:, event.block] = [leads_to(options, event, side) for side in SIDE_NAMES]
        if event.weapon is not None:
            rules.weapon[event.block] = deck.number_of(event.weapon)
            rules.block_counters[event.block] = set_of(map(deck.number_of, counters_on(deck, event)))
