"""Tally, the least game that takes house rules: two seats in turn add 1 or 2 to their own scores, and 5 wins."""

import numpy as np

from gamecore import contract
from gamecore.bits import has
from gamecore.compiler import compiled, record
from gamecore.driver import reward_sole_winner
from gamecore.game import Game
from gamecore.house import HouseRulesOption, HouseTable, calls
from gamecore.house.table import Count, Seat, changes
from gamecore.schema import Schema

GOAL = 5
ONE, TWO, ACCEPT, DECLINE = range(4)
AFTER_ADDING = calls.FIRST_OWN_MOMENT

STATE = record(
    actor=np.int16,
    round_number=np.int16,
    turn=np.int16,
    score=(np.int16, 2),
    skip=(np.int8, 2),
    **calls.state_fields(2),
)
RULES = record(players=np.int64, max_rounds=np.int64, **calls.RULES_FIELDS)


@compiled
def start(state, rules):
    state.round_number = 1


@compiled
def legal_actions(state, rules, actions):
    actions[0], actions[1] = (DECLINE, ACCEPT) if state.moment else (ONE, TWO)
    return calls.keep_allowed(state, rules, actions, 2)


@compiled
def apply(state, rules, choice):
    if state.moment:
        calls.give_answer(state, choice + 1 if state.actor == contract.DICE else int(choice == ACCEPT))
    else:
        state.score[state.turn] += choice + 1
        if has(rules.house_moments, AFTER_ADDING):
            calls.begin_call(state, AFTER_ADDING, state.turn, choice + 1, 0, 0)
    if state.moment:
        state.actor = calls.run(state, rules)
        if state.actor != calls.DONE:
            return
        calls.end_call(state)
    state.turn = 1 - state.turn
    state.actor = contract.FINISHED if max(state.score[0], state.score[1]) >= GOAL else state.turn


@compiled
def chance_weights(state, rules, outcomes, weights):
    return 0


@compiled
def observe(state, rules, seat, observation):
    observation[0] = min(state.score[seat] / GOAL, 1)


@compiled
def result(state, rules, rewards):
    reward_sole_winner(int(state.score[1] > state.score[0]), 2, rewards)


@compiled
def resample(state, rules, seat, stream):
    pass


contract.implement(STATE, start, legal_actions, chance_weights, apply, observe, result, resample)


class Table(HouseTable):
    own_moments = {"after_adding": ("seat", "points")}

    @changes("{seat} gets {count} more")
    def add(self, seat: Seat, count: Count) -> None:
        self.state.score[seat] += count


class Options(Schema):
    players: int = 2
    house_rules: HouseRulesOption = None


class Tally(Game):
    """It has no `name`, so that it stays out of the list of installed games."""

    state_dtype, options_schema, house_table = STATE, Options, Table
    rule_sets, default_rules = {"standard": {}}, "standard"

    def prepare(self):
        self.rules = np.zeros(1, RULES)
        self.rules["players"] = 2
        self.action_names, self.outcome_names = ("one", "two", "accept", "decline"), contract.DIE_NAMES
        self.observation_names = ("score",)

    def position(self, state, viewer=None):
        return {"scores": state[0].score.tolist()}

    def load_position(self, position):
        raise NotImplementedError
