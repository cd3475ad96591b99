"""Many games stepped in one compiled call, for any learner."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gamecore import contract, driver
from gamecore.compact import write_compact
from gamecore.compiler import Array, compiled, inlined, kernel
from gamecore.compiling.processor import CACHE_LINE, claim, prefetch
from gamecore.compiling.threads import END, MAX_THREADS, work_together
from gamecore.contract import CAPPED, CHANCE_STREAMS, FINISHED, NO_ACTION
from gamecore.envs.buffers import Buffers
from gamecore.envs.observer import Observer
from gamecore.errors import InputError, shorten
from gamecore.game import Game, Position, action_number, copy_states, count_within
from gamecore.registry import agent_maker
from gamecore.streams import checked_seed, stream_start
from gamecore.view import CompiledAgent, Decisions

__all__ = ["Batch", "BatchStep"]

MAX_GAMES = 1_000_000
GAMES_PER_CLAIM = 64
STATES_AHEAD, BUSY_LINES = 3, 8


class BatchStep(NamedTuple):
    """The first three are for whoever acts in each game now; the rest for the step just played."""

    observation: Array  # [game, feature]: float32, or uint8 if compact
    action_mask: Array  # int8 [game, action]
    seat: Array  # [game]
    rewards: Array  # float32 [game, seat]
    terminated: Array  # bool [game]
    truncated: Array  # bool [game]
    final_observation: dict[int, Array]  # {game: [seat, feature]} for the games just ended


class Batch:
    """`num_envs` games of one seed, by default fresh. Slot i plays the games numbered i, i + num_envs, and so on."""

    def __init__(
        self,
        game: Game,
        num_envs: int,
        seed: int | None = None,
        threads: int = 1,
        observation: str = "full",
        buffers: Mapping[str, Any] | None = None,
    ) -> None:
        self.game = game
        self.num_envs = size = count_within("num_envs", num_envs, MAX_GAMES)
        self._threads = count_within("threads", threads, MAX_THREADS)
        self._observer = Observer([game], observation)
        self.action_names = game.action_names
        self.observation_names = self._observer.names
        self.single_observation_space = self._observer.space()
        self._seed = np.uint64(checked_seed(seed))
        self._states = np.zeros(size, game.state_dtype)
        self._ended_states = np.zeros(size, game.state_dtype)
        self._luck = np.zeros((size, CHANCE_STREAMS), np.uint64)
        self._next_numbers = np.arange(size)
        self._steps, self._first_steps = 0, np.zeros(size, np.int64)  # the batch's count, and where each game began
        self._legal = np.zeros((size, len(game.action_names)), np.int8)
        self._agents: dict[str, tuple[object, CompiledAgent]] = {}  # by name: the stamp of its files, and the agent
        self._started = False
        self._buffers = Buffers({
            "observation": ((size, len(self.observation_names)), self._observer.dtype),
            "action_mask": (self._legal.shape, np.int8),
            "seat": ((size,), np.int64),
            "rewards": ((size, game.players), np.float32),
            "terminated": ((size,), np.bool_),
            "truncated": ((size,), np.bool_),
        })  # fmt: skip
        self.set_buffers(buffers)

    def set_buffers(self, buffers: Mapping[str, Any] | None) -> None:
        """Write later steps straight into these arrays, which are named as a step's fields are."""
        self._buffers.use(buffers)

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start a new game in every slot: a seed's first games, or else the next ones."""
        if seed is not None:
            self._seed, self._next_numbers = np.uint64(checked_seed(seed)), np.arange(self.num_envs)
        self._first_steps[:] = self._steps + 1
        return self._advance(np.full(self.num_envs, NO_ACTION))

    def step(self, actions: Array) -> BatchStep:
        """Play one action in each game. If any is illegal, no game moves."""
        self._require_games()
        numbers = action_numbers(actions, self.num_envs)
        require_legal(self.game, self._legal, numbers)
        return self._advance(numbers)

    def ask(self, agent: Any, games: Any = None) -> Array:
        """Give a built-in or batched agent's action in each game, or in those that `games` flags or numbers."""
        self._require_games()
        try:
            slots = np.arange(self.num_envs)[slice(None) if games is None else np.asarray(games)].reshape(-1)
        except (IndexError, ValueError):
            raise InputError(
                f"games: should flag or number some of the {self.num_envs}, not {shorten(games)}"
            ) from None
        chooser, legal = self._chooser(agent), self._legal[slots]
        actions, has_choice = legal.argmax(axis=1), legal.sum(axis=1) > 1
        if has_choice.any():
            slots = slots[has_choice]
            numbers, steps = self._next_numbers[slots] - self.num_envs, self._steps - self._first_steps[slots]
            seeds = stream_start(stream_start(self._seed, numbers, CHANCE_STREAMS), steps, 0)
            decisions = Decisions(self._states, self.game.rules, slots, np.zeros_like(slots), np.asarray(seeds))
            actions[has_choice] = chooser.choose(decisions)
        return actions

    def _chooser(self, agent: Any) -> CompiledAgent:
        if isinstance(agent, CompiledAgent):
            return agent
        stamp = _stamp_of_files_in(agent) if isinstance(agent, str) else None
        if isinstance(agent, str) and agent in self._agents and self._agents[agent][0] == stamp:
            return self._agents[agent][1]
        chooser = agent_maker(agent, self.game)()
        if not isinstance(chooser, CompiledAgent):
            raise InputError(f"{shorten(agent)} has no act_batch, so it cannot decide a batch of games")
        if isinstance(agent, str):
            self._agents[agent] = stamp, chooser
        return chooser

    def expand(self, compact: object) -> Array:
        """Turn compact observations of these rules into full ones."""
        return self._observer.expand(compact)

    def position(self, slot: int) -> Position:
        """Give the whole state of one game, as the AEC env does."""
        self._require_games()
        return self.game.position(copy_states(self._states[[checked_slot(slot, self.num_envs)]]))

    def _require_games(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _advance(self, actions: Array) -> BatchStep:
        game, observer = self.game, self._observer
        observation, mask, seat, rewards, terminated, truncated = map(self._buffers.take, BatchStep._fields[:-1])
        given = game.rules, game.opening_state, observer.layouts, self._seed, actions
        kept = self._states, self._luck, self._next_numbers, self._legal, self._ended_states
        written = *observer.kernel_rows(observation), mask, seat, rewards, terminated, truncated
        self._started = False  # if a house rule fails part way, the games cannot go on
        work_together(lambda share: _step(share, *given, *kept, *written), self.num_envs, self._threads)
        self._started = True
        self._steps += 1
        return BatchStep(observation, mask, seat, rewards, terminated, truncated, self._ended(terminated | truncated))

    def _ended(self, flags: Array) -> dict[int, Array]:
        slots, observer = flags.nonzero()[0], self._observer
        if not len(slots):
            return {}
        self._first_steps[slots] = self._steps
        final = np.empty((len(slots), self.game.players, len(observer.names)), observer.dtype)
        rows = observer.kernel_rows(final.reshape(-1, len(observer.names)))
        _observe_every_seat(self._ended_states, self.game.rules, observer.layouts, slots, *rows)
        return dict(zip(slots.tolist(), final, strict=True))


def _stamp_of_files_in(agent: str) -> list[tuple[int, int, int]]:
    """Give what changes when a file or folder in an agent's name is saved again."""
    paths = [os.path.expanduser(part.strip()) for part in re.split("[:=,]", agent)]
    return [(one.st_ino, one.st_mtime_ns, one.st_size) for one in map(os.stat, filter(os.path.exists, paths))]


def checked_slot(slot: object, size: int) -> int:
    number = action_number(slot)
    if number is None or not 0 <= number < size:
        raise InputError(f"slot: should be from 0 to {size - 1}, not {shorten(slot)}")
    return number


def action_numbers(actions: object, size: int) -> Array:
    """Read a user's actions. The result may be the user's own array."""
    try:
        chosen = np.asarray(actions)
    except ValueError:  # rows of different lengths
        chosen = np.asarray(None)
    if chosen.shape != (size,) or chosen.dtype.kind not in "iu":
        found = f"{chosen.dtype} of shape {chosen.shape}"
        raise InputError(f"actions: should be {size} whole numbers, one a game, not {found}")
    return chosen.astype(np.int64, order="C", copy=not chosen.flags.carray)


def require_legal(game: Game, masks: Array, actions: Array) -> None:
    slot = _first_illegal(masks, actions)
    if slot >= 0:
        raise InputError(f"game {slot}: {game.illegal_action(actions[slot], masks[slot].nonzero()[0].tolist())}")


@kernel
def _first_illegal(masks: Array, actions: Array) -> int:
    for slot in range(len(actions)):
        if not 0 <= actions[slot] < masks.shape[1] or not masks[slot, actions[slot]]:
            return slot
    return -1


@kernel
def _step(
    share: Array, rules: Array, opening: Array, layouts: Array, seed: np.uint64, actions: Array,
    states: Array, luck: Array, next_numbers: Array, legal: Array, ended_states: Array,
    full: Array, compact: Array, masks: Array, seats: Array, rewards: Array, terminated: Array, truncated: Array,
) -> None:  # fmt: skip
    first = claim(share, GAMES_PER_CLAIM)
    while first < share[END]:
        end = min(first + GAMES_PER_CLAIM, share[END])
        driver.clear(rewards[first:end].reshape(-1))
        for slot in range(first, end):
            state, ending = states[slot], 0
            _fetch_state(states, slot + STATES_AHEAD)
            _fetch_next_row(full, slot, 0)
            if actions[slot] != NO_ACTION:
                driver.play_action(state, rules[0], luck[slot], actions[slot])
                if driver.is_over(state.actor):
                    ending, ended_states[slot] = state.actor, state
                    driver.write_rewards(state, rules[0], rewards[slot])
            if actions[slot] == NO_ACTION or ending:
                states[slot] = opening[0]
                driver.seed_luck(luck[slot], seed, next_numbers[slot])
                driver.resolve_chance(state, rules[0], luck[slot])
                next_numbers[slot] += len(states)
            seats[slot], terminated[slot], truncated[slot] = state.actor, ending == FINISHED, ending == CAPPED
            _fetch_next_row(full, slot, 1)
            driver.write_mask(state, rules[0], seats[slot], legal[slot])
            if len(compact):
                write_compact(states, slot, layouts[0, seats[slot]], compact[slot])
            else:
                _fetch_next_row(full, slot, 2)
                driver.clear(full[slot])
                _fetch_next_row(full, slot, 3)
                contract.observe(state, rules[0], seats[slot], full[slot])
        _copy(legal[first:end].reshape(-1), masks[first:end].reshape(-1))  # the caller may write to its own
        first = claim(share, GAMES_PER_CLAIM)


@compiled
def _fetch_state(states: Array, slot: int) -> None:
    """A large batch's states outgrow the cache. Most steps touch only a state's first fields."""
    for line in range(BUSY_LINES):
        prefetch(states, slot * states.strides[0] + line * CACHE_LINE)


@compiled
def _fetch_next_row(rows: Array, row: int, quarter: int) -> None:
    """A batch's full observations outgrow the cache. Asked for in small parts, they arrive while the rules run."""
    if not len(rows):
        return
    lines = rows.strides[0] // (4 * CACHE_LINE) + 1
    start = (row + 1) * rows.strides[0] + quarter * lines * CACHE_LINE
    for line in range(lines):
        prefetch(rows, start + line * CACHE_LINE)


@inlined
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def _observe_every_seat(states: Array, rules: Array, layouts: Array, slots: Array, full: Array, compact: Array) -> None:
    for index in range(len(slots)):
        for seat in range(rules[0].players):
            row = index * rules[0].players + seat
            if len(compact):
                write_compact(states, slots[index], layouts[0, seat], compact[row])
            else:
                driver.write_observation(states[slots[index]], rules[0], seat, full[row])
