"""A game as Python sees it: one subclass for each game, one instance for each set of options."""

import json
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gamecore import kernels
from gamecore.compiler import Array
from gamecore.contract import DICE, DIE_FACES, MAX_ACTIONS, MAX_OUTCOMES
from gamecore.errors import InputError, shorten
from gamecore.files import StrPath
from gamecore.reading.rule_files import resolve_options
from gamecore.schema import Schema
from gamecore.showing.svg import short_name

__all__ = ["ONLOOKER", "Game", "Layout", "Sentence", "Subjects"]

Position = dict[str, Any]

ONLOOKER = -1  # a viewer who has no seat, and so sees no hidden card

subclasses: dict[str, type["Game"]] = {}


class Sentence(NamedTuple):
    text: str
    state: Array  # just after it, which may be part way through what a step sets off


@dataclass(frozen=True)
class Subjects:
    """A run of actions that each name one thing, such as a colour, which has a row of features."""

    first_action: int
    count: int
    first_feature: int
    features: int  # in each row


@dataclass(frozen=True)
class Layout:
    """How a board's sites show in the observation and the actions, so that a network can share
    its weights between them.

    The observation ends with `sites` rows of `site_features`. From `first_site_action` come
    `site_groups` runs of one action for each site, such as one run for each pawn.
    """

    sites: int = 0
    site_features: int = 0
    first_site_action: int = 0
    site_groups: int = 0
    surroundings: tuple[tuple[int, ...], ...] = ()  # for each site the sites near it, if that means anything
    subjects: tuple[Subjects, ...] = ()  # among the other actions


