"""A game as Python sees it: one subclass for each game, one instance for each set of options."""

import contextlib
import json
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gamecore import kernels
from gamecore.compiler import Array
from gamecore.contract import DICE, DIE_FACES, MAX_ACTIONS, MAX_OUTCOMES
from gamecore.errors import InputError, faults_in, shorten, unknown
from gamecore.house import option as house_option
from gamecore.house.calls import is_endless
from gamecore.house.rules import HouseRules, constant_names
from gamecore.house.table import HouseTable
from gamecore.limits import check_limits, claims_name
from gamecore.reading.rule_files import overlay_options, resolve_options
from gamecore.reading.settings_files import looks_like_path
from gamecore.schema import Schema, UnknownKey, plain_keys, plain_name
from gamecore.showing import plain
from gamecore.showing.svg import short_name
from gamecore.states import Sentence as Sentence
from gamecore.states import actor_of as actor_of
from gamecore.states import copy_states as copy_states
from gamecore.states import join_records as join_records
from gamecore.storage.files import StrPath

__all__ = ["ONLOOKER", "Game", "Layout", "Sentence", "Subjects"]

Position = dict[str, Any]

ONLOOKER = -1  # a viewer who has no seat, and so sees no hidden card
WITNESS_GUESSES = 24

subclasses: dict[str, type["Game"]] = {}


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
    is_zero_sum: ClassVar[bool] = False  # under all its rules
    state_dtype: ClassVar[np.dtype[Any]]
    options_schema: ClassVar[type[Schema]]
    rule_sets: ClassVar[Mapping[str, Mapping[str, Any]]]
    own_rule_sets: ClassVar[tuple[str, ...]] = ()  # those that are in no rule book
    former_rule_sets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # as rule files of format 1 mean them
    default_rules: ClassVar[str]
    data_options: ClassVar[tuple[str, ...]] = ()  # those that may name a data file
    added_options: ClassVar[tuple[str, ...]] = ()  # since the game's first release: see `resolved_options`
    setup_options: ClassVar[
        tuple[str, ...]
    ] = ()  # only settle the setup or the round limit: no agent need adapt to them
    house_table: ClassVar[type[HouseTable] | None] = None  # what its house rules may read and do, if it takes any
    observation_high: ClassVar[float] = 1.0

    # Set by `prepare`.
    rules: Array
    action_names: tuple[str, ...]
    outcome_names: tuple[str, ...]
    observation_names: tuple[str, ...]
    layout: Layout = Layout()
    added_actions: tuple[str, ...] = ()  # the last ones: a house rule's choices and new actions
    added_features: tuple[str, ...] = ()  # of the observation, that only some rules have; the sites' rows follow them

    def __init_subclass__(cls) -> None:
        if claims_name(cls, subclasses):
            subclasses[cls.name] = cls

    def __init__(self, /, rules: StrPath | None = None, **options: Any) -> None:
        self.made_from = rules, options  # as the user gave them, for messages that repeat them
        self.house_rules: HouseRules | None = None
        if self.house_table is None:
            self.rule_set, self.options = resolve_options(type(self), rules, options)
        else:
            self._resolve_with_house_rules(self.house_table, rules, options)
        self.players: int = self.options.players
        self.prepare()
        if self.house_rules:
            self.house_rules.add_choices(self)
        check_limits(self)
        if self.house_rules:
            self.house_rules.install(self)

    def _resolve_with_house_rules(
        self, table: type[HouseTable], rules: StrPath | None, keywords: Mapping[str, Any]
    ) -> None:
        """Only the keyword loads a file. What a rule file or stored options name must have been given before."""
        fields = self.options_schema.model_fields
        options = {house_option.KEY if house_option.is_key(key) else key: value for key, value in keywords.items()}
        files = house_option.take_files(options)
        named = files or house_option.named_in(options)
        constants = constant_names(named, table, fields) if named else []
        changed = {
            name: options.pop(key)
            for key in list(options)
            for name in plain_keys({key: 0}, constants)
            if name in constants
        }
        try:
            self.rule_set, self.options = resolve_options(type(self), rules, options)
        except UnknownKey as error:  # what was taken for an option may be a misspelt constant
            if constants and error.key in map(plain_name, options):
                raise UnknownKey(str(unknown("option", error.key, [*fields, *constants])), error.key) from None
            raise
        stored = self.options.house_rules
        if files or stored:
            with faults_in(rules) if looks_like_path(rules) else contextlib.nullcontext():
                files = files or house_option.find(stored)
                kept = house_option.stored_constants(stored, files, constant_names(files, table, fields))
            self.house_rules = HouseRules(files, table, kept, changed)
            reference = house_option.Reference(**self.house_rules.reference())
            self.options = self.options.model_copy(update={house_option.KEY: reference})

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
        """Name the seats that see this outcome of the chance step at hand; None for all.

        By default they are those that can tell it from any other outcome, going by what `resample` leaves alone.
        """

        def after(before: Array, choice: int) -> Array:
            later = copy_states(before)
            self.apply(later, choice)
            return later

        def sees(seat: int) -> bool:
            guesses = [self.resampled(true_after, seat, seed).tobytes() for seed in range(WITNESS_GUESSES)]
            if set(guesses) == {true_after.tobytes()}:
                return True
            befores = [state]
            if len(self.chance_weights(state)) == 1:  # only who knows the other cards can name the last one
                befores = [self.resampled(state, seat, seed) for seed in range(WITNESS_GUESSES)]
            others = (after(one, other) for one in befores for other in self.chance_weights(one) if other != outcome)
            return all(self.resampled(other, seat, 0).tobytes() != guesses[0] for other in others)

        true_after = after(state, outcome)
        seats = [seat for seat in range(self.players) if sees(seat)]
        return None if len(seats) == self.players else seats

    def draw(
        self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None, panel: bool = True
    ) -> str:
        """Give a state as SVG, as `viewer` sees it. Without the `panel` of hands it is the board alone."""
        return plain.draw(self, self.describe(state, viewer, names=names))

    def describe(self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None) -> str:
        """Give a state as a text board, as `viewer` sees it."""
        return plain.describe(self, state, self.checked_viewer(viewer), self.seat_names(state, names))

    def narrate(
        self, state: Array, choice: int, viewer: int | None = None, *, names: Sequence[str] | None = None
    ) -> list[Sentence]:
        """Tell a legal action or outcome and all that follows by itself, leaving `state` as it is.

        A step that only begins a deed may have no sentence: the step that ends the deed tells it.
        """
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
        shown = [short_name(name or self.seat_title(state, seat)) for seat, name in enumerate(names)]
        keys = [(plain_name(text), bool(name)) for text, name in zip(shown, names, strict=True)]
        # A person may be called what another seat's colour is.
        return [
            f"{shown[seat]} (seat {seat})" if (key, not is_given) in keys else shown[seat]
            for seat, (key, is_given) in enumerate(keys)
        ]

    def checked_viewer(self, viewer: object) -> int | None:
        """Read a seat's number, an agent such as "player_0", ONLOOKER, or None for one who sees all."""
        agents = {f"player_{seat}": seat for seat in range(self.players)}
        seat = agents.get(viewer) if isinstance(viewer, str) else action_number(viewer)
        if viewer is not None and seat not in range(ONLOOKER, self.players):
            raise InputError(f"the viewer should be a seat from 0 to {self.players - 1}, not {shorten(viewer)}")
        return seat

    def question(self, state: Array) -> str | None:
        """Give the text of the house rule's question that the acting seat is to answer, if there is one."""
        is_asked = self.house_rules and state["moment"][0] > 0 and actor_of(state) >= 0 and self.house_rules.questions
        return self.house_rules.questions[state["question"][0]] if self.house_rules and is_asked else None

    def is_endless(self, state: Array) -> bool:
        """Whether a game was stopped because a house rule never let a turn end."""
        return self.house_rules is not None and bool(is_endless(state[0]))

    @property
    def option_names(self) -> tuple[str, ...]:
        """The game's options, and the constants of its house rule, which can be set in the same way."""
        return *self.options_schema.model_fields, *(self.house_rules.settable if self.house_rules else ())

    def every_option(self) -> dict[str, Any]:
        """Give every option as JSON-ready data, board included."""
        return dict(self.options.model_dump(mode="json"))

    def resolved_options(self, with_files: bool = False) -> dict[str, Any]:
        """Give the options as JSON-ready data, board included: enough to make this game again.

        Stored studies, ladders and runs know a game by these, so an added option stays out while it has its
        default. A house rule stands as its name, hash and constants; `with_files` adds where its file lies.
        """
        options, fields = self.every_option(), self.options_schema.model_fields
        for key in (*self.added_options, house_option.KEY):
            if key in fields and getattr(self.options, key) == fields[key].default:
                del options[key]
        if with_files and self.house_rules and self.house_rules.files.path:
            options[house_option.KEY]["path"] = self.house_rules.files.path
        return options

    def with_options(self, /, **options: Any) -> "Game":
        kept = self.resolved_options()
        if any(map(house_option.is_key, options)):
            kept.pop(house_option.KEY, None)
        return type(self)(self.rule_set, **overlay_options(type(self), kept, options))

    def __reduce__(self) -> tuple[Any, ...]:
        files = self.house_rules.files if self.house_rules else ()  # a worker may be on another machine
        return _rebuild, (type(self), self.rule_set, json.dumps(self.resolved_options()), *files)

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


def _rebuild(game: type[Game], rule_set: str, options: str, *files: house_option.RuleFile) -> Game:
    house_option.give(house_option.RuleFiles(files))
    return game(rule_set, **json.loads(options))


def action_number(action: object) -> int | None:
    """Read any integer type, a 0-d array too, as an int; anything else as None."""
    try:
        return None if isinstance(action, bool) else operator.index(action)  # type: ignore[arg-type]
    except TypeError:
        return None


def game_of(env: Any, asker: str) -> Game:
    """Give the game of an env, a wrapped env or a view. A game gives itself."""
    game = getattr(getattr(env, "unwrapped", env), "game", env)
    if not isinstance(game, Game):
        raise InputError(f"{asker} needs one of Kreeda's envs, not {shorten(env)}")
    return game


def count_within(name: str, value: object, most: int) -> int:
    number = action_number(value)
    if number is None or not 1 <= number <= most:
        raise InputError(f"{name}: should be a whole number from 1 to {most:,}, not {shorten(value)}")
    return number
