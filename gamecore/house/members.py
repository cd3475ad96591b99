"""What a game's table offers to a house rule, as read from its class."""

import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gamecore.house.moments import Moment, with_own
from gamecore.house.table import Among, HouseTable, Quoted, Within


class Accessor(NamedTuple):
    """A method or a property of a game's table."""

    function: Callable[..., Any]
    is_property: bool
    signature: inspect.Signature  # without `self`
    kinds: Mapping[str, Within | Among | Quoted | None]  # by argument; None for true or false
    returns: type | None

    @property
    def changes_game(self) -> bool:
        return hasattr(self.function, "sentence")

    @property
    def waits(self) -> bool:
        return hasattr(self.function, "waits")

    @property
    def is_deed(self) -> bool:
        return hasattr(self.function, "is_deed")

    @property
    def asks_for(self) -> str | None:
        return getattr(self.function, "asks_for", None)


def members_of(table: type[HouseTable]) -> dict[str, Accessor]:
    members = {}
    for name, value in (item for base in reversed(table.__mro__) for item in vars(base).items()):
        function = value.fget if isinstance(value, property) else value
        if inspect.isfunction(function) and not name.startswith("_") and name != "drop_forbidden":
            hints = typing.get_type_hints(function, include_extras=True)
            arguments = list(inspect.signature(function).parameters.values())[1:]
            kinds = {one.name: getattr(hints[one.name], "__metadata__", [None])[0] for one in arguments}
            signature = inspect.Signature(arguments)
            members[name] = Accessor(function, isinstance(value, property), signature, kinds, hints.get("return"))
    return members


def moments_of(table: type[HouseTable]) -> dict[str, Moment]:
    return with_own(table.own_moments)


def ranges_by_argument(members: Mapping[str, Accessor]) -> dict[str, Within]:
    """Say what a moment's argument is, such as a seat, where the table's methods have one of that name."""
    kinds = [(name, kind) for member in members.values() for name, kind in member.kinds.items()]
    ranges = {name: kind for name, kind in kinds if isinstance(kind, Within)}
    return dict.fromkeys(("thief", "victim", "partner", "target"), ranges["seat"]) | ranges
