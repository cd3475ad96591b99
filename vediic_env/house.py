"""What a house rule for Vediic may read and do. `docs/house-rules.md` shows how to write one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from gamecore.bits import has
from gamecore.driver import seat_after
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
from vediic_env.data import COLOR_ALIASES, COLOR_NAMES, HOUSES, PLANET_NAMES
from vediic_env.moments import AFTER_DONATION, BEFORE_DONATION, BEFORE_WIN, DONATION_YIELD, OWN_MOMENTS
from vediic_env.rules import basics, dealings, forbidding, house_calls
from vediic_env.state import (
    BLUE,
    COLORS,
    DONATE,
    DONATION,
    ENLIGHTENMENT,
    GRAY,
    GREEN,
    MOVE,
    NONE,
    ORANGE,
    PAWNS,
    PURPLE,
    RED,
    SEAT,
    TURN,
    VICTIM,
    WANT,
    YELLOW,
)

__all__ = [
    "BLUE", "COLORS", "ENLIGHTENMENT", "GRAY", "GREEN", "NONE", "ORANGE", "PAWNS", "PLANETS", "PURPLE", "RED", "SEATS",
    "SPOTS", "YELLOW", "Table", "action",
]  # fmt: skip

PLANETS = COLORS
OF_SEATS, OF_COLORS, OF_PLANETS, OF_SPOTS = range(4)  # as in `choosable`
COLORS_IN_PLAY, SPOTS = Within("colour", 0, "colors"), Within("spot", 0, "spots")

Color = Annotated[int, Within("colour", 0, COLORS)]
ColorOrNone = Annotated[int, Within("colour", NONE, COLORS)]
ColorInPlay = Annotated[int, COLORS_IN_PLAY]
Colors = Annotated[Any, Among(Within("colour", 0, COLORS))]
Planet = Annotated[int, Within("planet", 0, COLORS)]
Planets = Annotated[Any, Among(Within("planet", 0, PLANETS))]
House = Annotated[int, Within("house", 1, HOUSES + 1)]
Pawn = Annotated[int, Within("pawn", 0, PAWNS)]
Spot = Annotated[int, SPOTS]
Spots = Annotated[Any, Among(SPOTS)]
SpotOrNone = Annotated[int, Within("spot", NONE, "spots")]

# A verb that is a whole action, such as "donate", has that action's number. The others have these.
FIRST_VERB = 1000
VERB_NAMES = ("color", "take", "play", "pay", "exchange", "give", "want", "move", "offer", "ascend", "steal")
STEAL_VERB = FIRST_VERB + VERB_NAMES.index("steal")

EXAMPLE = '''\
"""A seat with no Enlightenment gets a yellow card each round while a rival is well ahead."""

from vediic_env.house import YELLOW

LEAD = 2  # a number here can be varied like an option: --set lead=1, or --vary lead=1,2


def round_ends(table):
    """Runs after each round's rewards. `table` reads the game, and changes it through its methods."""
    most = max(table.enlightenment(seat) for seat in range(table.players))
    for seat in range(table.players):
        if most >= LEAD and table.enlightenment(seat) == 0:
            table.take_from_bank(seat, YELLOW, 1)
