"""Playing experiments on the runner, and keeping the sums that all findings come from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple

from agents.play.runner import Chunk, Runner
from agents.stats.luck import LuckRemover
from gamecore.storage.checksums import Arrays
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.patterns import WinningTurns
from kreeda.lab.analysis.sums import Sums
from kreeda.lab.design.experiments import TABLE, Condition, Experiments, LuckRemovers
from kreeda.lab.design.lineups import LEVELS, MAIN
from kreeda.lab.listeners import listener_for

RowWriter = Callable[[int, int, Arrays], None]  # a variant, its first game's number, and the games


class Batch(NamedTuple):
    """The deals from `first` to before `end` of one experiment, which every variant plays."""

    experiment: str
    level: int
    first: int
    end: int


class Totals:
    def __init__(self, conditions: Sequence[Condition], baseline: int, write_rows: RowWriter | None = None) -> None:
        self.conditions, self.baseline = conditions, baseline
        self.sums: list[list[dict[str, Sums]]] = [[{} for _ in conditions] for _ in LEVELS]  # [level][variant]
        self.lengths: list[Counter[int]] = [Counter() for _ in conditions]
        self.winning_turns = [WinningTurns(listener_for(condition.game)) for condition in conditions]
        self.games: Counter[tuple[str, int]] = Counter()  # deals of each variant, by experiment and level
        self._write_rows = write_rows
        self._job = Experiments(conditions)
        self._removers: defaultdict[tuple[int, str, int], LuckRemovers] = defaultdict(lambda: defaultdict(LuckRemover))

    def play(self, runner: Runner, batches: Iterable[Batch]) -> Generator[Batch, None, None]:
        """Play the same deals under every variant, and yield each batch once it is counted."""
        order = sorted(range(len(self.conditions)), key=lambda variant: variant != self.baseline)
        calls = ((variant, *batch) for batch in batches for variant in order)
        chunks = (Chunk("variant{}-{}{}-{}-{}".format(*call), call) for call in calls)
        paired: dict[str, measures.Series] = {}
        for chunk, arrays in runner.run(self._job, chunks):
            variant, batch = chunk.arguments[0], Batch(*chunk.arguments[1:])
            removers = self._removers[variant, batch.experiment, batch.level]
            found = self.conditions[variant].series(batch.experiment, batch.level, arrays, removers)
            by_key = {series.group.key: series for series in found}
            paired = by_key if variant == self.baseline else paired
            groups = self.sums[batch.level][variant]
            for key, series in by_key.items():
                groups[key] = groups.get(key) or Sums(series)
                groups[key].add(series, None if variant == self.baseline else paired.get(key))
            if (batch.experiment, batch.level) == (TABLE, MAIN):
                self._keep_games(variant, batch.first, arrays)
            if variant == order[-1]:
                self.games[batch.experiment, batch.level] = batch.end
                yield batch

    def drop_partial_groups(self, level: int) -> None:
        """Call it after a level's plain games. A study that 0.2.0 began has the newer measures for some games only."""
        for groups in self.sums[level]:
            for key in [key for key, sums in groups.items() if sums.games < self.games[TABLE, level]]:
                del groups[key]

    def is_mostly_capped(self, variant: int) -> bool:
        return self.sums[MAIN][variant][measures.CAPPED.key].share_of_all_games("").value > 0.5

    def widest_interval(self) -> float:
        """Give the width, in points, of the widest interval of a win rate by seat, colour or side."""
        estimates = []
        for groups in self.sums[MAIN]:
            seats, capped = groups[measures.SEATS.key], groups[measures.CAPPED.key].share_of_all_games("")
            estimates += [seats.share_of_all_games(seat) for seat in seats.names]
            if capped.value < 0.5:  # or rates among the few finished games would keep us for ever
                estimates += [one for sums in groups.values() if sums.group.subject for one in sums.estimates().values()
                              if one.is_share]  # fmt: skip
        return 100 * max(high - low for low, high in (estimate.interval() for estimate in estimates))

    def _keep_games(self, variant: int, first: int, games: Arrays) -> None:
        self.lengths[variant].update(games["rounds"].tolist())
        self.winning_turns[variant].add(first, games)
        if self._write_rows:
            self._write_rows(variant, first, games)
