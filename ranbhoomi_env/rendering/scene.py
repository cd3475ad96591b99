"""What there is to show of a state, by name, as one viewer sees it."""

from collections.abc import Sequence
from typing import Any

from gamecore.compiler import Array
from gamecore.driver import is_over
from gamecore.game import Game, actor_of
from gamecore.house.positions import house_notes
from gamecore.showing import plain
from ranbhoomi_env.data import SIDE_NAMES
from ranbhoomi_env.options import Options

TASKS = {
    "turn": "to throw",
    "throw": "throws",
    "defence": "may counter",
    "attack": "may attack",
    "counter": "may counter",
}
ORDINALS = ("1st", "2nd", "3rd", "4th", "5th", "6th")

Route = tuple[int, ...]  # by block: where a side's token ends that lands there


def card_title(card: str) -> str:
    return card.replace("_", " ").title()


class Scene:
    def __init__(self, game: Game, state: Array, viewer: int | None, names: Sequence[str] | None) -> None:
        self.options: Options = game.options
        self.board = self.options.board
        self.rule_set = game.rule_set
        self.position = game.position(state, game.checked_viewer(viewer))
        self.seats: list[dict[str, Any]] = self.position["seats"]
        self.names = game.seat_names(state, names)
        self.question = game.question(state)
        house = [game.house_rules.name, *house_notes(self.position, None)] if game.house_rules else []
        self.rules_title = ", ".join([f"{game.rule_set} rules", *house])
        leads_to = game.rules[0].leads_to[:, : self.board.throne + 1].tolist()
        self.routes: tuple[Route, ...] = tuple(tuple(leads_to[side]) for side in range(len(SIDE_NAMES)))
        self.stage = f"Round {self.position['round']}" if self.position["round"] else "The deal"

        actor, progress = actor_of(state), self.position["progress"]
        if is_over(actor):
            rewards = game.rewards(state)
            self.marked = [seat for seat, reward in enumerate(rewards) if 0 < reward == rewards.max()]
            self.status = plain.status(game, state, self.names)
        elif progress["phase"] == "deal":
            self.marked, self.status = [], "The cards are dealt"
        elif self.question:
            self.marked, self.status = [actor], f"{self.names[actor]}: {self.question}"
        elif progress["phase"] in ("house_throw", "drawing", "house_rule"):
            self.marked, self.status = [], "The house rule acts"
        else:
            seat = actor if actor >= 0 else self.position["turn"]
            weapon = f" {card_title(progress['weapon'])}" if progress["phase"] == "counter" else ""
            self.marked, self.status = [seat], f"{self.names[seat]} {TASKS.get(progress['phase'], 'moves')}{weapon}"

    def tokens_on(self, block: int) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat["block"] == block]

    def standing(self, number: int) -> str:
        """Say where a seat is, or how it left the race."""
        seat = self.seats[number]
        if not seat["alive"]:
            return f"fell on {seat['block']}"
        if seat["place"]:
            return f"{ORDINALS[seat['place'] - 1]} place"
        where = f"block {seat['block']}" if seat["block"] else "Start"
        return ", ".join([where, *(["skips"] if seat["skip"] else []), *house_notes(self.position, number)])
