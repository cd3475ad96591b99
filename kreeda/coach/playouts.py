"""Playing positions on to the end with a game's best script."""

import numpy as np

from agents.scripted import RANDOM, ScriptedAgent, choose_by_style, strongest_script
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS
from gamecore.game import Game
from gamecore.streams import stream_start
from gamecore.view import Decisions

LONGEST_PLAYOUT = 5000  # steps, after which nobody has won


class Playouts:
    def __init__(self, game: Game) -> None:
        self.game, self.script_name = game, strongest_script(game)
        self._script = ScriptedAgent(game, self.script_name)

    def action_in(self, state: Array) -> int:
        return int(self._script.choose(Decisions.single(self.game, state, 0))[0])

    def win_rates(self, states: Array, count: int, first: int = 0) -> Array:
        """[state, seat]. Playouts of one number share their luck, so differences between states are paired."""
        wins = np.zeros((len(states), self.game.players))
        _play_out_all(states, self.game.rules, self._script.style, np.empty(1, states.dtype), first, count, wins)
        return wins / count


@compiled
def play_out(state: Record, rules: Record, style: Record, number: int, wins: Array) -> None:
    legal, luck = local_array(MAX_ACTIONS, np.int64), local_array(CHANCE_STREAMS, np.uint64)
    rewards, seed = local_array(MAX_SEATS, np.float64)[: rules.players], np.uint64(0)
    driver.seed_luck(luck, seed, number)
    for step in range(LONGEST_PLAYOUT):
        driver.resolve_chance(state, rules, luck)
        if driver.is_over(state.actor):
            break
        count = contract.legal_actions(state, rules, legal)
        moment = step if style.script == RANDOM else state.round_number * MAX_SEATS + state.actor
        tie_break = stream_start(seed, number, CHANCE_STREAMS + 1 + moment)
        contract.apply(state, rules, np.int64(choose_by_style(state, rules, style, legal[:count], tie_break)))  # type: ignore[arg-type]
    driver.write_rewards(state, rules, rewards)
    best = 0.0
    for seat in range(rules.players):
        best = max(best, rewards[seat])
    for seat in range(rules.players):
        wins[seat] += best > 0 and rewards[seat] == best


@kernel
def _play_out_all(
    states: Array, rules: Array, style: Array, scratch: Array, first: int, count: int, wins: Array
) -> None:
    for index in range(len(states)):
        for number in range(first, first + count):
            scratch[0] = states[index]
            play_out(scratch[0], rules[0], style[0], number, wins[index])
