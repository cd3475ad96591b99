"""How each game's decisions are put to a person. A game without a presenter gets a button for each action."""

from gamecore.pack import part_of
from gamecore.registry import game_class
from kreeda.web.presenters.base import Presenter

__all__ = ["Presenter", "presenter_class"]


def presenter_class(game: str) -> type[Presenter]:
    return part_of(game_class(game), "page") or Presenter
