"""How a game's decisions are put to a person, on the page and by the coach.

What is possible is always found by trying the compiled rules on a copy.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from gamecore.compiler import Array
from gamecore.game import ONLOOKER, Game, actor_of, copy_states
from gamecore.pack import part_of
from gamecore.registry import game_class

__all__ = ["Presenter", "presenter_class"]

Actions = Sequence[int]  # of one seat, one after the other


class Presenter:
    """A game's pack may name a subclass. This one gives a button for each action."""

    static: ClassVar[Path | None] = None  # its `look.js` replaces functions of `plain.js`; `look.css` adds styles
    summary: ClassVar[str] = ""
    rule_summaries: ClassVar[dict[str, str]] = {}

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self.game, self.names = game, names

    def guide(self) -> dict[str, Any]:
        """Give what stays the same all game: the `rules` as (heading, text), and any `cards` and `symbols`."""
        return {"rules": [], "cards": {}, "symbols": {}}

    def outlook(self, state: Array, viewer: int | None) -> dict[str, Any]:
        """Add to a frame what anyone at the table could work out."""
        return {}

    def prompt(self, state: Array) -> str:
        return "Choose an action."

    def hides_cards(self, state: Array) -> bool:
        return self.game.position(state, ONLOOKER) != self.game.position(state)

    def is_public(self, state: Array) -> bool:
        """Whether the choices at hand tell nothing that is hidden."""
        return not self.hides_cards(state)

    def is_mid_deed(self, state: Array, seat: int) -> bool:
        """Whether the seat has begun something of several actions, which it could still take back."""
        return False

    def is_same_turn(self, earlier: Array, later: Array) -> bool:
        """Whether a seat, which acts in both states, is still in the turn that it was in."""
        return False

    def plans(self, state: Array) -> list[Actions]:
        return [(action,) for action in self.game.legal_actions(state)]

    def idea(self, plan: Actions) -> object:
        """Give what plans share if they are only two ways to do one thing."""
        return plan

    def label(self, state: Array, plan: Actions) -> str:
        return ", ".join(self.named(plan)).capitalize()

    def details(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        """Say what the page needs to tie a choice to a card or to a part of the board."""
        return {}

    def choices(self, state: Array) -> list[dict[str, Any]]:
        choices = []
        for plan in self.plans(state):
            after = self.after(state, plan)
            finishes = not self.is_mid_deed(after, actor_of(state))
            common = {"actions": self.named(plan), "label": self.label(state, plan), "finishes": finishes}
            choices.append(common | self.details(state, plan, after))
        return choices

    def after(self, state: Array, plan: Actions) -> Array:
        after = copy_states(state)
        for choice in plan:
            self.game.apply(after, choice)
        return after

    def named(self, plan: Actions) -> list[str]:
        return [self.game.action_names[action] for action in plan]

    def name_of(self, state: Array, seat: int) -> str:
        return self.game.seat_names(state, self.names)[seat]


def presenter_class(game: str) -> type[Presenter]:
    return part_of(game_class(game), "page") or Presenter
