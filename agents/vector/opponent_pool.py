"""The opponents of a vector env: who may be drawn for each seat, and how often."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from agents.entrants import entrant
from gamecore.contract import MAX_SEATS
from gamecore.errors import InputError, shorten
from gamecore.game import Game
from gamecore.view import CompiledAgent

LEARNER = 0  # its number among the arena's agents
NO_OPPONENT = -1
MAX_MEMBERS = 1000
LOADED_ANEW = str, os.PathLike, type


class Opponent(NamedTuple):
    given: Any  # the name, class or object that the user gave
    label: str
    agents: list[CompiledAgent]  # one for each variant


def member_for(given: object, variants: Sequence[Game]) -> Opponent:
    entrants = [entrant(given, game) for game in variants]
    agents = [one.compiled for one in entrants if one.compiled is not None]
    if not agents:
        label = entrants[0].label
        raise InputError(f"{label} decides one game at a time: give it a method act_batch, or meet it in gym_env")
    return Opponent(given, entrants[0].label, agents)


class OpponentPool:
    """Numbers its members for an arena. One that leaves the pool keeps its number until its last game ends."""

    def __init__(self, variants: Sequence[Game]) -> None:
        self._variants = variants
        self._members: list[Opponent | None] = []
        self.names: list[str] = []  # the label of every member so far
        self.name_numbers = np.empty(0, np.int64)  # the place in `names` of each of the arena's agents
        self.thresholds = np.empty((MAX_SEATS, 0))  # [places after the learner, member]: cumulative chances

    def agents(self) -> list[CompiledAgent | None]:
        """List the learner, and then each member once for each variant."""
        nobody = [None] * len(self._variants)
        return [None, *(agent for member in self._members for agent in (member.agents if member else nobody))]

    def change(self, opponents: object, agents_seated: Collection[int]) -> None:
        """Draw from these opponents from now on. After a mistake in them, the pool is as it was.

        A name or a class is loaded anew, since its weights may have been saved again.
        """
        weighted = self._weighted(opponents)
        seated = {(number - 1) // len(self._variants) for number in agents_seated if number != LEARNER}
        members = [member if number in seated else None for number, member in enumerate(self._members)]
        reusable = [number for number, one in enumerate(members) if one and not isinstance(one.given, LOADED_ANEW)]
        numbers = [self._number_in(members, reusable, given) for given, _ in weighted]
        weights = np.zeros((MAX_SEATS, len(members)))
        for number, (_, by_place) in zip(numbers, weighted, strict=True):
            weights[:, number] += by_place
        totals = weights.cumsum(axis=1)
        self._members, self.thresholds = members, totals / np.where(totals[:, -1:] > 0, totals[:, -1:], 1)
        self.names += dict.fromkeys(one.label for one in members if one and one.label not in self.names)
        places = [self.names.index(member.label) if member else NO_OPPONENT for member in members]
        self.name_numbers = np.append(NO_OPPONENT, np.repeat(places, len(self._variants)))

    def _number_in(self, members: list[Opponent | None], reusable: list[int], given: object) -> int:
        for number in reusable:
            if (member := members[number]) and _same(member.given, given):
                return number
        if None not in members:
            members.append(None)
        number = members.index(None)
        members[number] = member_for(given, self._variants)
        reusable.append(number)
        return number

    def _weighted(self, opponents: object) -> list[tuple[Any, Any]]:
        """Give each opponent with its weight: one number for all seats, or a row by places after the learner."""
        if isinstance(opponents, list | tuple):
            for game in self._variants:
                if len(opponents) != game.players - 1:
                    raise InputError(
                        f"opponents: {game.players} players need {game.players - 1}, not {len(opponents)};"
                        ' for a pool to draw from, give weights, as in {"greedy": 1, "heuristic": 3}'
                    )
            return [(given, np.arange(MAX_SEATS) == places) for places, given in enumerate(opponents, 1)]
        if not isinstance(opponents, Mapping):
            return [(opponents, 1.0)]
        if len(opponents) > MAX_MEMBERS:
            raise InputError(f"opponents: {len(opponents):,} are more than the limit of {MAX_MEMBERS:,}")
        weighted = [(given, non_negative(f"the weight of {shorten(given)}", one)) for given, one in opponents.items()]
        heaviest = max((weight for _, weight in weighted), default=0)
        if not heaviest:
            raise InputError("opponents: a pool needs at least one agent with a weight above 0")
        return [(given, weight / heaviest) for given, weight in weighted]


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str) and one == other)


def non_negative(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} should be a number from 0 up, not {shorten(value)}")
    return float(value)
