"""Telling rules that are all luck, under which there is nothing to learn, from those that offer a choice."""

from collections.abc import Sequence

import numpy as np

from agents.arena import OVER, Arena
from gamecore.contract import MAX_SEATS
from gamecore.game import Game

GAMES_TRIED = 300


def is_choiceless(variants: Sequence[Game]) -> bool:
    """An arena plays forced moves itself, so a game that it finishes unasked had no choice in it."""
    slots = np.arange(GAMES_TRIED)
    arena = Arena(variants, [None], len(slots), seed=0)
    arena.begin(slots, slots, slots, np.zeros((len(slots), MAX_SEATS), np.int64), slots % len(variants))
    arena.play(slots)
    return bool((arena.slots["waits_for"] == OVER).all())
