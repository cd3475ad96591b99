"""The three functions of a game's versioned entry module, such as `mygame_v0.env`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo

from gamecore.aec import GameEnv
from gamecore.batch import Batch
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.gym import SeatEnv
from gamecore.registry import game_class
from gamecore.showing.display import render_metadata
from gamecore.view import Agent

__all__ = ["Entry"]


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
        **options: Any,
    ) -> GameEnv:
        """Make the PettingZoo AEC env. `max_cycles` is PettingZoo's name for `max_rounds`."""
        if max_cycles is not None:
            options.setdefault("max_rounds", max_cycles)
        return GameEnv(self._game(rules, **options), render_mode, illegal)

    def gym_env(
        self,
        opponents: str | Agent | Sequence[str | Agent] = "heuristic",
        seat: int | None = None,
        *,
        rules: StrPath | None = None,
        render_mode: str | None = None,
        illegal: str = "raise",
        **options: Any,
    ) -> SeatEnv:
        """Make the Gymnasium env of one seat against the named opponents."""
        return SeatEnv(self._game(rules, **options), opponents, seat, render_mode, illegal)

    def batch(
        self, num_envs: int, seed: int | None = 0, *, rules: StrPath | None = None, threads: int = 1, **options: Any
    ) -> Batch:
        """Make `num_envs` games that step in one call. The result is the same for any number of `threads`."""
        return Batch(self._game(rules, **options), num_envs, seed, threads)


def make_env(game: str, **arguments: Any) -> GameEnv:
    return Entry(game_class(game)).env(**arguments)


def make_gym_env(game: str, **arguments: Any) -> SeatEnv:
    return Entry(game_class(game)).gym_env(**arguments)


make_gym_env.metadata = render_metadata()  # type: ignore[attr-defined]  # lets Gymnasium offer "rgb_array_list"
