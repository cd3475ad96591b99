"""A decision as text for a language model. A game's page, if its pack has one, supplies the words."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number, actor_of
from gamecore.pack import part_of

RECENT_SENTENCES = 30
NOT_RULES = ("Credit",)  # headings of a guide that tell nothing of the play
CLOSING = "Answer with the name of one legal action, exactly as it stands before the colon or alone on its line."


def prompt(game: Game, state: Array, seat: int, narration: Sequence[str], recent: int) -> str:
    """`state` must hold only guesses at what `seat` cannot see. What stays the same all game comes first."""
    count = action_number(recent)
    if count is None or count < 0:
        raise InputError(f"recent: should be a number of sentences, 0 or more, not {shorten(recent)}")
    titles = game.seat_names(state)
    presenter_class = part_of(game, "page")
    page = presenter_class and presenter_class(game, titles)
    guide = page.guide() if page else {}
    sections = {
        "Rules": [*_rules(game, guide), _options(game)],
        "Cards": [f"- {name}: {card['text']}" for name, card in guide.get("cards", {}).items()],
        "What has just happened": narration[max(0, len(narration) - count) :],
        "The table": [f"You are {titles[seat]}.", game.describe(state, seat).rstrip()],
        "What comes next": page.forecast(state, seat) if hasattr(page, "forecast") else [],
        "Your decision": list(_decision(game, state, seat, page)),
    }
    opening = f"You are playing {game.name.capitalize()}, a game of {game.players} players, and you want to win."
    return "\n\n".join([opening, *("\n".join([f"## {title}", *lines]) for title, lines in sections.items() if lines)])


def _rules(game: Game, guide: dict[str, Any]) -> list[str]:
    lines = [f"- {heading}: {text}" for heading, text in guide.get("rules", ()) if heading not in NOT_RULES]
    summary = game.house_rules.summary if game.house_rules else ""
    return lines if any(summary in line for line in ("", *lines)) else [*lines, f"- House rule: {summary}"]


def _options(game: Game) -> str:
    options = {key: value for key, value in game.resolved_options().items() if key not in game.data_options}
    options |= options.pop("house_rules", {}).get("constants", {})
    return f"- Options in force: {', '.join(f'{key}={json.dumps(value)}' for key, value in options.items())}."


def _decision(game: Game, state: Array, seat: int, page: Any) -> Iterator[str]:
    if actor_of(state) != seat:
        yield "There is nothing for you to decide now."
        return
    yield game.question(state) or (page.prompt(state) if page else "Choose an action.")
    yield "The legal actions:"
    for action in game.legal_actions(state):
        name = game.action_names[action]
        words = page.label_of(state, (action,)) if page else name
        yield f"- {name}" if words.casefold() == name.casefold() else f"- {name}: {words}"
    yield CLOSING
