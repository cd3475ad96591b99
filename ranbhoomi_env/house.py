"""What a house rule for Ranbhoomi may read and do. `docs/house-rules.md` shows how to write one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from gamecore.bits import count_of, has
from gamecore.house.table import (
    SEATS,
    Action,
    Among,
    Count,
    HouseTable,
    Question,
    Seat,
    Within,
    action,
    by_chance,
    changes,
    chooses,
    chosen,
    consulted,
    drawn,
    follow_with,
    is_deed,
    option_in,
)
from ranbhoomi_env.data import MOST_SEATS_A_SIDE, SIDE_NAMES
from ranbhoomi_env.moments import AFTER_DEATH, BEFORE_DEATH, BEFORE_EFFECT, OWN_MOMENTS, PLAY_COST
from ranbhoomi_env.rendering.scene import card_title
from ranbhoomi_env.rules import basics, ending, setup, turns
from ranbhoomi_env.state import ATTACK, KAURAVA, NO_PLACE, NONE, PANDAVA, PLAY, SIDES, START

__all__ = ["CARDS", "KAURAVA", "NONE", "PANDAVA", "SEATS", "START", "Table", "action"]

CARDS = Within("card", 0, "kinds")
OF_CARDS = 1  # as in `choosable`

Card = Annotated[int, CARDS]
CardOrNone = Annotated[int, Within("card", NONE, "kinds")]
Cards = Annotated[Any, Among(CARDS)]
Block = Annotated[int, Within("block", START, "throne", beyond=1)]
Side = Annotated[int, Within("side", 0, SIDES)]
Steps = Annotated[int, Within("number of steps", -1000, 1001)]

MOST_DRAWS = 100  # for one seat in one call

EXAMPLE = '''\
"""A seat that lands on one of its own side's events draws a card."""

from ranbhoomi_env.house import Table

DRAWN = 1  # a number here can be varied like an option: --set drawn=2, or --vary drawn=1,2


def after_landing(table: Table, seat, block):
    """Runs before the block has its effect. `table` reads the game, and changes it through its methods."""
    if table.favoured(block) == table.side(seat):
        table.draw_cards(seat, DRAWN)
