"""Playing experiments on the runner, and keeping the sums that all findings come from."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from agents.play.runner import Chunk, Runner
from agents.stats.luck import LuckRemover
from gamecore.storage.checksums import Arrays
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.endless import EndlessTurn, first_endless_turn
from kreeda.lab.analysis.measures import Series
from kreeda.lab.analysis.patterns import WinningTurns
from kreeda.lab.analysis.sums import Sums
from kreeda.lab.design.experiments import TABLE, Condition, Experiments, LuckRemovers
from kreeda.lab.design.lineups import MAIN, TIERS
from kreeda.lab.listeners import listener_for

OF_OTHER_EXPERIMENTS = measures.CARD_VALUES, measures.CARD_EDGES, measures.SKILL, measures.MECHANICS, measures.FIT_GAIN

RowWriter = Callable[[int, int, Arrays], None]  # a variant, its first game's number, and the games


class Batch(NamedTuple):
    """The deals from `first` to before `end` of one experiment, which every variant plays."""

    experiment: str
    tier: int
    first: int
    end: int


class Tally:
    """All that is kept of the games under one condition."""

    def __init__(self, condition: Condition, name: str) -> None:
        self.condition, self.name = condition, name  # its chunks' names begin with it
        self.sums: list[dict[str, Sums]] = [{} for _ in TIERS]
        self.games: Counter[tuple[str, int]] = Counter()  # deals, by experiment and tier
        self.lengths: Counter[int] = Counter()
        self._listener = listener_for(condition.game)
        self.winning_turns = WinningTurns(self._listener)
        self.endless_turns: dict[int, EndlessTurn] = {}  # the first of each tier
        self._removers: defaultdict[tuple[str, int], LuckRemovers] = defaultdict(lambda: defaultdict(LuckRemover))

    def add(self, batch: Batch, arrays: Arrays, paired: Mapping[str, Series]) -> dict[str, Series]:
        """Count a batch, beside the measures of its baseline on the same deals, and give its own."""
        condition, groups, key = self.condition, self.sums[batch.tier], (batch.experiment, batch.tier)
        found = {series.group.key: series for series in condition.series(*key, arrays, self._removers[key])}
        for name, series in found.items():
            groups[name] = groups.get(name) or Sums(series, fits=len(condition.lineups))
            groups[name].add(series, paired.get(name))
        if turn := first_endless_turn(self._listener, arrays):
            self.endless_turns.setdefault(batch.tier, turn)
        if key == (TABLE, MAIN):
            self.lengths.update(arrays["rounds"].tolist())
            if not condition.is_brief:
                self.winning_turns.add(batch.first, arrays)
        self.games[key] = batch.end
        return found


class Totals:
    """Tallies that play the same deals. Each is compared with its reference, which is itself if it is a baseline."""

    def __init__(self, tallies: Sequence[Tally], references: Sequence[int] = (), write_rows: RowWriter | None = None):
        self.tallies, self.references = tallies, references or range(len(tallies))
        self.conditions, self.baseline = [tally.condition for tally in tallies], self.references[0]
        self.sums = [[tally.sums[tier] for tally in tallies] for tier in TIERS]  # [tier][variant]
        self._order = sorted(range(len(tallies)), key=lambda variant: variant != self.references[variant])
        self.games = tallies[self._order[-1]].games
        self._write_rows, self._job = write_rows, Experiments(self.conditions)

    @classmethod
    def of(
        cls, conditions: Sequence[Condition], references: Sequence[int] = (), write_rows: RowWriter | None = None
    ) -> Self:
        return cls([Tally(one, f"variant{number}") for number, one in enumerate(conditions)], references, write_rows)

    def play(self, runner: Runner, batches: Iterable[Batch]) -> Generator[Batch, None, None]:
        """Play the same deals under every variant, and yield each batch once it is counted."""
        calls = ((variant, *batch) for batch in batches for variant in self._order)
        chunks = (Chunk("{}-{}{}-{}-{}".format(self.tallies[call[0]].name, *call[1:]), call) for call in calls)
        measured: dict[int, dict[str, Series]] = {}
        for chunk, arrays in runner.run(self._job, chunks):
            variant, batch = chunk.arguments[0], Batch(*chunk.arguments[1:])
            measured[variant] = self.tallies[variant].add(batch, arrays, measured.get(self.references[variant], {}))
            if self._write_rows and (batch.experiment, batch.tier) == (TABLE, MAIN):
                self._write_rows(variant, batch.first, arrays)
            if variant == self._order[-1]:
                measured.clear()
                yield batch

    def drop_partial_groups(self) -> None:
        """A study that an earlier release began has the newer measures for some of its games only."""
        for tier, tally in itertools.product(TIERS, self.tallies):
            for key, sums in list(tally.sums[tier].items()):
                if sums.group not in OF_OTHER_EXPERIMENTS and sums.games < tally.games[TABLE, tier]:
                    del tally.sums[tier][key]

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
