"""Ranbhoomi's scripted agents. They read the public state and their own hand, and nothing else.

The weights count turns, as `ranbhoomi_env.forecast` does. `heuristic` is a yardstick: it stays fixed.
"""

import numpy as np

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.compiling.branches import seldom_run
from gamecore.house import calls, choices
from gamecore.house.entry_points import copy_of
from gamecore.streams import random_below, random_fraction
from ranbhoomi_env import forecast
from ranbhoomi_env.data import MAX_KINDS
from ranbhoomi_env.rules.basics import cards_held, is_racing
from ranbhoomi_env.rules.hidden import resample
from ranbhoomi_env.state import ATTACK, DEFENCE, LOSE_TURN, PASS, PLAY, QUESTION, RANKING, ROLL, TEAM, TURN

GREEDY, HEURISTIC = 1, 2

HEURISTIC_WEIGHTS = {
    # Playing a card now.
    "attack": 1.0,  # for each turn that it costs the rivals
    "drain": 0.1,  # if a target must spend a counter instead
    "free_ride": 0.5,  # the trust that a later target with a counter will play it
    # Keeping it.
    "guard": 0.4,  # for the board's weapons ahead that it counters
    "spare": 0.5,  # the part of that which a second copy keeps
    "breadth": 0.02,  # for the attacks that it could counter
    "area": 0.03,  # for a later attack on many
    "power": 0.005,  # for each step of a later attack
    "horizon": 12.0,  # a card loses its worth over so many turns before the end
    # Random tie-breaks.
    "noise": 0.002,
}
STYLES: dict[str, dict[str, float]] = {
    "greedy": {"script": GREEDY},
    "heuristic": {"script": HEURISTIC, **HEURISTIC_WEIGHTS},
}
CARD_IN_TURNS = 0.2  # what a card that a house rule gives or takes is worth
LEAST_GAIN = 0.001  # as a part of its chance, that a new action is taken for
SKIP_IN_STEPS = 3  # a lost turn is about as bad as so many steps back


@compiled
def scripted_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    if state.phase == QUESTION and choices.is_yes_or_no(state, rules):
        says_yes = style.script == GREEDY or answers_yes(state, rules, stream)
        return legal[-1] if says_yes else legal[0]  # the rules list `decline` first
    if state.phase == QUESTION or (state.phase == TURN and rules.new_actions > 0):
        return best_choice(state, rules, legal, stream)
    cards = legal[1:] if legal[0] == PASS else legal  # the rules list `pass` first, unless a house rule forbids it
    if style.script == GREEDY:
        return cards[random_below(stream, 0, len(cards))]
    action = heuristic_action(state, rules, style, cards, stream)
    return legal[0] if action == PASS else action


@compiled
def answers_yes(state: Record, rules: Record, stream: Array) -> bool:
    """Try both answers to a house rule's question. The rule may read any hand, so it is asked on a guess."""
    seldom_run()
    guess = copy_of(state)
    resample(guess, rules, state.actor, stream)
    gain = worth_of_answer(guess, rules, 1) - worth_of_answer(guess, rules, 0)
    return gain > 0 if gain else random_below(stream, 0, 2) == 0


@compiled
def best_choice(state: Record, rules: Record, legal: Array, stream: Array) -> int:
    """Give the best answer to a question. In a turn, throw the die unless a new action gains something."""
    seldom_run()
    guess = copy_of(state)
    resample(guess, rules, state.actor, stream)
    best, best_worth = legal[0], -1.0
    for action in legal:
        after, is_throw = copy_of(guess), action == ROLL
        if not is_throw:
            choices.try_choice(after, rules, action)
        worth = worth_to(state.actor, after, rules) * (1 + LEAST_GAIN * (1 if is_throw else random_fraction(stream, 0)))
        if worth > best_worth:
            best, best_worth = action, worth
    return best


@compiled
def worth_of_answer(state: Record, rules: Record, answer: int) -> float:
    after = copy_of(state)
    calls.give_answer(after, answer)
    calls.run(after, rules)
    return worth_to(state.actor, after, rules)


@compiled
def worth_to(seat: int, after: Record, rules: Record) -> float:
    """Give roughly the seat's chance to finish next."""
    if not is_racing(after, seat):
        return 2.0 if after.alive[seat] else 0.0
    share = forecast.prospect_of(after, rules, seat) / forecast.total_prospect(after, rules)
    cards = after.hand_size[seat] + after.draws[seat]
    return share / forecast.DISCOUNT ** (after.extra_turns[seat] + CARD_IN_TURNS * cards)


@compiled
def heuristic_action(state: Record, rules: Record, style: Record, plays: Array, stream: Array) -> int:
    """Play the card that gains most over keeping it, if any does."""
    seat = state.actor
    saved = 0.0 if state.phase == ATTACK else worth_of_countering(state, rules, style, seat)
    if state.phase != ATTACK and saved <= 0:
        return PASS
    guards = local_array(MAX_KINDS, np.float64)
    for card in range(MAX_KINDS):
        guards[card] = 0
    forecast.weigh_guards(state, rules, seat, cards_held(state, rules, seat), guards, 0, 1)
    future = min(turns_to_the_end(state, rules, seat) / max(style.horizon, 1.0), 1.0)
    best, best_score = PASS, 0.0
    for action in plays:
        card = action - PLAY
        gain = worth_of_attacking(state, rules, style, seat, card) if state.phase == ATTACK else saved
        score = gain - future * worth_of_keeping(state, rules, style, seat, card, guards[card])
        score += style.noise * random_fraction(stream, 0)
        if gain > 0 and score > best_score:
            best, best_score = action, score
    return best


@compiled
def turns_to_the_end(state: Record, rules: Record, seat: int) -> float:
    turns = float(rules.turns_left[state.side[seat], state.block[seat]])
    if rules.victory != RANKING:
        for other in range(rules.players):
            if is_racing(state, other):
                turns = min(turns, float(rules.turns_left[state.side[other], state.block[other]]))
    return turns


@compiled
def worth_of_countering(state: Record, rules: Record, style: Record, seat: int) -> float:
    saved = forecast.cost_of_passing(state, rules, seat)
    if state.phase == DEFENCE:
        return saved
    others = forecast.harm_to_targets(state, rules, state.weapon, seat)
    saved += others if rules.victory == TEAM else -others  # outside a team game the other targets are rivals
    answered = 1.0 - forecast.chance_unanswered(state, rules, seat, state.weapon, seat)
    return saved * (1.0 - style.free_ride * answered)


@compiled
def worth_of_attacking(state: Record, rules: Record, style: Record, seat: int, weapon: int) -> float:
    harm = forecast.harm_to_targets(state, rules, weapon, seat)
    if harm <= 0:  # never knock an enemy onto a better block
        return 0.0
    unanswered = forecast.chance_unanswered(state, rules, seat, weapon, seat)
    return style.attack * harm * unanswered + style.drain * (1.0 - unanswered)


@compiled
def worth_of_keeping(state: Record, rules: Record, style: Record, seat: int, card: int, guards: float) -> float:
    worth = style.guard * guards * (style.spare if state.hand[seat, card] > 1 else 1.0)
    worth += style.breadth * float(rules.breadth[card])
    worth += style.power * (SKIP_IN_STEPS if rules.impact[card] == LOSE_TURN else rules.steps[card])
    return worth + (style.area if rules.area_is_board and has(rules.area_cards, card) else 0.0)
