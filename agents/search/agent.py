"""The search's root: sequential halving of the challengers to the guide's own choice.

Results are noisy and most actions differ little, so a challenger must earn its place: its paired
differences from the favourite are weighed against the guide's opinion of it.
"""

import math
from typing import Any

import numpy as np

from agents.network import LAYER, QUERY, SHAPE, Network, highest
from agents.scripted import ScriptedAgent, strongest_script
from agents.search import tree as search_tree
from agents.search.simulation import GUIDE, guess_hidden, simulate, write_priors
from gamecore import contract
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import MAX_ACTIONS
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.view import CompiledAgent, Decisions

MAX_BUDGET = 1_000_000
NO_NETWORK = Network(
    np.zeros(1, np.float32), np.zeros(1, LAYER), np.zeros(1, SHAPE), np.zeros(0, QUERY), np.zeros(0, np.int64)
)
# Until a challenger's own differences have shown their variance, this one counts as so many of them.
ASSUMED_VARIANCE, ASSUMED_COUNT = 0.15, 3

CHALLENGER = record(action=np.int64, expected=np.float64, count=np.int64, total=np.float64, squares=np.float64)


class SearchAgent(CompiledAgent):
    def __init__(self, game: Game, network: Network | None, **guide: Any) -> None:
        self.network = network or NO_NETWORK
        self.guide = np.zeros(1, GUIDE)
        for name, value in (guide | {"uses_network": network is not None}).items():
            self.guide[name] = value
        self._script = ScriptedAgent(game, strongest_script(game))

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        tree = np.empty(int(self.guide["budget"][0]) + 2 * MAX_ACTIONS, search_tree.NODE)
        scratch = tree, np.empty(MAX_ACTIONS, CHALLENGER), np.empty(1, decisions.states.dtype)
        _choose(*decisions, self.guide, self._script.style, self.network, *scratch, actions)
        return actions


def read_budget(agent: str, text: str, default: int) -> int:
    digits = text.strip().replace("_", "").replace(",", "") or str(default)
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= MAX_BUDGET):
        raise InputError(f"{agent}:{text}: the budget is a number of simulations from 1 to {MAX_BUDGET:,}")
    return int(digits)


@kernel
def _choose(
    states: Array, rules: Array, slots: Array, variants: Array, seeds: Array, guide: Array, style: Array,
    network: Network, tree: Array, challengers: Array, guess: Array, actions: Array,
) -> None:  # fmt: skip
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        actions[index] = search(state, variant, guide[0], style[0], network, tree, challengers, guess, seeds[index])


@compiled
def search(
    state: Record, rules: Record, guide: Record, style: Record, network: Network, tree: Array, challengers: Array,
    guess: Array, seed: np.uint64,
) -> int:  # fmt: skip
    guess_hidden(state, rules, seed, 0, guess)
    favourite, count = list_challengers(guess[0], rules, guide, style, network, seed, challengers)
    search_tree.clear(tree)
    stages, number = 1 + int(math.log2(max(count, 1))), 0
    while count > 0:
        for _ in range(max(1, guide.budget // (stages * (count + 1)))):
            number += 1
            baseline = 0.0
            for index in range(-1, count):
                guess_hidden(state, rules, seed, number, guess)
                action = favourite if index < 0 else challengers[index].action
                reward = simulate(guess[0], rules, guide, style, network, tree, action, seed, number)
                if index < 0:
                    baseline = reward
                else:
                    challengers[index].count += 1
                    challengers[index].total += reward - baseline
                    challengers[index].squares += (reward - baseline) ** 2
        keep_best(challengers, count, guide)
        if count == 1 and advantage(challengers[0], guide) > 0:
            return challengers[0].action
        count //= 2
    return favourite


@compiled
def list_challengers(
    state: Record, rules: Record, guide: Record, style: Record, network: Network, seed: np.uint64, challengers: Array
) -> tuple[int, int]:
    """Give the guide's favourite action, and how many others are worth trying."""
    legal, priors = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    choices = contract.legal_actions(state, rules, legal)
    if choices == 1:
        return legal[0], 0
    write_priors(state, rules, guide.uses_network, style, network, legal[:choices], seed, priors)
    best, count = highest(priors[:choices]), 0
    for index in range(choices):
        if index != best and priors[index] > guide.least_prior:
            challenger = challengers[count]
            challenger.action = legal[index]
            challenger.expected = guide.prior_weight * math.log(priors[index] / priors[best])
            challenger.count, challenger.total, challenger.squares = 0, 0.0, 0.0
            count += 1
    keep_best(challengers, count, guide)
    return legal[best], min(count, guide.candidates - 1)


@compiled
def advantage(challenger: Record, guide: Record) -> float:
    """Give the posterior mean of a challenger's gain over the favourite."""
    scatter = challenger.squares - challenger.total**2 / max(challenger.count, 1)
    variance = (scatter + ASSUMED_COUNT * ASSUMED_VARIANCE) / (challenger.count + ASSUMED_COUNT)
    prior_count = variance / guide.spread**2
    return (challenger.total + prior_count * challenger.expected) / (challenger.count + prior_count)


@compiled
def keep_best(challengers: Array, count: int, guide: Record) -> None:
    """Sort the challengers, best first. The last place of the array is spare."""
    spare = len(challengers) - 1
    for index in range(1, count):
        challengers[spare] = challengers[index]
        gain, place = advantage(challengers[spare], guide), index
        while place > 0 and advantage(challengers[place - 1], guide) < gain:
            challengers[place] = challengers[place - 1]
            place -= 1
        challengers[place] = challengers[spare]
