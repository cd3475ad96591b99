"""Win chances: of a seat's plans, from what it can see, and of every seat, with the cards face up.

Simulations of the same number share their hidden cards and their luck, so differences are paired.
"""

import math
import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from agents import expert, mcts
from agents.network import Network
from agents.policy import from_name as trained_policy
from agents.scripted import RANDOM, ScriptedAgent, choose_by_style, estimate_result, strongest_script
from agents.search import tree as search_tree
from agents.search.agent import NO_NETWORK
from agents.search.simulation import GUIDE, guess_hidden, simulate
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS, NO_ACTION
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.streams import stream_start
from gamecore.view import CompiledAgent, Decisions

Plan = Sequence[int]  # one seat's actions, with no chance between them

LONGEST_PLAYOUT = 5000  # steps, after which nobody has won
NEVER = 2**31  # as a last round
PILOT = 16


class Appraiser:
    """Simulates with the game's best script or, if `trained` and one fits, with the shipped policy."""

    def __init__(self, game: Game, trained: bool = False) -> None:
        self.game = game
        self.name = strongest_script(game)
        script = ScriptedAgent(game, self.name)
        self.agent: CompiledAgent = script
        self._style, self._network = script.style, NO_NETWORK
        self._guide = np.zeros(1, GUIDE)
        self._guide["horizon"] = mcts.GUIDE["horizon"]
        if trained and self._has_sole_winner:
            try:
                policy = trained_policy(game, "")
            except InputError:
                return
            self.name, self.agent, self._network = "ppo", policy, policy.network
            self._guide["horizon"], self._guide["uses_network"] = expert.GUIDE["horizon"], True

    @cached_property
    def _has_sole_winner(self) -> bool:
        """Only then does an expected reward give a win chance; other games are played to their end."""
        rewards = self._playouts(self.game.opening_state, np.array([NEVER]), PILOT, 0)[0, 0]
        decided = rewards[rewards.any(axis=1)]
        return bool(np.allclose(np.sort(decided)[:, :-1], -1 / max(self.game.players - 1, 1)))

    def favourite(self, state: Array) -> int:
        return int(self.agent.choose(Decisions.single(self.game, state, 0))[0])

    def plan_wins(self, state: Array, plans: Sequence[Plan], count: int, seed: int) -> Array:
        """[plan, simulation]: the acting seat's chance to win, on guesses at what it cannot see."""
        table = np.full((len(plans), max(map(len, plans)) + 1), NO_ACTION, np.int64)
        for row, plan in zip(table, plans, strict=True):
            row[: len(plan)] = plan
        wins = np.empty((len(plans), count))
        scratch = np.empty(1, search_tree.NODE), np.empty(1, state.dtype)  # a tree with no room stays a root
        guidance = self._guide, self._style, self._network
        _try_plans(state, self.game.rules, *guidance, *scratch, table, not self._has_sole_winner, np.uint64(seed), wins)
        return wins

    def shortlist(self, state: Array, plans: Sequence[Plan], keep: int, budget: int, seed: int) -> list[Plan]:
        """Halve the plans until `keep` are left, best first, with about `budget` simulations in all."""
        left, totals = list(plans), np.zeros(len(plans))
        stages = max(1, math.ceil(math.log2(len(left) / keep)))
        for stage in range(stages):
            count = max(1, budget // (stages * len(left)))
            totals += self.plan_wins(state, left, count, seed + stage).sum(axis=1)
            best = np.argsort(-totals, kind="stable")[: max(keep, -(-len(left) // 2))]
            left, totals = [left[index] for index in best], totals[best]
        return left

    def simulations_in(self, seconds: float, state: Array, plan: Plan) -> int:
        """Say how many simulations this machine runs in so much processor time."""
        self.plan_wins(state, [plan], 1, 0)  # compiling is not to be timed
        start = time.thread_time()
        self.plan_wins(state, [plan], PILOT, 0)
        return int(seconds * PILOT / max(time.thread_time() - start, PILOT * 1e-5))

    def seat_wins(self, states: Array, last_rounds: Array, count: int, first: int = 0) -> Array:
        """[state, playout, seat]: who wins when the script plays on from the true states.

        A game whose script can estimate a result is played only until each state's last round begins.
        """
        return self._playouts(states, last_rounds, count, first)[1]

    def _playouts(self, states: Array, last_rounds: Array, count: int, first: int) -> Array:
        results = np.empty((2, len(states), count, self.game.players))
        _play_out_all(states, self.game.rules, self._style, np.empty(1, states.dtype), last_rounds, first, *results)
        return results


@compiled
def win_chance(reward: float, players: int) -> float:
    """Read an expected reward, where one seat gets 1 and the others share -1."""
    return min(1.0, max(0.0, (reward * (players - 1) + 1) / players))


@compiled
def play_out(
    state: Record, rules: Record, style: Record, last_round: int, seed: np.uint64, number: int, rewards: Array,
    wins: Array,
) -> None:  # fmt: skip
    legal, luck = local_array(MAX_ACTIONS, np.int64), local_array(CHANCE_STREAMS, np.uint64)
    driver.seed_luck(luck, seed, number)
    for step in range(LONGEST_PLAYOUT):
        driver.resolve_chance(state, rules, luck)
        if driver.is_over(state.actor):
            break
        if state.round_number >= last_round and estimate_result(state, rules, style, rewards):
            for seat in range(rules.players):
                wins[seat] = win_chance(rewards[seat], rules.players)
            return
        count = contract.legal_actions(state, rules, legal)
        moment = step if style.script == RANDOM else state.round_number * MAX_SEATS + state.actor
        tie_break = stream_start(seed, number, CHANCE_STREAMS + 1 + moment)
        contract.apply(state, rules, np.int64(choose_by_style(state, rules, style, legal[:count], tie_break)))  # type: ignore[arg-type]
    driver.write_rewards(state, rules, rewards)
    best = 0.0
    for seat in range(rules.players):
        best = max(best, rewards[seat])
    for seat in range(rules.players):
        wins[seat] = best > 0 and rewards[seat] == best


@kernel
def _play_out_all(
    states: Array, rules: Array, style: Array, scratch: Array, last_rounds: Array, first: int, rewards: Array,
    wins: Array,
) -> None:  # fmt: skip
    for index in range(len(states)):
        for number in range(wins.shape[1]):
            scratch[0] = states[index]
            paid, won = rewards[index, number], wins[index, number]
            play_out(scratch[0], rules[0], style[0], last_rounds[index], np.uint64(0), first + number, paid, won)


@kernel
def _try_plans(
    state: Array, rules: Array, guide: Array, style: Array, network: Network, tree: Array, guess: Array, plans: Array,
    to_the_end: bool, seed: np.uint64, wins: Array,
) -> None:  # fmt: skip
    seat, players = state[0].actor, rules[0].players
    rewards, won = local_array(MAX_SEATS, np.float64)[:players], local_array(MAX_SEATS, np.float64)[:players]
    search_tree.clear(tree)
    for index in range(len(plans)):
        for number in range(wins.shape[1]):
            guess_hidden(state[0], rules[0], seed, number, guess)
            last = 0
            while plans[index, last + 1] != NO_ACTION:
                contract.apply(guess[0], rules[0], plans[index, last])
                last += 1
            action = plans[index, last]
            if to_the_end:
                contract.apply(guess[0], rules[0], action)
                play_out(guess[0], rules[0], style[0], np.int64(NEVER), seed, number, rewards, won)  # type: ignore[arg-type]
                wins[index, number] = won[seat]
            else:
                reward = simulate(guess[0], rules[0], guide[0], style[0], network, tree, action, seed, number)
                wins[index, number] = win_chance(reward, players)
