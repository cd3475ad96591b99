"""What one seat may know, and the two ways in which an agent is asked to decide."""

import contextlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from gamecore.compiler import Array
from gamecore.envs.observer import Observer
from gamecore.errors import InputError, unknown
from gamecore.game import Game, Position, actor_of
from gamecore.house import HouseRuleError
from gamecore.showing import prompts

__all__ = ["Agent", "DecisionBatch", "Event", "View"]

# Envs are built on views, so a view knows them only by name, as a pack knows its parts.
ENV_CLASS = "gamecore.aec:GameEnv"

FIRST = np.zeros(1, np.int64)
GUESSES_TRIED = 10_000


@lru_cache(32)
def compact_observer(game: Game) -> Observer:
    return Observer([game], "compact")


def guess_at(game: Game, state: Array, seat: int, seed: int = 0) -> Array:
    """Draw anew what a seat cannot see, keeping its legal actions, which a house rule can make depend on that."""
    rule = game.house_rules
    if rule and actor_of(state) == seat and ("forbids" in rule.moments or rule.new_actions or game.question(state)):
        legal = game.legal_actions(state)
        for attempt in range(GUESSES_TRIED):
            guess = game.resampled(state, seat, seed + attempt)
            with contextlib.suppress(HouseRuleError):  # on this guess it may forbid everything
                if game.legal_actions(guess) == legal:
                    return guess
    return game.resampled(state, seat, seed)


class Event(NamedTuple):
    """One step of a game as a seat saw it. An unseen outcome ends in "?", as in "steal ?"."""

    seat: int | None  # None for chance
    name: str


class View:
    """One seat's knowledge at one moment. It keeps no hidden card, not even privately.

    `narrator` tells the game up to this moment as the seat saw it, which takes too long to do unasked.
    It must hold no more than the seat may know.
    """

    def __init__(
        self,
        game: Game,
        state: Array,
        seat: int,
        history: Sequence[Event],
        rng: np.random.Generator,
        narrator: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        self.game = game
        self.seat = seat
        self.history = tuple(history)
        self.rng = rng
        self.action_names = game.action_names
        self._guess = guess_at(game, state, seat)
        self._narrator = narrator

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_narrator": self.narration().copy}  # a narrator may be a line to another process

    @cached_property
    def observation(self) -> Array:
        return self.game.observation(self._guess, self.seat)

    @cached_property
    def compact_observation(self) -> Array:
        return compact_observer(self.game).observe_one(self._guess, self.seat)

    @cached_property
    def action_mask(self) -> Array:
        return self.game.action_mask(self._guess, self.seat)

    def position(self) -> Position:
        """Give the position, with each hidden hand's "cards" replaced by "hand_size"."""
        return self.game.position(self._guess, self.seat)

    def describe(self) -> str:
        """Give the table as text, as this seat sees it."""
        return self.game.describe(self._guess, self.seat)

    def narration(self) -> list[str]:
        """Give the game so far in sentences, as this seat saw it."""
        if self._narrator:
            return list(self._narrator())
        titles = self.game.seat_names(self._guess)
        return [f"{'Chance' if seat is None else titles[seat]}: {name}." for seat, name in self.history]

    def prompt(self, recent: int = prompts.RECENT_SENTENCES) -> str:
        """Give text that a language model can play from, with the `recent` last sentences of the narration."""
        return prompts.prompt(self.game, self._guess, self.seat, self.narration(), recent)

    def sample_game(self) -> Any:
        """Give an AEC env in this position, with hidden cards and future luck drawn from `rng`."""
        cards_seed, luck_seed = self.rng.integers(2**63, size=2).tolist()
        guess = self.game.resampled(self._guess, self.seat, cards_seed)
        return pkgutil.resolve_name(ENV_CLASS).from_state(self.game, guess, luck_seed)


def uniform_from(seeds: Array) -> Array:
    return (seeds >> np.uint64(11)) * 2.0**-53


class DecisionBatch:
    """What a bot's `act_batch` is given: a row for each decision, from that decision's own seat."""

    def __init__(
        self, game: Game, observation: Array, action_mask: Array, seat: Array, seeds: Array, compact: Array | str
    ) -> None:
        self.game = game
        self.observation = observation  # float32 [row, feature]
        self.action_mask = action_mask  # int8 [row, action]
        self.seat = seat
        self.action_names = game.action_names
        self.observation_names = game.observation_names
        self._seeds = seeds
        self._compact = compact  # or why there is none

    def __len__(self) -> int:
        return len(self.seat)

    @property
    def compact_observation(self) -> Array:
        if isinstance(self._compact, str):
            raise InputError(self._compact)
        return self._compact

    @cached_property
    def uniform(self) -> Array:
        """A number from [0, 1) for each row. It is the decision's own, whatever else is in the batch."""
        return uniform_from(self._seeds)

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator that is the same whenever the whole batch is."""
        return np.random.default_rng(self._seeds.tolist())


class Agent(Protocol):
    def act(self, view: View) -> int | str:
        """Return a legal action's number or its name."""


def action_of(game: Game, answer: Any) -> Any:
    """Read an action's name, in any case and spacing, as its number. Any other answer is for the rules to judge."""
    if not isinstance(answer, str):
        return answer
    if answer in game.action_numbers:
        return game.action_numbers[answer]
    numbers = {name.casefold(): number for name, number in game.action_numbers.items()}
    number = numbers.get(" ".join(answer.casefold().split()))
    if number is None:
        raise unknown("action", answer, game.action_names)
    return number


class Decisions(NamedTuple):
    """A batch of decisions. Number i is in `states[slots[i]]`, under `rules[variants[i]]`."""

    states: Array
    rules: Array
    slots: Array
    variants: Array
    seeds: Array  # uint64: all the randomness that the decision may use

    @classmethod
    def none(cls, game: Game) -> "Decisions":
        return cls(np.zeros(0, game.state_dtype), game.rules, FIRST[:0], FIRST[:0], np.zeros(0, np.uint64))

    @classmethod
    def single(cls, game: Game, state: Array, seed: int) -> "Decisions":
        return cls(state, game.rules, FIRST, FIRST, np.array([seed], np.uint64))


class CompiledAgent(ABC):
    """An agent that decides whole batches in compiled code.

    It is handed true states for speed, and must not use what the acting seat cannot see.
    """

    holds_interpreter = False  # if it does, threads gain nothing by splitting its batch

    @abstractmethod
    def choose(self, decisions: Decisions) -> Array:
        """Return a legal action for each decision."""

    def act(self, view: View) -> int:
        if actor_of(view._guess) != view.seat:
            raise InputError(f"seat {view.seat} is not to act")
        seed = int(view.rng.integers(2**63))
        return int(self.choose(Decisions.single(view.game, view._guess, seed))[0])
