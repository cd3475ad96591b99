"""The names that a house rule may write in quotes, and what each is the name of."""

from typing import Any

from gamecore.errors import InputError, unknown
from gamecore.house.table import HouseTable
from gamecore.schema import plain_name

OTHER = ""  # in place of a noun, for a table's `other_names`


class QuotedNames:
    """All are numbers in play, so a name in the wrong place would quietly stand for something else."""

    def __init__(self, table: type[HouseTable], game: Any) -> None:
        self._alike = table.alike_nouns
        self._meanings = {plain_name(name): {OTHER: number} for name, number in table.other_names(game).items()}
        for action, choice in game.house_rules.menu.choices.items() if game.house_rules else ():
            if choice.noun and choice.verb in game.house_rules.new_actions:  # as a verb, it is its first action
                self._meanings.setdefault(plain_name(choice.verb), {}).setdefault(OTHER, action)
        for noun, words in {**table.vocabulary(game), "action": game.action_names}.items():
            for number, word in enumerate(words):
                self._meanings.setdefault(plain_name(word), {})[noun] = number

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self._meanings

    def number(self, name: str, wanted: str | None = None) -> int:
        """Give what a name stands for, in a place for the noun `wanted`, such as "seat", if that is known."""
        if name not in self:
            raise unknown("name in quotes", name, [known.replace("_", " ") for known in self._meanings])
        meanings = self._meanings[plain_name(name)]
        for noun, number in reversed(meanings.items()):
            if wanted in (None, noun) or {noun, wanted} <= self._alike:
                return number
        if meanings.keys() == {OTHER} and wanted not in ("seat", "action"):
            return meanings[OTHER]
        raise InputError(f"{name!r} is no {wanted}{self._advice(name, wanted)}")

    def _advice(self, name: str, wanted: str | None) -> str:
        if wanted == "seat":
            return ": seats are numbers, from 0"
        for known, meanings in self._meanings.items():
            if wanted in meanings and f"_{plain_name(name)}_" in f"_{known}_":
                return f": write a whole name, such as {known.replace('_', ' ')!r}"
        return ""
