"""Dozen in the web app."""

from pathlib import Path

from kreeda.presenter import Presenter


class DozenPresenter(Presenter):
    summary = "Throw as often as you dare."
    static = Path(__file__).with_name("static")

    def guide(self):
        aim = f"The highest total of secret card and dice wins, unless it is over {self.game.options.limit}."
        return super().guide() | {"rules": [("Aim", aim)]}

    def prompt(self, state):
        now = state[0]
        return f"You have {now.card[now.turn] + now.pips[now.turn]}. Throw again?"
