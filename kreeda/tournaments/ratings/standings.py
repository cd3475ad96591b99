"""What a ladder's games add up to: the ranking, the seats' and sides' effects, and the head-to-head table."""

from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.bots.submissions import Skipped
from agents.stats.estimate import rate_over_deals, ratio_over_deals
from agents.stats.wording import not_trained
from gamecore import __version__
from gamecore.compiler import Array
from gamecore.records import GameRecord
from kreeda.tournaments.ladder.state import Games, Ladder
from kreeda.tournaments.ratings.fitting import fit_ratings
from kreeda.tournaments.ratings.head_to_head import head_to_head

if TYPE_CHECKING:
    import pandas

CAPPED_GAMES_COUNT = "In those the seats tie: the ratings learn nothing from them, and the win rates count them."
ABOUT_PROGRESS = "Progress is how far an entrant had got when a game ended, as a share of the furthest at its table."
ABOUT_CHANCES = "Chances are its mean chance to win as each round began, as planner judges the games with a bot."


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float
    low: float  # with `high`, a 95% interval
    high: float
    games: int  # in which it had a seat
    win_rate: float  # the share of those that it won
    win_low: float
    win_high: float
    forfeits: int  # games
    above_next: bool | None  # whether it can be told from the next in the ranking; None for the last
    progress: float | None = None  # its seats' standing at a game's end, as a share of the best there
    progress_low: float | None = None
    progress_high: float | None = None
    chances: float | None = None  # its seats' chance to win as each round began, in the games that were judged
    chances_low: float | None = None
    chances_high: float | None = None
    untrained_for: list[str] = field(default_factory=list, hash=False)  # options whose values its weights never met


@dataclass(frozen=True)
class Advantage:
    """What a seat or a side is worth against the average one, in rating points."""

    name: str
    points: float
    low: float
    high: float


@dataclass(frozen=True)
class TournamentResult:
    game: str
    rules: str
    players: int
    games: int
    truncated: int
    ranking: list[Standing]  # best first
    seats: list[Advantage]
    sides: list[Advantage]
    head_to_head: list[list[float | None]]  # in the ranking's order: how often the row finished above the column
    cycles: list[list[str]]  # each beats the next, and the last the first
    retired: list[str]
    move_time: float
    memory: int
    seed: int | None  # None if any deals are secret
    options: dict[str, Any]
    version: str
    # These tell of one run, and not of the tournament.
    new_games: int = field(compare=False)
    notes: list[str] = field(compare=False)
    _ladder: Ladder = field(compare=False, repr=False)
    skipped: list[Skipped] = field(default_factory=list)  # what a folder of bots holds that does not play
    finished_apart: list[list[int]] = field(default_factory=list)  # the count behind each of `head_to_head`
    luck_removed: bool = False  # from the ratings; the win rates are what happened

    @property
    def measures(self) -> dict[str, str]:
        """Those measures of entrants that seldom win which this tournament has, each with a sentence about it."""
        about = {"progress": ABOUT_PROGRESS, "chances": ABOUT_CHANCES}
        return {key: text for key, text in about.items() if any(getattr(one, key) is not None for one in self.ranking)}

    @property
    def notices(self) -> list[str]:
        """A sentence for each entrant that was not trained for these rules."""
        return [not_trained(one.name, one.untrained_for) for one in self.ranking if one.untrained_for]

    @property
    def report(self) -> Path | None:
        """The HTML leaderboard, if the tournament has an output folder."""
        return self._ladder.folder / "report.html" if self._ladder.folder else None

    def record(self, number: int) -> GameRecord:
        """Give the record of the game with this number."""
        return self._ladder.record(number)

    def games_table(self) -> "pandas.DataFrame":
        """Give a row for each game, as in games.parquet."""
        from kreeda.tournaments.ladder.rows import games_table  # loads pyarrow

        return games_table(self._ladder).to_pandas()

    def to_json(self) -> dict[str, Any]:
        lasting = {key: value for key, value in vars(self).items() if self.__dataclass_fields__[key].compare}
        return lasting | {key: list(map(asdict, lasting[key])) for key in ("ranking", "seats", "sides", "skipped")}


