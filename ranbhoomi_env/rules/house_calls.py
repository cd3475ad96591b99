"""Running a house rule's function as a step of the game, and going on after it whatever it has changed."""

from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DICE, DRAW
from gamecore.driver import seat_after
from gamecore.house import calls
from gamecore.house.calls import DONE, NOBODY, ROUND_ENDS, SETUP_ENDS, TURN_BEGINS, TURN_ENDS, WRONG_WINNER
from ranbhoomi_env.rules import ending, fights, setup, turns
from ranbhoomi_env.rules.basics import is_racing, wait_for
from ranbhoomi_env.state import (
    AFTER_ATTACK,
    AFTER_HIT,
    AFTER_LANDING,
    DRAWING,
    HOUSE_RULE,
    HOUSE_THROW,
    LANDING,
    NEXT_TURN,
    NONE,
    PLAY,
    QUESTION,
    START,
    TURN,
    TURN_END,
)


@compiled
def run_call(state: Record, rules: Record) -> None:
    waits_for = calls.run(state, rules)
    if waits_for == DONE:
        draw_or_resume(state, rules)
    else:
        wait_for(state, waits_for, HOUSE_THROW if waits_for == DICE else QUESTION)


@compiled
def accepting(rules: Record) -> int:
    """Give the action `accept`. The next one is `decline`."""
    return PLAY + rules.kinds


@compiled
def legal_answers(state: Record, rules: Record, actions: Array) -> int:
    actions[0], actions[1] = accepting(rules) + 1, accepting(rules)
    return 2 if calls.may_accept(state, rules) else 1


@compiled
def answer(state: Record, given: int) -> None:
    calls.give_answer(state, given)
    wait_for(state, state.turn, HOUSE_RULE)


@compiled
def draw_or_resume(state: Record, rules: Record) -> None:
    """The cards that a function has promised are drawn once it has returned, each unseen by the other seats."""
    for seat in range(rules.players):
        if state.draws[seat] > 0 and refill_deck(state, rules):
            state.target = seat
            return wait_for(state, DRAW, DRAWING)
        state.draws[seat] = 0
    state.target = NONE
    return resume(state, rules)


@compiled
def refill_deck(state: Record, rules: Record) -> bool:
    """Once no card is undealt, the discards are shuffled to take their place. Say whether there is a card to draw."""
    for card in range(rules.kinds):
        if state.undealt[card] > 0:
            return True
    has_cards = False
    for card in range(rules.kinds):
        has_cards |= state.discard[card] > 0
        state.undealt[card], state.discard[card] = state.discard[card], 0
    return has_cards


@compiled
def draw_card(state: Record, rules: Record, card: int) -> None:
    state.draws[state.target] -= 1
    setup.take_undealt(state, state.target, card)
    draw_or_resume(state, rules)


@compiled
def resume(state: Record, rules: Record) -> None:
    """Play what would have followed the moment without a house rule."""
    moment, card_that_hit, seat = state.moment, state.arguments[2], state.turn
    enthrone(state, rules, seat if moment == AFTER_LANDING and not state.turn_cut_short else NONE)
    goes_on = is_racing(state, seat) and not state.turn_cut_short
    calls.end_call(state)
    if ending.is_decided(state, rules):
        drop_action(state)
        ending.end_if_decided(state, rules)
    elif moment == SETUP_ENDS or moment == ROUND_ENDS:
        turns.begin_round(state)
    elif moment == TURN_ENDS:
        turns.pass_turn(state, rules)
    elif goes_on and moment == TURN_BEGINS:
        wait_for(state, seat, NEXT_TURN if state.skip[seat] else TURN)
    elif goes_on and moment == AFTER_LANDING and state.block[seat] != START:
        wait_for(state, seat, LANDING)
    elif goes_on and moment == AFTER_ATTACK:
        fights.ask_next_target(state, rules, seat)
    elif moment == AFTER_HIT and state.pending:
        fights.call_for_next_hit(state, rules, card_that_hit)
    else:
        drop_action(state)
        wait_for(state, seat, TURN_END)


@compiled
def enthrone(state: Record, rules: Record, landing: int) -> None:
    """Give a place to each seat that the rule has put on the throne. One that is landing gets its own in due course."""
    for places in range(rules.players):
        seat = seat_after(state.turn, places, rules.players)
        has_arrived = state.block[seat] == rules.throne and is_racing(state, seat) and seat != landing
        if has_arrived and not ending.is_decided(state, rules):
            state.place[seat] = ending.finishers(state, rules) + 1


@compiled
def after_step(state: Record, rules: Record) -> None:
    winner = calls.declared_winner(state, rules)
    if winner != NOBODY:
        if not state.alive[winner]:
            calls.fail(state, rules, WRONG_WINNER, 0, winner)
        drop_action(state)
        ending.win_at_once(state, rules, winner)
    calls.check_begun(state, rules, state.actor >= 0 and state.phase < NEXT_TURN)


@compiled
def drop_action(state: Record) -> None:
    state.weapon = state.target = NONE
    state.pending = state.dice_thrown = state.throw = 0
