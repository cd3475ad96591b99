"""Who says what a position or a deed is worth: `planner`, or playouts in a game that no shipped planner fits."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.planner import Planner
from agents.planner.features import partners_in_play, planning_of
from gamecore.bits import has
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.game import Game, actor_of, copy_states, join_records
from gamecore.showing.plain import listed
from gamecore.storage.checksums import DamagedFile
from gamecore.view import guess_at
from kreeda.coach.playouts import Playouts
from kreeda.presenter import Actions, Presenter

SEED = 0  # the same for a hint and for the review, which therefore rate a deed alike


class Choice(NamedTuple):
    """A deed as a person is told of it."""

    label: str
    actions: tuple[str, ...]
    win: float  # the seat's chance to win after it
    details: dict[str, Any]  # what the page needs to mark it on the board

    def to_json(self) -> dict[str, Any]:
        return {**self.details, "actions": list(self.actions), "label": self.label, "win": estimate(self.win)}


def estimate(value: float) -> dict[str, float]:
    """A judge gives the same figure every time, so no margin stands for noise."""
    return {"value": round(float(value), 4), "margin": 0.0}


def described(presenter: Presenter, state: Array, deed: Actions, win: float) -> Choice:
    details = presenter.details_of(state, deed, presenter.after(state, deed))
    return Choice(presenter.label_of(state, deed), tuple(presenter.named(deed)), float(win), details)


class Judge(ABC):
    name: str
    caveat = ""
    playouts = 0  # behind each figure
    least_loss: float  # that counts as a mistake

    @abstractmethod
    def win_chances(self, presenter: Presenter, states: Array) -> Array:
        """[state, seat], with the cards face up."""

    @abstractmethod
    def deeds(self, presenter: Presenter, state: Array, also: Sequence[Actions] = ()) -> dict[tuple[int, ...], Array]:
        """Give every seat's chance to win after each deed, from what the acting seat can see, its best deed first."""

    def whole_deeds(
        self, presenter: Presenter, state: Array, also: Sequence[Actions] = ()
    ) -> dict[tuple[int, ...], Array]:
        """As `deeds`, but each ends where a person's does. One that stops short, such as half an offer, is left out."""
        seat = actor_of(state)
        whole: dict[tuple[int, ...], Array] = {}
        guess = guess_at(presenter.game, state, seat, SEED)
        deeds = self.deeds(presenter, state, also)
        for deed, chances in deeds.items():
            after = copy_states(guess)
            for count, action in enumerate(deed, 1):
                presenter.game.apply(after, action)
                if not presenter.is_mid_deed(after, seat):
                    whole.setdefault(deed[:count], chances)
                    break
        return whole or deeds


class PlannerJudge(Judge):
    name = "planner"
    least_loss = 0.01

    def __init__(self, game: Game) -> None:
        self._planner = Planner(game, quiet=True)
        if untrained := self._planner.weights and self._planner.weights.untrained_for(game):
            changes = listed(untrained).replace("_", " ")
            self.caveat = f"It was not trained for this game's {changes}, so its figures are rougher."

    def win_chances(self, presenter: Presenter, states: Array) -> Array:
        return self._planner.planned_chances(states) @ _sides(presenter, states[:1])

    def deeds(self, presenter: Presenter, state: Array, also: Sequence[Actions] = ()) -> dict[tuple[int, ...], Array]:
        sides = _sides(presenter, state)
        return {deed.actions: deed.chances @ sides for deed in self._planner.deeds(state, SEED, map(tuple, also))}


def _sides(presenter: Presenter, state: Array) -> Array:
    """The planner shares a win out between partners, but to a person a partner's win is a win."""
    seats = range(presenter.game.players)
    planning_of(presenter.game)  # which tells of partners
    partners = [partners_in_play(state[0], presenter.game.rules[0], seat) for seat in seats]
    together = [[presenter.win_together(state, one, two) or has(partners[one], two) for one in seats] for two in seats]
    return np.array(together, float)


class PlayoutJudge(Judge):
    """The game's best script plays on to the end. Every deed meets the same guesses and the same luck."""

    GUESSES, PLAYOUTS_A_GUESS = 16, 32
    playouts = GUESSES * PLAYOUTS_A_GUESS
    least_loss = 0.05  # about the noise of so many playouts

    def __init__(self, game: Game) -> None:
        self._playouts = Playouts(game)
        self.name = self._playouts.script_name
        self.caveat = f"No trained planner fits this game, so each figure is the mean of {self.playouts} playouts."

    def win_chances(self, presenter: Presenter, states: Array) -> Array:
        return self._playouts.win_rates(states, self.playouts)

    def deeds(self, presenter: Presenter, state: Array, also: Sequence[Actions] = ()) -> dict[tuple[int, ...], Array]:
        seat, count = actor_of(state), self.PLAYOUTS_A_GUESS
        guesses = [guess_at(presenter.game, state, seat, SEED + number) for number in range(self.GUESSES)]
        own = [self._completed(presenter, guesses[0], start) for start in presenter.plans(guesses[0])]
        deeds = list(dict.fromkeys([*own, *map(tuple, also)]))
        afters = [join_records([presenter.after(guess, deed) for deed in deeds]) for guess in guesses]
        chances = np.mean([self._playouts.win_rates(after, count, n * count) for n, after in enumerate(afters)], axis=0)
        return {deeds[index]: chances[index] for index in np.argsort(-chances[:, seat], kind="stable")}

    def _completed(self, presenter: Presenter, state: Array, start: Actions) -> tuple[int, ...]:
        deed, after = list(start), presenter.after(state, start)
        while presenter.is_mid_deed(after, actor_of(state)):
            deed.append(self._playouts.action_in(after))
            presenter.game.apply(after, deed[-1])
        return tuple(deed)


@functools.lru_cache(32)
def judge_of(game: Game) -> Judge:
    try:
        return PlannerJudge(game)
    except DamagedFile:
        raise
    except InputError:
        return PlayoutJudge(game)
