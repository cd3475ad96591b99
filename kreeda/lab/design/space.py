"""The changes that `tune` may make: those that `--vary` lists, or else the small ones that the game declares."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gamecore.errors import InputError
from gamecore.game import Game
from kreeda.lab.design.variants import HOUSE_RULES, Base, describe_real_changes, value_in
from kreeda.lab.listeners import listener_for

MOST_CHECKED = 50  # of one option's values, at each end
MOST_AT_ONCE = 8  # of one option's values; a longer list is searched in strides
UNCHANGED = -1

Changes = dict[str, Any]
Point = tuple[int, ...]  # for each option, the place of its value in the list, or UNCHANGED
Step = tuple[int, int]  # an option's number, and its new place


@dataclass(frozen=True)
class Space:
    base: Base
    baseline: Game
    values: Mapping[str, Sequence[Any]]

    @classmethod
    def of(cls, base: Base, vary: Mapping[str, Sequence[Any]]) -> "Space":
        baseline = base.changed({})
        space = cls(base, baseline, vary or _small_changes(baseline))
        if not space.values:
            raise InputError(f"{baseline.name} declares no changes to try: give some, such as --vary max_rounds=20..40")
        if vary:
            space._check()
        return space

    @property
    def origin(self) -> Point:
        return (UNCHANGED,) * len(self.values)

    @property
    def size(self) -> int:
        """Count the combinations, in which each option may also stay as it is."""
        return math.prod(1 + len(values) - self._repeats(option) for option, values in self.values.items())

    def _repeats(self, option: str) -> int:
        games = (self.game_with({option: value}) for value in self.values[option][:MOST_CHECKED])
        return sum(bool(game and value_in(game, option) == value_in(self.baseline, option)) for game in games)

    def every_point(self) -> list[Point]:
        """Give those with the fewest changes first."""
        places = [range(UNCHANGED, len(values)) for values in self.values.values()]
        return sorted(itertools.product(*places), key=lambda point: -point.count(UNCHANGED))

    def steps_from(self, point: Point) -> Iterator[Step]:
        """A step makes one change, alters one, or takes one back."""
        for option, (place, values) in enumerate(zip(point, self.values.values(), strict=True)):
            if len(values) <= MOST_AT_ONCE:
                places: Sequence[int] = range(len(values))
            elif place == UNCHANGED:
                places = [(len(values) - 1) * part // (MOST_AT_ONCE - 1) for part in range(MOST_AT_ONCE)]
            else:
                places = [place + sign * 2**power for power in range(len(values).bit_length()) for sign in (1, -1)]
            yield from ((option, one) for one in (UNCHANGED, *places) if one != place and -1 <= one < len(values))

    def changes_at(self, point: Point) -> Changes:
        listed = zip(self.values.items(), point, strict=True)
        return {option: values[place] for (option, values), place in listed if place != UNCHANGED}

    def game_with(self, changes: Changes) -> Game | None:
        """Give None for a combination that the game refuses."""
        with contextlib.suppress(InputError):
            return self.base.changed(changes)
        return None

    def changes_that_give(self, picked: Game) -> Changes:
        def gives(option: str, value: Any) -> bool:
            game = self.game_with({option: value})
            return game is not None and value_in(game, option) == value_in(picked, option)

        fitting = {
            option: [value for value in values if gives(option, value)] or values  # none may do so alone
            for option, values in self.values.items()
            if value_in(picked, option) != value_in(self.baseline, option)
        }
        for values in itertools.product(*fitting.values()):
            game = self.game_with(changes := dict(zip(fitting, values, strict=True)))
            if game and game.resolved_options() == picked.resolved_options():
                return changes
        raise InputError("vary: these values do not give the pick that the folder holds")

    def is_all_real(self, changes: Changes, game: Game) -> bool:
        return all(value_in(game, option) != value_in(self.baseline, option) for option in changes)

    def title(self, changes: Changes, game: Game) -> str:
        return ", ".join(describe_real_changes(changes, game, self.baseline)) or "no change"

    def _check(self) -> None:
        """Refuse a value that the game takes neither alone nor beside any one other value of the search."""
        ends = {key: [*all_[:MOST_CHECKED], *all_[MOST_CHECKED:][-MOST_CHECKED:]] for key, all_ in self.values.items()}
        for key, values in ends.items():
            companions = [{other: value} for other in ends if other != key for value in ends[other]]
            for value in values:
                try:
                    self.base.changed({key: value})
                except InputError as error:
                    if not any(self.game_with({key: value} | companion) for companion in companions):
                        raise InputError(f"vary: {error}") from None


def stepped(point: Point, step: Step) -> Point:
    option, place = step
    return (*point[:option], place, *point[option + 1 :])


def _small_changes(game: Game) -> dict[str, list[Any]]:
    """To the game's own, add the undoing of what was changed in its rule set, and other values for a house rule.

    Those come first, as the likeliest cause of a flaw, in case the time does not last for all.
    """
    changes = {option: list(values) for option, values in listener_for(game).small_changes.items()}
    plain = type(game)(game.rule_set, players=game.players).every_option()
    untouched = {option for option, value in game.every_option().items() if value == plain[option]}
    for option, value in game.every_option().items():
        is_undoable = option not in (*game.data_options, HOUSE_RULES) and value != plain[option]
        if is_undoable and plain[option] not in changes.setdefault(option, []):
            changes[option].append(plain[option])
    if game.house_rules:
        paths = [str(file.path) for file in game.house_rules.files if file.path]
        without_each = ["+".join(other for other in paths if other != one) for one in paths] if paths[1:] else []
        changes[HOUSE_RULES] = [None, *without_each]
        changes |= {name: _near(value) for name, value in game.house_rules.constants.items()}
    return dict(sorted(changes.items(), key=lambda change: change[0] in untouched))


def _near(constant: float) -> list[Any]:
    if isinstance(constant, bool):
        return [not constant]
    if isinstance(constant, int):
        return sorted({constant // 2, constant - 1, constant + 1, constant * 2} - {constant})
    return [constant / 2, constant * 2]
