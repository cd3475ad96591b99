"""`study`: profile a rule set, or compare variants of it on the same luck."""

import contextlib
import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agents.matches import Progress
from gamecore import __version__
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.stored import store_json
from kreeda.jobs.fingerprints import fingerprint_of_entrant
from kreeda.jobs.folders import claimed_folder
from kreeda.lab.analysis import Analysis
from kreeda.lab.experiments import Condition
from kreeda.lab.lineups import (
    Lineup,
    adapted_policy,
    lineup_for,
    needs_processes,
    policy_to_adapt,
    with_stored_editions,
)
from kreeda.lab.results import GAMES_STEM, REPORT_FILE, RESULTS_FILE, Study
from kreeda.lab.rows import game_rows
from kreeda.lab.settings import STUDY_FORMAT, Settings, read_settings
from kreeda.lab.totals import RowWriter, Totals
from kreeda.lab.variants import Variant, make_variants
from kreeda.reports import TableWriter
from kreeda.runner import Arrays, Runner

MOST_ROWS_IN_MEMORY = 500_000


def study(
    game: StrPath | Game,
    *,
    rules: StrPath | Sequence[StrPath] | None = None,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    agents: Any = None,
    check_with: Any = None,
    games: int | None = None,
    precision: float | None = None,
    card_games: int | None = None,
    skill_games: int | None = None,
    retrain: float | None = None,
    own_luck: bool | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """Study a game, or run a study file, whose settings the keywords then outrank.

    The baseline is the first of `rules` with `options`. Further `rules`, the grid of `vary`
    ({option: values}) and the named `variants` are compared with it. With `out`, the report and the
    tables of games are written there, and the same call resumes. The seed is 0 unless given.
    """
    settings = read_settings(
        game, options, rules=rules, vary=vary, variants=variants, agents=agents, check_with=check_with, games=games,
        precision=precision, card_games=card_games, skill_games=skill_games, retrain=retrain, own_luck=own_luck,
        seed=seed, out=out,
    )  # fmt: skip
    return publish(analyse(settings, workers, scheduler, progress))


class Analysed(NamedTuple):
    analysis: Analysis
    folder: Path | None
    rows: list[Any]  # of the table of games, if there is no folder to hold it


def analyse(settings: Settings, workers: int | None, scheduler: str | None, progress: Progress | None) -> Analysed:
    """Check everything, and only then play."""
    variants, baseline = make_variants(settings.bases(), settings.vary, settings.variants)
    settings = with_stored_editions(settings, variants[baseline].game, "study")
    start = policy_to_adapt(settings, variants[baseline].game) if settings.retrain else None
    lineups = [
        lineup_for(one.game, () if settings.retrain else settings.agents, settings.check_with) for one in variants
    ]
    identity = _identity(settings, variants, baseline, lineups) | {"policy": start and fingerprint_of_entrant(start)}
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(workers=workers, scheduler=scheduler, processes=needs_processes(lineups)))
        folder = stack.enter_context(claimed_folder(settings.out, "study", identity, STUDY_FORMAT))
        runner.folder = folder and folder / "chunks"
        conditions = []
        for number, (variant, lineup) in enumerate(zip(variants, lineups, strict=True)):
            if settings.retrain:
                home = folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
                policy = adapted_policy(variant, start, settings, home / "policies" / f"variant{number}", workers)
                lineup = lineup_for(variant.game, [policy], settings.check_with)
            shares_luck = number == baseline or not settings.own_luck
            conditions.append(
                Condition(variant.game, lineup, settings.seed if shares_luck else other_seed(settings.seed, number))
            )
        totals, rows = Totals(conditions, baseline), _RowsInMemory()
        table = stack.enter_context(TableWriter(folder / GAMES_STEM)) if folder else rows
        totals.fill(runner, settings, _row_writer(table, variants, conditions), progress)
    return Analysed(Analysis(settings, variants, totals), folder, rows.parts)


def publish(analysed: Analysed) -> Study:
    result = Study(*analysed)
    if analysed.folder:
        from kreeda.lab.report import report_page  # matplotlib is slow to import

        store_json(analysed.folder / RESULTS_FILE, result.to_json())
        report_page(analysed.analysis).save(analysed.folder / REPORT_FILE)
    return result


def other_seed(seed: int, purpose: object) -> int:
    """Derive a seed that shares no luck with this one, nor with its neighbours."""
    return int.from_bytes(hashlib.sha256(f"lab {seed} {purpose}".encode()).digest()[:6])


def _identity(
    settings: Settings, variants: Sequence[Variant], baseline: int, lineups: Sequence[Lineup]
) -> dict[str, Any]:
    """Give all that a study's results depend on."""
    simple = {"seed", "games", "precision", "card_games", "skill_games", "retrain", "own_luck"}
    return {
        "version": __version__,
        "game": variants[0].game.name,
        **settings.model_dump(include=simple),
        "agents": lineups[0].identity(),
        "baseline": variants[baseline].name,
        "variants": [{"name": one.name, "options": one.game.resolved_options()} for one in variants],
    }


class _RowsInMemory:
    def __init__(self) -> None:
        self.parts: list[Any] = []
        self._count = 0

    def write(self, rows: Any) -> None:
        self._count += len(rows)
        self.parts.append(rows)
        if self._count > MOST_ROWS_IN_MEMORY:
            self.parts.clear()


def _row_writer(
    table: TableWriter | _RowsInMemory, variants: Sequence[Variant], conditions: Sequence[Condition]
) -> RowWriter:
    seats = max(one.game.players for one in variants)

    def keep(variant: int, first: int, games: Arrays) -> None:
        table.write(game_rows(variants[variant].name, conditions[variant], first, games, seats))

    return keep
