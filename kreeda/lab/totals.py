"""Playing a study's experiments on the runner, and keeping the sums that its findings come from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from agents.matches import Progress
from agents.names import Entrant
from agents.scripted import ScriptedAgent
from kreeda.lab import measures
from kreeda.lab.estimates import Sums
from kreeda.lab.experiments import CARDS, SKILL, TABLE, Condition, Experiments
from kreeda.lab.lineups import CHECK, MAIN, POLICY
from kreeda.lab.listeners import listener_for
from kreeda.lab.settings import MAX_GAMES, Settings
from kreeda.runner import Arrays, Chunk, Runner

DEFAULT_GAMES = 10_000
# The further experiments, as fractions of the main one.
CHECK_PART, SKILL_PART, CARD_PART = 4, 10, 4
FEWEST_FURTHER_GAMES = 50
# Games in a chunk. They depend on the agents alone, so sums are added in one order whatever the workers.
SCRIPT_CHUNK, POLICY_CHUNK, SLOW_CHUNK = 500, 250, 20
GIFT_CHUNK_PART = 4

RowWriter = Callable[[int, int, Arrays], None]  # a variant, its first game's number, and the games


class Totals:
    def __init__(self, conditions: Sequence[Condition], baseline: int) -> None:
        self.conditions, self.baseline = conditions, baseline
        self.sums: list[list[dict[str, Sums]]] = [[{} for _ in conditions] for _ in (MAIN, CHECK)]  # [level][variant]
        self.lengths: list[Counter[int]] = [Counter() for _ in conditions]
        self.games: Counter[tuple[str, int]] = Counter()  # for each variant, by experiment and level
        self._table_keys: set[str] = set()
        self._job = Experiments(conditions)

    def fill(self, runner: Runner, settings: Settings, keep: RowWriter | None, progress: Progress | None) -> None:
        def show_progress(main_games: int) -> None:
            if progress:
                progress(self._cost(self.games), self._cost(self._sizes(settings, main_games)))

        most = settings.games or (MAX_GAMES if settings.precision else DEFAULT_GAMES)
        for played in self._play(runner, TABLE, MAIN, most, keep):
            shortfall = self.widest_interval() / settings.precision if settings.precision else None
            show_progress(most if shortfall is None else min(most, max(played, int(played * shortfall**2))))
            if shortfall is not None and shortfall <= 1:
                break
        main_games = self.games[TABLE, MAIN]
        for (experiment, level), games in self._sizes(settings, main_games).items():
            if (experiment, level) != (TABLE, MAIN):
                for _ in self._play(runner, experiment, level, games):
                    show_progress(main_games)
        self._drop_partial_groups()

    def _drop_partial_groups(self) -> None:
        """A study that 0.2.0 began has the newer measures for its later games only."""
        for level, variants in enumerate(self.sums):
            for groups in variants:
                for key in self._table_keys & groups.keys():
                    if groups[key].games < self.games[TABLE, level]:
                        del groups[key]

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

    def _sizes(self, settings: Settings, games: int) -> dict[tuple[str, int], int]:
        def part(whole: int, parts: int) -> int:
            return max(whole // parts, min(whole, FEWEST_FURTHER_GAMES))

        lineup = self.conditions[self.baseline].lineup
        cards = part(games, CARD_PART * len(self.conditions)) if settings.card_games is None else settings.card_games
        cards *= any(listener_for(condition.game).cards() for condition in self.conditions)
        skill = part(games, SKILL_PART) if settings.skill_games is None else settings.skill_games
        sizes = {(TABLE, MAIN): games, (CARDS, MAIN): cards, (SKILL, MAIN): skill * (len(lineup.ladder) > 1)}
        if lineup.levels[CHECK]:
            sizes |= {(TABLE, CHECK): part(games, CHECK_PART), (CARDS, CHECK): part(cards, CHECK_PART)}
        return sizes

    def _cost(self, sizes: dict[tuple[str, int], int]) -> int:
        """Count the games behind so many deals."""
        games_a_deal = {
            TABLE: len(self.conditions),
            CARDS: sum(len(listener_for(condition.game).cards()) + 1 for condition in self.conditions),
            SKILL: 2 * sum(len(condition.lineup.ladder) - 1 for condition in self.conditions),
        }
        return sum(deals * games_a_deal[experiment] for (experiment, _), deals in sizes.items())

    def _play(
        self, runner: Runner, experiment: str, level: int, games: int, keep: RowWriter | None = None
    ) -> Iterator[int]:
        """Play the same deals under every variant, a batch at a time; yield how many are done."""
        lineup = self.conditions[self.baseline].lineup
        size = _chunk_size(lineup.ladder if experiment == SKILL else lineup.levels[level])
        size //= GIFT_CHUNK_PART if experiment == CARDS else 1
        order = sorted(range(len(self.conditions)), key=lambda variant: variant != self.baseline)
        calls = (
            (variant, experiment, level, first, min(first + size, games))
            for first in range(0, games, size)
            for variant in order
        )
        chunks = (Chunk("variant{}-{}{}-{}-{}".format(*call), call) for call in calls)
        paired: dict[str, measures.Series] = {}
        for chunk, arrays in runner.run(self._job, chunks):
            variant, _, _, first, end = chunk.arguments
            batch = {series.group.key: series for series in self.conditions[variant].series(experiment, level, arrays)}
            paired = batch if variant == self.baseline else paired
            for key, series in batch.items():
                groups = self.sums[level][variant]
                groups[key] = groups.get(key) or Sums(series)
                groups[key].add(series, None if variant == self.baseline else paired.get(key))
            self._table_keys |= batch.keys() if experiment == TABLE else set()
            if (experiment, level) == (TABLE, MAIN):
                self.lengths[variant].update(arrays["rounds"].tolist())
                if keep:
                    keep(variant, first, arrays)
            if variant == order[-1]:
                self.games[experiment, level] = end
                yield end


def _chunk_size(entrants: Sequence[Entrant]) -> int:
    others = [one for one in entrants if not isinstance(one.compiled, ScriptedAgent)]
    if not others:
        return SCRIPT_CHUNK
    return POLICY_CHUNK if all(one.name.partition(":")[0] == POLICY for one in others) else SLOW_CHUNK
