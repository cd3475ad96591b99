"""What there is to show of a state, by name, as one viewer sees it."""

from collections.abc import Sequence
from typing import Any

from gamecore.bits import members
from gamecore.compiler import Array
from gamecore.driver import is_over
from gamecore.game import Game, actor_of
from gamecore.house.positions import house_notes
from gamecore.showing import plain
from vediic_env.data import COLOR_NAMES, PLANET_NAMES
from vediic_env.forecast import served_in
from vediic_env.options import Options
from vediic_env.rules.basics import activated, is_retrograde

PLANET_OF = dict(zip(COLOR_NAMES, PLANET_NAMES, strict=True))
TASKS = {
    "color_pick": "to pick a colour",
    "starting_card": "to take a card",
    "pawn_placement": "to place a pawn",
    "green_move": "to move with green",
    "gray_move": "to move with gray",
    "arrival": "to share or displace",
    "victim": "to choose a victim",
    "donation": "to donate",
    "exchange": "to pay for an exchange",
    "offer": "to make an offer",
    "answer": "to answer an offer",
    "reward_choice": "to accept or decline",
    "penalty": "to pay a penalty",
    "hand_limit": "to pay down to the hand limit",
}
WITHOUT_A_SEAT = {
    "color_draw": "Colours are drawn",
    "justice_draw": "Justice chooses a planet",
    "planet_placement": "The planets are placed",
    "steal": "A card is stolen",
    "planet_throw": "The planets move",
    "next_planet": "The planets move",
    "next_reward": "The planets pay",
    "next_turn": "The turn passes",
    "house_throw": "The house rule throws a die",
    "house_rule": "The house rule acts",
}


class Scene:
    def __init__(self, game: Game, state: Array, viewer: int | None, names: Sequence[str] | None) -> None:
        self.options: Options = game.options
        self.board = self.options.board
        self.rule_set = game.rule_set
        self.position = game.position(state, game.checked_viewer(viewer))
        self.seats: list[dict[str, Any]] = self.position["seats"]
        self.progress: dict[str, Any] = self.position["progress"]
        self.names = game.seat_names(state, names)
        self.question = game.question(state)
        house = [game.house_rules.name, *house_notes(self.position, None)] if game.house_rules else []
        self.rules_title = ", ".join([f"{game.rule_set} rules", *house])
        self.justice: str | None = self.position["justice"]
        self.houses: dict[str, int] = {color: house for color, house in self.position["planets"].items() if house}
        self.ending = plain.status(game, state, self.names) if is_over(actor_of(state)) else ""
        self.winners = [seat for seat, reward in enumerate(game.rewards(state)) if reward > 0]
        is_waiting = actor_of(state) >= 0 and self.progress["phase"] not in WITHOUT_A_SEAT
        self.actor = actor_of(state) if is_waiting else None

        now, rules = state[0], game.rules[0]
        placed = {color: COLOR_NAMES.index(color) for color in self.houses}
        self.retrograde = [color for color, planet in placed.items() if is_retrograde(now, rules, planet)]
        self.activated = {color: self._spots(activated(now, rules, planet)) for color, planet in placed.items()}
        self.served_next = {color: self._spots(served_in(now, rules, planet, 1)) for color, planet in placed.items()}

    def _spots(self, spots: int) -> list[str]:
        return [self.board.spots[number] for number in members(spots)]

    def _planets_on(self, spot: str, spots_by_planet: dict[str, list[str]]) -> list[str]:
        return [color for color in self.options.colors_in_play if spot in spots_by_planet.get(color, ())]

    def paying(self, spot: str) -> list[str]:
        return [color for color in self._planets_on(spot, self.activated) if color not in self.retrograde]

    def paying_next(self, spot: str) -> list[str]:
        return self._planets_on(spot, self.served_next)

    def penalising(self, spot: str) -> list[str]:
        return [color for color in self._planets_on(spot, self.activated) if color in self.retrograde]

    def takes_donations(self, spot: str) -> bool:
        return self.justice not in self.retrograde and spot in self.activated.get(self.justice or "", ())

    def pawns_on(self, spot: str) -> list[tuple[int, int]]:
        """List (seat, pawn)."""
        return [(n, pawn) for n, seat in enumerate(self.seats) for pawn, at in enumerate(seat["pawns"]) if at == spot]

    def house_notes(self, seat: int) -> list[str]:
        return house_notes(self.position, seat)

    def ascended(self, seat: int) -> int:
        return self.seats[seat]["pawns"].count(None) if self.houses else 0

    @property
    def stage(self) -> str:
        return f"Round {self.position['round']}" if self.position["round"] else "Setup"

    @property
    def status(self) -> str:
        phase = self.progress["phase"]
        if self.ending:
            return self.ending
        if self.actor is None:
            return WITHOUT_A_SEAT[phase]
        if self.question:
            return f"{self.names[self.actor]}: {self.question}"
        return f"{self.names[self.actor]} {TASKS.get(phase, 'to play')}"
