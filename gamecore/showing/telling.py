"""Telling a step of a game whose rules can be played one small change at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from gamecore.compiler import Array, Record
from gamecore.contract import DICE
from gamecore.game import Game, Sentence, actor_of, copy_states
from gamecore.showing.svg import printable


class SmallSteps(Protocol):
    """A game's rules, with `apply` in its parts: `perform`, then `proceed` while the game goes on by itself."""

    def perform(self, state: Record, rules: Record, choice: int) -> None: ...
    def goes_on_by_itself(self, state: Record) -> bool: ...
    def proceed(self, state: Record, rules: Record) -> None: ...


class Change(Protocol):
    """Puts into words the difference between two states."""

    def chosen(self, choice: int, viewer: int | None) -> Iterable[str]: ...
    def automatic(self) -> Iterable[str]: ...


def tell(
    game: Game,
    steps: SmallSteps,
    change: Callable[[Array, Array], Change],
    state: Array,
    choice: int,
    viewer: int | None,
    names: Sequence[str] | None = None,
) -> list[Sentence]:
    """Play a choice on copies of a state, running the rules as plain Python, and tell each change."""
    rules, after = game.rules[0], copy_states(state)
    steps.perform(after[0], rules, choice)
    told = [(text, after) for text in _answer(game, state, after, names)]
    told += [(text, after) for text in change(state, after).chosen(choice, game.checked_viewer(viewer))]
    while steps.goes_on_by_itself(after[0]):
        before, after = after, copy_states(after)
        steps.proceed(after[0], rules)
        if game.house_rules and before["moment"][0] > 0:
            seat_names = game.seat_names(before, names)
            told += game.house_rules.sentences(before, rules, seat_names)
            if not steps.goes_on_by_itself(after[0]) and (question := game.question(after)):
                told.append((f"House rule, to {seat_names[actor_of(after)]}: {question}", after))
        told += [(text, after) for text in change(before, after).automatic()]
    # The last sentence leaves the game where the step does, even if silent changes follow it.
    told[-1:] = [(text, after) for text, _ in told[-1:]]
    return [Sentence(printable(text), reached) for text, reached in told]


def _answer(game: Game, before: Array, after: Array, names: Sequence[str] | None) -> Iterator[str]:
    """Tell the answer to a house rule's question or throw, if the step was one."""
    if game.house_rules and after[0].answered > before[0].answered:
        answer, actor = after[0].answers[before[0].answered], actor_of(before)
        if actor == DICE:
            yield f"House rule: the die shows {answer}."
        else:
            yield f"{game.seat_names(before, names)[actor]} {'accepts' if answer else 'declines'}."
