"""The expert: the planner's best few plans for a turn are played on, with every seat looking one deed ahead.

A rollout is worth what the network expected, plus each later look-ahead's correction of it. Luck is thus left
out, and rollouts of the same number share their hidden cards and their chance, so few of them tell plans apart.
In some the rivals play as the game's script does, so that no plan leans on one guess at them.
"""

from typing import Any

import numpy as np

from agents.built_in import Identity
from agents.planner import features
from agents.planner.agent import Planner
from agents.planner.features import AT_REST
from agents.planner.playing import child_for, needs_new_tree, noisy_best
from agents.planner.queries import LONGEST_DEED
from agents.planner.search import NO_NODE, ROOT, Search, begin_tree, expand, guess_hidden, merit, rate_actions
from agents.scripted import RANDOM, ScriptedAgent, choose_by_style, strongest_script
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS
from gamecore.game import Game
from gamecore.streams import random_bits, stream_start
from gamecore.view import Decisions

MOST_PLANS = 8
LONGEST_ROLLOUT = 2000  # steps

PLAN = record(actions=(np.int16, LONGEST_DEED), length=np.int64, planned=np.float64, total=np.float64, score=np.float64)
TRIAL = record(
    rollouts=np.int64,  # for one decision
    plans=np.int64,
    margin=np.float64,  # a plan that looks so much worse than the best, at even chances, is not tried
    script_every=np.int64,  # in one of so many rollouts the game's script plays the rivals
    noise=np.float64,
    trust=np.float64,  # the planner's own value counts as so many rollouts
)
USUAL_TRIAL = {"plans": 6, "margin": 0.08, "script_every": 3, "noise": 0.002, "trust": 8.0}


class RolloutPlanner(Planner):
    def __init__(self, game: Game, weights: Any = "", *, rollouts: int, **planning: Any) -> None:
        super().__init__(game, weights, **planning)
        self.script = ScriptedAgent(game, strongest_script(game))
        self.trial = np.zeros(1, TRIAL)
        for name, value in (USUAL_TRIAL | {"rollouts": rollouts}).items():
            self.trial[name] = value

    def identity(self) -> Identity:
        _, parameters, weights = super().identity()
        return Identity("expert", parameters | {"rollouts": self.trial["rollouts"].item()}, weights)

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        room = np.empty(MOST_PLANS + 1, PLAN), np.empty(1, decisions.states.dtype)
        choose_actions(*decisions, self.workspace(), self.trial, self.script.style, *room, actions)
        return actions


@kernel
def choose_actions(
    states: Array, rules: Array, slots: Array, variants: Array, seeds: Array, search: Search, trial: Array,
    style: Array, plans: Array, game: Array, actions: Array,
) -> None:  # fmt: skip
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        count = list_plans(state, variant, search, trial[0], seeds[index], plans)
        may_offer, search.planning[0].offers = search.planning[0].offers, False
        keep_best_plan(state, variant, search, trial[0], style[0], seeds[index], plans, count, game)
        search.planning[0].offers = may_offer
        actions[index] = plans[0].actions[0]


@compiled
def list_plans(state: Record, rules: Record, search: Search, trial: Record, seed: np.uint64, plans: Array) -> int:
    """Take the tree's line after each of the best actions. An offer is free: it is made untried or not at all."""
    actions, merits = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float64)
    choices, count = rate_actions(state, rules, search, seed, actions, merits), 0
    for _ in range(choices):
        best = 0
        for index in range(choices):
            best = index if merits[index] > merits[best] else best
        plan = plans[count]
        plan.planned, plan.total, merits[best] = merits[best], 0.0, -np.inf
        is_offer = follow_line(search.nodes, search.nodes[ROOT].first_child + best, state.actor, plan)
        top = plans[0].planned
        if count == 0 and (is_offer or top < 0):
            return 1
        if plan.planned < top - trial.margin * 4 * top * (1 - top) or count == min(trial.plans, MOST_PLANS):
            break
        is_new = count == 0 or plan.planned != plans[count - 1].planned  # or else the same deeds in another order
        count += is_new and not is_offer
    return count


