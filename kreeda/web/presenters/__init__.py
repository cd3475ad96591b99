"""How each game's decisions are put to a person. A game without a presenter gets a button for each action."""

from kreeda.web.presenters.base import Presenter
from kreeda.web.presenters.ranbhoomi import RanbhoomiPresenter
from kreeda.web.presenters.vediic import VediicPresenter

__all__ = ["Presenter", "presenter_class"]


def presenter_class(game: str) -> type[Presenter]:
    return {"ranbhoomi": RanbhoomiPresenter, "vediic": VediicPresenter}.get(game, Presenter)
