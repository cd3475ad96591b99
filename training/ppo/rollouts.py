"""Rollouts: games against the league, played in one compiled loop that keeps each choice of the learner.

Chance, forced moves, scripts and networks need no Python. Searching opponents are asked in batches,
and so is a user's network.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from agents.play.arena import OVER, Arena, begin_game, play_on
from agents.policy.agent import PolicyAgent, judge_state, policy_action
from agents.policy.modules import ModulePolicy
from agents.policy.network import Network, draw, highest, member_of, stacked, to_probabilities
from agents.policy.reading import softmax
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS, NO_ACTION
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.streams import random_below, stream_start
from gamecore.view import Decisions
from training.ppo.league import LEARNER, League, draw_seating
from training.run.method import FIRST_TRAINING_GAME

MOST_GAMES_WITHOUT_A_CHOICE = 300
NOTHING_TO_LEARN = "under these rules a seat never has a choice, so there is nothing to learn"
SETUP_STREAM = CHANCE_STREAMS + MAX_SEATS  # after those of chance and the agents

STEP = record(
    seed=np.uint64,
    variant=np.int64,
    seat=np.int64,
    choices=np.int64,
    action=np.int64,
    log_prob=np.float32,
    value=np.float32,
    # If the game ended before the learner's next step:
    ending=np.int64,  # FINISHED or CAPPED, else 0
    rewards=(np.float32, MAX_SEATS),
    opponent=np.int64,  # one of its opponents, and its reward against that one
    own_reward=np.float32,
)
PROGRESS = record(next_game=np.int64, steps=np.int64, games_without_a_choice=np.int64, seat=np.int64)


class Rollout(NamedTuple):
    """[slot, step]. A slot's last step is not played: it only values where the rollout stopped.

    States are kept in place of observations, which are ten times their size and quick to make again.
    """

    states: Array
    steps: Array
    rules: Array

    def decisions(self, samples: Array) -> Decisions:
        """`samples` count through all the slots' steps."""
        steps = self.steps.reshape(-1)
        return Decisions(
            self.states.reshape(-1), self.rules, samples, steps["variant"][samples], steps["seed"][samples]
        )


class Players(NamedTuple):
    """The league as it stood when a rollout began."""

    networks: Network  # stacked; a member without one has no layers
    sampling: Array
    learning: Array
    shares: Array  # cumulative


class TrainingGames:
    """`size` games side by side. Each draws its variant, the learner's seat and the opponents.

    A slot's games depend on no other slot's, so any threads may play them, in any order.
    """

    def __init__(self, variants: Sequence[Game], league: League, size: int, seed: int, games_played: int = 0) -> None:
        self.league, self.size = league, size
        self._arena = Arena(variants, league.agents, size, seed)
        self._arena.agents = league.agents  # the league swaps its policies in place
        self._progress = np.zeros(size, PROGRESS)
        self._progress["next_game"] = games_played + np.arange(size)
        self._progress["games_without_a_choice"] = 1
        self.seconds_in_module = 0.0  # of a user's network as the learner, in this rollout

    @property
    def games_played(self) -> int:
        """No game so far has this number or a higher one."""
        return int(self._progress["next_game"].max())

    def begin_rollout(self, length: int) -> Rollout:
        """Give an empty rollout, for `play` to fill."""
        agents, shape = self.league.agents, (self.size, length + 1)
        policies = [agent if isinstance(agent, PolicyAgent) else None for agent in agents]
        self._players = Players(
            stacked([policy.network if policy else None for policy in policies]),
            np.array([bool(policy and policy.sample) for policy in policies]),
            np.array([agent is agents[LEARNER] for agent in agents]),
            self.league.shares().cumsum(),
        )
        self._progress["steps"], self.seconds_in_module = 0, 0.0
        return Rollout(np.zeros(shape, self._arena.states.dtype), np.zeros(shape, STEP), self._arena.rules)

    def play(self, rollout: Rollout, part: slice, is_stopped: Callable[[], bool] = bool) -> None:
        arena, slots = self._arena, np.arange(self.size)[part]
        actions = np.full(len(slots), NO_ACTION)
        arrays = arena.states, arena.slots, self._progress, arena.openings, arena.styles, arena.seed
        while len(slots) and not is_stopped():
            _play(*arrays, self._players, rollout, slots, actions)
            if self._progress["games_without_a_choice"][slots].max() > MOST_GAMES_WITHOUT_A_CHOICE:
                raise InputError(NOTHING_TO_LEARN)
            slots = slots[self._progress["steps"][slots] < rollout.steps.shape[1]]
            is_learning = self._players.learning[arena.slots["waits_for"][slots]]
            learners, (slots, actions) = slots[is_learning], arena.ask_agents(slots[~is_learning])
            if len(learners):
                slots, actions = np.append(slots, learners), np.append(actions, self._take_steps(rollout, learners))

    def _take_steps(self, rollout: Rollout, slots: Array) -> Array:
        """Do for a user's network what `take_step` does for ours."""
        policy, decisions, began = self.league.policy, self._arena.decisions(slots), time.thread_time()
        assert isinstance(policy, ModulePolicy)
        actions, logits, values = policy.decide(decisions)
        self.seconds_in_module += time.thread_time() - began
        at, states = (slots, self._progress["steps"][slots]), self._arena.states[slots]
        rollout.states[at] = states
        fields = {"seed": decisions.seeds, "variant": decisions.variants, "seat": states["actor"], "value": values}
        fields |= {"choices": np.isfinite(logits).sum(axis=1), "action": actions}
        fields["log_prob"] = np.log(softmax(logits)[np.arange(len(slots)), actions])
        for name, column in fields.items():
            rollout.steps[name][at] = column
        self._progress["steps"][slots] += 1
        self._progress["games_without_a_choice"][slots] = 0
        return actions


