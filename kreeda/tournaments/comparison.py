"""`compare`: play two agents until it is known whether the first is stronger."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from agents.play.games import shared_wins
from agents.play.matches import luck_judge
from agents.play.runner import Chunk
from agents.play.workers import worker_count
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import Limits
from agents.processes.referee import ForfeitReport
from agents.stats.estimate import ratio_over_deals
from agents.stats.luck import SOURCES, LuckRemover
from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game, count_within
from gamecore.registry import make_game
from gamecore.storage.checksums import Arrays
from gamecore.storage.files import StrPath
from gamecore.streams import checked_seed
from kreeda.tournaments.ladder.batches import BatchJob, forfeits_of, judge_for, playing
from kreeda.tournaments.ladder.candidates import admit_all, is_scripted, read_candidates, with_distinct_labels
from kreeda.tournaments.ladder.dealing import Dealer
from kreeda.tournaments.ladder.pairings import plan_tables
from kreeda.tournaments.ratings.fitting import ELO_PER_UNIT
from kreeda.tournaments.ratings.sprt import Sprt
from kreeda.tournaments.running import MAX_GAMES

VERDICTS = {1: "stronger", 0: "not stronger", None: "undecided"}
# Small, since what is played after the test has stopped is wasted; even, for pairs of deals.
SCRIPTED_DEALS = 64
OTHER_DEALS = 6
BATCHED_DEALS = 32
MOST_UNDECIDED = 0.02  # of the games so far, for luck to be removed
MOST_GAMES_WITHOUT_A_WINNER = 1000  # at the start, after which the test gives up


@dataclass(frozen=True)
class Comparison:
    """It rests on the games that somebody won.

    If A and B are equal, the verdict is "stronger" with chance `alpha` at most; if A leads by
    `margin` points, it is "not stronger" with chance `beta` at most.
    """

    a: str
    b: str
    verdict: str  # "stronger", "not stronger" or, at the limit on games, "undecided"
    games: int
    score: float | None  # A's share of the wins; None if nobody won a game
    low: float | None  # with `high`, a 95% interval that makes no allowance for the early stop
    high: float | None
    log_ratio: float
    bounds: tuple[float, float]  # at which `log_ratio` stops the test
    margin: float
    alpha: float
    beta: float
    forfeits: tuple[int, int]  # games, of A and of B
    first_forfeit: ForfeitReport | None
    game: str
    rules: str
    seed: int | None  # None if the deals are secret
    options: dict[str, Any]
    version: str = __version__
    truncated: int = 0  # games that hit the round cap
    decided: int = 0  # games that somebody won
    luck_removed: bool = False  # from the test; `score` is what happened
    untrained_for: tuple[Sequence[str], Sequence[str]] = ((), ())  # options that A's and B's weights never met

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    game: str | Game,
    a: Any,
    b: Any,
    *,
    rules: StrPath | None = None,
    margin: float = 20.0,
    alpha: float = 0.05,
    beta: float = 0.05,
    games: int = 200_000,
    seed: int | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, float], None] | None = None,
    remove_luck: bool | None = None,
    **options: Any,
) -> Comparison:
    """Test "A is no stronger than B" against "A leads by `margin` rating points", in at most `games`.

    A and B each take half the seats. `progress` is given the games so far and the log-likelihood ratio.
    `remove_luck` subtracts each game's luck as `planner` values it, so that the test needs fewer games.
    With a user's bot that is the default, and each game has a secret deal of its own. Built-in agents
    play seed 0 unless another is given.
    """
    played, seed = make_game(game, rules, **options), None if seed is None else checked_seed(seed)
    margin = _within("margin", margin, 0, 1000)
    alpha, beta = _within("alpha", alpha, 0, 0.5), _within("beta", beta, 0, 0.5)
    limits = Limits.checked(move_time, memory)
    worker_count(workers)  # a mistake shows before any bot is loaded
    # With an odd number of seats, one trial is two deals, so that each has the extra seat once.
    trial_deals = 1 + played.players % 2
    trial_games = trial_deals * played.players
    deals = -(-count_within("games", games, MAX_GAMES) // trial_games) * trial_deals
    entries = with_distinct_labels(read_candidates([a, b], played)[0])
    if len(entries) != 2:
        raise InputError(f"compare takes two agents, not a folder of them: these are {len(entries)}")

    test = Sprt(0.5, 1 / (1 + math.exp(-margin / ELO_PER_UNIT)), alpha, beta)
    wins = np.empty((0, 2))  # [trial, A or B]
    truncated, remover, judge = 0, LuckRemover(), luck_judge(played) if remove_luck else None
    forfeits, first_forfeit = np.zeros(2, np.int64), None
    with shared_launcher():
        admitted = admit_all(entries, played, limits)
        entrants = [one.entrant for one in admitted]
        judge = judge_for(played, entrants) if remove_luck is None else judge
        job = BatchJob(played, dict(enumerate(entrants)), limits, judge)
        dealer = Dealer(0, checked_seed(seed)) if job.has_bots else Dealer(seed or 0)
        size = SCRIPTED_DEALS if all(map(is_scripted, entrants)) else OTHER_DEALS
        size = BATCHED_DEALS if job.has_bots and not any(one.plays_one_by_one for one in entrants) else size
        with playing(job, _chunks(deals, size, played.players, dealer), workers, scheduler) as batches:
            for _, batch in batches:
                trials = _wins(batch).reshape(-1, trial_games, 2).sum(axis=1)
                shares = _shares_without_luck(remover, batch, trials) if judge else None
                decided = (wins.sum() + trials.sum()) / ((len(wins) + len(trials)) * trial_games)
                if shares is not None and decided >= 1 - MOST_UNDECIDED:
                    taken = test.add(shares)
                else:
                    taken = _add_trials(test, trials)
                wins = np.concatenate([wins, trials[:taken]])
                truncated += int(batch["capped"][: taken * trial_games].sum())
                lost = np.where(batch["forfeited"], batch["seatings"], -1)[: taken * trial_games]
                forfeits += [(lost == one).any(axis=1).sum() for one in range(2)]
                if first_forfeit is None and forfeits.any():
                    first_forfeit = forfeits_of(batch)[0]
                if progress:
                    progress(len(wins) * trial_games, test.log_ratio)
                if test.accepted is not None or (
                    not test.count and len(wins) * trial_games >= MOST_GAMES_WITHOUT_A_WINNER
                ):
                    break
    score, low, high = ratio_over_deals(wins[:, 0], wins.sum(axis=1)).as_rate() if test.count else (None, None, None)
    return Comparison(
        a=entrants[0].label,
        b=entrants[1].label,
        verdict=VERDICTS[test.accepted],
        games=len(wins) * trial_games,
        score=score,
        low=low,
        high=high,
        log_ratio=test.log_ratio,
        bounds=test.bounds,
        margin=margin,
        alpha=alpha,
        beta=beta,
        forfeits=(int(forfeits[0]), int(forfeits[1])),
        first_forfeit=first_forfeit,
        game=played.name,
        rules=played.rule_set,
        seed=None if job.has_bots else dealer.seed,
        options=played.resolved_options(),
        truncated=truncated,
        decided=round(wins.sum()),
        luck_removed=judge is not None,
        untrained_for=(list(admitted[0].untrained_for), list(admitted[1].untrained_for)),
    )


def _chunks(deals: int, size: int, players: int, dealer: Dealer) -> Iterator[Chunk]:
    for first in range(0, deals, size):
        tables = plan_tables(np.zeros(2, np.int64), 0, size, players, dealer.public_seed, first)
        yield Chunk(f"deal-{first}", (first, tables[: deals - first], dealer))


def _wins(batch: Arrays) -> Array:
    """[game, A or B]"""
    wins = shared_wins(batch["rewards"], batch["capped"], batch["forfeited"])
    return np.column_stack([(wins * (batch["seatings"] == one)).sum(axis=1) for one in range(2)])


def _shares_without_luck(remover: LuckRemover, batch: Arrays, wins: Array) -> Array:
    """Give A's share of each trial. A game with no winner counts as half, which thins a lead but makes none."""
    signs = np.where(batch["seatings"] == 0, 1, -1)
    luck = (batch["luck"] * signs[:, None]).sum(axis=2).reshape(len(wins), -1, SOURCES).mean(axis=1)
    leads = (wins[:, :1] - wins[:, 1:]) * len(wins) / len(signs)
    return (1 + remover.without_luck(leads, luck[:, :, None])[:, 0]) / 2


def _add_trials(test: Sprt, wins: Array) -> int:
    """Test A's share of each trial's wins, and say how many trials were used. One with no winner tells nothing."""
    decided = np.flatnonzero(wins.sum(axis=1))
    if not len(decided):
        return len(wins)
    taken = test.add(wins[decided, 0] / wins[decided].sum(axis=1))
    return len(wins) if test.accepted is None else int(decided[taken - 1]) + 1


def _within(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{name}: should be above {low:g} and below {high:g}, not {shorten(value)}")
    return float(value)
