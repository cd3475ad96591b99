"""The plain board, picture and sentences of a game that brings none of its own."""

import json
import textwrap
from collections.abc import Sequence
from typing import Any, Protocol

from gamecore.compiler import Array
from gamecore.contract import CAPPED, DICE, FINISHED
from gamecore.showing import svg
from gamecore.states import Sentence, actor_of, copy_states

COLUMNS, ROWS = 76, 30  # of the picture, whose size may not change during a game


class Playable(Protocol):
    """What these functions need of a `Game`, whose own methods fall back on them."""

    action_names: tuple[str, ...]
    outcome_names: tuple[str, ...]

    @property
    def name(self) -> str: ...
    def position(self, state: Array, viewer: int | None = None) -> dict[str, Any]: ...
    def apply(self, state: Array, choice: int) -> int: ...
    def witnesses(self, state: Array, outcome: int) -> Sequence[int] | None: ...
    def is_endless(self, state: Array) -> bool: ...
    def rewards(self, state: Array) -> Array: ...


def describe(game: Playable, state: Array, viewer: int | None, names: Sequence[str]) -> str:
    lines = [f"{game.name}: {status(game, state, names)}"]
    for key, value in game.position(state, viewer).items():
        is_table = isinstance(value, list) and value and isinstance(value[0], dict | list)
        parts = {f"{key}[{row}]": part for row, part in enumerate(value)} if is_table else {key: value}
        lines += [f"{name}: {json.dumps(part)}" for name, part in parts.items()]
    return "\n".join(lines)


def draw(game: Playable, words: str) -> str:
    lines = [part for line in words.splitlines() for part in textwrap.wrap(line, COLUMNS, drop_whitespace=False)]
    size = 16 * min(1, ROWS / max(1, len(lines)))
    keep_spaces = {"xml:space": "preserve"}
    rows = [svg.text(line, (24, 30 + 1.25 * size * row), size, **keep_spaces) for row, line in enumerate(lines)]
    return svg.document(800, 640, game.name, svg.group(*rows, font_family="'DejaVu Sans Mono',monospace"))


def narrate(game: Playable, state: Array, choice: int, viewer: int | None, names: Sequence[str]) -> list[Sentence]:
    actor, after = actor_of(state), copy_states(state)
    game.apply(after, choice)
    if actor >= 0:
        words = f"{names[actor]}: {game.action_names[choice]}."
    elif actor == DICE:
        words = f"The die shows {choice + 1}."
    else:
        witnesses, outcome = game.witnesses(state, choice), game.outcome_names[choice]
        seen = viewer is None or witnesses is None or viewer in witnesses
        words = f"Chance: {outcome}." if seen else f"Chance: {outcome.partition(' ')[0]} (unseen)."
    ending = [Sentence(f"{status(game, after, names)}.", after)] if actor_of(after) <= FINISHED else []
    return [Sentence(words, after), *ending]


def capped(game: Playable, state: Array) -> str:
    rounds = int(state["round_number"][0])
    if game.is_endless(state):
        return f"The game stops with no winner, since a turn of round {rounds} would never end."
    return f"The game stops at its limit of {counted(rounds, 'round')}, with no winner."


def status(game: Playable, state: Array, names: Sequence[str]) -> str:
    """Say who acts or how the game ended."""
    actor = actor_of(state)
    if actor == CAPPED:
        return "An endless turn stops the game" if game.is_endless(state) else "The round limit ends the game"
    if actor != FINISHED:
        return f"{names[actor] if actor >= 0 else 'Chance'} to act"
    rewards = game.rewards(state)
    winners = [name for name, reward in zip(names, rewards, strict=True) if reward == rewards.max()]
    if len(winners) == len(names):
        return "The game is a draw"
    return f"{listed(winners)} {'wins' if len(winners) == 1 else 'win'}"


def listed(parts: Sequence[str]) -> str:
    """Join as in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
