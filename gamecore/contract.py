"""What a game is to compiled code: two records and seven functions.

The *state* record has the fields `actor` (a seat, or a constant below) and `round_number`. It holds
no random generator: chance is an actor, and whoever drives the game draws for it. The *rules* record
holds the options, board and cards, is never written to, and has the field `players`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamecore.compiler import Array, Record, compiled, dispatched, supply

__all__ = ["CAPPED", "DICE", "DIE_NAMES", "DRAW", "FINISHED", "SETUP", "implement"]

# Chance acts under three names, and each has its own random stream.
SETUP = -1  # dealing, and the like
DICE = -2  # one fair die: the outcomes 0 to 5, which are every game's first six
DRAW = -3  # any other luck during play
FINISHED = -4
CAPPED = -5  # stopped by the round limit

NO_ACTION = -1  # tells a driver to go on without playing one

CHANCE_STREAMS = 3
DIE_FACES = 6
DIE_NAMES = tuple(f"die {face}" for face in range(1, DIE_FACES + 1))

MAX_SEATS = 8
MAX_ACTIONS = 512
MAX_OUTCOMES = 256


@dispatched
def start(state: Record, rules: Record) -> None:
    """Set up a new game in a state whose bytes are all zero."""


@dispatched
def legal_actions(state: Record, rules: Record, actions: Array) -> int:
    """List the acting seat's legal actions and return how many there are: at least one."""
    raise NotImplementedError


@dispatched
def chance_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    """List the outcomes of a SETUP or DRAW step with whole-number weights; return how many."""
    raise NotImplementedError


@dispatched
def apply(state: Record, rules: Record, choice: int) -> None:
    """Play a legal action, or an outcome if chance acts, and all that follows by itself."""


@dispatched
def observe(state: Record, rules: Record, seat: int, observation: Array) -> None:
    """Write what a seat may know into an array of zeros."""


@dispatched
def result(state: Record, rules: Record, rewards: Array) -> None:
    """Write each seat's reward for a FINISHED game."""


@dispatched
def resample(state: Record, rules: Record, seat: int, stream: Array) -> None:
    """Redraw all that a seat cannot see, from `stream[0]` and what it has seen alone."""


@dispatched
def forget(state: Record, rules: Record) -> None:
    """Wipe any notes of the past that `resample` draws on, so that it goes by the position alone. Optional."""


@compiled
def nothing_to_forget(state: Record, rules: Record) -> None:
    pass


CONTRACT = (start, legal_actions, chance_weights, apply, observe, result, resample)


def implement(state_dtype: np.dtype[Any], *functions: Callable[..., Any]) -> None:
    """Register a game's seven functions, which are named as the contract's are."""
    by_name = {function.__name__: function for function in functions}
    for declared in CONTRACT:
        if declared.__name__ not in by_name:
            raise TypeError(f"the game lacks the contract's function {declared.__name__!r}")
        supply(declared, state_dtype, by_name[declared.__name__])
    supply(forget, state_dtype, by_name.get("forget", nothing_to_forget))
