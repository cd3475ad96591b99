"""Finding games and agents by name, without importing the packages that hold them."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from gamecore.errors import InputError, unknown
from gamecore.game import Game, subclasses
from gamecore.namesakes import share_name
from gamecore.schema import plain_keys, plain_name
from gamecore.storage.files import StrPath

__all__ = ["game_names", "make_game"]

GAMES_GROUP = "kreeda.games"
AGENTS_GROUP = "kreeda.agents"


def game_names() -> list[str]:
    return sorted({*subclasses, *entry_points(group=GAMES_GROUP).names})


def game_class(name: str) -> type[Game]:
    """Find a game that is imported already, or installed with a `kreeda.games` entry point."""
    wanted = plain_name(name)
    if wanted not in subclasses:
        for entry in entry_points(group=GAMES_GROUP, name=wanted):
            entry.load()
    if wanted not in subclasses:
        raise unknown("game", name, game_names())
    return subclasses[wanted]


def make_game(game: str | Game, rules: StrPath | None = None, /, **options: Any) -> Game:
    """Make a game from its name, a rule set or rule file, and options; or vary a made one."""
    if not isinstance(game, Game):
        return game_class(game)(rules, **options)
    if rules is not None:
        return type(game)(rules, **options)
    return game.with_options(**plain_keys(options, game.options_schema.model_fields)) if options else game


def from_agents(name: str) -> Any:
    """Load what the package `agents`, which this one may not import, offers under an entry point."""
    share_name("agents")
    for entry in entry_points(group=AGENTS_GROUP, name=name):
        return entry.load()
    raise InputError("cannot find Kreeda's agents: this version of Kreeda is not installed; run pip install")


def agent_maker(name: object, game: Game) -> Callable[[], Any]:
    return from_agents("maker")(name, game)
