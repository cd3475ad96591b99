"""The moments that a house rule for Vediic may have a function for, besides those of every game."""

from gamecore.house.calls import FIRST_OWN_MOMENT
from gamecore.house.moments import Moment, interrupting, reserved
from vediic_env.data import HOUSES

CARDS = range(101)

OWN_MOMENTS = {
    "play": Moment(
        ("seat", "color", "cards"), "when a card is played, with the cards that it costs", "the cost", CARDS
    ),
    "before_effect": Moment(("seat", "color"), "when a played card has been paid", "the card's effect"),
    "after_play": Moment(("seat", "color"), "when a played card's deed is done"),
    "before_move": Moment(("seat", "pawn", "spot"), "when a pawn is about to move, but not in setup", "the move"),
    "before_displacement": Moment(
        ("seat", "victim", "pawn", "spot"), "for each pawn that a red card would drive from `spot`", "the displacement"
    ),
    "after_displacement": reserved(
        ("seat", "victim", "pawn", "spot"), "for each pawn that it has, before `after_move`"
    ),
    "after_move": reserved(("seat", "pawn"), "when a pawn has arrived, but not in setup"),
    "before_steal": Moment(("thief", "victim"), "when a victim has been named", "the steal"),
    "after_steal": reserved(
        ("thief", "victim", "card"), "after each stolen card, which is a colour or `ENLIGHTENMENT`", secret="card"
    ),
    "before_donation": Moment(("seat",), "before a donation's cards are paid", "the donation"),
    "donation": Moment(("seat", "enlightenment"), "once they are, with what they earn", "the Enlightenment", CARDS),
    "after_donation": reserved(("seat",), "after a donation that has not won the game"),
    "exchange": Moment(
        ("seat", "planet", "cards"), "when an exchange is paid, with what it brings", "the planet's payment", CARDS
    ),
    "after_exchange": reserved(("seat", "planet"), "after an exchange with a planet"),
    "before_trade": Moment(("seat", "partner"), "when an offer has been accepted", "the trade"),
    "after_trade": reserved(("seat", "partner"), "after the cards have changed hands"),
    "planet_move": Moment(
        ("planet", "houses"),
        "when a planet is to move, by its step or by the die",
        "the planet's move",
        range(HOUSES + 1),
    ),
    "after_planet_move": Moment(("planet",), "when it has moved"),
    "reward": Moment(("seat", "planet", "cards"), "when a planet is to pay one pawn", "the reward", CARDS),
    "after_reward": reserved(("seat", "planet", "cards"), "after it has paid so many cards"),
    "penalty": Moment(
        ("seat", "planet", "cards"), "when a retrograde planet strikes one pawn", "the penalty", range(21)
    ),
    "after_penalty": reserved(("seat", "planet"), "after the seat has paid, played orange or lost a turn"),
    "before_win": Moment(("seat",), "when a donation or an ascent would win", "the win"),
    "after_win": Moment(("seat",), "when a seat has reached the book's goal", may_wait=False),
}
(
    PLAY_COST, BEFORE_EFFECT, AFTER_PLAY, BEFORE_MOVE, BEFORE_DISPLACEMENT, AFTER_DISPLACEMENT, AFTER_MOVE,
    BEFORE_STEAL, AFTER_STEAL, BEFORE_DONATION, DONATION_YIELD, AFTER_DONATION, EXCHANGE_YIELD, AFTER_EXCHANGE,
    BEFORE_TRADE, AFTER_TRADE, PLANET_MOVE, AFTER_PLANET_MOVE, REWARD_SIZE, AFTER_REWARD, PENALTY_SIZE, AFTER_PENALTY,
    BEFORE_WIN, AFTER_WIN,
) = range(FIRST_OWN_MOMENT, FIRST_OWN_MOMENT + len(OWN_MOMENTS))  # fmt: skip

BEFORE_AN_EFFECT = interrupting(OWN_MOMENTS)
