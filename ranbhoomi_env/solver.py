"""Exact win chances and game length for Ranbhoomi without cards.

Nobody has a choice then, and no token touches another. So each seat is a small Markov chain of its
own, and the table is a second chain over who has left the race. Both are found by trying every
step on the game's own rules.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from agents.play.games import shared_wins
from gamecore import InputError
from gamecore.compiler import Array
from gamecore.contract import DICE, FINISHED
from gamecore.game import Game, actor_of, copy_states
from gamecore.registry import make_game
from gamecore.storage.files import StrPath
from kreeda.solver import Solution
from ranbhoomi_env.data import SIDE_NAMES
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.rules import ending
from ranbhoomi_env.state import ROLL, START

NEGLIGIBLE = 1e-15  # the chance of a longer game at which the sums stop
THRONE, DEATH = 0, 1  # the two ways to leave the race
WAYS_OUT = (ending.reach_throne, ending.die)

Footing = tuple[int, bool]  # a token's block, and whether it must skip


def solve(game: str | Game, rules: StrPath | None, options: dict[str, Any]) -> Solution:
    """Work out a game of Ranbhoomi in which no cards are dealt. The rules are "easy" unless others are given."""
    solved = _solvable(game, rules, options)
    sides = solved.options.seat_sides
    table = TableChain(solved)
    turns = {side: SeatChain(solved, sides.index(side)).chances_of_leaving() for side in SIDE_NAMES}
    round_chances: list[float] = []
    while len(round_chances) < solved.options.max_rounds and table.still_playing() > NEGLIGIBLE:
        leaving = {side: next(chances) for side, chances in turns.items()}
        round_chances.append(sum(table.play_turn(seat, leaving[side]) for seat, side in enumerate(sides)))
    capped = table.still_playing() if len(round_chances) == solved.options.max_rounds else 0.0
    round_chances[-1] += capped
    wins = table.win_shares().tolist()
    return Solution(
        game=solved.name,
        rules=solved.rule_set,
        sides=list(sides),
        seat_win_rates=wins,
        side_win_rates={side: sum(w for w, its in zip(wins, sides, strict=True) if its == side) for side in SIDE_NAMES},
        seat_death_rates=table.deaths.tolist(),
        ends_by_death=table.ended_by_death,
        capped=capped,
        mean_rounds=sum(number * chance for number, chance in enumerate(round_chances, 1)),
        round_chances=round_chances,
        options=solved.resolved_options(),
    )


def _solvable(game: str | Game, rules: StrPath | None, options: dict[str, Any]) -> Ranbhoomi:
    made = make_game(game, "easy" if rules is None and isinstance(game, str) else rules, **options)
    assert isinstance(made, Ranbhoomi)
    if made.options.cards_dealt:
        raise InputError(
            f"only the easy rules, with no cards, can be solved, but these deal {made.options.cards_dealt} each;"
            " `kreeda study` estimates them"
        )
    if made.house_rules:
        raise InputError("a game with a house rule cannot be solved; `kreeda study` estimates it")
    return made


class SeatChain:
    """One token's turns. Its nodes are the two ways out, then each footing that it can get to."""

    def __init__(self, game: Ranbhoomi, seat: int) -> None:
        self.game, self.seat = game, seat
        self.nodes: list[int | Footing] = [THRONE, DEATH, (START, False)]
        steps = []
        for number, node in enumerate(self.nodes):  # it grows on the way
            for after, chance in self._play_turn(node) if isinstance(node, tuple) else ():
                if after not in self.nodes:
                    self.nodes.append(after)
                steps.append((number, self.nodes.index(after), chance))
        self.sources, self.ends, self.chances = map(np.array, zip(*steps, strict=True))

    def _play_turn(self, footing: Footing) -> Iterator[tuple[int | Footing, float]]:
        seats: list[dict[str, Any]] = [{} for _ in range(self.game.players)]
        seats[self.seat] = {"block": footing[0], "skip": footing[1]}
        state = self.game.load_position({"turn": self.seat, "seats": seats})
        if self._node_of(state) != footing:  # the turn was lost
            yield self._node_of(state), 1.0
            return
        self.game.apply(state, ROLL)
        yield from self._throw(state, 1.0)

    def _throw(self, state: Array, chance: float) -> Iterator[tuple[int | Footing, float]]:
        weights = self.game.chance_weights(state)
        for face, weight in weights.items():
            after, share = copy_states(state), chance * weight / sum(weights.values())
            if self.game.apply(after, face) == DICE:  # the throw has another die
                yield from self._throw(after, share)
            else:
                yield self._node_of(after), share

    def _node_of(self, state: Array) -> int | Footing:
        block, alive, skip = (int(state[key][0, self.seat]) for key in ("block", "alive", "skip"))
        if not alive:
            return DEATH
        return THRONE if block == self.game.options.board.throne else (block, bool(skip))

    def chances_of_leaving(self) -> Iterator[Array]:
        """Yield, round after round, the chance of each way out for a token that is still in the race."""
        where: Array = np.zeros(len(self.nodes))
        where[self.nodes.index((START, False))] = 1
        while True:
            where = np.bincount(self.ends, where[self.sources] * self.chances, len(where))
            where = where / (where.sum() or 1)
            yield where[: len(WAYS_OUT)].copy()
            where[: len(WAYS_OUT)] = 0


