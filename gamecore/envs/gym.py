"""The one-seat Gymnasium env of any game."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from gamecore.compiler import Array
from gamecore.envs.episodes import Actions, checked_illegal_mode, forfeit_rewards, next_table
from gamecore.envs.observer import Observer, as_floats
from gamecore.errors import InputError, shorten
from gamecore.game import Game, Position, action_number
from gamecore.registry import agent_maker
from gamecore.showing.display import Shown, checked_render_mode, render_metadata
from gamecore.streams import checked_seed
from gamecore.table import Table
from gamecore.view import Agent, View

__all__ = ["SeatEnv"]

MOST_GAMES_WITHOUT_A_TURN = 1000


class SeatEnv(Shown, gymnasium.Env[Array, Any]):
    """One seat of a game against opponents: one agent for all other seats, or one for each.

    With `seat=None` the seat is drawn anew for each game.
    """

    def __init__(
        self,
        game: Game,
        opponents: str | Agent | Sequence[str | Agent] = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        illegal: str = "raise",
        observation: str = "full",
    ) -> None:
        others = game.players - 1
        names = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
        if len(names) != others:
            raise InputError(f"opponents: {game.players} players need {others}, not {len(names)}")
        if seat is not None and action_number(seat) not in range(game.players):
            raise InputError(f"seat: should be from 0 to {others}, not {shorten(seat)}")
        self.game = game
        self.metadata = render_metadata()
        self.render_mode = checked_render_mode(render_mode)
        self.illegal = checked_illegal_mode(illegal)
        self.action_names = game.action_names
        self._observer = Observer([game], observation)
        self.observation_names = self._observer.names
        self.observation_space = as_floats(self._observer.space())
        self.action_space = Actions(len(game.action_names))
        self.seat = 0
        self._fixed_seat = seat
        self._makers = [agent_maker(name, game) for name in names]
        self._table: Table | None = None
        self._ended = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Start a game, as the AEC env does. A game that ends before our first turn is skipped."""
        table = next_table(self.game, self._table, seed, options)
        super().reset(seed=None if seed is None else checked_seed(seed))
        for _ in range(MOST_GAMES_WITHOUT_A_TURN):
            seat = int(self.np_random.integers(self.game.players) if self._fixed_seat is None else self._fixed_seat)
            opponents = [make() for make in self._makers]
            table.resolve_chance()
            _play_opponents(table, seat, opponents)
            if not table.over:
                self._table, self.seat, self._opponents, self._ended = table, seat, opponents, False
                self._forfeit = None
                self._render_for_human()
                return self._observe(), {"seat": seat}
            table = next_table(self.game, table, None, options)
        raise InputError("every game from this position ends before the seat's first turn")

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        table = self.table()
        if self._ended:
            raise InputError("the game is over: call reset()")
        if self.illegal == "forfeit" and action_number(action) not in self.game.legal_actions(table.state):
            reward, self._ended = forfeit_rewards(self.game, self.seat)[self.seat], True
            self._forfeit = self.seat, "an illegal action"
        else:
            table.play(action)
            _play_opponents(table, self.seat, self._opponents)
            self._ended = table.over
            reward = float(self.game.rewards(table.state)[self.seat]) if table.over else 0.0
            self._render_for_human()
        return self._observe(), reward, self._ended and not table.capped, table.capped, {"seat": self.seat}

    def action_masks(self) -> Array:
        """Flag the legal actions. After a game's end only action 0 is flagged: a Gymnasium vector env
        asks for one more action there and ignores it, and samplers fail on a mask that is empty."""
        if self._ended:
            return np.arange(len(self.action_names)) == 0
        return self.game.action_mask(self.table().state, self.seat) == 1

    def expand(self, compact: object) -> Array:
        """Turn compact observations of these rules into full ones."""
        return self._observer.expand(compact)

    def position(self) -> Position:
        return self.game.position(self.table().state)

    def view(self) -> View:
        return self.table().view(self.seat)

    def table(self) -> Table:
        if self._table is None:
            raise InputError("call reset() first")
        return self._table

    def _observe(self) -> Array:
        return np.asarray(self._observer.observe_one(self.table().state, self.seat), np.float32)

    def _render_for_human(self) -> None:
        if self.render_mode == "human":
            self.render()


def _play_opponents(table: Table, seat: int, opponents: Sequence[Agent]) -> None:
    while not table.over and table.actor != seat:
        table.play(table.ask(opponents[(table.actor - seat - 1) % table.game.players]))