@compiled
def follow_line(nodes: Array, at: int, seat: int, plan: Record) -> bool:
    """Write the seat's best actions from a node on, while they follow each other; say if they end in an offer."""
    plan.length = 0
    while True:
        node = nodes[at]
        plan.actions[plan.length] = node.choice
        plan.length += 1
        if node.actor != seat or node.children == 0 or plan.length == LONGEST_DEED:
            return node.needs_consent
        at = node.first_child
        for index in range(node.first_child, node.first_child + node.children):
            at = index if merit(nodes[index], seat) > merit(nodes[at], seat) else at


@compiled
def keep_best_plan(
    state: Record, rules: Record, search: Search, trial: Record, style: Record, seed: np.uint64, plans: Array,
    count: int, game: Array,
) -> None:  # fmt: skip
    """Sequential halving: the better half of the plans goes on to more rollouts, until one is left."""
    stages, done = 1 + (count > 2) + (count > 4), 0
    while count > 1:
        more = max(1, trial.rollouts // (stages * max(count, 3)))
        for plan in plans[:count]:
            for number in range(done, done + more):
                guess_hidden(state, rules, state.actor, seed, number, game)
                plan.total += roll_out(game[0], rules, search, trial, style, plan, seed, number)
            plan.score = plan.total + trial.trust * plan.planned
        for index in range(1, count):
            plans[MOST_PLANS], place = plans[index], index
            while place > 0 and plans[place - 1].score < plans[MOST_PLANS].score:
                plans[place] = plans[place - 1]
                place -= 1
            plans[place] = plans[MOST_PLANS]
        count, done = (count + 1) // 2, done + more


@compiled
def roll_out(
    state: Record,
    rules: Record,
    search: Search,
    trial: Record,
    style: Record,
    plan: Record,
    seed: np.uint64,
    number: int,
) -> float:
    """Play a plan, and on to the end of the seat's next turn; give what that makes of its chance to win."""
    seat, nodes, last_round = np.int64(state.actor), search.nodes, state.round_number + 1
    luck, stream = local_array(CHANCE_STREAMS, np.uint64), local_array(1, np.uint64)
    driver.seed_luck(luck, stream_start(seed, number, 1), 0)
    stream[0] = stream_start(seed, number, 2)
    is_scripted = style.script != RANDOM and number % trial.script_every == 0
    for action in plan.actions[: plan.length]:
        contract.apply(state, rules, np.int64(action))  # type: ignore[arg-type]
    worth, expected, at, has_acted = 0.0, 0.0, NO_NODE, False
    for _ in range(LONGEST_ROLLOUT):
        is_rivals_move = 0 <= state.actor != seat
        if driver.is_over(state.actor) or state.round_number > last_round or (has_acted and is_rivals_move):
            break
        if is_scripted and is_rivals_move:
            legal = local_array(MAX_ACTIONS, np.int64)
            count = contract.legal_actions(state, rules, legal)
            choice, at = choose_by_style(state, rules, style, legal[:count], random_bits(stream, 0)), NO_NODE
        else:
            if needs_new_tree(state, search, at):
                begin_tree(state, rules, search, False)
                search.listing[0].seat, at = state.actor, ROOT
                expand(rules, search, at)
                worth += nodes[ROOT].chances[seat] - expected
            if state.round_number == last_round and state.actor == seat:
                has_acted |= features.situation(state, rules) == AT_REST  # an answer or a penalty is not its turn
            if state.actor < 0:
                choice = driver.draw_outcome(state, rules, luck)
            else:
                choice = noisy_best(nodes, at, trial.noise, stream)
            at = child_for(nodes, at, choice)
            expected = nodes[at].chances[seat]
        contract.apply(state, rules, np.int64(choice))  # type: ignore[arg-type]
    if at == NO_NODE or driver.is_over(state.actor):
        begin_tree(state, rules, search, False)
        worth += nodes[ROOT].chances[seat] - expected
    return worth
