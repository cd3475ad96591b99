"""Playing a card, in defence, as an attack or as a counter: paying it, and then its effect."""

from gamecore.compiler import Record, compiled
from ranbhoomi_env.moments import BEFORE_EFFECT, PLAY_COST
from ranbhoomi_env.rules import events, fights
from ranbhoomi_env.rules.basics import call_before, discard, wait_for
from ranbhoomi_env.state import ATTACK, DEFENCE, NONE, STRIKE, TURN_END


@compiled
def play(state: Record, rules: Record, seat: int, card: int, phase: int) -> None:
    state.target = NONE
    if not call_before(state, rules, PLAY_COST, seat, card, phase, 1):
        pay_for_play(state, rules, seat, card, phase, 1)


@compiled
def pay_for_play(state: Record, rules: Record, seat: int, card: int, phase: int, copies: int) -> None:
    paid = min(copies, state.hand[seat, card])
    for _ in range(paid):
        discard(state, seat, card)
    if paid < copies:  # a house rule has raised the cost
        play_no_card(state, rules, seat, phase)
    elif not call_before(state, rules, BEFORE_EFFECT, seat, card, phase, 1):
        take_effect(state, rules, seat, card, phase)


@compiled
def take_effect(state: Record, rules: Record, seat: int, card: int, phase: int) -> None:
    if phase == DEFENCE:
        events.counter_event(state, rules, card)
    elif phase == ATTACK:
        fights.attack(state, rules, card)
    else:
        fights.counter_attack(state, rules, seat, card)


@compiled
def play_no_card(state: Record, rules: Record, seat: int, phase: int) -> None:
    if phase == DEFENCE:
        wait_for(state, seat, STRIKE)
    elif phase == ATTACK:
        wait_for(state, seat, TURN_END)
    else:
        fights.ask_next_target(state, rules, seat)
