"""`check_game`: play a game's contract through, for its author's tests."""

import contextlib
import json
import pickle
import random
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np

from agents.scripted import ScriptedAgent, styles_of
from gamecore import InputError, contract, kernels
from gamecore.compiler import Array
from gamecore.contract import CAPPED, DICE, DIE_NAMES, FINISHED, MAX_ACTIONS, MAX_OUTCOMES, MAX_SEATS
from gamecore.errors import faults_in, require
from gamecore.game import Game, actor_of, copy_states, count_within
from gamecore.pack import Part, part_of
from gamecore.registry import game_class
from gamecore.view import Decisions

LONGEST_GAME = 100_000  # steps
CLOSE_LOOKS = 150  # the opening steps that are checked in full; after them, one in so many


def check_game(game: str | Game | type[Game], *, games: int = 3, seed: int = 0) -> int:
    """Play random games, and raise an InputError that names the first broken promise of the contract.

    Given a name or a class, it plays every rule set with its fewest and most players. It returns the
    number of steps that it played.
    """
    games, steps, rng = count_within("games", games, 100_000), 0, random.Random(seed)
    for variant in _variants(game_class(game) if isinstance(game, str) else game):
        with faults_in(f"{variant.name}, {variant.rule_set} rules, {variant.players} players"):
            _check_declarations(variant)
            steps += sum(_play(variant, rng, closely=number == 0) for number in range(games))
    return steps


def _variants(game: Game | type[Game]) -> Iterator[Game]:
    if isinstance(game, Game):
        yield game
        return
    for rule_set in game.rule_sets:
        usual, tables = game(rule_set), []
        for players in range(1, MAX_SEATS + 2):
            with contextlib.suppress(InputError):  # the options allow no such table
                tables.append(game(rule_set, players=players))
        yield from {one.players: one for one in (usual, tables[0], tables[-1])}.values()


def _check_declarations(game: Game) -> None:
    implemented = contract.start.suppliers  # type: ignore[attr-defined]
    require(game.state_dtype in implemented, "no rules are registered for its state; call contract.implement")
    require(game.rules["players"][0] == game.players, "the rules record's `players` is not the option's")
    for names in (game.action_names, game.outcome_names, game.observation_names):
        repeated = [name for place, name in enumerate(names) if name in names[:place]]
        require(not repeated, f"two actions, outcomes or features are both named {repeated[:1]}")
    twin = pickle.loads(pickle.dumps(game))
    require(twin.resolved_options() == game.resolved_options(), "its resolved options do not make the same game again")
    for part in get_args(Part):
        part_of(game, part)


def _play(game: Game, rng: random.Random, closely: bool) -> int:
    scripts = {name: ScriptedAgent(game, name) for name in styles_of(game)}
    state, rules_before = np.zeros(1, game.state_dtype), game.rules.tobytes()
    _try_with_bounds(contract.start, game, state)
    state = game.new_state()
    for step in range(LONGEST_GAME):
        actor = actor_of(state)
        looks = (closely and step < CLOSE_LOOKS) or step % CLOSE_LOOKS == 0
        with faults_in(f"step {step}"):
            require(CAPPED <= actor < game.players, f"the actor is {actor}, which is no seat and no kind of chance")
            require(game.rules.tobytes() == rules_before, "the rules record was written to")
            if actor <= FINISHED:
                _check_ending(game, state)
                return step
            choice = _action(game, state, rng, looks) if actor >= 0 else _outcome(game, state, rng, looks)
            if looks and actor >= 0:
                _check_seat(game, state, rng.randrange(game.players))
                _check_position(game, state)
                _check_scripts(game, state, scripts, rng.getrandbits(63))
            if looks:
                _try_with_bounds(contract.apply, game, state, choice)
                game.narrate(state, choice)
            game.apply(state, choice)
    raise InputError(f"a game is not over after {LONGEST_GAME:,} steps; end it with CAPPED at a round limit")


