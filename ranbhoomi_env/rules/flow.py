"""The contract's functions: each hands the phase at hand to the rule that governs it."""

from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.branches import seldom_run
from gamecore.contract import DICE
from gamecore.house import calls, choices
from ranbhoomi_env.rules import events, fights, house_calls, plays, setup, turns
from ranbhoomi_env.rules.basics import cards_held, wait_for
from ranbhoomi_env.state import (
    ATTACK,
    DEAL,
    DEALT_CARD,
    DEFENCE,
    DRAWING,
    HOUSE_RULE,
    HOUSE_THROW,
    JUMP,
    LANDING,
    NEXT_TURN,
    PASS,
    PLAY,
    QUESTION,
    ROLL,
    STRIKE,
    THROW,
    TURN,
    TURN_END,
)


@compiled
def start(state: Record, rules: Record) -> None:
    setup.set_out(state, rules)
    while goes_on_by_itself(state):
        proceed(state, rules)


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
    if rules.house_key:
        return legal_under_house_rule(state, rules, actions)
    return legal_by_the_book(state, rules, actions)


@compiled
def legal_under_house_rule(state: Record, rules: Record, actions: Array) -> int:
    seldom_run()
    if state.phase == QUESTION:
        count = choices.legal_answers(state, rules, actions)
    else:
        count = legal_by_the_book(state, rules, actions)
    if state.phase == TURN and rules.new_actions:
        count = choices.allow_new_actions(state, rules, actions, count)
    return calls.keep_allowed(state, rules, actions, count)


@compiled
def legal_by_the_book(state: Record, rules: Record, actions: Array) -> int:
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
def chance_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    if state.phase == HOUSE_THROW:
        seldom_run()
        return choices.card_weights(state, rules, outcomes, weights)
    return setup.undealt_cards(state, rules, outcomes, weights)


@compiled
def apply(state: Record, rules: Record, choice: int) -> None:
    """The same as `perform` and then `proceed`, but quicker for a game that has no house rule."""
    if rules.house_key:
        return apply_under_house_rule(state, rules, choice)
    perform_by_the_book(state, rules, choice)
    while goes_on_by_itself(state):
        proceed_by_the_book(state, rules)
    return None


@compiled
def apply_under_house_rule(state: Record, rules: Record, choice: int) -> None:
    seldom_run()
    perform(state, rules, choice)
    while goes_on_by_itself(state):
        proceed(state, rules)


@compiled
def perform(state: Record, rules: Record, choice: int) -> None:
    """Play one action or outcome, and nothing of what follows from it by itself."""
    if rules.house_key:
        calls.count_step(state, rules)
    if state.phase == QUESTION or state.phase == HOUSE_THROW:
        house_calls.answer(state, rules, choice)
    elif state.phase == TURN and choice != ROLL:
        choices.begin_new_action(state, rules, choice)
        wait_for(state, state.turn, HOUSE_RULE)
    elif state.phase == DRAWING:
        house_calls.draw_card(state, rules, choice - DEALT_CARD)
    else:
        perform_by_the_book(state, rules, choice)
    if rules.house_key:
        house_calls.after_step(state, rules)


@compiled
def proceed(state: Record, rules: Record) -> None:
    """Play one step that nobody chooses."""
    if rules.house_key and not state.has_run:
        calls.count_step(state, rules)
    if state.has_run:
        house_calls.resume(state, rules)
    elif state.phase == HOUSE_RULE:
        house_calls.run_call(state, rules)
    else:
        proceed_by_the_book(state, rules)
    if rules.house_key:
        house_calls.after_step(state, rules)


@compiled
def perform_by_the_book(state: Record, rules: Record, choice: int) -> None:
    phase = state.phase
    if phase == TURN:
        wait_for(state, DICE, THROW)
    elif phase == THROW:
        turns.throw_die(state, rules, choice + 1)
    elif phase == DEAL:
        setup.deal_card(state, rules, choice - DEALT_CARD)
    elif choice == PASS:
        plays.play_no_card(state, rules, state.actor, phase)
    else:
        plays.play(state, rules, state.actor, choice - PLAY, phase)


@compiled
def goes_on_by_itself(state: Record) -> bool:
    return state.phase >= NEXT_TURN


@compiled
def proceed_by_the_book(state: Record, rules: Record) -> None:
    """A turn begins or is lost, a token jumps, an event or a weapon strikes."""
    phase = state.phase
    if phase == NEXT_TURN:
        turns.begin_turn(state, rules)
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