@kernel
def _play(
    states: Array, slots: Array, progress: Array, openings: Array, styles: Array, seed: np.uint64, players: Players,
    rollout: Rollout, chosen: Array, actions: Array,
) -> None:  # fmt: skip
    legal, stream = local_array(MAX_ACTIONS, np.int64), local_array(1, np.uint64)
    no_log = local_array(1, np.int16)[:0]
    for index in range(len(chosen)):
        at, action = chosen[index], actions[index]
        state, slot, done = states[at], slots[at], progress[at]
        while done.steps < rollout.steps.shape[1] and done.games_without_a_choice <= MOST_GAMES_WITHOUT_A_CHOICE:
            if slot.waits_for == OVER:
                draw_game_setup(slot, done, rollout.rules, players.shares, seed)
                number = FIRST_TRAINING_GAME + done.next_game
                begin_game(states[at:], rollout.rules, openings, slot, seed, number, number)
                done.next_game += len(states)
            rules = rollout.rules[slot.variant]
            agent = slot.waits_for = play_on(state, rules, slot, styles, no_log, action)
            action, stream[0] = NO_ACTION, slot.decision_seed
            if agent == OVER:
                if done.games_without_a_choice == 0:
                    record_result(state, rules, slot, done.seat, rollout.steps[at, done.steps - 1])
                done.games_without_a_choice += 1
                continue
            network = member_of(players.networks, agent)
            if network.shapes[0].trunk_layers == 0:
                break
            choices = legal[: contract.legal_actions(state, rules, legal)]
            if players.learning[agent]:
                rollout.states[at, done.steps] = state
                action = take_step(state, rules, slot, network, choices, stream, rollout.steps[at, done.steps])
                done.steps += 1
                done.games_without_a_choice = 0
            else:
                action = policy_action(state, rules, network, choices, players.sampling[agent], stream)


@compiled
def draw_game_setup(slot: Record, done: Record, rules: Array, shares: Array, seed: np.uint64) -> None:
    stream = local_array(1, np.uint64)
    stream[0] = stream_start(seed, FIRST_TRAINING_GAME + done.next_game, SETUP_STREAM)
    slot.variant = random_below(stream, 0, len(rules))
    done.seat = random_below(stream, 0, rules[slot.variant].players)
    draw_seating(shares, stream, slot.seating)
    slot.seating[done.seat] = LEARNER


@compiled
def take_step(
    state: Record, rules: Record, slot: Record, network: Network, legal: Array, stream: Array, step: Record
) -> int:
    chances = local_array(MAX_ACTIONS, np.float32)[: len(legal)]
    step.value = judge_state(state, rules, network, legal, chances)
    to_probabilities(chances, chances[highest(chances)])
    chosen = draw(chances, stream)
    step.seed, step.variant, step.seat, step.choices = stream[0], slot.variant, state.actor, len(legal)
    step.action, step.log_prob = legal[chosen], np.log(chances[chosen])
    return legal[chosen]


@compiled
def record_result(state: Record, rules: Record, slot: Record, own_seat: int, step: Record) -> None:
    rewards = local_array(MAX_SEATS, np.float64)
    driver.write_rewards(state, rules, rewards)
    for seat in range(MAX_SEATS):
        step.rewards[seat] = rewards[seat]
    step.ending, step.own_reward = state.actor, rewards[own_seat]
    step.opponent = slot.seating[driver.seat_after(own_seat, 1, rules.players)]
