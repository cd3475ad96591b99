"""Compiling what a first game needs while its player is still in the lobby."""

import contextlib
import threading

from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.table import Table
from kreeda.web import views
from kreeda.web.bodies import Seat
from kreeda.web.catalog import Catalog
from kreeda.web.hosted import HostedGame

USUAL_AGENT = "level:3"  # as the lobby offers it; all levels but the last share their code
MOVES = 12  # enough to meet a real choice


def begin_warming(catalog: Catalog) -> None:
    """The lobby offers the last game first."""
    games = [catalog.game(name, None, {}) for name in reversed(catalog.rules)]
    threading.Thread(target=_warm, args=(catalog, games), daemon=True).start()


def _warm(catalog: Catalog, games: list[Game]) -> None:
    for game in games:
        _play_a_little(catalog, game)


def _play_a_little(catalog: Catalog, game: Game) -> None:
    with contextlib.suppress(InputError):  # a game may ship no planner; its player then waits for the rest
        hosted = HostedGame.begin(Table(game), [Seat(agent=USUAL_AGENT)] * game.players)
        views.view(hosted, 0)
        for _ in range(MOVES):
            hosted.advance(hosted.step, lambda agent: catalog.agent_for(agent, game))
