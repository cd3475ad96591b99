"""Playing a card: paying it, and then its effect."""

from gamecore.bits import bit, has
from gamecore.compiler import Record, compiled
from vediic_env.moments import AFTER_PLAY, BEFORE_EFFECT, PLAY_COST
from vediic_env.rules import moves, planets, steals
from vediic_env.rules.basics import (
    begin_sequence,
    call_before,
    count_plays,
    pay_to_bank,
    playable,
    resume_turn,
    spots_of,
    wait_for,
)
from vediic_env.state import BLUE, GRAY, GRAY_MOVE, GREEN, GREEN_MOVE, NONE, ORANGE, PURPLE, RED, YELLOW


@compiled
def cards_played(state: Record, rules: Record, color: int) -> int:
    """It takes a red card for each pawn that is to be driven off."""
    return moves.opposing_pawns_on(state, rules, state.turn, state.destination) if color == RED else 1


@compiled
def play(state: Record, rules: Record, seat: int, color: int) -> None:
    """The two functions below give a colour that must be played with this one, or NONE."""
    while color != NONE:
        cards = cards_played(state, rules, color)
        count_plays(state, rules, seat, color, cards)
        if call_before(state, rules, PLAY_COST, seat, color, 0, cards):
            return
        color = pay_for_play(state, rules, seat, color, cards)


@compiled
def pay_for_play(state: Record, rules: Record, seat: int, color: int, cards: int) -> int:
    paid = min(cards, state.hand[seat, color])
    pay_to_bank(state, seat, color, paid)
    if has(rules.house_moments, AFTER_PLAY):
        state.played |= bit(color)
    if paid < cards:  # a house rule has raised the cost
        lose_effect(state, rules, seat, color)
        return NONE
    is_held_up = call_before(state, rules, BEFORE_EFFECT, seat, color, 0, 1)
    return NONE if is_held_up else take_effect(state, rules, seat, color)


@compiled
def take_effect(state: Record, rules: Record, seat: int, color: int) -> int:
    if color == PURPLE:
        steals.begin_stealing(state, rules)
    elif color == YELLOW and state.moved:  # after the move it begins a new sequence
        begin_sequence(state)
    elif color == YELLOW:  # and before, it stands for the move
        moves.stay_put(state)
    elif color in (GREEN, GRAY):
        wait_for(state, seat, GREEN_MOVE if color == GREEN else GRAY_MOVE)
    elif color == ORANGE:
        planets.protect(state, rules, seat)
    else:
        if color == RED:
            moves.mark_opposing_pawns(state, rules)
            if has(spots_of(state, seat), state.destination) and playable(state, rules, seat, BLUE) > 0:
                return BLUE  # for the mover's other pawn, which stays
        moves.displace_next_pawn(state, rules)
    return NONE


@compiled
def lose_effect(state: Record, rules: Record, seat: int, color: int) -> None:
    """Without its orange a penalty stands, and without its blue or red a pawn does not arrive."""
    if color == ORANGE:
        planets.penalise(state, rules, seat, state.due + 1)
    elif color in (BLUE, RED):
        moves.stay_put(state)
    else:
        resume_turn(state)