class Game(ABC):
    """A game under one set of options. It holds no game in progress, and never changes.

    Methods that take a `state` take an array of one state record, as `new_state` gives.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0  # of the observations and actions
    state_dtype: ClassVar[np.dtype[Any]]
    options_schema: ClassVar[type[Schema]]
    rule_sets: ClassVar[Mapping[str, Mapping[str, Any]]]
    default_rules: ClassVar[str]
    data_options: ClassVar[tuple[str, ...]] = ()  # those that may name a data file
    observation_high: ClassVar[float] = 1.0

    # Set by `prepare`.
    rules: Array
    action_names: tuple[str, ...]
    outcome_names: tuple[str, ...]
    observation_names: tuple[str, ...]
    layout: Layout = Layout()

    def __init_subclass__(cls) -> None:
        subclasses[cls.name] = cls

    def __init__(self, /, rules: StrPath | None = None, **options: Any) -> None:
        self.rule_set, self.options = resolve_options(type(self), rules, options)
        self.players: int = self.options.players
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Build the rules record and the names from `self.options`."""

    @abstractmethod
    def position(self, state: Array, viewer: int | None = None) -> Position:
        """Give a state as JSON-ready data: whole, or without what the seat `viewer` cannot see."""

    @abstractmethod
    def load_position(self, position: object) -> Array:
        """Build the state for a position, or raise InputError if no game could be in it."""

    def witnesses(self, state: Array, outcome: int) -> Sequence[int] | None:
        """Name the seats that see this outcome of the chance step at hand; None for all."""
        return None

    def draw(
        self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None, panel: bool = True
    ) -> str:
        """Give a state as SVG, as `viewer` sees it. Without the `panel` of hands it is the board alone."""
        from gamecore.showing import plain  # it imports this module

        return plain.draw(self, self.describe(state, viewer, names=names))

    def describe(self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None) -> str:
        """Give a state as a text board, as `viewer` sees it."""
        from gamecore.showing import plain

        return plain.describe(self, state, self.checked_viewer(viewer), self.seat_names(state, names))

    def narrate(
        self, state: Array, choice: int, viewer: int | None = None, *, names: Sequence[str] | None = None
    ) -> list[Sentence]:
        """Tell a legal action or outcome and all that follows by itself, leaving `state` as it is.

        A step that only begins a deed may have no sentence: the step that ends the deed tells it.
        """
        from gamecore.showing import plain

        return plain.narrate(self, state, choice, self.checked_viewer(viewer), self.seat_names(state, names))

    def seat_title(self, state: Array, seat: int) -> str:
        """Give what the players would call a seat, such as its colour."""
        return f"Seat {seat}"

    def seat_names(self, state: Array, names: Sequence[str] | None = None) -> list[str]:
        """Give users' `names` for the seats, made safe to show, or else the seats' titles."""
        if names is None:
            return [self.seat_title(state, seat) for seat in range(self.players)]
        if isinstance(names, str) or len(names) != self.players:
            raise InputError(f"names: {self.players} players need {self.players}, not {shorten(names)}")
        return [short_name(name or self.seat_title(state, seat)) for seat, name in enumerate(names)]

    def checked_viewer(self, viewer: object) -> int | None:
        """Read a seat's number, an agent such as "player_0", ONLOOKER, or None for one who sees all."""
        agents = {f"player_{seat}": seat for seat in range(self.players)}
        seat = agents.get(viewer) if isinstance(viewer, str) else action_number(viewer)
        if viewer is not None and seat not in range(ONLOOKER, self.players):
            raise InputError(f"the viewer should be a seat from 0 to {self.players - 1}, not {shorten(viewer)}")
        return seat

    def resolved_options(self) -> dict[str, Any]:
        """Give every option as JSON-ready data, board included: enough to make this game again."""
        return dict(self.options.model_dump(mode="json"))

    def with_options(self, /, **options: Any) -> "Game":
        return type(self)(self.rule_set, **(self.resolved_options() | options))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.rule_set, json.dumps(self.resolved_options()))

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<{self.name}, {self.rule_set} rules, {self.players} players>"

    @cached_property
    def action_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.action_names)}

    @cached_property
    def outcome_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.outcome_names)}

    @cached_property
    def opening_state(self) -> Array:
        """The state before any step, chance's included. Copy it before playing on it."""
        state = np.zeros(1, self.state_dtype)
        kernels.start(state, self.rules)
        return state

    def new_state(self) -> Array:
        return copy_states(self.opening_state)

    def legal_actions(self, state: Array) -> list[int]:
        if actor_of(state) < 0:
            return []
        actions = np.empty(MAX_ACTIONS, np.int64)
        return sorted(actions[: kernels.legal_actions(state, self.rules, actions)].tolist())

    def chance_weights(self, state: Array) -> dict[int, int]:
        """Give the weight of each possible outcome of the chance step at hand."""
        if actor_of(state) == DICE:
            return dict.fromkeys(range(DIE_FACES), 1)
        outcomes, weights = np.empty((2, MAX_OUTCOMES), np.int64)
        count = kernels.chance_weights(state, self.rules, outcomes, weights)
        pairs = zip(outcomes[:count].tolist(), weights[:count].tolist(), strict=True)
        return {outcome: weight for outcome, weight in pairs if weight}

    def apply(self, state: Array, choice: int) -> int:
        """Play an action or outcome that the caller has checked; return the next actor."""
        return int(kernels.apply(state, self.rules, int(choice)))

    def observation(self, state: Array, seat: int) -> Array:
        observation = np.empty(len(self.observation_names), np.float32)
        kernels.observe(state, self.rules, seat, observation)
        return observation

    def action_mask(self, state: Array, seat: int) -> Array:
        mask = np.zeros(len(self.action_names), np.int8)
        if actor_of(state) == seat:
            mask[self.legal_actions(state)] = 1
        return mask

    def rewards(self, state: Array) -> Array:
        rewards = np.empty(self.players, np.float64)
        kernels.result(state, self.rules, rewards)
        return rewards

    def resampled(self, state: Array, seat: int, seed: int) -> Array:
        """Copy a state, with all that the seat cannot see drawn anew."""
        guess = copy_states(state)
        kernels.resample(guess, self.rules, seat, np.uint64(seed))
        return guess

    def illegal_action(self, action: object, legal: Sequence[int]) -> InputError:
        """Build the error for an action that may not be played."""
        number = action_number(action)
        if number is None:
            what = f"{shorten(action)} is not a whole number, so not an action"
        elif 0 <= number < len(self.action_names):
            what = f"action {number} ({self.action_names[number]}) is not legal now"
        else:
            what = f"action {shorten(number)} is not in 0 to {len(self.action_names) - 1}"
        names = ", ".join(f"{choice} ({self.action_names[choice]})" for choice in legal)
        return InputError(f"{what}; legal: {names}")


def _rebuild(game: type[Game], rule_set: str, options: str) -> Game:
    return game(rule_set, **json.loads(options))


def action_number(action: object) -> int | None:
    """Read any integer type, a 0-d array too, as an int; anything else as None."""
    try:
        return None if isinstance(action, bool) else operator.index(action)  # type: ignore[arg-type]
    except TypeError:
        return None


def count_within(name: str, value: object, most: int) -> int:
    number = action_number(value)
    if number is None or not 1 <= number <= most:
        raise InputError(f"{name}: should be a whole number from 1 to {most:,}, not {shorten(value)}")
    return number


def actor_of(state: Array) -> int:
    return int(state["actor"][0])


def copy_states(states: Array, times: int = 1) -> Array:
    """Copy records as bytes: NumPy would go field by field, and leave the padding undefined."""
    return np.frombuffer(bytearray(states.tobytes() * times), states.dtype)


def join_records(parts: Sequence[Array]) -> Array:
    """Join arrays of records as bytes, for the same reason."""
    return np.frombuffer(bytearray(b"".join(part.tobytes() for part in parts)), parts[0].dtype)
