"""What a seat or chance may choose under a house rule: the answers to its questions, and its new actions."""

import numpy as np

from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.contract import DICE, DRAW
from gamecore.house import calls
from gamecore.house.calls import ACTION, ASKS, CALL, DRAWS, MOST_OPTIONS, WHEN
from gamecore.house.entry_points import copy_of

__all__ = ["allow_new_actions", "begin_new_action", "card_weights", "is_new_action", "legal_answers", "take_answer"]


@compiled
def legal_answers(state: Record, rules: Record, actions: Array) -> int:
    """These may depend on hidden cards, so the state cannot hold them: the rule is asked anew, on a copy."""
    call, first = local_array(1, CALL)[0], rules.first_answer[state.question]
    calls.call_noted_moment(copy_of(state), rules, call)
    if call.status != ASKS or call.question != state.question:  # on a guess at the hands it may go another way
        call.options, call.may_decline = first == rules.accepting, True
    options, count = np.int64(call.options), 0
    if call.may_decline or not options:
        actions[0], count = rules.declining, 1
    while options:
        actions[count] = first + lowest(options)  # type: ignore[arg-type]
        options, count = without_lowest(options), count + 1  # type: ignore[arg-type, assignment]
    return count


@compiled
def card_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    """List the outcomes of the draw that a call waits for."""
    call, count = local_array(1, CALL)[0], 0
    calls.call_noted_moment(copy_of(state), rules, call)
    outcomes[0], weights[0] = rules.first_shown_card, 1
    for card in range(MOST_OPTIONS if call.status == DRAWS else 0):
        if call.weights[card]:
            outcomes[count], weights[count] = rules.first_shown_card + card, call.weights[card]
            count += 1
    return max(count, 1)


@compiled
def take_answer(state: Record, rules: Record, choice: int) -> None:
    """Note the action or outcome that a call has waited for. The game then runs the call again."""
    if state.actor == DICE:
        calls.give_answer(state, choice + 1)
    elif state.actor == DRAW:
        calls.give_answer(state, choice - rules.first_shown_card + 1)
    else:
        calls.give_answer(state, 0 if choice == rules.declining else choice - rules.first_answer[state.question] + 1)


@compiled
def allow_new_actions(state: Record, rules: Record, actions: Array, count: int) -> int:
    """Add to the acting seat's list each new action whose condition holds; return the list's new length."""
    call = local_array(1, CALL)[0]
    for number in range(rules.new_actions):
        for option in range(rules.new_action_options[number]):
            calls.prepare(call, WHEN)
            call.arguments[0], call.arguments[1], call.arguments[2] = state.actor, number, option
            calls.make(state, rules, call)
            calls.stop_if_failed(state, rules, call)
            if call.result:
                actions[count] = rules.first_new_action[number] + option
                count += 1
    return count


@compiled
def is_new_action(rules: Record, action: int) -> bool:
    return rules.new_actions > 0 and action >= rules.first_new_action[0]


@compiled
def begin_new_action(state: Record, rules: Record, action: int) -> None:
    """Begin its call, which the game makes like any other."""
    number = rules.new_actions - 1
    while action < rules.first_new_action[number]:
        number -= 1
    calls.begin_call(state, ACTION, state.actor, number, action - rules.first_new_action[number], 0)


@compiled
def try_choice(state: Record, rules: Record, action: int) -> None:
    """Run the rule's function for an answer or a new action, and nothing of the book. It is for a script's copy."""
    if state.moment == calls.NO_MOMENT:
        begin_new_action(state, rules, action)
    else:
        take_answer(state, rules, action)
    calls.run(state, rules)


@compiled
def is_yes_or_no(state: Record, rules: Record) -> bool:
    return rules.first_answer[state.question] == rules.accepting
