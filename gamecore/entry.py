"""The functions of a game's versioned entry module, such as `mygame_v0.env`."""

import importlib.util
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode

from gamecore.aec import GameEnv
from gamecore.batch import Batch
from gamecore.compiler import Array
from gamecore.envs.gym import SeatEnv
from gamecore.envs.observer import Observer
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.registry import from_agents, game_class
from gamecore.showing.display import render_metadata
from gamecore.storage.files import StrPath
from gamecore.view import Agent

__all__ = ["Entry"]

MOST_LISTED = 32


class Entry:
    """Makes the envs of one game. `rules` is a rule set's name or a rule file's path, and any
    option of the game is a keyword.

    It also registers them with Gymnasium and PettingZoo, under an id such as "kreeda/mygame-v0".
    """

    def __init__(self, game: type[Game]) -> None:
        self._game = game
        self.id = f"kreeda/{game.name}-v{game.version}"
        # Entry points are given by name, so that a spec can be pickled and saved as JSON.
        if self.id not in pettingzoo.aec_registry:
            pettingzoo.register("aec", self.id, f"{__name__}:make_env", kwargs={"game": game.name})
        if self.id not in gymnasium.registry:
            # Gymnasium's default wrappers would hide `action_masks`, and the env checks its own calls.
            gymnasium.register(
                self.id, f"{__name__}:make_gym_env", kwargs={"game": game.name},
                order_enforce=False, disable_env_checker=True,
            )  # fmt: skip

    def env(
        self,
        *,
        rules: StrPath | None = None,
        render_mode: str | None = None,
        illegal: str = "raise",
        max_cycles: int | None = None,
        observation: str = "full",
        **options: Any,
    ) -> GameEnv:
        """Make the PettingZoo AEC env. `max_cycles` is PettingZoo's name for `max_rounds`."""
        if max_cycles is not None:
            options.setdefault("max_rounds", max_cycles)
        return GameEnv(self._game(rules, **options), render_mode, illegal, observation)

    def gym_env(
        self,
        opponents: str | Agent | Sequence[str | Agent] = "heuristic",
        seat: int | None = None,
        *,
        rules: StrPath | None = None,
        render_mode: str | None = None,
        illegal: str = "raise",
        observation: str = "full",
        **options: Any,
    ) -> SeatEnv:
        """Make the Gymnasium env of one seat against the named opponents."""
        return SeatEnv(self._game(rules, **options), opponents, seat, render_mode, illegal, observation)

    def batch(
        self,
        num_envs: int,
        seed: int | None = None,
        *,
        rules: StrPath | None = None,
        threads: int = 1,
        observation: str = "full",
        buffers: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Batch:
        """Make `num_envs` games that step in one call. The result is the same for any number of `threads`."""
        return Batch(self._game(rules, **options), num_envs, seed, threads, observation, buffers)

    def vector_env(
        self,
        num_envs: int,
        opponents: Any = "heuristic",
        seed: int | None = None,
        *,
        rules: StrPath | Sequence[StrPath] | None = None,
        seat: int | None = None,
        teacher: Any = None,
        shaping: float = 0.0,
        gamma: float = 1.0,
        observation: str = "full",
        illegal: str = "raise",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        buffers: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Any:
        """Make a Gymnasium `VectorEnv` of one seat in each of `num_envs` games, against compiled opponents.

        `opponents` is an agent, a list with one for each other seat, or a dict of agents with their weights.
        `rules` and `players` may be lists, from which each game draws. `agents.vector.env.SeatVectorEnv` has the rest.
        """
        return from_agents("vector_env")(
            self._variants(rules, options), num_envs, opponents, seed, seat=seat, teacher=teacher, shaping=shaping,
            gamma=gamma, observation=observation, illegal=illegal, autoreset_mode=autoreset_mode, threads=threads,
            buffers=buffers,
        )  # fmt: skip

    def open_spiel(self, *, rules: StrPath | None = None, **options: Any) -> Any:
        """Make a `pyspiel.Game`. From then on `pyspiel.load_game` knows the game too, as "kreeda_NAME"."""
        if not importlib.util.find_spec("pyspiel"):
            raise InputError("this needs OpenSpiel, which is not installed: pip install open-spiel")
        from gamecore.envs.open_spiel import open_spiel_game

        return open_spiel_game(self._game(rules, **options))

    def expand(self, compact: object, *, rules: StrPath | Sequence[StrPath] | None = None, **options: Any) -> Array:
        """Turn compact observations into full ones. Give the `rules` and options of the env that they came from.

        In a loop, use that env's own `expand`, which does not read the rules anew at each call.
        """
        return Observer(self._variants(rules, options), "compact").expand(compact)

    def _variants(self, rules: object, options: dict[str, Any]) -> list[Game]:
        """Make a game for each of the rule sets with each of the player counts."""
        counts = [{"players": one} for one in _listed("players", options["players"])] if "players" in options else [{}]
        return [self._game(one, **options | count) for one in _listed("rules", rules) for count in counts]


def _listed(name: str, value: Any) -> Sequence[Any]:
    values = value if isinstance(value, list | tuple | range) else [value]
    if not 0 < len(values) <= MOST_LISTED:
        raise InputError(f"{name}: a list should have 1 to {MOST_LISTED} values, not {len(values):,}")
    return values


def make_env(game: str, **arguments: Any) -> GameEnv:
    return Entry(game_class(game)).env(**arguments)


def make_gym_env(game: str, **arguments: Any) -> SeatEnv:
    return Entry(game_class(game)).gym_env(**arguments)


make_gym_env.metadata = render_metadata()  # type: ignore[attr-defined]  # lets Gymnasium offer "rgb_array_list"
