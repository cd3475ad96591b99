"""What one seat may know, and the two ways in which an agent is asked to decide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.game import Game, Position, actor_of

if TYPE_CHECKING:
    from gamecore.aec import GameEnv

__all__ = ["Agent", "Event", "View"]

FIRST = np.zeros(1, np.int64)


class Event(NamedTuple):
    """One step of a game as a seat saw it. An unseen outcome ends in "?", as in "steal ?"."""

    seat: int | None  # None for chance
    name: str


class View:
    """One seat's knowledge at one moment. It holds no hidden card, not even privately."""

    def __init__(self, game: Game, state: Array, seat: int, history: Sequence[Event], rng: np.random.Generator) -> None:
        self.game = game
        self.seat = seat
        self.history = tuple(history)
        self.rng = rng
        self.action_names = game.action_names
        self._guess = game.resampled(state, seat, seed=0)

    @cached_property
    def observation(self) -> Array:
        return self.game.observation(self._guess, self.seat)

    @cached_property
    def action_mask(self) -> Array:
        return self.game.action_mask(self._guess, self.seat)

    def position(self) -> Position:
        """Give the position, with each hidden hand's "cards" replaced by "hand_size"."""
        return self.game.position(self._guess, self.seat)

    def sample_game(self) -> "GameEnv":
        """Give an AEC env in this position, with hidden cards and future luck drawn from `rng`."""
        from gamecore.aec import GameEnv  # it imports this module

        cards_seed, luck_seed = self.rng.integers(2**63, size=2).tolist()
        return GameEnv.from_state(self.game, self.game.resampled(self._guess, self.seat, cards_seed), luck_seed)


class Agent(Protocol):
    def act(self, view: View) -> int: ...


class Decisions(NamedTuple):
    """A batch of decisions. Number i is in `states[slots[i]]`, under `rules[variants[i]]`."""

    states: Array
    rules: Array
    slots: Array
    variants: Array
    seeds: Array  # uint64: all the randomness that the decision may use

    @classmethod
    def single(cls, game: Game, state: Array, seed: int) -> "Decisions":
        return cls(state, game.rules, FIRST, FIRST, np.array([seed], np.uint64))


class CompiledAgent(ABC):
    """An agent that decides whole batches in compiled code.

    It is handed true states for speed, and must not use what the acting seat cannot see.
    """

    @abstractmethod
    def choose(self, decisions: Decisions) -> Array:
        """Return a legal action for each decision."""

    def act(self, view: View) -> int:
        if actor_of(view._guess) != view.seat:
            raise InputError(f"seat {view.seat} is not to act")
        seed = int(view.rng.integers(2**63))
        return int(self.choose(Decisions.single(view.game, view._guess, seed))[0])
