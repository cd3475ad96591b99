"""A Gymnasium vector env of one seat in each of many games. Opponents, chance and forced moves play inside it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from agents.play.arena import OVER, Arena
from agents.vector import episodes
from agents.vector.episodes import ANY_SEAT
from agents.vector.opponent_pool import OpponentPool, member_for, non_negative
from agents.vector.shaping import Shaping
from gamecore.batch import MAX_GAMES, action_numbers, checked_slot, require_legal
from gamecore.compiler import Array
from gamecore.compiling.threads import MAX_THREADS
from gamecore.envs.buffers import Buffers
from gamecore.envs.episodes import Actions, checked_illegal_mode
from gamecore.envs.observer import Observer
from gamecore.errors import InputError, shorten, unknown
from gamecore.game import Game, Position, action_number, copy_states, count_within
from gamecore.schema import plain_name
from gamecore.streams import checked_seed

__all__ = ["SeatVectorEnv"]

MOST_GAMES_WITHOUT_A_CHOICE = 300
AUTORESET_MODES = {"next_step": AutoresetMode.NEXT_STEP, "same_step": AutoresetMode.SAME_STEP}

Info = dict[str, Any]


class BatchOfActions(spaces.MultiDiscrete):
    """Samples under a table of masks too. Gymnasium's own space takes only a tuple of `int8` rows."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else tuple(np.asarray(mask, np.int8)), probability)


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """The learner holds one seat in each of `num_envs` games, and is asked only where it has a choice.

    Slot i plays the games numbered i, i + num_envs, and so on. Each game draws its variant, the learner's
    seat and the opponents from the seed and its number. `teacher` is an agent whose action goes into `info`.
    `shaping` is the weight of a reward for each change in the planner's win chance, discounted by `gamma`.
    """

    def __init__(
        self,
        variants: Sequence[Game],
        num_envs: int,
        opponents: Any = "heuristic",
        seed: int | None = None,
        *,
        seat: int | None = None,
        teacher: Any = None,
        shaping: float = 0.0,
        gamma: float = 1.0,
        observation: str = "full",
        illegal: str = "raise",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        buffers: Mapping[str, Any] | None = None,
    ) -> None:
        self.variants, self.game = list(variants), variants[0]
        self.num_envs = size = count_within("num_envs", num_envs, MAX_GAMES)
        self.illegal = checked_illegal_mode(illegal)
        self.metadata = {"autoreset_mode": _checked_autoreset_mode(autoreset_mode), "render_modes": []}
        self._fixed_seat = _checked_seat(seat, min(game.players for game in variants))
        self._most_players = max(game.players for game in variants)
        self._observer = Observer(variants, observation)
        self.action_names, self.observation_names = self.game.action_names, self._observer.names
        self.single_observation_space = self._observer.space()
        self.single_action_space = Actions(len(self.action_names))
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = BatchOfActions(np.full(size, len(self.action_names)))

        threads = count_within("threads", threads, MAX_THREADS)
        super().reset(seed=(seed := checked_seed(seed)))
        self._arena = Arena(variants, [None], size, seed, threads=threads)
        self._pool = OpponentPool(variants)
        self.set_opponents(opponents)
        self._teachers = [] if teacher is None else member_for(teacher, variants).agents
        weight, gamma = non_negative("shaping", shaping), non_negative("gamma", gamma)
        if gamma > 1:
            raise InputError(f"gamma should be from 0 to 1, not {gamma:g}")
        self._shaping = Shaping(self._arena, weight, gamma) if weight else None

        self._slots, self._next_numbers = np.arange(size), np.arange(size)
        self._seats = np.zeros(size, np.int64)
        self._legal = np.zeros((size, len(self.action_names)), np.int8)
        self._started = False
        self._buffers = Buffers({
            "observation": ((size, len(self.observation_names)), self._observer.dtype),
            "action_mask": (self._legal.shape, np.bool_),
            "rewards": ((size,), np.float32),
            "terminated": ((size,), np.bool_),
            "truncated": ((size,), np.bool_),
        })  # fmt: skip
        self.set_buffers(buffers)

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, _: np.random.Generator) -> None:
        raise InputError("np_random: the games draw from their seed alone, so call reset(seed=...)")

    @property
    def opponent_names(self) -> tuple[str, ...]:
        """Name every opponent so far. `info["opponents"]` holds places in this."""
        return tuple(self._pool.names)

    def set_opponents(self, opponents: Any) -> None:
        """Draw the opponents of new games from these. Games under way keep theirs."""
        self._pool.change(opponents, np.unique(self._arena.slots["seating"]).tolist())
        self._arena.set_agents(self._pool.agents())

    def set_buffers(self, buffers: Mapping[str, Any] | None) -> None:
        """Write later steps straight into these arrays: observation, action_mask, rewards, terminated, truncated."""
        self._buffers.use(buffers)
        self.has_buffers = bool(buffers)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        """Start a new game in every slot: a seed's first games, or else the next ones."""
        if options:
            raise InputError(f"options: vector_env takes none, so not {shorten(options)}; make_vec over gym_env does")
        if seed is not None:
            super().reset(seed=(seed := checked_seed(seed)))
            self._arena.seed, self._next_numbers = np.uint64(seed), np.arange(self.num_envs)
        self._started = False
        self._begin_games(self._slots)
        return self._observe({})

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Play one action in each game, and on to the learner's next choice. If any is illegal, no game moves."""
        self._require_games()
        arena, actions = self._arena, action_numbers(actions, self.num_envs)
        was_over = arena.slots["waits_for"] == OVER
        actions = np.where(was_over, 0, actions)  # ignored, as Gymnasium has it; the mask allows this one
        moves = ~was_over
        if self.illegal == "raise":
            require_legal(self.game, self._legal, actions)
        else:
            moves &= self._are_legal(actions)
            arena.slots["waits_for"][~moves] = OVER

        self._started = False  # if an opponent or a house rule fails part way, the games cannot go on
        moving = moves.nonzero()[0]
        arena.play(moving, actions[moving])
        ended = ((arena.slots["waits_for"] == OVER) != was_over).nonzero()[0]

        rewards, terminated, truncated = map(self._buffers.take, ("rewards", "terminated", "truncated"))
        rewards[:] = terminated[:] = truncated[:] = 0
        info = self._settle(ended, moves, rewards, terminated, truncated) if len(ended) else {}
        if self._shaping:
            played = np.flatnonzero(~was_over)
            rewards[played] += self._shaping.rewards(played, self._seats[played], terminated[played])
        if self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP and len(ended):
            info = self._as_final(info, ended)
            was_over[ended] = True
        self._begin_games(was_over.nonzero()[0])
        observation, info = self._observe(info)
        return observation, rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """Flag each game's legal actions. No row is empty: a game that waits for its reset flags action 0."""
        self._require_games()
        return self._legal.astype(bool)

    def call(self, name: str) -> tuple[Array, ...]:
        """Answer `call("action_masks")`, as the vector envs of `gymnasium.make_vec` do."""
        if name != "action_masks":
            raise unknown("method to call", name, ["action_masks"])
        return tuple(self.action_masks())

    def expand(self, compact: object) -> Array:
        """Turn compact observations of this env's variants into full ones."""
        return self._observer.expand(compact)

    def position(self, slot: int) -> Position:
        """Give the whole state of one game, as the AEC env does."""
        self._require_games()
        slot = checked_slot(slot, self.num_envs)
        return self.variants[self._arena.slots["variant"][slot]].position(copy_states(self._arena.states[[slot]]))

    def _require_games(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _are_legal(self, actions: Array) -> Array:
        nearest = actions.clip(0, len(self.action_names) - 1)
        return (actions == nearest) & (self._legal[self._slots, nearest] != 0)

    def _begin_games(self, slots: Array) -> None:
        """Play each slot's next game up to the learner's first choice. One that ends before that is passed over."""
        arena, begun = self._arena, slots
        for _ in range(MOST_GAMES_WITHOUT_A_CHOICE):
            if not len(slots):
                if self._shaping and len(begun):
                    self._shaping.begin(begun, self._seats[begun])
                return
            self._deal(slots)
            arena.play_agents(slots)
            slots = slots[arena.slots["waits_for"][slots] == OVER]
        raise InputError("under these rules the learner never has a choice, so there is nothing to learn")

    def _deal(self, slots: Array) -> None:
        arena = self._arena
        kept = arena.states, arena.rules, arena.openings, arena.slots, arena.styles, self._next_numbers, self._seats
        drawing = arena.seed, self._pool.thresholds, self._fixed_seat
        arena.in_parts(lambda part: episodes.begin(*kept, *drawing, slots[part]), len(slots))

    def _settle(self, ended: Array, has_moved: Array, rewards: Array, terminated: Array, truncated: Array) -> Info:
        """Write the rewards and flags of the games that have just ended, and give their last info."""
        arena, size = self._arena, self.num_envs
        columns = {
            "winner": np.zeros(size, np.int64),
            "rounds": np.zeros(size, arena.states.dtype["round_number"]),
            "is_success": np.zeros(size, bool),
            "opponents": np.zeros((size, self._most_players - 1), np.int64),
        }
        given = arena.states, arena.rules, arena.slots, self._seats, self._pool.name_numbers, ended, has_moved
        episodes.settle(*given, rewards, terminated, truncated, *columns.values())
        return columns | dict.fromkeys(map("_{}".format, columns), terminated | truncated)

    def _as_final(self, info: Info, ended: Array) -> Info:
        """Set aside all that is known of the games that ended, since the same step shows the next ones."""
        variants, seats = self._arena.slots["variant"][ended], self._seats[ended]
        final = self._observer.observe(self._arena.states, ended, variants, seats)
        final_info = info | self._for_some(ended, {"seat": seats, "variant": variants})
        return self._for_some(ended, {"final_obs": final}) | {"final_info": final_info, "_final_info": info["_winner"]}

    def _for_some(self, slots: Array, columns: Mapping[str, Array]) -> Info:
        """Lay out values as Gymnasium does: each key has an entry for every slot, and `_key` flags the real ones."""
        info, flags = {}, np.zeros(self.num_envs, bool)
        flags[slots] = True
        for key, values in columns.items():
            column = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            column[slots] = values
            info[key], info[f"_{key}"] = column, flags
        return info

    def _observe(self, info: Info) -> tuple[Array, Info]:
        arena, variants = self._arena, self._arena.slots["variant"].copy()
        observation, mask = self._buffers.take("observation"), self._buffers.take("action_mask")

        def observe_part(part: slice) -> None:
            self._observer.observe(
                arena.states, self._slots[part], variants[part], self._seats[part], observation[part]
            )
            episodes.write_masks(arena.states[part], arena.rules, arena.slots[part], self._legal[part], mask[part])

        arena.in_parts(observe_part, self.num_envs)
        columns = {"action_mask": mask, "seat": self._seats.copy(), "variant": variants}
        if self._teachers:
            columns["teacher_action"] = self._ask_teacher(variants)
        everywhere = np.ones(self.num_envs, bool)
        self._started = True
        return observation, info | columns | {f"_{key}": everywhere for key in columns}

    def _ask_teacher(self, variants: Array) -> Array:
        actions, waiting = np.zeros(self.num_envs, np.int64), self._arena.slots["waits_for"] != OVER
        for variant, teacher in enumerate(self._teachers):
            if len(slots := np.flatnonzero(waiting & (variants == variant))):
                actions[slots] = self._arena.choose(teacher, slots)
        return actions


def _checked_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    word = mode.value if isinstance(mode, AutoresetMode) else mode
    for name, known in AUTORESET_MODES.items():
        if plain_name(word) in (name, plain_name(known.value)):
            return known
    raise unknown("autoreset_mode", word, AUTORESET_MODES)


def _checked_seat(seat: object, players: int) -> int:
    number = ANY_SEAT if seat is None else action_number(seat)
    if number is None or (seat is not None and not 0 <= number < players):
        raise InputError(f"seat: should be from 0 to {players - 1}, not {shorten(seat)}")
    return number
