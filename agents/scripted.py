"""Scripted agents: one compiled function for each game, and a *style* record for each agent.

A style names its script and holds that script's weights. Every game has `random`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.built_in import BuiltInAgent, Identity
from gamecore import contract
from gamecore.compiler import Array, Record, compiled, dispatched, kernel, local_array, record, supply
from gamecore.compiling.rehearsals import rehearse
from gamecore.contract import MAX_ACTIONS
from gamecore.errors import InputError, unknown
from gamecore.game import Game, copy_states
from gamecore.pack import part_of
from gamecore.streams import random_below
from gamecore.view import Decisions

__all__ = ["ScriptedAgent", "register_scripts"]

NOT_SCRIPTED = -1
RANDOM = 0  # a game numbers its own scripts from 1
LARGEST_WEIGHT = 100  # far beyond it, a script could rate every legal action below "none found yet"

_styles: dict[np.dtype[Any], dict[str, Array]] = {}  # by the type of state, which also chooses the script
_registrations: Counter[np.dtype[Any]] = Counter()


@dispatched
def scripted_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    """Choose one of two or more legal actions, from what the acting seat sees and `stream[0]`."""
    raise NotImplementedError


@dispatched
def estimate_result(state: Record, rules: Record, style: Record, rewards: Array) -> bool:
    """Guess each seat's reward early in a round, so that a search need not play on; or return False."""
    raise NotImplementedError


@compiled
def no_estimate(state: Record, rules: Record, rewards: Array) -> bool:
    return False


def register_scripts(
    game: type[Game],
    function: Callable[..., int],
    styles: Mapping[str, Mapping[str, float]],
    estimate: Callable[..., bool] = no_estimate,
) -> None:
    """Give a game its scripted agents. Each style has a "script" number, from 1, and any named weights.

    `function` is as `scripted_action`, and draws any luck from its stream with `gamecore.streams`. `estimate` is as
    `estimate_result`. The calling module may also have `STARTER_LIKING`, from an action's first word to a weight,
    which `kreeda new-bot` writes into a starter bot.
    """
    weights = dict.fromkeys(key for style in styles.values() for key in style if key != "script")
    dtype = _with_padding(
        record(script=np.int64, **dict.fromkeys(weights, np.float64)), _registrations[game.state_dtype]
    )
    _registrations[game.state_dtype] += 1
    _styles[game.state_dtype] = records = {}
    for name, style in {"random": {"script": RANDOM}, **styles}.items():
        records[name] = np.zeros(1, dtype)
        records[name][0] = tuple(style.get(key, 0) for key in dtype.names or ())

    @compiled
    def estimate_in_any_style(state: Record, rules: Record, style: Record, rewards: Array) -> bool:
        return estimate(state, rules, rewards)

    supply(scripted_action, game.state_dtype, function)
    supply(estimate_result, game.state_dtype, estimate_in_any_style)


def _with_padding(dtype: np.dtype[Any], words: int) -> np.dtype[Any]:
    """Code is compiled once for each type of style, so scripts that replace others need a type of their own."""
    if not words:
        return dtype
    fields = {"names": dtype.names, "formats": [dtype[name] for name in dtype.names or ()]}
    return np.dtype((np.record, np.dtype({**fields, "itemsize": dtype.itemsize + 8 * words}, align=True)))  # type: ignore[call-overload]


def styles_of(game: Game) -> dict[str, Array]:
    part_of(game, "players")
    rehearse("agents.scripted:choose_nothing", game.name)
    if game.state_dtype not in _styles:
        register_scripts(type(game), random_action, {})
    return _styles[game.state_dtype]


def strongest_script(game: Game) -> str:
    return next(name for name in ("heuristic", "greedy", "random") if name in styles_of(game))


@compiled
def random_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    return legal[random_below(stream, 0, len(legal))]


@compiled
def choose_by_style(state: Record, rules: Record, style: Record, legal: Array, seed: np.uint64) -> int:
    if len(legal) == 1:
        return legal[0]
    stream = local_array(1, np.uint64)
    stream[0] = seed
    if style.script == RANDOM:
        return random_action(state, rules, style, legal, stream)
    return scripted_action(state, rules, style, legal, stream)


@kernel
def choose_actions(
    states: Array, rules: Array, slots: Array, variants: Array, seeds: Array, style: Array, actions: Array
) -> None:
    legal = local_array(MAX_ACTIONS, np.int64)
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        count = contract.legal_actions(state, variant, legal)
        actions[index] = choose_by_style(state, variant, style[0], legal[:count], seeds[index])


class ScriptedAgent(BuiltInAgent):
    """A game's scripted agent by name, with any of its weights changed."""

    def __init__(self, game: Game, name: str, **weights: Any) -> None:
        styles = styles_of(game)
        if name not in styles:
            raise unknown(f"scripted agent for {game.name}", name, styles)
        self.style = copy_states(styles[name])
        self._recipe = game, name, weights
        if weights and not any(self.weights.values()):
            raise InputError(f"{name} has no weights to change")
        for key, value in weights.items():
            if key not in self.weights:
                raise unknown(f"weight of {name}", key, self.weights)
            if not abs(value) <= LARGEST_WEIGHT:
                raise InputError(f"{name}: {key} should be from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}, not {value:g}")
            self.style[key] = value

    @property
    def weights(self) -> dict[str, float]:
        return {key: float(self.style[key][0]) for key in (self.style.dtype.names or ())[1:]}

    def identity(self) -> Identity:
        """The weights of other scripts are zero, and may come and go."""
        return Identity(self._recipe[1], {key: weight for key, weight in self.weights.items() if weight})

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        choose_actions(*decisions, self.style, actions)
        return actions

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, self._recipe  # so that a fresh process registers the game's scripts


def choose_nothing(game: Game) -> None:
    ScriptedAgent(game, "random").choose(Decisions.none(game))


def _rebuild(game: Game, name: str, weights: dict[str, Any]) -> ScriptedAgent:
    return ScriptedAgent(game, name, **weights)
