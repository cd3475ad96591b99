"""The games that a study plays. Each has a deal of its own, so games are independent of each other.

With the same agent in every seat, the rotations of a deal would repeat its luck and add little.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agents.entrants import Entrant
from agents.play.games import Outcomes, play_games
from agents.play.schedule import Schedule, random_seatings
from agents.stats.luck import SETUP_DRAWS, LuckRemover, judge_games
from gamecore.compiler import Array
from gamecore.game import Game
from gamecore.storage.checksums import Arrays
from kreeda.lab.analysis import measures, tension
from kreeda.lab.analysis.measures import Series
from kreeda.lab.analysis.patterns import SEARCHED_GAMES
from kreeda.lab.design.gifts import play_with_gifts
from kreeda.lab.design.lineups import MAIN, Lineup
from kreeda.lab.design.planners import as_entrant
from kreeda.lab.listeners import Mechanic, listener_for

# Plain games; a card handed to one seat; one step of skill; one seat without a mechanic; a fitted planner's gain.
TABLE, CARDS, SKILL, MECHANICS, GAINS = "table", "cards", "skill", "mechanics", "gains"
DEALS_PER_LEVEL = 10**9  # each level has other luck, so that it is a check
FIRST_RESTRICTED_DEAL = DEALS_PER_LEVEL // 2

LuckRemovers = defaultdict[str, LuckRemover]  # of one experiment, by what each is used on


@dataclass(frozen=True)
class Condition:
    """One variant with its agents and its seed."""

    game: Game
    lineup: Lineup
    seed: int
    only_mechanics: tuple[str, ...] | None = None

    def mechanics(self) -> list[Mechanic]:
        wanted = self.only_mechanics
        return [one for one in listener_for(self.game).mechanics() if wanted is None or one.name in wanted]

    def play(self, experiment: str, level: int, first: int, end: int) -> Arrays:
        deals = level * DEALS_PER_LEVEL + np.arange(first, end)
        if experiment == SKILL:
            return self._play_ladder(deals)
        if experiment == GAINS:
            *earlier, latest = self.lineup.ladder
            return self._play_challengers([(one, latest) for one in earlier], deals)
        if experiment == MECHANICS:
            return self._play_restricted(FIRST_RESTRICTED_DEAL + deals)
        entrants = self.lineup.levels[level]
        places = np.arange(self.game.players) % len(entrants)
        schedule = Schedule(deals, deals, places[random_seatings(self.seed, deals, self.game.players)])
        if experiment == TABLE:
            return self._play_table(entrants, schedule, level)
        if not listener_for(self.game).cards():
            return {}
        seats, played = play_with_gifts(self.game, entrants, schedule, self.seed)
        return {"edges": np.column_stack([_edges(outcomes.wins, seats) for outcomes in played])}

    def series(self, experiment: str, level: int, games: Arrays, removers: LuckRemovers) -> Iterator[Series]:
        """Turn a batch into measures. Batches come in order, since luck is scaled by what earlier ones showed."""
        if experiment == TABLE:
            yield from self._table_series(level, games, removers["wins"])
            return
        if not games:
            return
        edges = games["edges"]
        finished = edges != 0  # nobody has an edge in a capped game
        if "luck" in games:
            edges = removers["edges"].without_luck(edges, games["luck"])
        if experiment == SKILL:
            steps = [f"{upper.label} over {lower.label}" for lower, upper in itertools.pairwise(self.lineup.ladder)]
            yield Series(measures.SKILL, edges, games["controls"], steps, counted=finished)
        elif experiment == GAINS:
            yield Series(measures.FIT_GAIN, edges, 1, [one.label for one in self.lineup.ladder[:-1]], counted=finished)
        elif experiment == MECHANICS:
            # With nothing barred a seat's edge is pure luck, and a mechanic that is never used shares all of it.
            names, control = [one.name for one in self.mechanics()], edges[:, :1, None]
            losses = [-removers[name].without_luck(edges[:, [n]], control) for n, name in enumerate(names, 1)]
            yield Series(measures.MECHANICS, np.hstack(losses), 1, names, counted=finished[:, 1:])
        else:
            cards, without, given = listener_for(self.game).cards(), edges[:, :1], edges[:, 1:]
            yield Series(measures.CARD_VALUES, given, without, cards, counted=finished[:, 1:])
            above_average = given - given.mean(axis=1, keepdims=True)
            yield Series(measures.CARD_EDGES, above_average, 1, cards, counted=finished[:, 1:])

    def _table_series(self, level: int, games: Arrays, remover: LuckRemover) -> Iterator[Series]:
        listener = listener_for(self.game)
        if "luck" in games:
            luck = remover.to_subtract(games["wins"], games["luck"])
            without_luck = games["wins"] - luck.sum(axis=1)
            games = games | {"wins_without_luck": without_luck, "wins_given_setup": without_luck + luck[:, SETUP_DRAWS]}
        yield from listener.series(games)
        if "rounds_judged" in games:
            yield from tension.tension_series(games)
            yield tension.luck_series(games["wins"], luck, listener.draws)
        labels = np.array([one.label for one in self.lineup.levels[level]])
        names = list(dict.fromkeys(labels.tolist()))
        if level == MAIN and len(names) > 1:
            seated = labels[games["seatings"]][:, :, None] == np.array(names)  # [game, seat, agent]
            seats_played = seated.sum(axis=1) * ~games["capped"][:, None]
            yield Series(measures.AGENTS, (listener.wins(games)[:, :, None] * seated).sum(axis=1), seats_played, names)

    def _play_table(self, entrants: Sequence[Entrant], schedule: Schedule, level: int) -> Arrays:
        outcomes = play_games(self.game, entrants, schedule, self.seed, keep_actions=True)
        deals, actions, judge = schedule.deals, outcomes.actions, self.lineup.judge
        games = listener_for(self.game).listen(self.seed, deals, actions, outcomes.rounds) | {
            "seatings": schedule.seatings.astype(np.int8),
            "wins": outcomes.wins,
            "rounds": outcomes.rounds.copy(),
            "capped": outcomes.capped,
            "decisions": outcomes.decisions,
        }
        if deals[0] < SEARCHED_GAMES:
            games["actions"] = np.concatenate(actions).astype(np.int16)
        if judge:
            judged = judge_games(self.game, judge, self.seed, deals, actions)
            games["luck"] = judged.luck.astype(np.float32)
            if level == MAIN:
                games |= tension.read_chances(judged.chances, outcomes.wins)
                games |= tension.weigh_decisions(self.game, judge, self.seed, deals, actions)
        return games

    def _play_ladder(self, deals: Array) -> Arrays:
        """Play each deal among copies of one agent, and again with the next stronger in a random seat."""
        seatings = self._one_challenger(deals)

        def edges(schedule: Schedule) -> Array:
            steps = itertools.pairwise(self.lineup.ladder)
            played = (play_games(self.game, pair, schedule, self.seed) for pair in steps)
            return np.column_stack([_edges(outcomes.wins, seatings.argmax(axis=1)) for outcomes in played])

        return {
            "edges": edges(Schedule(deals, deals, seatings)),
            "controls": edges(Schedule(deals, deals, 0 * seatings)),
        }

    def _play_restricted(self, deals: Array) -> Arrays:
        """Play each deal among planners, and again for each mechanic with a random seat barred from it."""
        planner, mechanics = self.lineup.planner, self.mechanics()
        if planner is None or not mechanics:
            return {}
        challengers = [planner, *(planner.restricted(one.table(self.game)) for one in mechanics)]
        return self._play_challengers([(as_entrant(planner), as_entrant(one)) for one in challengers], deals)

    def _play_challengers(self, pairs: Sequence[Sequence[Entrant]], deals: Array) -> Arrays:
        """Play each deal once for each pair: its second agent, in a random seat, against copies of its first."""
        schedule = Schedule(deals, deals, self._one_challenger(deals))
        seats, judge = schedule.seatings.argmax(axis=1), self.lineup.judge
        played = [play_games(self.game, pair, schedule, self.seed, keep_actions=bool(judge)) for pair in pairs]
        games = {"edges": np.column_stack([_edges(outcomes.wins, seats) for outcomes in played])}
        if judge:
            games["luck"] = np.stack([_edges(luck, seats) for luck in self._luck_in(played, deals)], axis=-1)
        return games

    def _luck_in(self, played: Sequence[Outcomes], deals: Array) -> Iterator[Array]:
        """Judge each set of games. One that went exactly as in the first set has the same luck."""
        assert self.lineup.judge
        first = judge_games(self.game, self.lineup.judge, self.seed, deals, played[0].actions).luck
        for outcomes in played:
            same = map(np.array_equal, outcomes.actions, played[0].actions)
            rows, luck = np.flatnonzero([not is_same for is_same in same]), first.copy()
            actions = [outcomes.actions[row] for row in rows]
            luck[rows] = judge_games(self.game, self.lineup.judge, self.seed, deals[rows], actions).luck
            yield luck

    def _one_challenger(self, deals: Array) -> Array:
        return (random_seatings(self.seed, deals, self.game.players) == 0).astype(np.int64)


def _edges(by_seat: Array, seats: Array) -> Array:
    """Give how much more one seat of each game has than the average seat, from [game, ..., seat]."""
    return by_seat[np.arange(len(by_seat)), ..., seats] - by_seat.mean(axis=-1)


@dataclass(frozen=True)
class Experiments:
    """The runner's job: it carries every variant's rules and agents to the workers."""

    conditions: Sequence[Condition]

    def __call__(self, variant: int, experiment: str, level: int, first: int, end: int) -> Arrays:
        return self.conditions[variant].play(experiment, level, first, end)