def _try_with_bounds(function: Any, game: Game, state: Array, *arguments: Any) -> None:
    """Run a function as plain Python on a copy, where an index out of range is noticed."""
    try:
        with np.errstate(over="ignore"), contextlib.suppress(OverflowError):  # compiled, small integers widen
            function(copy_states(state)[0], game.rules[0], *arguments)
    except IndexError as error:
        raise InputError(f"{function.__name__} reads or writes out of bounds: {error}") from error


def _action(game: Game, state: Array, rng: random.Random, looks: bool) -> int:
    actions = np.empty(MAX_ACTIONS, np.int64)
    if looks:
        _try_with_bounds(contract.legal_actions, game, state, actions)
    legal = actions[: max(0, kernels.legal_actions(state, game.rules, actions))].tolist()
    require(bool(legal), "legal_actions lists none for the acting seat")
    require(len(set(legal)) == len(legal), "legal_actions lists an action twice")
    require(min(legal) >= 0 and max(legal) < len(game.action_names), "legal_actions lists an action that has no name")
    return int(rng.choice(legal))


def _outcome(game: Game, state: Array, rng: random.Random, looks: bool) -> int:
    if actor_of(state) == DICE:
        require(game.outcome_names[: len(DIE_NAMES)] == DIE_NAMES, "its outcome names do not begin with DIE_NAMES")
    elif looks:
        _try_with_bounds(contract.chance_weights, game, state, *np.empty((2, MAX_OUTCOMES), np.int64))
    weights = game.chance_weights(state)
    require(min(weights.values(), default=0) > 0, "chance_weights gives a negative weight, or none above 0")
    require(min(weights) >= 0 and max(weights) < len(game.outcome_names), "chance_weights lists an unnamed outcome")
    return rng.choices(list(weights), list(weights.values()))[0]


def _check_seat(game: Game, state: Array, seat: int) -> None:
    _try_with_bounds(contract.observe, game, state, seat, np.zeros(len(game.observation_names), np.float32))
    seen = game.observation(state, seat)
    for name, value in zip(game.observation_names, seen.tolist(), strict=True):
        require(0 <= value <= game.observation_high, f"the feature {name!r} is {value:g}, not from 0 to its highest")
    _try_with_bounds(contract.resample, game, state, seat, np.ones(1, np.uint64))
    guess, after = game.resampled(state, seat, 1), f"when seat {seat}'s hidden cards are drawn anew"
    require(np.array_equal(game.observation(guess, seat), seen), f"its observation changes {after}")
    require(np.array_equal(game.action_mask(guess, seat), game.action_mask(state, seat)), f"its mask changes {after}")
    require(game.position(guess, seat) == game.position(state, seat), f"its view of the position changes {after}")
    from_truth, from_guess = (game.position(game.resampled(one, seat, 2)) for one in (state, guess))
    require(from_truth == from_guess, "resample is steered by cards that the seat cannot see")


def _check_position(game: Game, state: Array) -> None:
    position = game.position(state)
    loaded = game.load_position(json.loads(json.dumps(position)))
    require(game.position(loaded) == position, "load_position does not give back what position wrote")
    require(game.legal_actions(loaded) == game.legal_actions(state), "a loaded position has other legal actions")


def _check_scripts(game: Game, state: Array, scripts: dict[str, ScriptedAgent], seed: int) -> None:
    guess = game.resampled(state, actor_of(state), seed)
    for name, script in scripts.items():
        chosen, on_a_guess = (int(script.choose(Decisions.single(game, one, seed))[0]) for one in (state, guess))
        require(chosen in game.legal_actions(state), f"the script {name} chooses the illegal action {chosen}")
        require(chosen == on_a_guess, f"the script {name} uses cards that its seat cannot see")


def _check_ending(game: Game, state: Array) -> None:
    if actor_of(state) == FINISHED:
        _try_with_bounds(contract.result, game, state, np.zeros(game.players))
    require(bool(np.isfinite(game.rewards(state)).all()), "result gives a reward that is not a number")
    game.draw(state)