def standings(ladder: Ladder, new_games: int = 0, notes: list[str] | None = None) -> TournamentResult:
    games, members = ladder.games(), ladder.members
    has_played = np.bincount(games.seatings.ravel(), minlength=len(members)) > 0
    ranked = np.flatnonzero(has_played & [not member.retired for member in members])
    side_names, sides = np.unique(games.sides, return_inverse=True)
    sides = sides.reshape(games.sides.shape)
    seed = ladder.shown_seed or 0
    ratings = fit_ratings(games.seatings, games.scores, games.deals, len(members), sides, ranked, seed, games.luck)
    progress = {member: _mean_of(games.progress, member, games) for member in ranked.tolist()}
    intervals = _rounded(ratings.entrants.intervals)
    order = sorted(ranked.tolist(), key=lambda one: (-intervals[one][0], -(progress[one][0] or 0), members[one].label))
    clear = [ratings.entrants.differ(one, other) for one, other in pairwise(order)]
    ranking = [
        Standing(  # type: ignore[call-arg]
            members[member].label,
            *intervals[member],  # type: ignore[arg-type]
            *_results_of(member, games),
            above_next,
            *progress[member],
            *_mean_of(games.chances, member, games),
            members[member].untrained_for,
        )
        for member, above_next in zip(order, [*clear, None], strict=True)
    ]
    meetings = head_to_head(games.seatings, games.scores, games.deals, len(members)).among(np.array(order))
    side_effects = zip(side_names.tolist(), _rounded(ratings.sides.intervals), strict=True)
    return TournamentResult(
        game=ladder.game.name,
        rules=ladder.game.rule_set,
        players=ladder.game.players,
        games=len(games.numbers),
        truncated=int(games.capped.sum()),
        ranking=ranking,
        seats=[Advantage(f"seat {seat}", *points) for seat, points in enumerate(_rounded(ratings.seats.intervals))],
        sides=[Advantage(name, *points) for name, points in side_effects] if len(side_names) > 1 else [],
        head_to_head=[[None if np.isnan(share) else share for share in row] for row in meetings.shares.tolist()],
        cycles=[[ranking[place].name for place in cycle] for cycle in meetings.cycles()],
        retired=[member.title for member in members if member.retired],
        move_time=ladder.manifest.move_time,
        memory=ladder.manifest.memory,
        seed=ladder.shown_seed,
        options=ladder.game.resolved_options(),
        version=__version__,
        new_games=new_games,
        notes=notes or [],
        _ladder=ladder,
        skipped=[Skipped(one.name, one.reason) for one in ladder.manifest.skipped],
        finished_apart=meetings.apart.tolist(),
        luck_removed=bool(games.luck.any()),
    )


def _rounded(points: Array) -> list[list[float]]:
    """Drop the last digits, which the order of a machine's sums could change."""
    return (points.round(2) + 0.0).tolist()


def _mean_of(values: Array, member: int, games: Games) -> tuple[float, float, float] | tuple[None, None, None]:
    """What a stand-in achieved after a forfeit is not the member's, so that game counts as none."""
    rows, seats = np.nonzero((games.seatings == member) & ~np.isnan(values))
    if not len(rows):
        return None, None, None
    reached, tables = values[rows, seats] * ~games.forfeited[rows, seats], games.deals[rows]
    return ratio_over_deals(np.bincount(tables, reached), np.bincount(tables)).as_rate()


def _results_of(member: int, games: Games) -> tuple[int, float, float, float, int]:
    """Give a member's games, its win rate with an interval, and the games that it forfeited."""
    players = games.seatings.shape[1]
    its_deals = (games.seatings[::players] == member).any(axis=1)
    its_games = its_deals.repeat(players)
    its_seats = games.seatings[its_games] == member
    by_deal = (games.wins[its_games] * its_seats).reshape(-1, players * players).sum(axis=1) / players
    forfeits = (games.forfeited[its_games] & its_seats).any(axis=1).sum()
    return len(its_seats), *rate_over_deals(np.minimum(by_deal, 1)).as_rate(), int(forfeits)
