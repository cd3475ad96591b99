"""Vediic's decisions as a person meets them: whole moves with their cost, and deeds built card by card."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gamecore.bits import members
from gamecore.compiler import Array
from gamecore.errors import require
from gamecore.game import Position, actor_of
from gamecore.schema import parse
from gamecore.showing.plain import counted, listed
from kreeda.presenter import Actions, Presenter
from vediic_env import forecast
from vediic_env.data import COLOR_NAMES
from vediic_env.game import Vediic
from vediic_env.narration import cards
from vediic_env.options import COLOR_METHODS
from vediic_env.page.guide import guide
from vediic_env.position import Position as WrittenPosition
from vediic_env.rendering.scene import PLANET_OF
from vediic_env.rules.house_calls import is_called_in_a_turn
from vediic_env.state import NONE, PHASE_NAMES

SETUP_PHASES = ("color_pick", "starting_card", "pawn_placement")
BETWEEN_ROUNDS = ("penalty", "reward_choice")
MOVING_PHASES = ("green_move", "gray_move", "arrival")
BUILDING_PHASES = ("donation", "exchange", "offer")
KINDS = {  # of deed, by its phase, its first action or that action's verb
    "color_pick": "picking a colour",
    "starting_card": "taking a starting card",
    "pawn_placement": "placing a pawn",
    "penalty": "paying a penalty",
    "hand_limit": "discarding",
    "victim": "stealing",
    "play purple": "stealing",
    "play yellow": "playing yellow",
    "play green": "moving with green",
    "play gray": "jumping with gray",
    "take": "taking from charity",
    "donate": "donating",
    "exchange": "exchanging",
    "give": "making an offer",
    "ascend": "ascending",
    "accept": "accepting",
    "decline": "declining",
    "pass": "staying put",
    "end": "ending the turn",
}
PAYMENTS = {"donation": "Donate", "hand_limit": "Discard"}
ANSWERS = {"answer": "an offer", "reward_choice": "a reward", "question": "a house rule's offer"}
FORECASTS = {
    "pays": "When the round ends, {planet} will pay {color} cards on {spots}.",
    "empty": "When the round ends, {planet} will light {spots}, but the bank has no {color} card to pay now.",
    "penalty": "When the round ends, {planet} will turn retrograde and strike {spots}.",
    "justice": "In the next round, Justice will take donations on {spots}.",
}


def phase_of(state: Array) -> str:
    return PHASE_NAMES[state["phase"][0]]


class VediicPresenter(Presenter):
    static = Path(__file__).with_name("static")
    summary = "Follow the planets round a horoscope, gather their cards, and give them away for Enlightenment."
    rule_summaries = {
        "simplified": "No retrograde planets and no orange cards: best for a first game.",
        "standard": "Planets can turn retrograde, and take cards instead of paying them.",
        "extended": "The long game: spend Enlightenment to ascend both pawns.",
        "balanced": "Our own variant for four, not the rule book's: one donation a turn, one victim, no double pay.",
    }

    option_words = {"colors": COLOR_METHODS, "board": ("shuffled:1",)}

    game: Vediic

    def guide(self) -> dict[str, Any]:
        return guide(self.game.options, self.rules_in_force())

    def _coming(self, state: Array, viewer: int | None) -> Iterator[tuple[str, str, list[str]]]:
        """Give what is sure to come once the planets have moved, as (kind, colour, spots)."""
        now, rules, options = state[0], self.game.rules[0], self.game.options
        seat = int(now.turn) if viewer is None or viewer < 0 else viewer
        if now.round_number >= options.max_rounds:  # the planets do not move again
            return
        for planet, color in enumerate(COLOR_NAMES):
            house = forecast.next_house(now, rules, planet)
            if not house:
                continue
            spots = [options.board.spots[spot] for spot in members(rules.activated[planet, house])]
            if color in options.colors_in_play:
                if forecast.will_strike(now, rules, planet, seat):
                    yield "penalty", color, spots
                elif planet != now.color[seat] or options.favoritism:
                    yield "pays" if now.bank[planet] else "empty", color, spots
            if planet == now.justice and not forecast.turns_retrograde(now, rules, planet):
                yield "justice", color, spots

    def outlook(self, state: Array, viewer: int | None) -> dict[str, Any]:
        now, marks = state[0], dict[str, list[dict[str, Any]]]()
        own = now.color[now.turn if viewer is None or viewer < 0 else viewer]
        for kind, color, spots in self._coming(state, viewer):
            is_favoured = kind == "pays" and COLOR_NAMES.index(color) == own
            count = min(self.game.options.favoritism, int(now.bank[own])) if is_favoured else 1
            for spot in spots:
                marks.setdefault(spot, []).append(
                    {"kind": kind, "color": color} | ({"count": count} if count > 1 else {})
                )
        return {"next": marks}

    def forecast(self, state: Array, viewer: int | None) -> list[str]:
        return [
            FORECASTS[kind].format(planet=PLANET_OF[color], color=color, spots=listed(spots))
            for kind, color, spots in self._coming(state, viewer)
            if spots
        ]

    def turn_of(self, state: Array) -> tuple[int, ...]:
        now, phase = state[0], phase_of(state)
        seat = now.turn if phase == "answer" else now.actor
        is_between = not is_called_in_a_turn(now) if phase == "question" else phase in BETWEEN_ROUNDS
        return int(seat), int(now.round_number), is_between

    def is_public(self, state: Array) -> bool:
        return phase_of(state) in SETUP_PHASES or super().is_public(state)

    def is_mid_deed(self, state: Array, seat: int) -> bool:
        phase = phase_of(state)
        has_robbed_nobody = phase == "victim" and state["target"][0] == NONE
        return actor_of(state) == seat and (phase in MOVING_PHASES + BUILDING_PHASES or has_robbed_nobody)

    def plans(self, state: Array) -> list[Actions]:
        return list(self._whole_moves(state))

    def _whole_moves(self, state: Array) -> Iterator[Actions]:
        """Give each action, with a move followed through the cards that it takes."""
        for action in self.game.legal_actions(state):
            after = self.after(state, [action])
            if phase_of(after) in MOVING_PHASES and actor_of(after) == actor_of(state):
                yield from ((action, *rest) for rest in self._whole_moves(after))
            else:
                yield (action,)

    def idea(self, plan: Actions) -> object:
        names = self.named(plan)
        return "offer" if names[0].startswith("give") else next((n for n in names if n.startswith("move")), plan)

    def kind(self, state: Array, plan: Actions) -> str:
        name, phase = self.named(plan)[0], phase_of(state)
        verb = name.partition(" ")[0]
        if verb in ("accept", "decline"):
            return f"{KINDS[verb]} {ANSWERS.get(phase, 'a choice')}"
        return KINDS.get(phase) or KINDS.get(name) or KINDS.get(verb) or "moving"

    def unseen_cards(self, position: Position, hidden: list[int]) -> tuple[list[Counter[str]], Counter[str]]:
        given = parse(WrittenPosition, position, "position")
        held = [Counter(seat.known if number in hidden else seat.cards) for number, seat in enumerate(given.seats)]
        require(given.bank is not None, "position: bank: is needed where a hand is hidden")
        box = Counter(self.game.options.cards_by_color)
        return held, box - sum(held, Counter(given.charity)) - Counter(given.bank)

    def details(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        words, seat = [name.split() for name in self.named(plan)], actor_of(state)
        move = next((word for word in words if word[0] == "move"), None)
        if move:
            spent = (state["hand"][0, seat] - after["hand"][0, seat]).tolist() if state["round_number"][0] else []
            cost = [color for color, count in zip(COLOR_NAMES, spent, strict=False) for _ in range(count)]
            return {"verb": "move", "pawn": int(move[1]), "spot": move[2], "cost": cost}
        verb, *detail = words[0]
        if verb == "seat":
            return {"verb": verb, "seat": self._seat_named(state, detail[0])}
        return {"verb": verb, "card": detail[0]} if detail and detail[0] in COLOR_NAMES else {"verb": verb}

    def _seat_named(self, state: Array, places: str) -> int:
        return (actor_of(state) + int(places)) % self.game.players

    def label(self, state: Array, plan: Actions) -> str:
        words, now, phase = [name.partition(" ")[::2] for name in self.named(plan)], state[0], phase_of(state)
        (verb, detail), (last_verb, last_detail) = words[0], words[-1]
        paid = listed([color for verb, color in words if verb == "pay"])
        if phase == "arrival" or any(verb == "move" for verb, _ in words):
            return self._move_label(state, plan, words)
        if last_verb == "seat":
            target, after = self.name_of(state, self._seat_named(state, last_detail)), self.after(state, plan)
            if phase_of(after) == "answer":
                return f"Offer {target} {cards(after[0].given)} for {cards(after[0].wanted)}"
            return f"{'Play purple and steal' if verb == 'play' else 'Steal'} from {target}"
        if verb == "donate":
            return f"Donate {paid}" if paid else "Donate for Enlightenment"
        if verb == "exchange":
            return f"Exchange {paid} for {detail}" if paid else f"Exchange with {PLANET_OF[detail]}"
        if verb == "ascend":
            return f"Ascend from {self.game.options.board.spots[now.pawn[now.actor, int(detail)]]}"
        labels = {
            "color": f"Be {detail}",
            "take": f"Take {detail} from {'the bank' if phase == 'starting_card' else 'charity'}",
            "pay": f"{PAYMENTS.get(phase, 'Pay')} {paid}",
            "want": f"Ask for {detail}",
            "play purple": "Play purple to steal",
            "play yellow": "Play yellow to " + ("move again" if now.moved else "stay put"),
            "play orange": "Play orange to turn the penalty into a reward",
            "pass": "Stay put",
            "end": "End turn",
        }
        return labels.get(verb) or labels.get(f"{verb} {detail}") or super().label(state, plan)

    def _move_label(self, state: Array, plan: Actions, words: list[tuple[str, str]]) -> str:
        now, spots, arrivals = state[0], self.game.options.board.spots, []
        for done, (verb, color) in enumerate(words):
            if verb == "play" and color == "blue":
                arrivals.append("share the spot with blue")
            elif verb == "play" and color == "red":  # one for each pawn there
                before = self.after(state, plan[:done])[0]
                reds = sum(
                    before.pawn[seat].tolist().count(before.destination)
                    for seat in range(self.game.players)
                    if seat != now.actor
                )
                arrivals.append("displace with red" if reds < 2 else f"displace with {reds} red cards")
        blues = [one["hand"][0, now.actor, COLOR_NAMES.index("blue")] for one in (state, self.after(state, plan))]
        if blues[1] < blues[0] and ("play", "blue") not in words:  # paid unasked, for joining one's own pawn
            arrivals.append("share the spot with blue")
        arrival = " and ".join(arrivals)
        move = next((detail for verb, detail in words if verb == "move"), None)
        if move is None:
            return arrival.capitalize()
        pawn, spot = move.split()
        origin = now.pawn[now.actor, int(pawn)]
        if origin == NONE:
            return f"Place a pawn on {spot}"
        card = f" with {words[0][1]}" if words[0][0] == "play" else ""
        return f"Move {spots[origin]} → {spot}{card}" + (f" and {arrival}" if arrival else "")

    def prompt(self, state: Array) -> str:
        now, phase = state[0], phase_of(state)
        planet, color = PLANET_OF[COLOR_NAMES[now.planet]], COLOR_NAMES[now.planet]
        if question := self.game.question(state):
            return f"House rule: {question}"
        if phase == "turn":
            return "Use your cards, or end your turn." if now.moved else "Pick a pawn, then where it goes."
        if phase == "answer":
            offer = f"{self.name_of(state, now.turn)} offers you {cards(now.given)} for {cards(now.wanted)}."
            if len(self.game.legal_actions(state)) > 1:
                return offer
            why = "The house rule leaves you no choice." if self.has_forbidden(state) else "You do not hold that."
            return f"{offer} {why}"
        if phase == "offer":
            return f"You give {cards(now.given)}" + (f" for {cards(now.wanted)}." if now.wanted.any() else ".")
        due = counted(int(now.due), "card")
        return {
            "color_pick": "Pick your colour. Its planet pays you more, and never harms you.",
            "starting_card": "Take a starting card from the bank.",
            "pawn_placement": "Place a pawn on any empty spot. One that touches more colours is paid more often.",
            "arrival": "The spot is occupied: pay to arrive.",
            "victim": "Whom do you steal a card from?",
            "donation": f"Pick {due} from your hand to donate, each of a different colour.",
            "exchange": f"Pick {due} from your hand to pay {planet} for one {color} card.",
            "hand_limit": f"You may keep {self.game.options.hand_limit}: pick {due} from your hand to discard.",
            "reward_choice": f"{planet} offers you its reward.",
            "penalty": f"Retrograde {planet} strikes you: pick a card from your hand to lose.",
        }.get(phase, "Pick a pawn, then where it goes.")
