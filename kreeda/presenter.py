"""How a game's decisions are put to a person, on the page and by the coach.

What is possible is always found by trying the compiled rules on a copy.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gamecore import kernels
from gamecore.compiler import Array
from gamecore.contract import MAX_ACTIONS
from gamecore.errors import InputError
from gamecore.game import ONLOOKER, Game, Position, actor_of, copy_states
from gamecore.house.calls import FORBIDS
from gamecore.house.choices import is_yes_or_no
from gamecore.pack import part_of
from gamecore.reading.rule_files import resolve_options
from gamecore.registry import game_class
from gamecore.schema import Schema

__all__ = ["Presenter", "presenter_class"]

Actions = Sequence[int]  # of one seat, one after the other


class Presenter:
    """A game's pack may name a subclass. This one gives a button for each action."""

    static: ClassVar[Path | None] = None  # its `look.js` replaces functions of `plain.js`; `look.css` adds styles
    summary: ClassVar[str] = ""
    rule_summaries: ClassVar[dict[str, str]] = {}
    option_words: ClassVar[dict[str, tuple[str, ...]]] = {}  # for the lobby's menus, of options that take more too

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self.game, self.names = game, names

    def guide(self) -> dict[str, Any]:
        """Give what stays the same all game: the `rules` as (heading, text), and any `cards` and `symbols`."""
        return {"rules": self.rules_in_force(), "cards": {}, "symbols": {}}

    def changes(self) -> list[str]:
        """Say how this game's options differ from those of its rule set."""
        game = self.game
        _, usual = resolve_options(type(game), game.rule_set, {})
        changes = [
            f"{key.replace('_', ' ').capitalize()}: {_worded(value)} (usually {_worded(getattr(usual, key))})."
            for key, value in game.options
            if key not in ("players", "house_rules") and value != getattr(usual, key)
        ]
        if rule := game.house_rules:
            constants = f" ({_worded(rule.constants)})" if rule.constants else ""
            changes.insert(0, f"{rule.name}{constants}: {rule.summary or 'It has no description.'}")
        return changes

    def rules_in_force(self) -> list[tuple[str, str]]:
        """Give the entries that a rules panel begins with: the house rules, and the round limit."""
        limit = getattr(self.game.options, "max_rounds", None)
        entries = {
            "House rules": " ".join(self.changes()),
            "Round limit": limit and f"If nobody has won after round {limit:,}, the game ends with no winner.",
        }
        return [(heading, text) for heading, text in entries.items() if text]

    def outlook(self, state: Array, viewer: int | None) -> dict[str, Any]:
        """Add to a frame what anyone at the table could work out."""
        return {}

    def forecast(self, state: Array, viewer: int | None) -> list[str]:
        """Say in sentences what is coming, as anyone at the table could work out."""
        return []

    def turn_of(self, state: Array) -> tuple[int, ...]:
        """Give the seat whose turn it is, then whatever tells this turn from the seat's next one.

        On a shared screen a hand stays face up for as long as this stays the same.
        """
        return actor_of(state), int(state["round_number"][0])

    def can_still_act(self, state: Array, seat: int) -> bool:
        """Whether a seat is still in a game that goes on."""
        return True

    def win_together(self, state: Array, seat: int, other: int) -> bool:
        return seat == other

    def unseen_cards(self, position: Position, hidden: list[int]) -> tuple[list[Counter[str]], Counter[str]]:
        """For a position without the `hidden` seats' cards, give what each seat is known to hold, and the cards
        that could make up the rest."""
        raise InputError(f"position: {self.game.name} needs every seat's cards")

    def prompt(self, state: Array) -> str:
        return self.game.question(state) or "Choose an action."

    def has_forbidden(self, state: Array) -> bool:
        """Whether the house rule forbids an action that the book allows here."""
        by_the_book, room = copy_states(self.game.rules), np.empty(MAX_ACTIONS, np.int64)
        if self.game.house_rules:
            by_the_book["house_moments"] &= ~(1 << FORBIDS)
        return kernels.legal_actions(state, by_the_book, room) > len(self.game.legal_actions(state))

    def hides_cards(self, state: Array) -> bool:
        return self.game.position(state, ONLOOKER) != self.game.position(state)

    def is_public(self, state: Array) -> bool:
        """Whether the choices at hand tell nothing that is hidden."""
        return not self.hides_cards(state)

    def is_mid_deed(self, state: Array, seat: int) -> bool:
        """Whether the seat has begun something of several actions, which it could still take back."""
        return False

    def plans(self, state: Array) -> list[Actions]:
        return [(action,) for action in self.game.legal_actions(state)]

    def idea(self, plan: Actions) -> object:
        """Give what plans share if they are only two ways to do one thing."""
        return plan

    def label(self, state: Array, plan: Actions) -> str:
        return ", ".join(self.named(plan)).capitalize()

    def kind(self, state: Array, plan: Actions) -> str:
        """Name the sort of thing that a deed does, as in "donating", by which mistakes are grouped."""
        return f"playing {self.named(plan)[0].partition(' ')[0]!r}"

    def details(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        """Say what the page needs to tie a choice to a card or to a part of the board."""
        return {}

    def choices(self, state: Array) -> list[dict[str, Any]]:
        choices = []
        for plan in self.plans(state):
            after = self.after(state, plan)
            finishes = not self.is_mid_deed(after, actor_of(state))
            common = {"actions": self.named(plan), "label": self.label_of(state, plan), "finishes": finishes}
            choices.append(common | self.details_of(state, plan, after))
        return choices

    # A subclass words the book's actions. These add those of a house rule, which are alike in every game.

    def label_of(self, state: Array, plan: Actions) -> str:
        by_the_book = self._by_the_book(state, plan)
        labels = [self.label(state, by_the_book)] if by_the_book else []
        rule, actor, names = self.game.house_rules, actor_of(state), self.game.seat_names(state, self.names)
        for action in plan[len(by_the_book) :]:
            name = self.game.action_names[action]
            words = rule.menu.words(action, actor, names) if rule and action in rule.menu.choices else name
            is_choice = rule and not is_yes_or_no(state[0], self.game.rules[0]) and not labels
            labels.append({"accept": "yes", "decline": "none" if is_choice else "no"}.get(name, words))
        label = ", then ".join(labels)
        return label[:1].upper() + label[1:] if label[1:2].isalpha() else label  # a spot such as e5 keeps its name

    def kind_of(self, state: Array, plan: Actions) -> str:
        choice = self.game.house_rules and self.game.house_rules.menu.choices.get(plan[0])
        if not choice:
            return self.kind(state, plan)
        return "choosing for a house rule" if self.game.question(state) else f"using {choice.verb}"

    def details_of(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        is_added = self.game.house_rules and plan[0] in self.game.house_rules.menu.choices
        return {"verb": "house"} if is_added else self.details(state, plan, after)

    def _by_the_book(self, state: Array, plan: Actions) -> Actions:
        """Give a plan up to its first action that is a house rule's, or an answer to one."""
        rule = self.game.house_rules
        for done, action in enumerate(plan) if rule else ():
            if (rule and action in rule.menu.choices) or self.game.question(self.after(state, plan[:done])):
                return plan[:done]
        return plan

    def after(self, state: Array, plan: Actions) -> Array:
        after = copy_states(state)
        for choice in plan:
            self.game.apply(after, choice)
        return after

    def named(self, plan: Actions) -> list[str]:
        return [self.game.action_names[action] for action in plan]

    def name_of(self, state: Array, seat: int) -> str:
        return self.game.seat_names(state, self.names)[seat]


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Schema):  # a board or a deck
        return str(getattr(value, "name", "a table of its own"))
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_worded(item)}" for key, item in value.items()) or "no limit"
    if isinstance(value, list | tuple):
        return ", ".join(map(_worded, value))
    return "no limit" if value is None else str(value).replace("_", " ")


def presenter_class(game: str) -> type[Presenter]:
    return part_of(game_class(game), "page") or Presenter
