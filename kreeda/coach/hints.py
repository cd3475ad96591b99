"""The acting seat's best deeds, from what it can see."""

from typing import Any

from gamecore.compiler import Array
from gamecore.game import actor_of
from kreeda.coach.judges import Choice, described, judge_of
from kreeda.presenter import Presenter

SHOWN = 3


def hint(presenter: Presenter, state: Array) -> dict[str, Any]:
    """Give the best deeds, and of several ways to do one thing only the best."""
    judge, seat = judge_of(presenter.game), actor_of(state)
    ideas: dict[object, Choice] = {}
    for deed, chances in judge.whole_deeds(presenter, state).items():
        if len(ideas) < SHOWN and presenter.idea(deed) not in ideas:
            ideas[presenter.idea(deed)] = described(presenter, state, deed, chances[seat])
    choices = [choice.to_json() for choice in ideas.values()]
    return {"judge": judge.name, "caveat": judge.caveat, "simulations": judge.playouts, "choices": choices}


def action_values(presenter: Presenter, state: Array) -> dict[str, float]:
    """Give each legal action, best first, the seat's chance to win after the best deed that it begins."""
    names = presenter.game.action_names
    values: dict[str, float] = {}
    for deed, chances in judge_of(presenter.game).deeds(presenter, state).items():
        values.setdefault(names[deed[0]], round(float(chances[actor_of(state)]), 4))
    return values
