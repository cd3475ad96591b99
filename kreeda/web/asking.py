"""An opponent for someone else's app: an agent's action in a position that the request gives."""

import random
from typing import Any

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, require
from gamecore.game import Position, actor_of
from gamecore.schema import Schema, Whole, parse, plain_keys
from gamecore.streams import checked_seed
from gamecore.table import Table
from kreeda.coach.hints import action_values
from kreeda.coach.judges import judge_of
from kreeda.presenter import Presenter, presenter_class
from kreeda.web.bodies import Question
from kreeda.web.catalog import Catalog

HAND_SIZE = "hand_size"  # stands in a seat's position in place of the cards that the viewer cannot see


class _HiddenHand(Schema):
    hand_size: Whole


def answer(catalog: Catalog, asked: Question) -> dict[str, Any]:
    position, seed = plain_keys(asked.position), checked_seed(asked.seed)
    if not isinstance(position.get("seats"), list):
        raise InputError("position: seats: should be a list with an entry for each player")
    game = catalog.game(asked.game, asked.rules, asked.options, len(position["seats"]))
    presenter = presenter_class(game.name)(game, [""] * game.players)
    entrant, (state, hidden) = catalog.entrant(asked.agent, game), _load(presenter, position)
    seat = actor_of(state)
    require(seat >= 0, "position: no seat is to act: the game is over, or chance is next")
    require(seat not in hidden, f"position: seat {seat} is to act, so its cards are needed, not only their number")
    table, agent = Table(game, seed, state=state), entrant.make(move_time=catalog.move_time)
    try:
        action = table.ask(agent)
    finally:
        getattr(agent, "close", lambda: None)()
    table.play(action)
    # Chance would draw from cards that are only guessed here.
    after = game.position(presenter.after(state, [action]), seat) if hidden else game.position(table.state)
    told = {
        "version": __version__,
        "seed": seed,
        "options": game.resolved_options(),
        "seat": seat,
        "action": game.action_names[action],
        "legal": presenter.named(game.legal_actions(state)),
        "position": after,
    }
    return told | {"values": action_values(presenter, state), "judge": judge_of(game).name} if asked.values else told


def _load(presenter: Presenter, position: Position) -> tuple[Array, list[int]]:
    """Load a position, and name the seats whose hands it hides. Those get any cards that fit: no agent looks."""
    seats = [plain_keys(seat) if isinstance(seat, dict) else seat for seat in position["seats"]]
    sizes = {
        number: parse(_HiddenHand, {HAND_SIZE: seat.pop(HAND_SIZE)}, f"position: seats[{number}]").hand_size
        for number, seat in enumerate(seats)
        if isinstance(seat, dict) and HAND_SIZE in seat and "cards" not in seat
    }
    if not sizes:
        return presenter.game.load_position(position), []
    position = position | {"seats": seats}
    known, unseen = presenter.unseen_cards(position, list(sizes))
    pile = sorted(unseen.elements())
    random.Random(0).shuffle(pile)
    for number, size in sizes.items():
        hand, missing = known[number], size - known[number].total()
        fault = f"{hand.total()} of its cards are known, and {len(pile)} more are unaccounted for"
        require(0 <= missing <= len(pile), f"position: seats[{number}]: hand_size cannot be {size}: {fault}")
        hand.update(pile.pop() for _ in range(missing))
        seats[number]["cards"] = dict(hand)
    return presenter.game.load_position(position), list(sizes)
