"""The games that a study plays. Each has a deal of its own, so games are independent of each other.

With the same agent in every seat, the rotations of a deal would repeat its luck and add little.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agents.arena import OVER, Arena
from agents.games import Outcomes, play_games, play_with_bots
from agents.names import Entrant
from agents.schedule import SEATING_STREAMS, Schedule, random_seatings
from gamecore.compiler import Array
from gamecore.contract import MAX_SEATS
from gamecore.game import Game, copy_states
from gamecore.streams import stream_start
from gamecore.table import Table
from kreeda.lab import measures
from kreeda.lab.lineups import MAIN, Lineup
from kreeda.lab.listeners import listener_for
from kreeda.lab.measures import Series
from kreeda.runner import Arrays

TABLE, CARDS, SKILL = "table", "cards", "skill"
DEALS_PER_LEVEL = 10**9  # the second level has other luck, so that it is a check
GIFT_STREAMS = SEATING_STREAMS + MAX_SEATS

Gift = Callable[[Array, Array], None]  # changes these states, which are these games of the schedule


@dataclass(frozen=True)
class Condition:
    """One variant with its agents and its seed."""

    game: Game
    lineup: Lineup
    seed: int

    def play(self, experiment: str, level: int, first: int, end: int) -> Arrays:
        deals = level * DEALS_PER_LEVEL + np.arange(first, end)
        if experiment == SKILL:
            return self._play_ladder(deals)
        entrants = self.lineup.levels[level]
        places = np.arange(self.game.players) % len(entrants)
        schedule = Schedule(deals, deals, places[random_seatings(self.seed, deals, self.game.players)])
        return (self._play_table if experiment == TABLE else self._play_with_gifts)(entrants, schedule)

    def series(self, experiment: str, level: int, games: Arrays) -> Iterator[Series]:
        listener = listener_for(self.game)
        if experiment == TABLE:
            yield from listener.series(games)
            yield from self._agent_series(level, games)
        elif experiment == SKILL:
            steps = [f"{upper.label} over {lower.label}" for lower, upper in itertools.pairwise(self.lineup.ladder)]
            yield Series(measures.SKILL, games["edges"], games["controls"], steps)
        elif listener.cards():
            without, given = games["edges"][:, :1], games["edges"][:, 1:]
            yield Series(measures.CARD_VALUES, given, without, listener.cards())
            yield Series(measures.CARD_EDGES, given - given.mean(axis=1, keepdims=True), 1, listener.cards())

    def _agent_series(self, level: int, games: Arrays) -> Iterator[Series]:
        labels = np.array([one.label for one in self.lineup.levels[level]])
        names = list(dict.fromkeys(labels.tolist()))
        if level == MAIN and len(names) > 1:
            seated = labels[games["seatings"]][:, :, None] == np.array(names)  # [game, seat, agent]
            seats_played = seated.sum(axis=1) * ~games["capped"][:, None]
            yield Series(measures.AGENTS, (games["wins"][:, :, None] * seated).sum(axis=1), seats_played, names)

    def _play_table(self, entrants: Sequence[Entrant], schedule: Schedule) -> Arrays:
        outcomes = play_games(self.game, entrants, schedule, self.seed, keep_actions=True)
        return listener_for(self.game).listen(self.seed, schedule.deals, outcomes.actions, outcomes.rounds) | {
            "seatings": schedule.seatings.astype(np.int8),
            "wins": outcomes.wins,
            "rounds": outcomes.rounds.copy(),
            "capped": outcomes.capped,
            "decisions": outcomes.decisions,
        }

    def _play_ladder(self, deals: Array) -> Arrays:
        """Play each deal among copies of one agent, and again with the next stronger in a random seat."""
        seatings = (random_seatings(self.seed, deals, self.game.players) == 0).astype(np.int64)

        def edges(schedule: Schedule) -> Array:
            played = (
                play_games(self.game, pair, schedule, self.seed) for pair in itertools.pairwise(self.lineup.ladder)
            )
            return np.column_stack([_edges(outcomes, seatings.argmax(axis=1)) for outcomes in played])

        return {
            "edges": edges(Schedule(deals, deals, seatings)),
            "controls": edges(Schedule(deals, deals, 0 * seatings)),
        }

    def _play_with_gifts(self, entrants: Sequence[Entrant], schedule: Schedule) -> Arrays:
        """Play each deal as it is, then once for each card, with that card handed to one seat after setup."""
        listener = listener_for(self.game)
        if not listener.cards():
            return {}
        bits = [stream_start(np.uint64(self.seed), schedule.deals, GIFT_STREAMS + draw) for draw in range(3)]  # type: ignore[arg-type]
        tickets = (np.column_stack(bits) >> np.uint64(11)) * 2.0**-53
        seats = (tickets[:, 0] * self.game.players).astype(np.int64)

        def gift_of(card: int) -> Gift:
            return lambda states, games: listener.give(states, seats[games], card, tickets[games, 1:])

        gifts: list[Gift] = [lambda states, games: None, *map(gift_of, range(len(listener.cards())))]
        play = self._gifts_in_arena if all(one.compiled for one in entrants) else self._gifts_at_tables
        return {"edges": np.column_stack([_edges(outcomes, seats) for outcomes in play(entrants, schedule, gifts)])}

    def _gifts_in_arena(self, entrants: Sequence[Entrant], schedule: Schedule, gifts: list[Gift]) -> Iterator[Outcomes]:
        slots, agents = np.arange(len(schedule)), [one.compiled for one in entrants if one.compiled]
        arena = Arena([self.game], [*agents, None], len(slots), self.seed)
        arena.begin(slots, schedule.deals, schedule.game_numbers, np.full_like(schedule.seatings, len(agents)))
        # Setup is played once, with every decision passing through here, so that it stops when round 1 begins.
        arena.play(slots[arena.states["round_number"] == 0])
        while len(waiting := slots[(arena.states["round_number"] == 0) & (arena.slots["waits_for"] != OVER)]):
            deciders = schedule.seatings[waiting, arena.states["actor"][waiting]]
            for number in np.unique(deciders):
                asked = waiting[deciders == number]
                arena.play(asked, agents[number].choose(arena.decisions(asked)))
        arena.slots["seating"][:, : self.game.players] = schedule.seatings
        states_after_setup, slots_after_setup = arena.states, arena.slots
        for gift in gifts:
            arena.states, arena.slots = copy_states(states_after_setup), copy_states(slots_after_setup)
            gift(arena.states, slots)
            arena.play(slots)
            yield Outcomes(arena.rewards(slots)[:, : self.game.players], arena.states, arena.slots["decisions"], [])

    def _gifts_at_tables(
        self, entrants: Sequence[Entrant], schedule: Schedule, gifts: list[Gift]
    ) -> Iterator[Outcomes]:
        for gift in gifts:
            tables = [_GiftTable(self, schedule, index, gift) for index in range(len(schedule))]
            for table, seating in zip(tables, schedule.seatings, strict=True):
                play_with_bots(table, [entrants[number] for number in seating])
            rewards = np.array([self.game.rewards(table.state) for table in tables])
            yield Outcomes(rewards, np.concatenate([table.state for table in tables]), np.zeros(len(tables)), [])


class _GiftTable(Table):
    def __init__(self, condition: Condition, schedule: Schedule, index: int, gift: Gift) -> None:
        super().__init__(condition.game, condition.seed, int(schedule.deals[index]))
        self._gifts, self._index = [gift], index

    def resolve_chance(self) -> None:
        super().resolve_chance()
        if self._gifts and self.state["round_number"][0] > 0:
            self._gifts.pop()(self.state, np.array([self._index]))


def _edges(outcomes: Outcomes, seats: Array) -> Array:
    """Give how much more one seat won than the average seat."""
    wins = outcomes.wins
    return wins[np.arange(len(wins)), seats] - wins.mean(axis=1)


@dataclass(frozen=True)
class Experiments:
    """The runner's job: it carries every variant's rules and agents to the workers."""

    conditions: Sequence[Condition]

    def __call__(self, variant: int, experiment: str, level: int, first: int, end: int) -> Arrays:
        return self.conditions[variant].play(experiment, level, first, end)
