"""The contract's functions: each hands the phase at hand to the rule that governs it."""

from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DICE
from ranbhoomi_env.rules import events, fights, setup, turns
from ranbhoomi_env.rules.basics import cards_held, wait_for
from ranbhoomi_env.state import (
    ATTACK,
    DEAL,
    DEALT_CARD,
    DEFENCE,
    JUMP,
    LANDING,
    NEXT_TURN,
    PASS,
    PLAY,
    ROLL,
    STRIKE,
    THROW,
    TURN,
    TURN_END,
)


@compiled
def fitting_cards(state: Record, rules: Record) -> int:
    """Give the set of cards that the seat which is asked could play if it held them."""
    if state.phase == ATTACK:
        return rules.attacking_cards
    if state.phase == DEFENCE:
        return rules.block_counters[state.block[state.turn]]
    return rules.counters[state.weapon]


@compiled
def legal_actions(state: Record, rules: Record, actions: Array) -> int:
    if state.phase == TURN:
        actions[0] = ROLL
        return 1
    actions[0] = PASS
    count = 1
    cards = fitting_cards(state, rules) & cards_held(state, rules, state.actor)
    while cards:
        actions[count] = PLAY + lowest(cards)
        count += 1
        cards = without_lowest(cards)
    return count


@compiled
def apply(state: Record, rules: Record, choice: int) -> None:
    perform(state, rules, choice)
    while goes_on_by_itself(state):
        proceed(state, rules)


@compiled
def perform(state: Record, rules: Record, choice: int) -> None:
    """Play one action or outcome, and nothing of what follows from it by itself."""
    phase = state.phase
    if phase == TURN:
        wait_for(state, DICE, THROW)
    elif phase == THROW:
        turns.move(state, rules, choice + 1)
    elif phase == DEAL:
        setup.deal_card(state, rules, choice - DEALT_CARD)
    elif choice == PASS:
        play_no_card(state, rules)
    elif phase == DEFENCE:
        events.counter_event(state, choice - PLAY)
    elif phase == ATTACK:
        fights.attack(state, rules, choice - PLAY)
    else:
        fights.counter_attack(state, choice - PLAY)


@compiled
def play_no_card(state: Record, rules: Record) -> None:
    if state.phase == DEFENCE:
        state.phase = STRIKE
    elif state.phase == ATTACK:
        state.phase = TURN_END
    else:
        fights.ask_next_target(state, rules, state.target)


@compiled
def goes_on_by_itself(state: Record) -> bool:
    return state.phase >= NEXT_TURN


@compiled
def proceed(state: Record, rules: Record) -> None:
    """Play one step that nobody chooses: a turn begins or is lost, a token jumps, an event or a weapon strikes."""
    phase = state.phase
    if phase == NEXT_TURN:
        turns.begin_turn(state)
    elif phase == LANDING:
        turns.land(state, rules)
    elif phase == TURN_END:
        turns.end_turn(state, rules)
    elif phase == JUMP:
        events.follow_event(state, rules)
    elif phase == STRIKE:
        events.suffer_event(state, rules)
    else:
        fights.hit_targets(state, rules)
