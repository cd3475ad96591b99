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
    told = [(text, after) for text in _house_choice(game, state, choice, names)]
    told += [(text, after) for text in change(state, after).chosen(choice, game.checked_viewer(viewer))]
    while steps.goes_on_by_itself(after[0]):
        before, after = after, copy_states(after)
        steps.proceed(after[0], rules)
        if game.house_rules and before["moment"][0] > 0 and not before["has_run"][0]:
            seat_names = game.seat_names(before, names)
            told += game.house_rules.sentences(before, rules, seat_names)
            if not steps.goes_on_by_itself(after[0]) and (question := game.question(after)):
                told.append((f"House rule, to {seat_names[actor_of(after)]}: {question}", after))
        told += [(text, after) for text in change(before, after).automatic()]
    # The last sentence leaves the game where the step does, even if silent changes follow it.
    told[-1:] = [(text, after) for text, _ in told[-1:]]
    return [Sentence(printable(text), reached) for text, reached in told]


def _house_choice(game: Game, state: Array, choice: int, names: Sequence[str] | None) -> Iterator[str]:
    """Tell a house rule's new action, or the answer to its question, throw or draw, if the step is one."""
    rule, actor = game.house_rules, actor_of(state)
    if rule is None:
        return
    is_answer, seat_names = state["moment"][0] > 0 and not state["has_run"][0], game.seat_names(state, names)
    if actor >= 0 and choice in rule.menu.choices:
        yield f"{seat_names[actor]} {'chooses' if is_answer else 'uses'} {rule.menu.words(choice, actor, seat_names)}."
    elif is_answer and actor >= 0:
        yield f"{seat_names[actor]} {game.action_names[choice]}s."
    elif is_answer:
        yield f"House rule: the {'die shows' if actor == DICE else 'card is'} {rule.menu.outcome_words(choice)}."
