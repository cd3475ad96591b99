"""`kreeda.rules`: write out a game's rules, or check a rule file and draw its board."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamecore import __version__
from gamecore.errors import InputError, faults_in
from gamecore.game import Game
from gamecore.reading.data_tables import DataTable
from gamecore.reading.rule_files import data_kind, option_of, read_versioned, warnings_withheld
from gamecore.reading.settings_files import typed_path
from gamecore.registry import game_class, game_names, make_game
from gamecore.schema import plain_keys, plain_name
from gamecore.storage.files import StrPath, write_atomically
from kreeda.rule_tools.differences import describe_changes
from kreeda.rule_tools.writing import rule_file_text

if TYPE_CHECKING:
    from kreeda.house_rules import HouseRuleCheck

__all__ = ["Rules", "rules"]

SUFFIXES = (".toml", ".svg", ".png")


@dataclass(frozen=True)
class Rules:
    """Checked rules. `str()` gives the complete rule file, and a notebook shows the board."""

    game: Game

    def __str__(self) -> str:
        return rule_file_text(self.game)

    @property
    def changes(self) -> dict[str, Any]:
        """The options that differ from the base rule set's."""
        base = type(self.game)(self.game.rule_set).every_option()
        return {key: value for key, value in self.game.every_option().items() if value != base[key]}

    @property
    def differences(self) -> list[str]:
        """The changes in words, down to each event, card and house."""
        return describe_changes(self.game, type(self.game)(self.game.rule_set), self.changes)

    @property
    def warnings(self) -> list[str]:
        """What a board or deck may have but probably should not."""
        tables = {key: getattr(self.game.options, key) for key in self.game.data_options}
        return [
            f"{key}: {line}" for key, one in tables.items() if isinstance(one, DataTable) for line in one.warnings()
        ]

    def draw(self) -> str:
        """Draw the board before setup, as SVG."""
        return self.game.draw(self.game.new_state())

    def describe(self) -> str:
        """Give the board before setup, as text."""
        return self.game.describe(self.game.new_state())

    def save(self, path: StrPath) -> None:
        """Write the rule file (.toml), which never replaces another, or the board (.svg or .png)."""
        target = Path(path).expanduser()
        suffix = target.suffix.lower()
        if suffix not in SUFFIXES:
            raise InputError(f"{path}: should end in .toml for the rules, or in .svg or .png for the board")
        if suffix == ".png":
            from gamecore.pictures import svg_to_png

            write_atomically(target, svg_to_png(self.draw()))
        elif suffix == ".svg":
            write_atomically(target, self.draw())
        elif target.exists() and target.read_bytes() != str(self).encode():
            raise InputError(f"{path}: exists already and may hold your edits; remove it or choose another name")
        else:
            write_atomically(target, str(self))

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "rules": self.game.rule_set,
            "changed": list(self.changes),
            "differences": self.differences,
            "warnings": self.warnings,
            "options": self.game.resolved_options(),
            "version": __version__,
        }

    def _repr_svg_(self) -> str:
        return self.draw()


def rules(
    game: str | Game | None = None,
    *,
    rules: StrPath | None = None,
    check: StrPath | None = None,
    out: StrPath | None = None,
    **options: Any,
) -> "Rules | HouseRuleCheck":
    """Resolve a rule set or rule file, with any options changed, and save it if `out` is given.

    `check` is a rule file, or a board's or deck's own file. Its game may be left out if the file
    names it or fits no other. A fault raises InputError, which names the file, the key and the cause.
    If `check` is a house rule's Python file, the rule is compiled and played, and the result says how it fired.
    `out` then gets the record of a game with an endless turn, if there was one.
    """
    if check is not None and (isinstance(check, list | tuple) or str(check).lower().endswith((".py", ".py.txt"))):
        from kreeda.house_rules import check_house_rules  # it needs the lab, which writes rule files with us

        if out is not None and Path(out).suffix.lower() != ".json":
            raise InputError("out: a house rule's check writes only the record of an endless game, as a .json file")
        checked = check_house_rules(check, game, rules=rules, **options)
        if out is not None and checked.endless:
            checked.endless.save(out)
        return checked
    if check is not None:
        with warnings_withheld():  # the result has them
            result = Rules(_checked(game, typed_path(check), rules, options))
    elif game is None:
        raise InputError(f"name a game ({', '.join(game_names())}), or a file to check")
    else:
        result = Rules(make_game(game, rules, **options))
    if out is not None:
        result.save(out)
    return result


def _checked(game: str | Game | None, path: Path, base: StrPath | None, options: dict[str, Any]) -> Game:
    table = read_versioned(path)
    kind_of_game = _game_of(path, table) if game is None else game_class(game if isinstance(game, str) else game.name)
    if option := data_kind(kind_of_game, table):
        if option in options:
            raise InputError(f"{option} is given twice: as an option, and as the file to check")
        return kind_of_game(base, **options, **{option: path})
    if base is not None:
        raise InputError(f"{path}: a rule file names its own base, so give no other rules with it")
    return kind_of_game(path, **options)


def _game_of(path: Path, table: dict[str, Any]) -> type[Game]:
    if "game" in table:
        with faults_in(f"{path}: game"):
            return game_class(table["game"])
    fits = {name: _fit(game_class(name), path, table) for name in game_names()}
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise InputError(f'{path}: game: could be {" or ".join(best)}; add a line such as game = "{best[-1]}"')
    return game_class(best[0])


def _fit(game: type[Game], path: Path, table: dict[str, Any]) -> tuple[int, bool]:
    """Rank a game by how many of the file's names it knows, then by whether it takes the file."""
    if data_kind(game, table):
        return len(table), True
    fields = game.options_schema.model_fields
    known = sum(option_of(game, name) in fields for key in table for name in plain_keys({key: None}, fields))
    known += plain_name(table.get("base")) in game.rule_sets
    try:
        game(path)
    except InputError:
        return known, False
    return known, True
