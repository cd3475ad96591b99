"""Potential-based reward shaping for a vector env, with the planner's win chance as the potential.

A step earns `gamma * potential after - potential before`, and a finished game's potential is 0. These
rewards add up to minus the first potential whatever the learner does, so they do not change the best policy.
"""

import numpy as np

from agents.planner import Planner
from agents.play.arena import Arena
from gamecore import contract
from gamecore.compiler import Array, kernel, local_array


class Shaping:
    def __init__(self, arena: Arena, weight: float, gamma: float) -> None:
        self._arena, self._weight, self._gamma = arena, weight, gamma
        self._planner = Planner(arena.game)
        self._potentials = np.zeros(len(arena.slots))

    def begin(self, slots: Array, seats: Array) -> None:
        self._potentials[slots] = self._potentials_of(slots, seats)

    def rewards(self, slots: Array, seats: Array, terminated: Array) -> Array:
        """A capped game keeps its potential, since the learner bootstraps from its last observation."""
        before, after = self._potentials[slots], np.where(terminated, 0, self._potentials_of(slots, seats))
        self._potentials[slots] = after
        return self._gamma * after - before

    def _potentials_of(self, slots: Array, seats: Array) -> Array:
        arena = self._arena
        guesses, variants = np.empty(len(slots), arena.states.dtype), arena.slots["variant"][slots]
        _guess_hidden_cards(arena.states, arena.rules, slots, variants, seats, guesses)
        chances = self._planner.win_chances(guesses, arena.rules, variants)
        return self._weight * chances[np.arange(len(slots)), seats].astype(np.float64)


@kernel
def _guess_hidden_cards(
    states: Array, rules: Array, slots: Array, variants: Array, seats: Array, guesses: Array
) -> None:
    """The stream always starts alike, so the potential depends only on what the learner sees."""
    stream = local_array(1, np.uint64)
    for index in range(len(slots)):
        guesses[index], stream[0] = states[slots[index]], 0
        contract.resample(guesses[index], rules[variants[index]], seats[index], stream)
