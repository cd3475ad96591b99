"""Ranbhoomi's decisions as a person meets them."""

from collections import Counter
from pathlib import Path
from typing import Any

from gamecore.bits import members
from gamecore.compiler import Array
from gamecore.contract import DIE_FACES
from gamecore.game import Position
from gamecore.schema import parse
from gamecore.showing.plain import listed
from kreeda.presenter import Actions, Presenter
from ranbhoomi_env import state as codes
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.options import ALTERNATE
from ranbhoomi_env.page.guide import guide
from ranbhoomi_env.position import Position as WrittenPosition
from ranbhoomi_env.rendering.scene import card_title
from ranbhoomi_env.rules.basics import is_racing
from ranbhoomi_env.rules.fights import enemies_met
from ranbhoomi_env.rules.turns import block_after_throw, dice_to_throw


class RanbhoomiPresenter(Presenter):
    static = Path(__file__).with_name("static")
    summary = "Race through the war of Kurukshetra to the throne, with divine weapons to strike and to counter."
    rule_summaries = {
        "easy": "No cards: a race that the die decides.",
        "hard": "Everyone holds weapon cards.",
        "balanced": "Our own variant, not the rule book's: no exact throw for the throne, which evens the sides.",
    }

    option_words = {"sides": (ALTERNATE,), "cards": ("shuffled:1",)}

    game: Ranbhoomi

    def guide(self) -> dict[str, Any]:
        return guide(self.game, self.rules_in_force())

    def forecast(self, state: Array, viewer: int | None) -> list[str]:
        now = state[0]
        seat = int(now.turn) if viewer is None or viewer < 0 else viewer
        dice = self._dice(state, seat)
        throws = range(dice, dice * DIE_FACES + 1) if is_racing(now, seat) else ()
        return [f"A throw of {throw} {self._landing(state, seat, throw)}." for throw in throws]

    def _dice(self, state: Array, seat: int) -> int:
        return int(dice_to_throw(self.game.rules[0], state[0].block[seat]))

    def _landing(self, state: Array, seat: int, throw: int) -> str:
        now, rules, board = state[0], self.game.rules[0], self.game.options.board
        block = int(block_after_throw(rules, now.block[seat], throw))
        if block in (now.block[seat], board.throne):
            return "reaches the throne" if block == board.throne else "is too many for the throne"
        event = board.event_at.get(block)
        if event is None:
            return f"leads to {block}, a plain block"
        if rules.favoured[block] == now.side[seat]:
            end = rules.leads_to[now.side[seat], block]
            return f"leads to {block}, where you " + ("are safe" if end == block else f"jump ahead to {end}")
        unless = f" unless you counter {card_title(event.weapon)}" if event.weapon else ""
        return f"leads to {block}, where you {self._harm_on(state, seat, block)}{unless}"

    def _harm_on(self, state: Array, seat: int, block: int) -> str:
        special = self.game.options.board.event_at[block].special
        end = self.game.rules[0].leads_to[state[0].side[seat], block]
        return {"skip": "lose a turn", "death": "die"}.get(special or "", f"fall back to {end or 'Start'}")

    def can_still_act(self, state: Array, seat: int) -> bool:
        return bool(is_racing(state[0], seat))

    def win_together(self, state: Array, seat: int, other: int) -> bool:
        sides = state[0].side
        return seat == other or (self.game.options.victory == "team" and bool(sides[seat] == sides[other]))

    def unseen_cards(self, position: Position, hidden: list[int]) -> tuple[list[Counter[str]], Counter[str]]:
        given = parse(WrittenPosition, position, "position")
        held = [Counter(seat.cards) for seat in given.seats]
        deck = Counter({card.name: card.copies for card in self.game.options.cards.cards})
        return held, deck - sum(held, Counter(given.discard))

    def kind(self, state: Array, plan: Actions) -> str:
        verb = self.named(plan)[0].partition(" ")[0]
        deed = "attacking" if state[0].phase == codes.ATTACK else "countering"
        return {"pass": "keeping the cards", "play": deed, "accept": "accepting", "decline": "declining"}.get(
            verb, "throwing"
        )

    def hides_cards(self, state: Array) -> bool:
        return bool(state["hand_size"].any()) and super().hides_cards(state)

    def is_public(self, state: Array) -> bool:
        has_only_the_throw = state[0].phase == codes.TURN and not self.game.rules[0].new_actions
        return bool(has_only_the_throw) or super().is_public(state)

    def details(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        verb, _, card = self.named(plan)[0].partition(" ")
        return {"verb": verb, "card": card} if card else {"verb": verb}

    def label(self, state: Array, plan: Actions) -> str:
        verb, _, card = self.named(plan)[0].partition(" ")
        deed = "attack" if state[0].phase == codes.ATTACK else "counter"
        dice = "dice" if self._dice(state, state[0].turn) > 1 else "die"
        labels = {"roll": f"Throw the {dice}", "pass": f"Don't {deed}"}
        return labels.get(verb, f"{deed.title()} with {card_title(card)}")

    def prompt(self, state: Array) -> str:
        now, options = state[0], self.game.options
        if question := self.game.question(state):
            return f"House rule: {question}"
        if now.phase == codes.TURN:
            return "Your throw."
        has_card = len(self.game.legal_actions(state)) > 1
        barred = "The house rule leaves you no choice" if not has_card and self.has_forbidden(state) else ""
        if now.phase == codes.ATTACK:
            enemies = listed([self.name_of(state, seat) for seat in members(enemies_met(now, self.game.rules[0]))])
            return f"You meet {enemies}. " + (
                "Pick a weapon, or let them be." if has_card else f"{barred or 'You have no weapon'}."
            )
        if now.phase == codes.COUNTER:
            weapon = options.cards.cards[now.weapon]
            threat = f"{self.name_of(state, now.turn)} attacks you with {card_title(weapon.name)}"
            harm = "lose a turn" if weapon.impact == "skip" else f"go {weapon.steps} back"
        else:
            event = options.board.event_at[int(now.block[now.turn])]
            threat = f"{card_title(event.weapon or '')} is fired at you"
            harm = self._harm_on(state, now.turn, event.block)
        if barred:
            return f"{threat}. {barred}."
        return f"{threat}. " + (f"Counter it, or {harm}." if has_card else f"No card of yours counters it: you {harm}.")
