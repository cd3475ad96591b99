"""Many games among compiled agents at once. Matches, tournaments and training all play here."""

from collections.abc import Callable, Sequence

import numpy as np

from agents.scripted import NOT_SCRIPTED, ScriptedAgent, choose_by_style, styles_of
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.compiling.processor import claim
from gamecore.compiling.threads import END, work_together
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS, NO_ACTION
from gamecore.game import Game, copy_states, join_records
from gamecore.streams import random_bits
from gamecore.view import CompiledAgent, Decisions

OVER = -1  # in place of the agent that a slot waits for
LOG_FULL = -2
FIRST_LOG_LENGTH = 1024
PARTS_PER_THREAD = 2
GAMES_TRIED = 300  # to find out whether some rules offer a choice
STEPS_IN_AN_ITEM = 4  # a slot's work here is worth at least so many steps of a batch

SLOT = record(
    variant=np.int64,
    decisions=np.int64,
    waits_for=np.int64,
    decision_seed=np.uint64,
    luck=(np.uint64, CHANCE_STREAMS),
    agent_streams=(np.uint64, MAX_SEATS),
    seating=(np.int64, MAX_SEATS),  # the agent in each seat
)


class Arena:
    """`size` slots, each holding one game of any of `variants`, which share a game and a board.

    Chance, forced moves and scripted agents are played inside one compiled loop. Other agents are
    asked a batch at a time. An agent that is None is the caller: `play` returns when it must decide.
    """

    def __init__(
        self,
        variants: Sequence[Game],
        agents: Sequence[CompiledAgent | None],
        size: int,
        seed: int,
        keep_actions: bool = False,
        threads: int = 1,
    ) -> None:
        self.game = game = variants[0]
        self.threads = threads
        self.seed = np.uint64(seed)
        self.rules = join_records([variant.rules for variant in variants])
        self.states = np.zeros(size, game.state_dtype)
        self.slots = np.zeros(size, SLOT)
        self.slots["waits_for"] = OVER
        self.openings = join_records([variant.opening_state for variant in variants])
        self._log = np.zeros((size, FIRST_LOG_LENGTH if keep_actions else 0), np.int16)
        self.set_agents(agents)

    def set_agents(self, agents: Sequence[CompiledAgent | None]) -> None:
        """Say who the numbers in the seatings stand for, in games under way too."""
        self.agents = list(agents)
        self._asks_agents = not all(isinstance(agent, ScriptedAgent | None) for agent in agents)
        not_scripted = copy_states(styles_of(self.game)["random"])
        not_scripted["script"] = NOT_SCRIPTED
        self.styles = join_records([a.style if isinstance(a, ScriptedAgent) else not_scripted for a in agents])

    def begin(
        self, slots: Array, deals: Array, game_numbers: Array, seatings: Array, variants: Array | int = 0
    ) -> None:
        """Start games. Their luck comes from `deals`, their agents' streams from `game_numbers`."""
        self.slots["variant"][slots] = variants
        self.slots["seating"][slots, : seatings.shape[1]] = seatings
        _begin(self.states, self.rules, self.openings, self.slots, self.seed, slots, deals, game_numbers)

    def play(self, slots: Array, actions: Array | None = None) -> None:
        """Play the caller's legal `actions` in these slots, and on until each is over or waits for the caller."""
        self._advance(slots, np.full(len(slots), NO_ACTION) if actions is None else actions)
        self.play_agents(slots)

    def play_agents(self, slots: Array) -> None:
        """Go on in slots that the compiled loop has left, until each is over or waits for the caller."""
        while (self._asks_agents or self._log.size) and len(slots):
            slots, actions = self.ask_agents(slots)
            self._advance(slots, actions)

    def _advance(self, slots: Array, actions: Array) -> None:
        kept = self.states, self.rules, self.slots, self.styles, self._log
        self.in_parts(lambda part: _advance(*kept, slots[part], actions[part]), len(slots))

    def choose(self, agent: CompiledAgent, slots: Array) -> Array:
        """Give an agent's action in each of the slots, whoever sits there."""
        if self.threads == 1 or agent.holds_interpreter:
            return agent.choose(self.decisions(slots))
        actions = np.empty(len(slots), np.int64)

        def choose_part(part: slice) -> None:
            actions[part] = agent.choose(self.decisions(slots[part]))

        self.in_parts(choose_part, len(slots))
        return actions

    def in_parts(self, work: Callable[[slice], None], size: int) -> None:
        """Share `size` items among the threads, in a few parts for each, so that they finish at about the same time."""
        length = -(-size // (PARTS_PER_THREAD * self.threads))

        def take_parts(share: Array) -> None:
            while (first := claim(share, length)) < share[END]:
                work(slice(first, min(first + length, share[END])))

        if self.threads == 1:
            work(slice(None))
        else:
            work_together(take_parts, size, self.threads, STEPS_IN_AN_ITEM)

    def decisions(self, slots: Array) -> Decisions:
        return Decisions(
            self.states, self.rules, slots, self.slots["variant"][slots], self.slots["decision_seed"][slots]
        )

    def rewards(self, slots: Array) -> Array:
        rewards = np.empty((len(slots), MAX_SEATS))
        _write_rewards(self.states, self.rules, self.slots, slots, rewards)
        return rewards

    def actions(self, slot: int) -> Array:
        """Give every action of a slot's game, forced ones too. It needs `keep_actions`."""
        return self._log[slot, : self.slots["decisions"][slot]].copy()

    def ask_agents(self, slots: Array) -> tuple[Array, Array]:
        """Give those of the slots that can go on, and their agents' actions."""
        waits_for = self.slots["waits_for"][slots]
        actions = np.full(len(slots), NO_ACTION)
        goes_on = waits_for == LOG_FULL
        if goes_on.any():
            self._log = np.concatenate([self._log, np.zeros_like(self._log)], axis=1)
        for number in set(waits_for.tolist()) - {OVER, LOG_FULL}:
            agent = self.agents[number]
            if agent is not None:
                asked = waits_for == number
                actions[asked] = self.choose(agent, slots[asked])
                goes_on |= asked
        return slots[goes_on], actions[goes_on]


def is_choiceless(variants: Sequence[Game]) -> bool:
    """Under rules that are all luck there is nothing to learn.

    An arena plays forced moves itself, so a game that it finishes unasked had no choice in it.
    """
    slots = np.arange(GAMES_TRIED)
    arena = Arena(variants, [None], len(slots), seed=0)
    arena.begin(slots, slots, slots, np.zeros((len(slots), MAX_SEATS), np.int64), slots % len(variants))
    arena.play(slots)
    return bool((arena.slots["waits_for"] == OVER).all())


@kernel
def _begin(
    states: Array,
    rules: Array,
    openings: Array,
    slots: Array,
    seed: np.uint64,
    chosen: Array,
    deals: Array,
    game_numbers: Array,
) -> None:
    for index in range(len(chosen)):
        at = chosen[index]
        begin_game(states[at:], rules, openings, slots[at], seed, deals[index], game_numbers[index])


@compiled
def begin_game(
    states: Array, rules: Array, openings: Array, slot: Record, seed: np.uint64, deal: int, game_number: int
) -> None:
    """Begin the slot's variant in the first of `states`."""
    slot.decisions = 0
    driver.seed_luck(slot.luck, seed, deal)
    for seat in range(MAX_SEATS):
        slot.agent_streams[seat] = driver.agent_stream_start(seed, game_number, seat)
    states[0] = openings[slot.variant]
    driver.resolve_chance(states[0], rules[slot.variant], slot.luck)


@kernel
def _advance(
    states: Array, rules: Array, slots: Array, styles: Array, log: Array, chosen: Array, actions: Array
) -> None:
    for index in range(len(chosen)):
        slot = slots[chosen[index]]
        slot.waits_for = play_on(
            states[chosen[index]], rules[slot.variant], slot, styles, log[chosen[index]], actions[index]
        )


@compiled
def play_on(state: Record, rules: Record, slot: Record, styles: Array, log: Array, action: int) -> int:
    """Play until the game needs something from Python, and say what."""
    legal = local_array(MAX_ACTIONS, np.int64)
    while True:
        if action != NO_ACTION:
            if len(log):
                log[slot.decisions] = action
            slot.decisions += 1
            driver.play_action(state, rules, slot.luck, action)
        if driver.is_over(state.actor):
            return OVER
        if 0 < len(log) == slot.decisions:
            return LOG_FULL
        count = contract.legal_actions(state, rules, legal)
        agent = slot.seating[state.actor]
        if count > 1:
            slot.decision_seed = random_bits(slot.agent_streams, state.actor)
            if styles[agent].script == NOT_SCRIPTED:
                return agent
        action = choose_by_style(state, rules, styles[agent], legal[:count], slot.decision_seed)


@kernel
def _write_rewards(states: Array, rules: Array, slots: Array, chosen: Array, rewards: Array) -> None:
    for index in range(len(chosen)):
        driver.write_rewards(states[chosen[index]], rules[slots[chosen[index]].variant], rewards[index])