'''


class Table(HouseTable):
    peeking = frozenset({"hand", "pay_to_bank", "pay_to_charity", "hand_over", "donate", "choose_card", "random_card"})
    own_moments = OWN_MOMENTS
    choosable = {"SEATS": SEATS, "COLORS": COLORS_IN_PLAY, "PLANETS": Within("planet", 0, PLANETS), "SPOTS": SPOTS}
    card_noun = "colour"
    drop_forbidden = forbidding.drop_forbidden
    alike_nouns = frozenset({"colour", "planet"})
    example = EXAMPLE

    @staticmethod
    def vocabulary(game: Any) -> Mapping[str, Sequence[str]]:
        return {"colour": COLOR_NAMES, "planet": PLANET_NAMES, "spot": game.options.board.spots}

    @staticmethod
    def other_names(game: Any) -> Mapping[str, int]:
        aliases = {alias: COLOR_NAMES.index(color) for alias, color in COLOR_ALIASES.items()}
        return (
            aliases
            | {"enlightenment": ENLIGHTENMENT}
            | {verb: FIRST_VERB + number for number, verb in enumerate(VERB_NAMES)}
        )

    @property
    def justice(self) -> int:
        """The planet that Justice rides. A planet and its colour have the same number."""
        return self.state.justice

    @property
    def supply(self) -> int:
        """The Enlightenment cards that nobody holds."""
        return self.state.supply

    @property
    def spots(self) -> int:
        """The number of spots on the board."""
        return self.rules.spots

    @property
    def has_moved(self) -> bool:
        """Whether the seat whose turn it is has made this sequence's move."""
        return self.state.moved

    @property
    def is_donating(self) -> bool:
        """Whether a donation's cards are being paid."""
        return self.state.phase == DONATION

    def color(self, seat: Seat) -> int:
        """The seat's own colour."""
        return self.state.color[seat]

    def hand(self, seat: Seat, color: Color) -> int:
        """The cards of a colour that the seat holds. The other seats may not know this."""
        return self.state.hand[seat, color]

    def hand_size(self, seat: Seat) -> int:
        """All the seat's benefit cards."""
        return self.state.hand_size[seat]

    def enlightenment(self, seat: Seat) -> int:
        """The seat's Enlightenment cards."""
        return self.state.enlightenment[seat]

    def is_leading(self, seat: Seat) -> bool:
        """Whether the seat has more Enlightenment than any other."""
        rivals = 0
        for other in range(self.rules.players):
            rivals += other != seat and self.state.enlightenment[other] >= self.state.enlightenment[seat]
        return rivals == 0

    def may_donate(self, seat: Seat) -> bool:
        """Whether the book lets the seat donate now, whatever it holds: in its turn, at Justice, within the limits."""
        is_in_turn = house_calls.is_called_in_a_turn(self.state) if self.state.moment else self.state.phase == TURN
        return is_in_turn and seat == self.state.turn and dealings.may_donate(self.state, self.rules)

    def pawn(self, seat: Seat, pawn: Pawn) -> int:
        """The spot of the seat's pawn 0 or 1, or NONE if it is off the board."""
        return self.state.pawn[seat, pawn]

    def bank(self, color: Color) -> int:
        """The bank's cards of a colour."""
        return self.state.bank[color]

    def charity(self, color: Color) -> int:
        """The charity pile's cards of a colour."""
        return self.state.charity[color]

    def house(self, planet: Planet) -> int:
        """The house that a planet stands in, from 1 to 12."""
        return self.state.house[planet]

    def is_retrograde(self, planet: Planet) -> bool:
        """Whether a planet is retrograde."""
        return basics.is_retrograde(self.state, self.rules, planet)

    def activates(self, planet: Planet, spot: SpotOrNone) -> bool:
        """Whether a planet activates a spot."""
        return spot != NONE and has(basics.activated(self.state, self.rules, planet), spot)

    def are_neighbours(self, spot: SpotOrNone, other: SpotOrNone) -> bool:
        """Whether two spots are one step apart."""
        return spot != NONE and other != NONE and has(self.rules.neighbours[spot], other)

    def verb(self, action: Action) -> int:
        """An action's first word, such as "move", or a new action's name. That of `seat +k` is "steal" or "offer"."""
        verb = self.rules.verb[action]
        if verb >= DONATE:
            return self.rules.first_of_kind[action] or action
        return STEAL_VERB if verb == SEAT and self.state.phase == VICTIM else FIRST_VERB + np.int64(verb)  # type: ignore[return-value]

    def color_of(self, action: Action) -> int:
        """The colour or planet that an action names, or NONE."""
        added = max(option_in(self.rules, action, OF_COLORS), option_in(self.rules, action, OF_PLANETS))
        return action % COLORS if action < self.rules.first_action[WANT] + COLORS else added

    def spot_of(self, action: Action) -> int:
        """The spot that an action names, or NONE."""
        detail = action - self.rules.first_action[MOVE]
        return (
            detail % self.rules.spots
            if 0 <= detail < PAWNS * self.rules.spots
            else option_in(self.rules, action, OF_SPOTS)
        )

    def seat_of(self, action: Action) -> int:
        """The seat that `seat +k` names, or NONE."""
        added, players = option_in(self.rules, action, OF_SEATS), self.rules.players
        if 0 <= added < players:
            return seat_after(self.state.actor, added, players)
        places = action - self.rules.first_action[SEAT] + 1
        return basics.opponent(self.state, self.rules, places) if 0 < places < players else NONE

    @chooses("colour")
    def choose_card(self, seat: Seat, question: Question, among: Colors = None, may_decline: bool = False) -> int:
        """Let a seat choose the colour of a card that it holds."""
        return chosen(self, seat, question, among & basics.colors_held(self.state, seat), COLORS, may_decline)

    @chooses("colour")
    def choose_color(self, seat: Seat, question: Question, among: Colors = None, may_decline: bool = False) -> int:
        """Let a seat choose a colour that is in play."""
        return chosen(self, seat, question, among, self.rules.colors, may_decline)

    @chooses("planet")
    def choose_planet(self, seat: Seat, question: Question, among: Planets = None, may_decline: bool = False) -> int:
        """Let a seat choose a planet."""
        return chosen(self, seat, question, among, PLANETS, may_decline)

    @chooses("spot")
    def choose_spot(self, seat: Seat, question: Question, among: Spots = None, may_decline: bool = False) -> int:
        """Let a seat choose a spot."""
        return chosen(self, seat, question, among, self.rules.spots, may_decline)

    @by_chance
    def random_card(self, seat: Seat) -> int:
        """Show one of the seat's cards, drawn at random. It gives the colour, or NONE for an empty hand."""
        return drawn(self, self.state.hand[seat], COLORS)

    @is_deed
    @changes("{seat} makes a donation of {count} {color}")
    def donate(self, seat: Seat, color: Color, count: Count) -> bool:
        """Make a donation of these cards, if the seat holds them and `may_donate`. It says whether it did."""
        state, rules = self.state, self.rules
        may_donate = seat == state.turn and house_calls.is_called_in_a_turn(state) and dealings.may_donate(state, rules)
        if not (may_donate and state.hand[seat, color] >= count):
            return False
        made_before, is_allowed = state.donations, consulted(self, BEFORE_DONATION, seat, 1) != 0
        is_allowed = is_allowed and state.hand[seat, color] >= count and dealings.donations_left(state, rules) > 0
        if is_allowed or state.donations == made_before:
            dealings.count_donation(state, rules)
        if is_allowed:
            dealings.give_away(state, rules, color, count)
            earned = consulted(self, DONATION_YIELD, seat, 1)
            if not dealings.would_win(state, rules, seat, earned) or consulted(self, BEFORE_WIN, seat, 1):
                dealings.gain_enlightenment(state, rules, seat, earned)
            if not dealings.has_won_by_enlightenment(state, rules, seat):
                follow_with(self, AFTER_DONATION, seat)
        return is_allowed

    @changes("{seat} takes {done} {color} card{s} from the bank")
    def take_from_bank(self, seat: Seat, color: ColorOrNone, count: Count = 1) -> int:
        """Give the seat so many cards, or as many as there are. Like the next six, it returns how many moved."""
        return basics.draw_from_bank(self.state, seat, color, count * (color != NONE))

    @changes("{seat} pays {done} {color} card{s} to the bank")
    def pay_to_bank(self, seat: Seat, color: ColorOrNone, count: Count = 1) -> int:
        """Make the seat pay so many cards, or all that it has of the colour."""
        paid = min(count, self.state.hand[seat, color]) * (color != NONE)
        basics.pay_to_bank(self.state, seat, color, paid)
        return paid

    @changes("{seat} takes {done} {color} card{s} from charity")
    def take_from_charity(self, seat: Seat, color: ColorOrNone, count: Count = 1) -> int:
        """Give the seat cards from the charity pile."""
        taken = min(count, self.state.charity[color]) * (color != NONE)
        self.state.charity[color] -= taken
        self.state.held_back[color] = min(self.state.held_back[color], self.state.charity[color])
        basics.gain(self.state, seat, color, taken)
        return taken

    @changes("{seat} pays {done} {color} card{s} to charity")
    def pay_to_charity(self, seat: Seat, color: ColorOrNone, count: Count = 1) -> int:
        """Make the seat put cards on the charity pile."""
        paid = min(count, self.state.hand[seat, color]) * (color != NONE)
        basics.lose(self.state, seat, color, paid)
        self.state.charity[color] += paid
        return paid

    @changes("the bank takes {done} {color} card{s} from charity")
    def return_charity(self, color: Color, count: Count = 1) -> int:
        """Move cards from the charity pile to the bank."""
        returned = min(count, self.state.charity[color])
        self.state.charity[color] -= returned
        self.state.held_back[color] = min(self.state.held_back[color], self.state.charity[color])
        self.state.bank[color] += returned
        return returned

    @changes("the bank gives {done} {color} card{s} to charity")
    def fund_charity(self, color: Color, count: Count = 1) -> int:
        """Move cards from the bank to the charity pile."""
        given = min(count, self.state.bank[color])
        self.state.bank[color] -= given
        self.state.charity[color] += given
        return given

    @changes("{seat} hands {other} {done} {color} card{s}")
    def hand_over(self, seat: Seat, other: Seat, color: ColorOrNone, count: Count = 1) -> int:
        """Make the seat give cards to another, face up."""
        given = min(count, self.state.hand[seat, color]) if seat != other and color != NONE else 0
        basics.lose(self.state, seat, color, given)
        basics.gain(self.state, other, color, given)
        return given

    @changes("{seat} gains {done} Enlightenment card{s}")
    def add_enlightenment(self, seat: Seat, count: Count = 1) -> int:
        """Give the seat Enlightenment from the supply, up to what it may hold. With enough, it wins."""
        return dealings.gain_enlightenment(self.state, self.rules, seat, count)

    @changes("{seat} loses {done} Enlightenment card{s}")
    def remove_enlightenment(self, seat: Seat, count: Count = 1) -> int:
        """Return some of the seat's Enlightenment to the supply."""
        removed = min(count, self.state.enlightenment[seat])
        self.state.enlightenment[seat] -= removed
        self.state.supply += removed
        return removed

    @changes("{seat}'s pawn goes to {spot}")
    def move_pawn(self, seat: Seat, pawn: Pawn, spot: Spot) -> None:
        """Put a pawn on any spot, for nothing, whoever is there. An ascended pawn comes back."""
        self.state.pawn[seat, pawn] = spot

    @changes("{planet} goes to house {house}")
    def move_planet(self, planet: Planet, house: House) -> None:
        """Put a planet into a house. In the middle of the rewards it can then pay twice, or not at all."""
        self.state.house[planet] = house

    @changes("Justice now rides {planet}")
    def move_justice(self, planet: Planet) -> None:
        """Give Justice another host."""
        self.state.justice = planet

    @changes("{seat} takes the colour {color}")
    def set_color(self, seat: Seat, color: ColorInPlay) -> None:
        """Change the seat's own colour. A seat that has that colour gets the old one."""
        for other in range(self.rules.players):
            if self.state.color[other] == color:
                self.state.color[other] = self.state.color[seat]
        self.state.color[seat] = color