class TableChain:
    """Who has left the race. States with the same racers and the same first place end alike, so they are one node."""

    def __init__(self, game: Ranbhoomi) -> None:
        self.game = game
        self.states = [game.new_state()]
        numbers = {self._key(self.states[0]): 0}
        leads_to = []
        for number, state in enumerate(self.states):  # it grows on the way
            leads_to.append(np.full((game.players, len(WAYS_OUT)), number))
            for seat in np.flatnonzero(self._racing(state)).tolist():
                for way, leave in enumerate(WAYS_OUT):
                    after = copy_states(state)
                    leave(after[0], game.rules[0], seat)
                    if self._key(after) not in numbers:
                        numbers[self._key(after)] = len(self.states)
                        self.states.append(after)
                    leads_to[number][seat, way] = numbers[self._key(after)]
        self.leads_to = np.stack(leads_to, axis=-1)  # [seat, way out, node]
        self.racing = np.stack([self._racing(state) for state in self.states], axis=-1)  # [seat, node]
        self.over = np.array([actor_of(state) == FINISHED for state in self.states])
        self.chances = np.eye(1, len(self.states))[0]
        self.deaths = np.zeros(game.players)
        self.ended_by_death = 0.0

    def _racing(self, state: Array) -> Array:
        return (state["place"][0, : self.game.players] == 0) & (actor_of(state) != FINISHED)

    def _key(self, state: Array) -> tuple[int, ...]:
        return tuple(np.minimum(state["place"][0], 2).tolist())

    def still_playing(self) -> float:
        return min(float(self.chances[~self.over].sum()), 1.0)

    def play_turn(self, seat: int, leaving: Array) -> float:
        """Let a seat leave by each way with the given chance; return the chance that this ends the game."""
        racing = self.chances * self.racing[seat]
        arrivals = [
            np.bincount(self.leads_to[seat, way], racing * leaving[way], len(racing)) for way in (THRONE, DEATH)
        ]
        self.chances += sum(arrivals) - racing * min(leaving.sum(), 1)
        self.deaths[seat] += arrivals[DEATH].sum()
        endings = [float(arrived[self.over].sum()) for arrived in arrivals]
        self.ended_by_death += endings[DEATH]
        return sum(endings)

    def win_shares(self) -> Array:
        finals = [state for state, over in zip(self.states, self.over, strict=True) if over]
        rewards = np.array([self.game.rewards(state) for state in finals])
        wins = shared_wins(rewards, capped=np.zeros(len(finals), bool), forfeited=np.zeros(rewards.shape, bool))
        return self.chances[self.over] @ wins