'''


class Table(HouseTable):
    peeking = frozenset({"hand", "take_from_deck", "discard", "hand_over", "choose_card", "random_card"})
    own_moments = OWN_MOMENTS
    choosable = {"SEATS": SEATS, "CARDS": CARDS}
    card_noun = "card"
    example = EXAMPLE

    @staticmethod
    def vocabulary(game: Any) -> Mapping[str, Sequence[str]]:
        return {
            "side": [side.capitalize() for side in SIDE_NAMES],
            "card": list(map(card_title, game.options.cards.names)),
        }

    @property
    def throne(self) -> int:
        """The block that ends the race."""
        return self.rules.throne

    @property
    def kinds(self) -> int:
        """The number of kinds of card."""
        return self.rules.kinds

    @property
    def is_attacking(self) -> bool:
        """Whether the seat to act is choosing or playing an attack, rather than a counter."""
        is_playing = self.state.moment in (PLAY_COST, BEFORE_EFFECT)
        return (self.state.arguments[2] if is_playing else self.state.phase) == ATTACK

    def side(self, seat: Seat) -> int:
        """KAURAVA or PANDAVA."""
        return self.state.side[seat]

    def block(self, seat: Seat) -> int:
        """The block of the seat's token. START is 0."""
        return self.state.block[seat]

    def is_leading(self, seat: Seat) -> bool:
        """Whether the seat races, and is further on than any other that does."""
        rivals = 0
        for other in range(self.rules.players):
            is_level = other != seat and self.state.block[other] >= self.state.block[seat]
            rivals += is_level and basics.is_racing(self.state, other)
        return rivals == 0 and basics.is_racing(self.state, seat)

    def dice(self, seat: Seat) -> int:
        """The number of dice that the seat throws from its block."""
        return turns.dice_to_throw(self.rules, self.state.block[seat])

    def is_alive(self, seat: Seat) -> bool:
        """Whether the seat lives."""
        return self.state.alive[seat] != 0

    def is_racing(self, seat: Seat) -> bool:
        """Whether the seat has neither died nor taken the throne."""
        return basics.is_racing(self.state, seat)

    def hand(self, seat: Seat, card: Card) -> int:
        """The copies of a card that the seat holds. The other seats do not know this."""
        return self.state.hand[seat, card]

    def hand_size(self, seat: Seat) -> int:
        """All the seat's cards."""
        return self.state.hand_size[seat]

    def discarded(self, card: Card) -> int:
        """The copies of a card among the discards."""
        return self.state.discard[card]

    def favoured(self, block: Block) -> int:
        """The side that a block's event favours, or NONE for a block without one."""
        return self.rules.favoured[block]

    def weapon(self, block: Block) -> int:
        """The card that is fired on a block, or NONE."""
        return self.rules.weapon[block]

    def steps(self, card: Card) -> int:
        """How far a card knocks a target back."""
        return self.rules.steps[card]

    def counters(self, card: Card, weapon: Card) -> bool:
        """Whether a card counters a weapon."""
        return has(self.rules.counters[weapon], card)

    def card_of(self, action: Action) -> int:
        """The card that an action names, or NONE."""
        return action - PLAY if 0 <= action - PLAY < self.rules.kinds else option_in(self.rules, action, OF_CARDS)

    @chooses("card")
    def choose_card(self, seat: Seat, question: Question, among: Cards = None, may_decline: bool = False) -> int:
        """Let a seat choose a card that it holds."""
        held = basics.cards_held(self.state, self.rules, seat)
        return chosen(self, seat, question, among & held, self.rules.kinds, may_decline)

    @chooses("card")
    def choose_kind(self, seat: Seat, question: Question, among: Cards = None, may_decline: bool = False) -> int:
        """Let a seat name any card, held or not."""
        return chosen(self, seat, question, among, self.rules.kinds, may_decline)

    @by_chance
    def random_card(self, seat: Seat) -> int:
        """Show one of the seat's cards, drawn at random. It gives the card, or NONE for an empty hand."""
        return drawn(self, self.state.hand[seat], self.rules.kinds)

    @changes("{seat} goes to block {block}")
    def move_to(self, seat: Seat, block: Block) -> None:
        """Put a racing seat's token on a block. Only the throne has its effect, or any block in `after_landing`."""
        if basics.is_racing(self.state, seat):
            self.state.block[seat] = block

    @changes("{seat} goes to block {done}")
    def move_by(self, seat: Seat, steps: Steps) -> int:
        """Likewise move a token forward, or back if `steps` is negative, but not past either end."""
        if basics.is_racing(self.state, seat):
            self.state.block[seat] = max(START, min(self.state.block[seat] + steps, self.rules.throne))
        return self.state.block[seat]

    @changes("{seat} is to draw {done} card{s}")
    def draw_cards(self, seat: Seat, count: Count = 1) -> int:
        """Deal the seat unseen cards after the function returns. Once the deck is empty, the discards refill it."""
        promised = min(count, MOST_DRAWS - self.state.draws[seat]) if basics.is_racing(self.state, seat) else 0
        self.state.draws[seat] += promised
        return promised

    @changes("{seat} takes {card} from the deck")
    def take_from_deck(self, seat: Seat, card: CardOrNone) -> bool:
        """Give the seat an undealt copy of a card, face up. Like the next three, it says whether there was one."""
        found = card != NONE and self.state.undealt[card] > 0
        if found:
            setup.take_undealt(self.state, seat, card)
        return found

    @changes("{seat} takes {card} from the discards")
    def take_from_discards(self, seat: Seat, card: CardOrNone) -> bool:
        """Give the seat a discarded copy of a card."""
        found = card != NONE and self.state.discard[card] > 0
        if found:
            self.state.discard[card] -= 1
            self.state.hand[seat, card] += 1
            self.state.hand_size[seat] += 1
        return found

    @changes("{seat} discards {card}")
    def discard(self, seat: Seat, card: CardOrNone) -> bool:
        """Make the seat discard one copy of a card."""
        found = card != NONE and self.state.hand[seat, card] > 0
        if found:
            basics.discard(self.state, seat, card)
        return found

    @changes("{seat} hands {card} to {other}")
    def hand_over(self, seat: Seat, other: Seat, card: CardOrNone) -> bool:
        """Make the seat give one copy of a card to another, face up."""
        found = card != NONE and self.state.hand[seat, card] > 0
        if found:
            self.state.hand[seat, card] -= 1
            self.state.hand_size[seat] -= 1
            self.state.hand[other, card] += 1
            self.state.hand_size[other] += 1
        return found

    @is_deed
    @changes("{seat} falls and leaves the game")
    def kill(self, seat: Seat) -> bool:
        """Let a racing seat die, and say whether it did. Once the game is decided, nobody else does."""
        dies = ending.can_die(self.state, self.rules, seat) and consulted(self, BEFORE_DEATH, seat, 1) != 0
        dies = dies and ending.can_die(self.state, self.rules, seat)
        if dies:
            ending.fall(self.state, self.rules, seat)
            follow_with(self, AFTER_DEATH, seat)
        return dies

    @changes("{seat} returns to the game")
    def revive(self, seat: Seat) -> None:
        """Bring a dead seat back, on its block and with its cards."""
        if not self.state.alive[seat]:
            for other in range(self.rules.players):
                if not self.state.alive[other] and self.state.place[other] < self.state.place[seat]:
                    self.state.place[other] += 1
            self.state.alive[seat], self.state.place[seat] = True, NO_PLACE

    @changes("{seat} joins the {side} side")
    def set_side(self, seat: Seat, side: Side) -> None:
        """Change the seat's side, unless it is the last seat of its own, or the other has four."""
        own, joined = ending.seats_of(self.state, self.rules, 1 - side), ending.seats_of(self.state, self.rules, side)
        if count_of(own) > 1 and count_of(joined) < MOST_SEATS_A_SIDE:
            self.state.side[seat] = side
