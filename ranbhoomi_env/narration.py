"""Ranbhoomi in sentences. The rules play each step; this module only says what they changed."""

from collections.abc import Iterator, Sequence

from gamecore.bits import has, members
from gamecore.compiler import Array
from gamecore.contract import CAPPED, FINISHED
from gamecore.game import Game
from gamecore.showing import plain
from gamecore.showing.plain import counted, listed
from ranbhoomi_env import moments
from ranbhoomi_env import state as codes
from ranbhoomi_env.rendering.scene import ORDINALS, card_title
from ranbhoomi_env.rules.fights import targets_of


class Change:
    """The states before and after one step of the rules."""

    def __init__(self, game: Game, before: Array, after: Array, names: Sequence[str] | None) -> None:
        self.game, self.rules, self.board = game, game.rules[0], game.options.board
        self.earlier_states, self.states, self.before, self.after = before, after, before[0], after[0]
        self.names = game.seat_names(before, names)
        self.mover = int(self.before.turn)
        self.who = self.names[self.mover]
        self.is_held_up = has(moments.BEFORE_AN_EFFECT, self.after.moment)  # a house rule comes before the effect

    def chosen(self, choice: int, viewer: int | None) -> Iterator[str]:
        """Tell an action or an outcome. The deal is told once, when it is done."""
        phase = self.before.phase
        if phase == codes.DEAL and self.after.phase != codes.DEAL:
            yield from self._hands(viewer)
        elif phase == codes.THROW:
            yield self._throw(choice + 1)
        elif phase == codes.DRAWING:
            witnesses = self.game.witnesses(self.earlier_states, choice)
            is_seen = viewer is None or witnesses is None or viewer in witnesses
            card = self._card(choice - codes.DEALT_CARD) if is_seen else "a card"
            yield f"{self.names[self.before.target]} draws {card}."
        elif self.is_held_up and phase in (codes.DEFENCE, codes.ATTACK, codes.COUNTER):
            yield f"{self.names[self.before.actor]} plays {self._card(choice - codes.PLAY)}."
        elif phase in (codes.DEFENCE, codes.ATTACK, codes.COUNTER):
            yield (
                self._pass()
                if choice == codes.PASS
                else self._card_played(self.before.actor, choice - codes.PLAY, phase)
            )
        yield from self._consequences()

    def automatic(self) -> Iterator[str]:
        """Tell a step that nobody chose."""
        before, after, mover = self.before, self.after, self.mover
        if before.has_run:
            yield from self._effects()
        elif before.phase == codes.NEXT_TURN and before.skip[mover] and not after.skip[mover]:
            yield f"{self.who} loses this turn."
        elif before.phase == codes.LANDING:
            yield from self._landing()
        elif before.phase == codes.HIT and self.is_held_up:
            yield f"{self._card(before.weapon)} strikes."
        elif before.phase == codes.HIT:
            harms = [f"{self.names[seat]} {self._harm(seat)}" for seat in self._targets(before.weapon)]
            yield f"{self._card(before.weapon)} strikes{': ' + listed(harms) if harms else ' nobody'}."
        elif before.phase in (codes.JUMP, codes.STRIKE):
            yield from self._effects()
        yield from self._consequences()

    def _effects(self) -> Iterator[str]:
        """Tell what an event has done, or any effect that had waited for a house rule."""
        before, after = self.before, self.after
        if before.moment in (moments.PLAY_COST, moments.BEFORE_EFFECT) and not before.turn_cut_short:
            yield from self._held_up_card()
        is_move = before.moment in (moments.THROW_SIZE, moments.AFTER_THROW, moments.MOVE_SIZE)
        if is_move and after.moment not in (moments.AFTER_THROW, moments.MOVE_SIZE):
            has_moved = after.block[self.mover] != before.block[self.mover]
            yield f"{self.who} {'moves to' if has_moved else 'stays on'} {self._block(self.mover)}."
        for seat, name in enumerate(self.names) if not is_move else ():
            if after.block[seat] > before.block[seat]:
                yield f"{name} jumps ahead to {self._block(seat)}."
            elif self._is_harmed(seat):
                yield f"{name} {self._harm(seat)}."
            if before.moment == moments.BEFORE_WIN and after.place[seat] == 1 != before.place[seat]:
                yield f"{name} takes the throne."

    def _is_harmed(self, seat: int) -> bool:
        before, after = self.before, self.after
        loses_turn = after.skip[seat] > before.skip[seat] or (before.phase == codes.STRIKE and seat == self.mover)
        is_worse_off = after.block[seat] < before.block[seat] or after.alive[seat] < before.alive[seat]
        return bool(is_worse_off or (loses_turn and after.skip[seat] and not self.is_held_up))

    def _consequences(self) -> Iterator[str]:
        before, after = self.before, self.after
        if (after.discard < before.discard).any() and after.phase == codes.DRAWING and not after.discard.any():
            yield "The discards are shuffled to make a new deck."
        if (after.extra_turns < before.extra_turns).any() and not after.place[self.mover]:
            yield f"{self.who} takes an extra turn."
        if after.round_number != before.round_number:
            yield f"Round {after.round_number} begins."
        if after.actor == CAPPED:
            yield plain.capped(self.game, self.states)
        elif after.actor == FINISHED:
            yield f"{plain.status(self.game, self.states, self.names)}."

    def _hands(self, viewer: int | None) -> Iterator[str]:
        for name, seat in zip(self.names, self.game.position(self.states, viewer)["seats"], strict=True):
            if "cards" in seat:
                cards = [(f"{count} " if count > 1 else "") + card_title(card) for card, count in seat["cards"].items()]
                yield f"{name} is dealt {listed(cards) or 'no card'}."
            else:
                yield f"{name} is dealt {counted(seat['hand_size'], 'card')}."

    def _throw(self, die: int) -> str:
        throws = f"{self.who} throws {die}"
        if self.after.phase == codes.THROW:
            return f"{throws} with one die."
        if self.before.dice_thrown:
            throws += f", which makes {self.before.throw + die},"
        if self.is_held_up or self.after.moment == moments.AFTER_THROW:
            return f"{throws.rstrip(',')}."
        if self.after.block[self.mover] == self.before.block[self.mover]:
            return f"{throws.rstrip(',')}, too many for the throne, and stays on {self._block(self.mover)}."
        return f"{throws} and moves to {self._block(self.mover)}."

    def _landing(self) -> Iterator[str]:
        block = int(self.after.block[self.mover])
        event = self.board.event_at.get(block)
        if self.is_held_up:
            yield f"{self.who} reaches the throne."
        elif block == self.board.throne:
            place = (
                f" in {ORDINALS[self.after.place[self.mover] - 1]} place"
                if self.game.options.victory == "ranking"
                else ""
            )
            yield f"{self.who} takes the throne{place}."
        elif event is not None:
            story = event.text.rstrip(". ") or f"Block {block} favours the {event.side.capitalize()}s"
            if self.after.phase == codes.TURN_END:
                yield f"{story}: {self.who} is safe here."
            elif self.after.phase != codes.JUMP and event.weapon:
                yield f"{story}: {self.who} faces {card_title(event.weapon)}."
            else:
                yield f"{story}."

    def _pass(self) -> str:
        deed = "attack" if self.before.phase == codes.ATTACK else "counter"
        return f"{self.names[self.before.actor]} does not {deed}."

    def _card_played(self, seat: int, card: int, phase: int) -> str:
        if phase == codes.ATTACK:
            targets = listed([self.names[target] for target in self._targets(card)])
            return f"{self.who} attacks {targets or 'nobody'} with {self._card(card)}."
        outcome = "and stands firm" if phase == codes.DEFENCE else "and ends the attack"
        return f"{self.names[seat]} counters with {self._card(card)} {outcome}."

    def _held_up_card(self) -> Iterator[str]:
        before, (seat, card, phase, _) = self.before, self.before.arguments
        if before.moment == moments.PLAY_COST and before.hand[seat, card] < before.verdict:
            yield f"{self.names[seat]} cannot pay that, and {self._card(card)} has no effect."
        elif not self.is_held_up and (before.verdict or before.moment == moments.PLAY_COST):
            yield self._card_played(seat, card, phase)

    def _harm(self, seat: int) -> str:
        if not self.after.alive[seat]:
            return "falls in battle and leaves the game"
        if self.after.block[seat] != self.before.block[seat]:
            return f"falls back to {self._block(seat)}"
        return "will lose a turn"

    def _targets(self, weapon: int) -> list[int]:
        return members(targets_of(self.before, self.rules, weapon))

    def _block(self, seat: int) -> str:
        return str(self.after.block[seat] or "Start")

    def _card(self, card: int) -> str:
        return card_title(self.game.options.cards.names[card])
