"""What the planner makes of a position: every seat's chance to win, and the value of each deed."""

import os
from typing import Any

from agents.planner.agent import Deed, Planner
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game, game_of
from gamecore.storage.files import StrPath
from gamecore.streams import checked_seed
from gamecore.view import View


def win_chances(where: Any, position: Any = None, *, planner: StrPath | Planner = "", seed: int = 0) -> list[float]:
    """Give each seat's chance to win: in an env's game with the cards face up, or as a seat's view shows it.

    With a `position`, `where` is any env or game with its rules. `planner` names a run; by default the shipped one.
    """
    game, state, viewer = _read(where, position)
    judge, seed = _planner(game, planner), checked_seed(seed)
    return list(
        (judge.win_chances(state)[0] if viewer is None else judge.win_chances_seen_by(state, viewer, seed)).tolist()
    )


def deed_values(where: Any, position: Any = None, *, planner: StrPath | Planner = "", seed: int = 0) -> list[Deed]:
    """Rate the deeds of the seat that is to act, best first, from what that seat can see."""
    game, state, viewer = _read(where, position)
    if viewer is not None and viewer != state["actor"][0]:
        raise InputError(f"seat {viewer} is not to act")
    return _planner(game, planner).deeds(state, checked_seed(seed))


def _planner(game: Game, given: StrPath | Planner) -> Planner:
    """A planner may be of other rules than those that it judges. A name is a run's, with or without "planner:"."""
    if isinstance(given, Planner):
        judge = Planner(game, given.network)
        judge.planning = given.planning
        return judge
    kind, _, run = str(given).partition(":")
    return Planner(game, run if kind == "planner" and not os.path.exists(given) else given or "")


def _read(where: Any, position: Any) -> tuple[Game, Array, int | None]:
    env = getattr(where, "unwrapped", where)
    game = game_of(env, "the planner")
    if position is not None:
        return game, game.load_position(position), None
    if isinstance(where, View):
        return game, where._guess, where.seat
    if not hasattr(env, "table"):
        raise InputError(f"give a position to judge: {shorten(where)} holds no single game in progress")
    return game, env.table().state, None
