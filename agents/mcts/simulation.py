"""One simulation: guess the hidden cards, walk down the tree, play on by the script, and judge."""

import numpy as np

from agents.mcts import tree as search_tree
from agents.mcts.tree import NO_NODE, ROOT
from agents.policy.network import highest
from agents.scripted import RANDOM, choose_by_style, estimate_result
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS
from gamecore.streams import stream_start

SCRIPT_PRIOR = 0.9
HORIZON = 2  # rounds, after which a game is judged and not played out
EXPLORATION = 1.0


@compiled
def write_priors(state: Record, rules: Record, style: Record, legal: Array, seed: np.uint64, priors: Array) -> None:
    """Write how much the script likes each action."""
    count = len(legal)
    liked = choose_by_style(state, rules, style, legal, seed)
    share = 0.01 if style.script == RANDOM else SCRIPT_PRIOR
    for index in range(count):
        priors[index] = (1 - share) / count + share * (legal[index] == liked)


@compiled
def guess_hidden(true_state: Record, rules: Record, seed: np.uint64, number: int, guess: Array) -> None:
    stream = local_array(1, np.uint64)
    stream[0] = stream_start(seed, number, CHANCE_STREAMS)
    guess[0] = true_state
    contract.forget(guess[0], rules)  # this search is a yardstick with fixed play, which remembers no steal
    contract.resample(guess[0], rules, np.int64(true_state.actor), stream)  # type: ignore[arg-type]


@compiled
def simulate(
    state: Record, rules: Record, style: Record, tree: Array, action: int, seed: np.uint64, number: int
) -> float:
    """Play `action` and on from a guessed state; return the searching seat's reward.

    Simulations of the same `number` share their luck, so that actions are compared like for like.
    """
    seat, last_round = state.actor, state.round_number + HORIZON
    legal, priors = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    luck, rewards = local_array(CHANCE_STREAMS, np.uint64), local_array(MAX_SEATS, np.float64)
    driver.seed_luck(luck, seed, number)
    node, in_tree, has_choice, choice, steps = np.int64(ROOT), True, True, action, 0
    while True:
        if in_tree and has_choice:
            following = search_tree.child(tree, node, state.actor, choice)  # type: ignore[arg-type]
            in_tree = following != NO_NODE and tree[following].visits > 0
            node = node if following == NO_NODE else following  # type: ignore[assignment]
        contract.apply(state, rules, np.int64(choice))  # type: ignore[arg-type]
        steps += 1
        if driver.is_over(state.actor):
            driver.write_rewards(state, rules, rewards)
            break
        if driver.is_chance(state.actor):
            choice, has_choice = driver.draw_outcome(state, rules, luck), True
            continue
        if state.round_number >= last_round and estimate_result(state, rules, style, rewards):
            break
        count = contract.legal_actions(state, rules, legal)
        choice, has_choice = legal[0], count > 1
        if has_choice:
            # A script's tie-breaks are shared like the luck; a random player needs new ones at each step.
            moment = steps if style.script == RANDOM else state.round_number * MAX_SEATS + state.actor
            tie_break = stream_start(seed, number, CHANCE_STREAMS + 1 + moment)
            write_priors(state, rules, style, legal[:count], tie_break, priors)
            if in_tree:
                choice = search_tree.select(tree, node, state.actor, legal[:count], priors, EXPLORATION)  # type: ignore[arg-type]
            else:
                choice = legal[highest(priors[:count])]
    search_tree.back_up(tree, node, rewards)  # type: ignore[arg-type]
    return rewards[seat]
