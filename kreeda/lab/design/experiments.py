"""The games that a study plays. Each has a deal of its own, so games are independent of each other.

With the same agent in every seat, the rotations of a deal would repeat its luck and add little.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
from kreeda.lab.analysis.endless import endless_game
from kreeda.lab.analysis.measures import Series
from kreeda.lab.analysis.patterns import SEARCHED_GAMES
from kreeda.lab.design.gifts import play_with_gifts
from kreeda.lab.design.lineups import MAIN, Lineup, as_entrant
from kreeda.lab.listeners import Mechanic, listener_for

# Plain games; a card handed to one seat; one step of skill; one seat without a mechanic; a fitted planner's gain.
TABLE, CARDS, SKILL, MECHANICS, GAINS = "table", "cards", "skill", "mechanics", "gains"
DEALS_PER_TIER = 10**9  # each tier has other luck, so that it is a check
FIRST_RESTRICTED_DEAL = DEALS_PER_TIER // 2

Pairs = Sequence[Sequence[Entrant]]
LuckRemovers = defaultdict[str, LuckRemover]  # of one experiment, by what each is used on


@dataclass(frozen=True)
class Condition:
    """One variant with its agents and its seed."""

    game: Game
    lineups: Sequence[Lineup]  # one for each fit; they play the deals in turn
    seed: int
    only_mechanics: tuple[str, ...] | None = None
    is_brief: bool = False  # it gives no examples, and does not tell how tense games are

    @property
    def lineup(self) -> Lineup:
        return self.lineups[0]

    def mechanics(self) -> list[Mechanic]:
        wanted = self.only_mechanics
        return [one for one in listener_for(self.game).all_mechanics() if wanted is None or one.name in wanted]

    def play(self, experiment: str, tier: int, first: int, end: int) -> Arrays:
        deals = tier * DEALS_PER_TIER + np.arange(first, end)
        if experiment == SKILL:
            return self._play_ladder(deals)
        if experiment == GAINS:
            return self._play_challengers(
                lambda lineup: [(one, lineup.ladder[-1]) for one in lineup.ladder[:-1]], deals
            )
        if experiment == MECHANICS:
            return self._play_restricted(FIRST_RESTRICTED_DEAL + deals)
        places = np.arange(self.game.players) % len(self.lineup.tiers[tier])
        seatings = places[random_seatings(self.seed, deals, self.game.players)]
        entrants, schedule = _in_turn([lineup.tiers[tier] for lineup in self.lineups], deals, seatings)
        if experiment == TABLE:
            return self._play_table(entrants, schedule, tier) | {"seatings": seatings.astype(np.int8)}
        if not listener_for(self.game).cards():
            return {}
        seats, played = play_with_gifts(self.game, entrants, schedule, self.seed)
        return {"edges": np.column_stack([_edges(outcomes.wins, seats) for outcomes in played])}

    def series(self, experiment: str, tier: int, games: Arrays, removers: LuckRemovers) -> Iterator[Series]:
        """Turn a batch into measures. Batches come in order, since luck is scaled by what earlier ones showed."""
        if experiment == TABLE:
            yield from self._table_series(tier, games, removers["wins"])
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

    def _table_series(self, tier: int, games: Arrays, remover: LuckRemover) -> Iterator[Series]:
        listener = listener_for(self.game)
        if "luck" in games:
            luck = remover.to_subtract(games["wins"], games["luck"])
            without_luck = games["wins"] - luck.sum(axis=1)
            games = games | {"wins_without_luck": without_luck, "wins_given_setup": without_luck + luck[:, SETUP_DRAWS]}
        yield from listener.series(games)
        if "rounds_judged" in games:
            yield from tension.tension_series(games)
            yield tension.luck_series(games["wins"], luck, listener.draws)
        labels = np.array([one.label for one in self.lineup.tiers[tier]])
        names = list(dict.fromkeys(labels.tolist()))
        if tier == MAIN and len(names) > 1:
            seated = labels[games["seatings"]][:, :, None] == np.array(names)  # [game, seat, agent]
            seats_played = seated.sum(axis=1) * ~games["capped"][:, None]
            yield Series(measures.AGENTS, (listener.wins(games)[:, :, None] * seated).sum(axis=1), seats_played, names)

    def _play_table(self, entrants: Sequence[Entrant], schedule: Schedule, tier: int) -> Arrays:
        outcomes = play_games(self.game, entrants, schedule, self.seed, keep_actions=True)
        deals, actions, judge = schedule.deals, outcomes.actions, self.lineup.judge
        games = listener_for(self.game).listen(self.seed, deals, actions, outcomes.rounds) | {
            "wins": outcomes.wins,
            "rounds": outcomes.rounds.copy(),
            "capped": outcomes.capped,
            "decisions": outcomes.decisions,
        }
        games |= endless_game(games, deals, actions)
        if deals[0] < SEARCHED_GAMES and not self.is_brief:
            games["actions"] = np.concatenate(actions).astype(np.int16)
        if judge:
            judged = judge_games(self.game, judge, self.seed, deals, actions)
            games["luck"] = judged.luck.astype(np.float32)
            if tier == MAIN and not self.is_brief:
                games |= tension.read_chances(judged.chances, outcomes.wins)
                games |= tension.weigh_decisions(self.game, judge, self.seed, deals, actions)
        return games

    def _play_ladder(self, deals: Array) -> Arrays:
        """Play each deal among copies of one agent, and again with the next stronger in a random seat."""
        seatings = self._one_challenger(deals)

        steps = list(zip(*(itertools.pairwise(lineup.ladder) for lineup in self.lineups), strict=True))

        def edges(seated: Array) -> Array:
            played = (play_games(self.game, *_in_turn(pairs, deals, seated), self.seed) for pairs in steps)
            return np.column_stack([_edges(outcomes.wins, seatings.argmax(axis=1)) for outcomes in played])

        return {"edges": edges(seatings), "controls": edges(0 * seatings)}

    def _play_restricted(self, deals: Array) -> Arrays:
        """Play each deal among planners, and again for each mechanic with a random seat barred from it."""

        def pairs(lineup: Lineup) -> Pairs:
            planner = lineup.planner
            assert planner
            challengers = [planner, *(planner.restricted(one.table(self.game)) for one in self.mechanics())]
            return [(as_entrant(planner), as_entrant(one)) for one in challengers]

        return self._play_challengers(pairs, deals) if self.lineup.planner and self.mechanics() else {}

    def _play_challengers(self, pairs_of: Callable[[Lineup], Pairs], deals: Array) -> Arrays:
        """Play each deal once for each pair: its second agent, in a random seat, against copies of its first."""
        seatings, judge = self._one_challenger(deals), self.lineup.judge
        seats, by_pair = seatings.argmax(axis=1), zip(*map(pairs_of, self.lineups), strict=True)
        played = [play_games(self.game, *_in_turn(pair, deals, seatings), self.seed, bool(judge)) for pair in by_pair]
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


def _in_turn(by_fit: Sequence[Sequence[Entrant]], deals: Array, seatings: Array) -> tuple[list[Entrant], Schedule]:
    """Seat the first fit's agents at the even deals, and a second one's at the odd."""
    first_of_fit = deals % len(by_fit) * len(by_fit[0])
    return [one for agents in by_fit for one in agents], Schedule(deals, deals, seatings + first_of_fit[:, None])


def _edges(by_seat: Array, seats: Array) -> Array:
    """Give how much more one seat of each game has than the average seat, from [game, ..., seat]."""
    return by_seat[np.arange(len(by_seat)), ..., seats] - by_seat.mean(axis=-1)


@dataclass(frozen=True)
class Experiments:
    """The runner's job: it carries every variant's rules and agents to the workers."""

    conditions: Sequence[Condition]

    def __call__(self, variant: int, experiment: str, tier: int, first: int, end: int) -> Arrays:
        return self.conditions[variant].play(experiment, tier, first, end)
