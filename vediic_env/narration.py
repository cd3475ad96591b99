"""Vediic in sentences. The rules play each step; this module only says what they changed."""

from collections.abc import Iterator, Sequence

from gamecore.bits import has, members
from gamecore.compiler import Array
from gamecore.contract import CAPPED, FINISHED
from gamecore.game import Game
from gamecore.house.calls import ACTION
from gamecore.showing import plain
from gamecore.showing.plain import counted, listed
from vediic_env import moments
from vediic_env import state as codes
from vediic_env.data import COLOR_NAMES, PLANET_NAMES
from vediic_env.rules.basics import is_retrograde, strikes
from vediic_env.rules.planets import seat_at_hand
from vediic_env.state import NONE, PAWNS, PHASE_NAMES


def cards(counts: Array) -> str:
    """Name cards by colour, as in "an orange card" or "2 red cards and a blue card"."""
    return listed([_cards_of(COLOR_NAMES[color], int(count)) for color, count in enumerate(counts) if count > 0])


def _cards_of(color: str, count: int) -> str:
    return f"{count} {color} cards" if count > 1 else f"{'an' if color == 'orange' else 'a'} {color} card"


class Change:
    """The states before and after one step of the rules."""

    def __init__(self, game: Game, before: Array, after: Array, names: Sequence[str] | None) -> None:
        self.game, self.rules, self.spots = game, game.rules[0], game.options.board.spots
        self.states, self.later_states, self.before, self.after = before, after, before[0], after[0]
        self.is_held_up = has(moments.BEFORE_AN_EFFECT, self.after.moment)  # a house rule comes before the effect
        self.names = game.seat_names(before, names)
        self.gained = self.after.hand - self.before.hand
        self.seat = int(self.before.actor if self.before.actor >= 0 else self.before.turn)
        self.who = self.names[self.seat]
        self.planet = PLANET_NAMES[self.before.planet]  # meaningless while no planet is at work

    def chosen(self, choice: int, viewer: int | None) -> Iterator[str]:
        """Tell an action or an outcome."""
        before, after = self.before, self.after
        if before.moment or after.moment == ACTION:  # told alike in every game
            text = None
        elif self.is_held_up and (intention := self._intention(choice)):
            text = intention
        elif before.actor >= 0:
            verb, _, detail = self.game.action_names[choice].partition(" ")
            text = self._action(verb, detail)
        else:
            text = self._outcome(choice, viewer)
        if text:
            yield text
        if before.justice != after.justice:
            yield f"Justice rides {PLANET_NAMES[after.justice]}."
        yield from self._ending()

    def automatic(self) -> Iterator[str]:
        """Tell a step that nobody chose."""
        before, after = self.before, self.after
        if before.phase == codes.HOUSE_RULE and not before.has_run:  # the rule tells its own changes
            return
        if has(moments.BEFORE_AN_EFFECT, before.moment):
            yield from self._effects()
        elif before.phase == codes.NEXT_TURN and before.skip[before.turn]:
            yield f"{self.names[before.turn]} loses this turn."
        elif before.phase == codes.NEXT_PLANET and after.phase != codes.PLANET_THROW and not self.is_held_up:
            yield f"{self.planet} moves to {self._house()}."
        elif after.round_number != before.round_number:
            yield f"Round {after.round_number} begins."
        elif before.phase == codes.NEXT_REWARD and after.planet != NONE:
            yield self._reward()
        yield from self._ending()

    def _ending(self) -> Iterator[str]:
        if (self.after.extra_turns < self.before.extra_turns).any():
            yield f"{self.names[self.after.turn]} takes an extra turn."
        if self.after.actor == CAPPED:
            yield plain.capped(self.game, self.later_states)
        elif self.after.actor == FINISHED:
            yield f"{plain.status(self.game, self.later_states, self.names)}."

    def _intention(self, choice: int) -> str | None:
        """Tell a step whose effect waits for a house rule, unless its usual sentence will do."""
        before, moment, (_, detail, spot, _) = self.before, self.after.moment, self.after.arguments
        if moment in (moments.PLAY_COST, moments.BEFORE_EFFECT):
            return f"{self.who} plays {COLOR_NAMES[detail]}."
        if moment == moments.BEFORE_MOVE:
            return f"{self._mover()}heads from {self.spots[before.pawn[self.seat, detail]]} for {self.spots[spot]}."
        return {
            moments.BEFORE_DISPLACEMENT: f"{self.who} plays red.",
            moments.BEFORE_STEAL: f"{self.who} is about to rob {self.names[self.after.target % len(self.names)]}.",
            moments.BEFORE_DONATION: f"{self.who} is about to donate.",
            moments.BEFORE_WIN: f"{self.who} is about to ascend." if self.rules.ascension else None,
            moments.PLANET_MOVE: f"The die for {self.planet} shows {choice + 1}.",
        }.get(moment)

    def _effects(self) -> Iterator[str]:
        """Tell what came of an effect that had waited for a house rule."""
        before, after = self.before, self.after
        is_reward = before.moment == moments.REWARD_SIZE
        for seat, name in enumerate(self.names):
            if paid := cards(-self.gained[seat]):
                yield f"{name} gives up {paid}."
            if gained := cards(self.gained[seat]):
                yield f"{self.planet} pays {name} {gained}." if is_reward else f"{name} gets {gained}."
            for origin, spot in zip(before.pawn[seat], after.pawn[seat], strict=True):
                if spot != origin:
                    goes = "ascends" if spot == NONE else f"goes to {self.spots[spot]}"
                    yield f"{name}'s pawn on {self.spots[origin]} {goes}."
            if after.enlightenment[seat] != before.enlightenment[seat]:
                yield f"{name} now holds {counted(after.enlightenment[seat], 'Enlightenment card')}."
            if after.skip[seat] > before.skip[seat]:
                yield f"With no card, {name} will lose a turn."
        if after.moved > before.moved and (after.pawn == before.pawn).all():
            yield f"{self.who} stays put."
        if (after.house != before.house).any():
            yield f"{self.planet} moves to {self._house()}."

    def _outcome(self, outcome: int, viewer: int | None) -> str | None:
        phase, die = self.before.phase, outcome + 1
        if phase == codes.COLOR_DRAW:
            return f"{self.who} draws the colour {COLOR_NAMES[self.after.color[self.seat]]}."
        if phase == codes.PLANET_PLACEMENT and self.before.due > 1:
            return f"The first die for {self.planet} shows {die}."
        if phase == codes.PLANET_PLACEMENT:
            return f"The second die shows {die}: {self.planet} starts in {self._house()}."
        if phase == codes.PLANET_THROW:
            return f"The die shows {die}: {self.planet} leaves retrograde for {self._house()}."
        if phase == codes.STEAL:
            witnesses = self.game.witnesses(self.states, outcome)
            is_seen = viewer is None or witnesses is None or viewer in witnesses
            card = (cards(self.gained[self.seat]) or "an Enlightenment card") if is_seen else "a card"
            return f"{self.who} steals {card} from {self.names[self.before.target]}."
        return None

    def _house(self) -> str:
        planet = self.before.planet
        return f"house {self.after.house[planet]}" + (" and is retrograde" if self._is_retrograde(planet) else "")

    def _is_retrograde(self, planet: int) -> bool:
        return is_retrograde(self.after, self.rules, planet)

    def _reward(self) -> str:
        after, place = self.after, int(self.after.rewarded_pawns) - 1
        seat = seat_at_hand(after, self.rules)
        planet, name = PLANET_NAMES[after.planet], self.names[seat]
        if after.phase == codes.REWARD_CHOICE:
            return f"{planet} offers {name} its reward."
        if after.moment == moments.REWARD_SIZE:
            return f"{planet} is to pay {name}."
        if self.gained[seat].any():
            return f"{planet} pays {name} {cards(self.gained[seat])}."
        if strikes(after, self.rules, after.planet, seat):
            strike = f"Retrograde {planet} strikes {name} on {self.spots[after.pawn[seat, place % PAWNS]]}"
            is_open = after.phase == codes.PENALTY or self.is_held_up
            return f"{strike}." if is_open else f"{strike}: with no card, {name} will lose a turn."
        return f"{planet} has no card left to pay {name}."

    def _action(self, verb: str, detail: str) -> str | None:
        """Give None for an action that only prepares a later one."""
        phase = PHASE_NAMES[self.before.phase]
        if verb == "move" or phase == "arrival":
            return self._move(detail)
        if verb == "pay" or phase == "penalty":
            return self._payment(verb, detail)
        if verb in ("accept", "decline"):
            return self._answer(verb)
        if verb == "seat" and phase == "offer":
            target = self.names[self.after.target]
            return f"{self.who} offers {target} {cards(self.after.given)} for {cards(self.after.wanted)}."
        if verb == "end" and self.after.phase == codes.HAND_LIMIT:
            return f"{self.who} ends the turn with {counted(self.after.due, 'card')} too many."
        deeds = {
            "color": f"picks the colour {detail}",
            "take": f"takes {_cards_of(detail, 1)} from {'the bank' if phase == 'starting_card' else 'charity'}",
            "play purple": "plays purple to steal",
            "play yellow": "plays yellow " + ("to move again" if self.before.moved else "and stays put"),
            "pass": "stays put",
            "end": "ends the turn",
        }
        if verb == "ascend":
            return f"{self.who}'s pawn ascends from {self.spots[self.before.pawn[self.seat, int(detail)]]}."
        deed = deeds.get(verb) or deeds.get(f"{verb} {detail}")
        return deed and f"{self.who} {deed}."

    def _move(self, detail: str) -> str:
        before, after = self.before, self.after
        if before.phase == codes.ARRIVAL:
            return self._arrival()
        pawn, destination = detail.split()
        if before.phase == codes.PAWN_PLACEMENT:
            return f"{self.who} places a pawn on {destination}."
        origin = self.spots[before.pawn[self.seat, int(pawn)]]
        if after.phase == codes.ARRIVAL:
            return f"{self._mover()}heads from {origin} for {destination}, which is occupied."
        return f"{self._mover()}moves from {origin} to {destination}."

    def _mover(self) -> str:
        """Name the card too, unless it was told when a house rule heard of it."""
        card = {codes.GREEN_MOVE: "plays green and ", codes.GRAY_MOVE: "plays gray and "}.get(self.before.phase, "")
        was_told = any(has(self.rules.house_moments, one) for one in (moments.PLAY_COST, moments.BEFORE_EFFECT))
        return f"{self.who} {'' if was_told else card}"

    def _arrival(self) -> str:
        before = self.before
        played = f"{self.who} plays {cards(-self.gained[self.seat])}"
        destination, origin = self.spots[before.destination], self.spots[before.pawn[self.seat, before.moving_pawn]]
        has_moved = (before.pawn != self.after.pawn).any(axis=1)
        displaced = [name for seat, name in enumerate(self.names) if has_moved[seat] and seat != self.seat]
        if displaced:
            return f"{played}, takes {destination} and sends {listed(displaced)} to {origin}."
        return f"{played} and shares {destination}."

    def _payment(self, verb: str, color: str) -> str | None:
        before, card = self.before, _cards_of(color, 1)
        received = self.gained[self.seat].copy()
        received[COLOR_NAMES.index(color)] += 1
        if before.phase == codes.EXCHANGE:
            outcome = f"and gets {cards(received)}" if received.any() else "towards an exchange"
            return f"{self.who} pays {self.planet} {card} {outcome}."
        if verb == "play":
            return f"{self.who} plays orange against {self.planet}" + (
                f" and gets {cards(received)}." if received.any() else ", which has no card left."
            )
        if before.phase == codes.HAND_LIMIT:
            return f"{self.who} pays the bank {card}."
        if before.phase == codes.PENALTY:
            return f"{self.who} pays {self.planet} {card}."
        if before.due > 1:
            return None
        held = counted(self.after.enlightenment[self.seat], "Enlightenment card")
        given = listed([*(COLOR_NAMES[paid] for paid in members(before.paid)), color])
        receiver = "the bank" if self.rules.charity == codes.NO_CHARITY else "charity"
        return f"{self.who} donates {given} to {receiver}{'' if self.is_held_up else f' and now holds {held}'}."

    def _answer(self, verb: str) -> str:
        if self.before.phase == codes.ANSWER:
            return f"{self.who} {verb}s {self.names[self.before.turn]}'s offer."
        reward = cards(self.gained[self.seat]) or "the reward"
        return f"{self.who} {verb}s {reward} from {self.planet}."
