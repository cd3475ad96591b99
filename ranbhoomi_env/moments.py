"""The moments that a house rule for Ranbhoomi may have a function for, besides those of every game."""

from gamecore.house.calls import FIRST_OWN_MOMENT
from gamecore.house.moments import Moment, interrupting, reserved
from ranbhoomi_env.data import MAX_BLOCKS

STEPS = range(MAX_BLOCKS + 1)

OWN_MOMENTS = {
    "throw": Moment(("seat", "pips"), "when the dice have fallen", "the throw", STEPS),
    "after_throw": Moment(("seat", "pips"), "when the throw stands, even if it is too many for the throne"),
    "move": Moment(
        ("seat", "pips", "steps"),
        "when the token is to move, by 0 steps if the throw is too many",
        "the move",
        range(-MAX_BLOCKS, MAX_BLOCKS + 1),
    ),
    "after_landing": reserved(
        ("seat", "block", "throw"),
        "when a token has moved, before the block, or one that you move it to, has its effect",
    ),
    "jump": Moment(("seat", "block", "steps"), "when an event is to carry a token forward", "the jump", STEPS),
    "after_jump": Moment(("seat", "steps"), "when it has"),
    "setback": Moment(("seat", "block", "steps"), "when an event is to send a token back", "the setback", STEPS),
    "after_setback": Moment(("seat", "steps"), "when it has"),
    "before_lost_turn": Moment(("seat", "block"), "when an event is to take a seat's next turn", "the lost turn"),
    "after_lost_turn": Moment(("seat", "block"), "when it has"),
    "play": Moment(
        ("seat", "card", "cards"), "when a card is played, with the copies that it costs", "the cost", range(101)
    ),
    "before_effect": Moment(("seat", "card"), "when a played card has been paid", "the card's effect"),
    "after_attack": reserved(("seat", "card"), "when a weapon has been played, before any target answers"),
    "after_counter": reserved(("seat", "card"), "when a card has countered an attack or an event"),
    "before_hit": Moment(
        ("seat", "target", "card"), "for each target of an attack that nobody has countered", "the hit"
    ),
    "knockback": Moment(
        ("seat", "target", "card", "steps"), "when a hit is to knock its target back", "the knockback", STEPS
    ),
    "after_hit": reserved(("seat", "target", "card"), "for each target that an attack has struck"),
    "before_death": Moment(("seat",), "when a seat is about to die", "the death"),
    "after_death": Moment(("seat",), "when it has died, before that can end the game"),
    "before_win": Moment(("seat",), "when a seat has reached the throne", "the win"),
    "after_win": Moment(("seat",), "when it has taken the throne", may_wait=False),
}
(
    THROW_SIZE, AFTER_THROW, MOVE_SIZE, AFTER_LANDING, JUMP_SIZE, AFTER_JUMP, SETBACK_SIZE, AFTER_SETBACK,
    BEFORE_LOST_TURN, AFTER_LOST_TURN, PLAY_COST, BEFORE_EFFECT, AFTER_ATTACK, AFTER_COUNTER, BEFORE_HIT,
    KNOCKBACK_SIZE, AFTER_HIT, BEFORE_DEATH, AFTER_DEATH, BEFORE_WIN, AFTER_WIN,
) = range(FIRST_OWN_MOMENT, FIRST_OWN_MOMENT + len(OWN_MOMENTS))  # fmt: skip

BEFORE_AN_EFFECT = interrupting(OWN_MOMENTS)
