"""The search's root: sequential halving of the challengers to the script's own choice.

Results are noisy and most actions differ little, so a challenger must earn its place: its paired
differences from the favourite are weighed against the script's opinion of it.
"""

import math

import numpy as np

from agents.built_in import BuiltInAgent, Identity
from agents.mcts import tree as search_tree
from agents.mcts.simulation import guess_hidden, simulate, write_priors
from agents.policy.network import highest
from agents.scripted import ScriptedAgent, strongest_script
from agents.spec import AgentSpec
from gamecore import contract
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game
from gamecore.view import Decisions

PRIOR_WEIGHT = 0.008  # reward expected to be lost for each factor e by which the script likes an action less
SPREAD = 0.07  # how far an action's true worth is likely to be from that
# Until a challenger's own differences have shown their variance, this one counts as so many of them.
ASSUMED_VARIANCE, ASSUMED_COUNT = 0.15, 3

CHALLENGER = record(action=np.int64, expected=np.float64, count=np.int64, total=np.float64, squares=np.float64)


def from_spec(game: Game, spec: AgentSpec) -> "SearchAgent":
    return SearchAgent(game, spec.strength)


class SearchAgent(BuiltInAgent):
    def __init__(self, game: Game, budget: int) -> None:
        self.budget, self._script = budget, ScriptedAgent(game, strongest_script(game))

    def identity(self) -> Identity:
        return Identity("mcts", {"budget": self.budget})

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        tree = np.empty(self.budget + 2 * MAX_ACTIONS, search_tree.NODE)
        scratch = tree, np.empty(MAX_ACTIONS, CHALLENGER), np.empty(1, decisions.states.dtype)
        _choose(*decisions, self.budget, self._script.style, *scratch, actions)
        return actions


@kernel
def _choose(
    states: Array, rules: Array, slots: Array, variants: Array, seeds: Array, budget: int, style: Array,
    tree: Array, challengers: Array, guess: Array, actions: Array,
) -> None:  # fmt: skip
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        actions[index] = search(state, variant, budget, style[0], tree, challengers, guess, seeds[index])


@compiled
def search(
    state: Record, rules: Record, budget: int, style: Record, tree: Array, challengers: Array,
    guess: Array, seed: np.uint64,
) -> int:  # fmt: skip
    guess_hidden(state, rules, seed, 0, guess)
    favourite, count = list_challengers(guess[0], rules, style, seed, challengers)
    search_tree.clear(tree)
    stages, number = 1 + int(math.log2(max(count, 1))), 0
    while count > 0:
        for _ in range(max(1, budget // (stages * (count + 1)))):
            number += 1
            baseline = 0.0
            for index in range(-1, count):
                guess_hidden(state, rules, seed, number, guess)
                action = favourite if index < 0 else challengers[index].action
                reward = simulate(guess[0], rules, style, tree, action, seed, number)
                if index < 0:
                    baseline = reward
                else:
                    challengers[index].count += 1
                    challengers[index].total += reward - baseline
                    challengers[index].squares += (reward - baseline) ** 2
        keep_best(challengers, count)
        if count == 1 and advantage(challengers[0]) > 0:
            return challengers[0].action
        count //= 2
    return favourite


@compiled
def list_challengers(
    state: Record, rules: Record, style: Record, seed: np.uint64, challengers: Array
) -> tuple[int, int]:
    """Give the script's favourite action, and how many others are worth trying."""
    legal, priors = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    choices = contract.legal_actions(state, rules, legal)
    if choices == 1:
        return legal[0], 0
    write_priors(state, rules, style, legal[:choices], seed, priors)
    best, count = highest(priors[:choices]), 0
    for index in range(choices):
        if index != best:
            challenger = challengers[count]
            challenger.action = legal[index]
            challenger.expected = PRIOR_WEIGHT * math.log(priors[index] / priors[best])
            challenger.count, challenger.total, challenger.squares = 0, 0.0, 0.0
            count += 1
    keep_best(challengers, count)
    return legal[best], count


@compiled
def advantage(challenger: Record) -> float:
    """Give the posterior mean of a challenger's gain over the favourite."""
    scatter = challenger.squares - challenger.total**2 / max(challenger.count, 1)
    variance = (scatter + ASSUMED_COUNT * ASSUMED_VARIANCE) / (challenger.count + ASSUMED_COUNT)
    prior_count = variance / SPREAD**2
    return (challenger.total + prior_count * challenger.expected) / (challenger.count + prior_count)


@compiled
def keep_best(challengers: Array, count: int) -> None:
    """Sort the challengers, best first. The last place of the array is spare."""
    spare = len(challengers) - 1
    for index in range(1, count):
        challengers[spare] = challengers[index]
        gain, place = advantage(challengers[spare]), index
        while place > 0 and advantage(challengers[place - 1]) < gain:
            challengers[place] = challengers[place - 1]
            place -= 1
        challengers[place] = challengers[spare]
