"""The one-seat Gymnasium env of any game."""

from collections.abc import Sequence
from typing import Any

import gymnasium
from gymnasium import spaces

from gamecore.compiler import Array
from gamecore.episodes import checked_illegal_mode, forfeit_rewards, next_table, observation_box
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
        self.observation_names = game.observation_names
        self.observation_space = observation_box(game)
        self.action_space = spaces.Discrete(len(game.action_names))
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
                return self.game.observation(table.state, seat), {"seat": seat}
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
        observation = self.game.observation(table.state, self.seat)
        return observation, reward, self._ended and not table.capped, table.capped, {"seat": self.seat}

    def action_masks(self) -> Array:
        return (self.game.action_mask(self.table().state, self.seat) == 1) & (not self._ended)

    def position(self) -> Position:
        return self.game.position(self.table().state)

    def view(self) -> View:
        return self.table().view(self.seat)

    def table(self) -> Table:
        if self._table is None:
            raise InputError("call reset() first")
        return self._table

    def _render_for_human(self) -> None:
        if self.render_mode == "human":
            self.render()


def _play_opponents(table: Table, seat: int, opponents: Sequence[Agent]) -> None:
    while not table.over and table.actor != seat:
        table.play(table.ask(opponents[(table.actor - seat - 1) % table.game.players]))
