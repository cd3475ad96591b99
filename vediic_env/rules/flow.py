"""The contract's functions: each hands the phase at hand to the rule that governs it."""

import numpy as np

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.compiling.branches import seldom_run
from gamecore.driver import reward_winners
from gamecore.house import calls, choices
from vediic_env.moments import BEFORE_AN_EFFECT
from vediic_env.rules import dealings, house_calls, moves, offers, planets, plays, setup, steals, turns
from vediic_env.rules.basics import allow, opponent, resume_turn, wait_for
from vediic_env.state import (
    ACCEPT,
    ANSWER,
    ARRIVAL,
    COLOR_DRAW,
    COLORS,
    DECLINE,
    DONATION,
    DRAWN_COLOR,
    DRAWN_HOST,
    EXCHANGE,
    GIVE,
    GRAY_MOVE,
    GREEN_MOVE,
    HAND_LIMIT,
    HOUSE_RULE,
    HOUSE_THROW,
    MOST_ACTIONS,
    MOVE,
    NEXT_PLANET,
    NEXT_TURN,
    OF_HOUSE_RULE,
    OFFER,
    PENALTY,
    PLANET_PLACEMENT,
    PLANET_THROW,
    PLAY,
    QUESTION,
    REWARD_CHOICE,
    STEAL,
    STOLEN_CARD,
    TURN,
    VICTIM,
    WANT,
)

UNFINISHED = (GREEN_MOVE, GRAY_MOVE, ARRIVAL, VICTIM, DONATION, EXCHANGE, OFFER)  # the phases of a deed half done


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
    phase = state.phase
    if phase == TURN:
        return turns.legal_turn_actions(state, rules, actions)
    if phase == OFFER:
        return offers.legal_offer_steps(state, rules, actions)
    if phase == ANSWER:
        return offers.legal_answers(state, rules, actions)
    if phase == GREEN_MOVE or phase == GRAY_MOVE:
        return moves.legal_card_moves(state, rules, actions)
    if phase == ARRIVAL:
        return moves.legal_arrivals(state, rules, actions)
    if phase == VICTIM:
        return steals.legal_victims(state, rules, actions)
    if phase == DONATION or phase == EXCHANGE or phase == HAND_LIMIT:
        return dealings.legal_payments(state, rules, actions)
    if phase == PENALTY:
        return planets.legal_penalties(state, rules, actions)
    if phase == REWARD_CHOICE:
        return allow(rules, actions, allow(rules, actions, 0, ACCEPT, 0), DECLINE, 0)
    return setup.legal_setup_actions(state, rules, actions)


@compiled
def chance_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    if state.phase == STEAL:
        return steals.steal_weights(state, rules, outcomes, weights)
    if state.phase == HOUSE_THROW:
        seldom_run()
        return choices.card_weights(state, rules, outcomes, weights)
    if state.phase == COLOR_DRAW:
        first, colors = DRAWN_COLOR, setup.drawable_colors(state, rules)
    else:
        first, colors = DRAWN_HOST, setup.possible_hosts(state, rules)
    for color in range(COLORS):
        outcomes[color] = first + color
        weights[color] = has(colors, color)
    return COLORS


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
    elif state.phase == TURN and rules.verb[choice] == OF_HOUSE_RULE:
        state.first_action = False
        choices.begin_new_action(state, rules, choice)
        wait_for(state, state.turn, HOUSE_RULE)
    else:
        perform_by_the_book(state, rules, choice)
    if rules.house_key:
        after_house_step(state, rules)


@compiled
def proceed(state: Record, rules: Record) -> None:
    """Play one step that nobody chooses."""
    if rules.house_key:
        proceed_under_house_rule(state, rules)
    else:
        proceed_by_the_book(state, rules)


@compiled
def proceed_under_house_rule(state: Record, rules: Record) -> None:
    seldom_run()
    if state.has_run:
        was_interrupted = has(BEFORE_AN_EFFECT, state.moment)
        house_calls.resume(state, rules)
        if was_interrupted and state.phase in UNFINISHED:
            drop_deed_if_forbidden(state, rules)
    else:
        calls.count_step(state, rules)
        if state.phase == HOUSE_RULE:
            house_calls.run_call(state, rules)
        else:
            proceed_by_the_book(state, rules)
    after_house_step(state, rules)


@compiled
def after_house_step(state: Record, rules: Record) -> None:
    seldom_run()
    house_calls.after_step(state, rules)
    house_calls.tell_of_played_card(state, rules)


@compiled
def drop_deed_if_forbidden(state: Record, rules: Record) -> None:
    """The mask could not foresee what the rule would change half way through."""
    actions = local_array(MOST_ACTIONS, np.int64)
    if calls.count_allowed(state, rules, actions, legal_by_the_book(state, rules, actions)) == 0:
        resume_turn(state)


@compiled
def perform_by_the_book(state: Record, rules: Record, choice: int) -> None:
    if state.actor >= 0:
        verb = rules.verb[choice]
        perform_action(state, rules, verb, choice - rules.first_action[verb])
    elif state.phase == STEAL:
        steals.steal(state, rules, choice - STOLEN_CARD)
    elif state.phase == PLANET_THROW:
        planets.move_planet(state, rules, choice + 1)
    elif state.phase == PLANET_PLACEMENT:
        setup.place_planet(state, rules, choice + 1)
    else:
        setup.make_setup_choice(state, rules, choice - (DRAWN_COLOR if state.phase == COLOR_DRAW else DRAWN_HOST))


@compiled
def perform_action(state: Record, rules: Record, verb: int, detail: int) -> None:
    phase = state.phase
    state.first_action = False
    if phase < TURN:
        setup.make_setup_choice(state, rules, detail)
    elif verb == MOVE:
        pawn = 0 if detail < rules.spots else 1
        moves.move(state, rules, pawn, detail - pawn * rules.spots)
    elif phase == TURN:
        turns.act_in_turn(state, rules, verb, detail)
    elif phase == OFFER:
        if verb == GIVE:
            offers.give(state, detail)
        elif verb == WANT:
            state.wanted[detail] += 1
        else:
            offers.address_offer(state, opponent(state, rules, detail + 1))
    elif phase == ANSWER:
        offers.answer_offer(state, rules, verb == ACCEPT)
    elif verb == PLAY:  # on arriving, or against a penalty
        plays.play(state, rules, state.actor, detail)
    elif phase == VICTIM:
        steals.name_victim(state, rules, opponent(state, rules, detail + 1))
    elif phase == DONATION:
        dealings.donate_card(state, rules, detail)
    elif phase == EXCHANGE:
        dealings.exchange_card(state, rules, detail)
    elif phase == PENALTY:
        planets.pay_penalty(state, rules, detail)
    elif phase == HAND_LIMIT:
        turns.pay_down_to_limit(state, rules, detail)
    else:
        planets.answer_reward(state, rules, verb == ACCEPT)


@compiled
def goes_on_by_itself(state: Record) -> bool:
    return state.phase >= NEXT_TURN


@compiled
def proceed_by_the_book(state: Record, rules: Record) -> None:
    """A turn begins or is lost, a planet moves, a pawn is paid."""
    if state.phase == NEXT_TURN:
        turns.begin_turn(state, rules)
    elif state.phase == NEXT_PLANET:
        planets.move_next_planet(state, rules)
    else:
        planets.give_next_reward(state, rules)


@compiled
def result(state: Record, rules: Record, rewards: Array) -> None:
    reward_winners(np.int64(state.winners) | bit(state.winner), rules.players, rewards)  # type: ignore[arg-type]
