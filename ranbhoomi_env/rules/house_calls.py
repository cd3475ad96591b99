"""Running a house rule's function as a step of the game, and going on after it whatever it has changed."""

import numpy as np

from gamecore.bits import has, lowest
from gamecore.compiler import Record, compiled
from gamecore.contract import CAPPED, DRAW, FINISHED
from gamecore.driver import seat_after
from gamecore.house import calls, choices
from gamecore.house.calls import ACTION, DONE, NOBODY, ROUND_ENDS, SETUP_ENDS, TURN_BEGINS, TURN_ENDS, WRONG_WINNER
from ranbhoomi_env import moments
from ranbhoomi_env.moments import AFTER_HIT, AFTER_LANDING, BEFORE_AN_EFFECT, BEFORE_WIN
from ranbhoomi_env.rules import ending, events, fights, plays, setup, turns
from ranbhoomi_env.rules.basics import is_racing, wait_for
from ranbhoomi_env.state import (
    DRAWING,
    HOUSE_RULE,
    HOUSE_THROW,
    LANDING,
    NEXT_TURN,
    NONE,
    OVER,
    QUESTION,
    START,
    TURN,
    TURN_END,
)


@compiled
def run_call(state: Record, rules: Record) -> None:
    waits_for = calls.run(state, rules)
    if waits_for == DONE:
        draw_next_card(state, rules)
    else:
        wait_for(state, waits_for, QUESTION if waits_for >= 0 else HOUSE_THROW)


@compiled
def answer(state: Record, rules: Record, choice: int) -> None:
    choices.take_answer(state, rules, choice)
    wait_for(state, state.turn, HOUSE_RULE)


@compiled
def draw_next_card(state: Record, rules: Record) -> None:
    """The cards that a function has promised are drawn once it has returned, each unseen by the other seats."""
    for seat in range(rules.players):
        if state.draws[seat] > 0 and refill_deck(state, rules):
            state.target = seat
            return wait_for(state, DRAW, DRAWING)
        state.draws[seat] = 0
    state.target = NONE
    return wait_for(state, state.turn, HOUSE_RULE)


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
    draw_next_card(state, rules)


@compiled
def resume(state: Record, rules: Record) -> None:
    """Play what would have followed the moment without a house rule."""
    moment, verdict, seat = np.int64(state.moment), np.int64(state.verdict), state.turn
    subject, detail, more = np.int64(state.arguments[0]), np.int64(state.arguments[1]), np.int64(state.arguments[2])
    if moment == BEFORE_WIN and not verdict:  # it stops just short
        state.block[seat] = min(state.block[seat], rules.throne - 1)
    is_arriving = moment in (AFTER_LANDING, BEFORE_WIN) and not state.turn_cut_short
    enthrone(state, rules, seat if is_arriving else NONE)
    goes_on = is_racing(state, seat) and not state.turn_cut_short
    calls.end_call(state)
    if ending.is_decided(state, rules):
        drop_action(state)
        ending.end_if_decided(state, rules)
    elif moment == SETUP_ENDS or moment == ROUND_ENDS:
        turns.begin_round(state)
    elif moment == TURN_ENDS:
        turns.pass_turn(state, rules)
    elif goes_on and has(BEFORE_AN_EFFECT, moment):  # type: ignore[arg-type]
        carry_out(state, rules, moment, subject, detail, more, verdict)  # type: ignore[arg-type]
    elif goes_on and moment == TURN_BEGINS:
        wait_for(state, seat, NEXT_TURN if state.skip[seat] else TURN)
    elif goes_on and moment == ACTION:
        wait_for(state, seat, TURN)
    elif goes_on and moment == moments.AFTER_THROW:
        turns.count_steps(state, rules, detail)  # type: ignore[arg-type]
    elif goes_on and moment == AFTER_LANDING and state.block[seat] != START:
        wait_for(state, seat, LANDING)
    elif goes_on and moment == moments.AFTER_ATTACK:
        fights.ask_next_target(state, rules, seat)
    elif moment == AFTER_HIT and state.pending:
        fights.call_for_next_hit(state, rules, more)  # type: ignore[arg-type]
    else:
        drop_action(state)
        wait_for(state, seat, TURN_END)


@compiled
def carry_out(state: Record, rules: Record, moment: int, seat: int, detail: int, more: int, verdict: int) -> None:
    """Let an effect happen as the rule has left it. Unless more follows from it, the turn ends."""
    wait_for(state, state.turn, TURN_END)
    if moment == moments.THROW_SIZE:
        turns.accept_throw(state, rules, verdict)
    elif moment == moments.MOVE_SIZE:
        turns.move(state, rules, detail, verdict)
    elif moment in (moments.JUMP_SIZE, moments.SETBACK_SIZE):
        events.carry(state, rules, verdict if moment == moments.JUMP_SIZE else -verdict)
    elif moment == moments.PLAY_COST:
        plays.pay_for_play(state, rules, seat, detail, more, verdict)
    elif moment == moments.BEFORE_EFFECT and verdict:
        plays.take_effect(state, rules, seat, detail, more)
    elif moment == moments.BEFORE_EFFECT:
        plays.play_no_card(state, rules, seat, more)
    elif moment == moments.BEFORE_HIT:
        if not (verdict and is_racing(state, detail)) or fights.hit(state, rules, detail):
            fights.hit_next_target(state, rules)
    elif moment == moments.KNOCKBACK_SIZE:
        fights.knock_back(state, detail, verdict)
        fights.hit_next_target(state, rules)
    elif moment == moments.BEFORE_LOST_TURN and verdict:
        events.lose_turn(state, rules, detail)
    elif moment == moments.BEFORE_DEATH and verdict:
        ending.perish(state, rules, state.turn)
    elif moment == BEFORE_WIN and state.block[state.turn] == rules.throne:
        ending.take_throne(state, rules, state.turn)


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
        for seat in range(rules.players):  # the dead may share a win, but not take the throne
            winner = seat if has(state.winners, seat) and not state.alive[winner] else winner
        if not state.alive[winner]:
            calls.fail(state, rules, WRONG_WINNER, 0, winner)
        drop_action(state)
        ending.win_at_once(state, rules, winner)
    elif state.actor == FINISHED:
        calls.share_win(state, rules, lowest(ending.winners(state, rules)))
    elif calls.is_endless(state):
        stop_endless_game(state, rules)
    calls.check_begun(state, rules, state.actor >= 0 and state.phase < NEXT_TURN)


@compiled
def stop_endless_game(state: Record, rules: Record) -> None:
    calls.end_call(state)
    drop_action(state)
    for seat in range(rules.players):
        state.draws[seat] = 0
    wait_for(state, CAPPED, OVER)
    if ending.is_decided(state, rules):  # in the very call that was open
        ending.end_if_decided(state, rules)


@compiled
def drop_action(state: Record) -> None:
    state.weapon = state.target = NONE
    state.pending = state.awaited = state.dice_thrown = state.throw = 0
