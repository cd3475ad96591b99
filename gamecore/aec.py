"""The PettingZoo AEC env of any game."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numba
import numpy as np
from gymnasium import spaces
from numpy import empty  # a lookup in `np` is slow enough to show in a step
from pettingzoo import AECEnv

from gamecore import contract, driver
from gamecore.compact import write_compact
from gamecore.compiler import JIT_ENABLED, Array, compiled, kernel
from gamecore.contract import CAPPED, NO_ACTION
from gamecore.envs.episodes import checked_illegal_mode, forfeit_rewards, next_table
from gamecore.envs.observer import Observer
from gamecore.errors import InputError, unknown
from gamecore.game import Game, Position, action_number, copy_states
from gamecore.showing.display import Shown, checked_render_mode, render_metadata
from gamecore.table import Table
from gamecore.view import View

__all__ = ["GameEnv"]

Observation = dict[str, Array]

MASK_TYPE = np.dtype(np.int8)
USUAL_ACTION_TYPES = (np.int64, int)

_STEPS: dict[tuple[Any, ...], Callable[..., int]] = {}  # by the types of their arguments


class GameEnv(Shown, AECEnv[str, Observation, Any]):
    """A game as a PettingZoo AEC env, with the agents "player_0", "player_1" and so on.

    A step is one compiled call. The history, which only views and pictures need, is worked out
    when it is asked for: a table with the same luck replays the actions since it was last used.
    """

    def __init__(
        self, game: Game, render_mode: str | None = None, illegal: str = "raise", observation: str = "full"
    ) -> None:
        self.game = game
        self.metadata = {"name": f"{game.name}_v{game.version}", "is_parallelizable": False, **render_metadata()}
        self.render_mode = checked_render_mode(render_mode)
        self.illegal = checked_illegal_mode(illegal)
        self.action_names = game.action_names
        self._observer = Observer([game], observation)
        self.observation_names = self._observer.names
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.agents: list[str] = []
        self._table: Table | None = None
        self._legal = b""  # a private copy of the mask, empty unless a seat is to act
        self._unseen: Observation | None = None  # the acting seat's, until it is handed out
        self._row_size, self._mask_size = len(self.observation_names), len(game.action_names)
        self._row_type = self._observer.dtype
        self._step: Callable[..., int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_step": None}  # machine code cannot be copied or pickled

    @classmethod
    def from_state(cls, game: Game, state: Array, seed: int) -> "GameEnv":
        env = cls(game)
        env._begin(Table(game, seed, state=state))
        return env

    @cached_property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        def space() -> spaces.Dict:
            mask = spaces.Box(0, 1, (len(self.action_names),), np.int8)
            return spaces.Dict({"observation": self._observer.space(), "action_mask": mask})

        return {agent: space() for agent in self.possible_agents}

    @cached_property
    def action_spaces(self) -> dict[str, spaces.Discrete[Any]]:
        return {agent: spaces.Discrete(len(self.action_names)) for agent in self.possible_agents}

    @cached_property
    def state_space(self) -> spaces.Box:
        return self._observer.space(copies=self.game.players)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a game. `options` may give a "position" and the next "dice"."""
        self._begin(next_table(self.game, self._table, seed, options))

    def _begin(self, table: Table) -> None:
        if table.dice:
            table.resolve_chance()
        self._table, self._forfeit = table, None
        self._unlogged: list[int] = []
        self._follow_table()
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._advance(NO_ACTION)

    def _follow_table(self) -> None:
        assert self._table is not None
        self._state, self._luck = copy_states(self._table.state), self._table.luck.copy()
        self._scripted, self._step = bool(self._table.dice), None

    def step(self, action: Any) -> None:
        number = int(action) if type(action) in USUAL_ACTION_TYPES else action_number(action)
        legal = self._legal
        if number is None or not 0 <= number < len(legal) or not legal[number]:
            self._step_without_legal_action(action)
        elif self._scripted:
            self.table().play(number)
            self._follow_table()
            self._advance(NO_ACTION)
        else:
            self._unlogged.append(number)
            self._advance(number)

    def _advance(self, action: int) -> None:
        observation, mask = empty(self._row_size, self._row_type), empty(self._mask_size, MASK_TYPE)
        if (step := self._step) is None:
            fixed = self._state, self.game.rules, self._observer.layouts, self._luck
            step = self._step = partial(_compile_step(self.game, self._observer), *fixed)
        actor = step(action, observation, mask)
        if actor >= 0:
            self.agent_selection = self.possible_agents[actor]
            self._legal = mask.tobytes()
            self._unseen = {"observation": observation, "action_mask": mask}
        else:
            self._finish(self.game.rewards(self._state).tolist(), capped=actor == CAPPED)
        if self.render_mode == "human":
            self.render()

    def _finish(self, rewards: Sequence[float], capped: bool) -> None:
        self._legal, self._unseen = b"", None
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, not capped)
        self.truncations = dict.fromkeys(self.agents, bool(capped))
        self.agent_selection = self.agents[0]

    def _step_without_legal_action(self, action: object) -> None:
        self._require_game()
        if not self._legal:
            if action is not None or not self.agents:
                raise InputError("the game is over: step each remaining agent with None, or reset")
            self._was_dead_step(None)
        elif self.illegal == "forfeit":
            offender = self._seat(self.agent_selection)
            self._forfeit = offender, "an illegal action"
            self._finish(forfeit_rewards(self.game, offender), capped=False)
        else:
            raise self.game.illegal_action(action, self.game.legal_actions(self._state))

    def observe(self, agent: str) -> Observation:
        observation = self._unseen
        if observation is not None and agent == self.agent_selection:
            self._unseen = None
            return observation
        seat = self._seat(agent)
        mask = self.game.action_mask(self._state, seat)
        if not self._legal:  # a forfeit ends the game while the rules still have a seat to act
            mask[:] = 0
        return {"observation": self._observer.observe_one(self._state, seat), "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise InputError("no game is in progress: call reset()")
        agent = self.agent_selection
        observation, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def state(self) -> Array:
        """Give every seat's observation, joined in seat order, for a centralised critic."""
        self._require_game()
        return np.concatenate([self._observer.observe_one(self._state, self._seat(a)) for a in self.possible_agents])

    def expand(self, compact: object) -> Array:
        """Turn compact observations of these rules into full ones."""
        return self._observer.expand(compact)

    def position(self) -> Position:
        """Give the whole state as JSON-ready data, which `reset` takes back."""
        self._require_game()
        return self.game.position(self._state)

    def view(self, agent: str) -> View:
        """Give what one seat may know."""
        return self.table().view(self._seat(agent))

    def table(self) -> Table:
        """Give this game with its history. Read it, but play through the env."""
        table = self._require_game()
        table.resolve_chance()
        for action in self._unlogged:
            table.take_step(action)
            table.resolve_chance()
        self._unlogged.clear()
        return table

    def _require_game(self) -> Table:
        if self._table is None:
            raise InputError("call reset() first")
        return self._table

    def _seat(self, agent: str) -> int:
        self._require_game()
        if agent not in self.possible_agents:
            raise unknown("agent", agent, self.possible_agents)
        return self.possible_agents.index(agent)


def _compile_step(game: Game, observer: Observer) -> Callable[..., int]:
    """Give the step's machine code itself. Numba would check the arguments' types at every call, which takes
    longer than the step. That is safe only because the env makes every one of those arguments."""
    step = _step_compact if observer.is_compact else _step_full
    kinds = type(game), game.rules.dtype, observer.is_compact
    if JIT_ENABLED and kinds not in _STEPS:
        arrays = np.empty(1, observer.dtype), np.empty(1, MASK_TYPE)
        sample = game.new_state(), game.rules, observer.layouts, np.empty(1, np.uint64), NO_ACTION, *arrays
        _STEPS[kinds] = step.compile(tuple(map(numba.typeof, sample)))  # type: ignore[attr-defined]
    return _STEPS.get(kinds, step)


@kernel
def _step_full(state: Array, rules: Array, layouts: Array, luck: Array, action: int, row: Array, mask: Array) -> int:
    actor = _play_and_mask(state, rules, luck, action, mask)
    if actor >= 0:
        driver.write_observation(state[0], rules[0], actor, row)
    return actor


@kernel
def _step_compact(state: Array, rules: Array, layouts: Array, luck: Array, action: int, row: Array, mask: Array) -> int:
    actor = _play_and_mask(state, rules, luck, action, mask)
    if actor >= 0:
        write_compact(state, 0, layouts[0, actor], row)
    return actor


@compiled
def _play_and_mask(state: Array, rules: Array, luck: Array, action: int, mask: Array) -> int:
    """Play an action (unless NO_ACTION) and the chance after it. Give the next actor, and write its mask."""
    if action != NO_ACTION:
        contract.apply(state[0], rules[0], action)
    driver.resolve_chance(state[0], rules[0], luck)
    actor = np.int64(state[0].actor)
    if actor >= 0:
        driver.write_mask(state[0], rules[0], actor, mask)  # type: ignore[arg-type]
    return actor  # type: ignore[return-value]
