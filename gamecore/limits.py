"""What a game must declare, and the sizes that compiled code has room for. It checks no index itself."""

from collections.abc import Mapping
from typing import Any

from gamecore.contract import MAX_ACTIONS, MAX_OUTCOMES, MAX_SEATS
from gamecore.errors import InputError


def claims_name(game: type[Any], taken: Mapping[str, type[Any]]) -> bool:
    """Say whether a class is to be found by its name. A subclass that only inherits one is not.

    The same class may be defined again, as when a notebook's cell is run twice.
    """
    if "name" not in vars(game):
        return False
    earlier = taken.get(game.name, game)
    if (earlier.__module__, earlier.__qualname__) != (game.__module__, game.__qualname__):
        raise InputError(
            f"{game.__qualname__}: the name {game.name!r} belongs to {earlier.__module__}.{earlier.__qualname__};"
            " give this game a name of its own"
        )
    return True


def check_limits(game: Any) -> None:
    """Refuse a prepared game that the compiled drivers could not hold."""
    sizes = (
        ("seats", game.players, MAX_SEATS),
        ("actions", len(game.action_names), MAX_ACTIONS),
        ("outcomes of chance", len(game.outcome_names), MAX_OUTCOMES),
    )
    for what, count, most in sizes:
        if count > most:
            raise InputError(f"{game.name} has {count} {what}, but a game may have at most {most}")
    records = ("state", game.state_dtype, ("actor", "round_number")), ("rules", game.rules.dtype, ("players",))
    for what, dtype, fields in records:
        for field in fields:
            if field not in (dtype.names or ()):
                raise InputError(f"{game.name}: the {what} record needs the field {field!r}")
