"""What every study, playtest and stage of a tuning does: cast the players, play the games, and sum them up."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agents.play.runner import Progress, Runner
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.checksums import checksum, list_checksums, store_json
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.headlines import claims_tried
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.casting import Casting, casting_for
from kreeda.lab.design.experiments import MECHANICS, TABLE, Condition
from kreeda.lab.design.fitting import Fitter, announce
from kreeda.lab.design.lineups import MAIN
from kreeda.lab.design.schedule import CHECK_PART, Budget, Clock, Plan, Sizes, plan_for, play
from kreeda.lab.design.settings import Settings, other_seed
from kreeda.lab.design.variants import Base, Variant, make_variants
from kreeda.lab.listeners import listener_for
from kreeda.lab.report.results import REPORT_FILE, RESULTS_FILE, Playtest, Study
from kreeda.lab.report.rows import GAMES_STEM, GameRows
from kreeda.store.folders import RunFolder

# A folder is refused to a run that differs in any of these. More minutes only add games.
SETTINGS_KEPT = {
    "seed", "games", "precision", "card_games", "skill_games", "mechanic_games", "remove_luck", "retrain",
    "fit_minutes", "own_luck", "boards",
}  # fmt: skip


def run(
    settings: Settings,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    variants: Sequence[Variant] = (),
) -> Study:
    """Check everything, and only then play. A tuning brings its own `variants`."""
    budget, folder = Budget.of(settings), RunFolder(settings.out, settings.kind)
    variants = _named_as_stored(
        variants or make_variants(bases_of(settings, folder), settings.vary, settings.variants, settings.player_counts),
        folder,
    )
    baseline = variants[variants[0].reference]
    shuffled = _shuffled(baseline.game, settings.boards)
    casting = casting_for(settings, variants, folder)
    identity = {
        **settings.model_dump(include=SETTINGS_KEPT),
        "baseline": baseline.name,
        "variants": [{"name": one.name, "options": one.game.resolved_options()} for one in variants],
    }
    if folder.is_from_format_1:  # which noted neither of these unless it was on
        identity |= {key: identity[key] or None for key in ("mechanic_games", "remove_luck")}
    with working_in(folder, identity, casting, workers, scheduler) as fitter:
        conditions = [
            Condition(one.game, lineups, _seed_of(settings, number, one))
            for number, (one, lineups) in enumerate(zip(variants, casting.cast(fitter), strict=True))
        ]
        if settings.is_playtest:
            announce(
                f"Playing {settings.games:,} games"
                if settings.games
                else f"Playing for {budget.playing / 60:.1f} minutes"
            )
        with GameRows(folder.path, variants, conditions) as rows:
            totals = Totals.of(conditions, [one.reference for one in variants], rows.write)
            plan = plan_for(settings, totals, Clock(folder, "games", budget.playing))
            play(totals, fitter.runner.keeping(folder.chunks("games" if settings.is_playtest else "")), plan, progress)
        analysis = Analysis(settings, variants, totals, casting.fits)
        if shuffled and claims_tried(analysis):
            analysis = replace(analysis, boards=_try_boards(analysis, shuffled, casting, fitter, progress))
    return (Playtest if settings.is_playtest else Study)(analysis, folder.path, rows.kept)


@contextlib.contextmanager
def working_in(
    folder: RunFolder, identity: dict[str, Any], casting: Casting, workers: int | None, scheduler: str | None
) -> Iterator[Fitter]:
    """Start the workers, and claim the folder for these players."""
    identity = {"version": __version__, "game": casting.variants[0].game.name, **identity, **casting.identity}
    with (
        Runner(workers=workers, scheduler=scheduler, processes=casting.needs_processes) as runner,
        folder.claimed(identity),
        tempfile.TemporaryDirectory() as scratch,
    ):
        yield Fitter(runner, (folder.path or Path(scratch)) / casting.home, folder, casting.settings.seed)


def publish(result: Study) -> Study:
    if result.report:
        from kreeda.lab.report.page import report_page  # matplotlib is slow to import

        folder = result.report.parent
        for name, record in result.examples.items():
            record.save(folder / name)
        store_json(folder / RESULTS_FILE, result.to_json())
        report_page(result.analysis).save(result.report)
        list_checksums(folder, [REPORT_FILE, f"{GAMES_STEM}.csv", f"{GAMES_STEM}.parquet"])
    return result


def bases_of(settings: Settings, folder: RunFolder) -> list[Base]:
    return [replace(base, former=folder.is_from_format_1) for base in settings.bases()]


def _named_as_stored(variants: Sequence[Variant], folder: RunFolder) -> Sequence[Variant]:
    stored = folder.manifest.get("variants", ())
    if not folder.is_from_format_1 or len(stored) != len(variants):
        return variants
    return [replace(one, name=kept["name"]) for one, kept in zip(variants, stored, strict=True)]


def _seed_of(settings: Settings, number: int, variant: Variant) -> int:
    return other_seed(settings.seed, number) if settings.own_luck and number != variant.reference else settings.seed


def _shuffled(game: Game, count: int) -> list[Game]:
    listener = listener_for(game)
    if count and listener.shuffled_option not in listener.reconstructions():
        raise InputError("boards: these rules use no reconstructed board or deck that could be shuffled")
    return [game.with_options(**{listener.shuffled_option: f"shuffled:{number}"}) for number in range(1, count + 1)]


def _try_boards(
    analysis: Analysis, games: Sequence[Game], casting: Casting, fitter: Fitter, progress: Progress | None
) -> Totals:
    """Play on each shuffled board what the baseline's headlines rest on, with one planner fitted to them all."""
    settings, claims, budget = analysis.settings, claims_tried(analysis), Budget.of(analysis.settings)
    mechanics = tuple(sorted(claim.name for claim in claims if claim.group is measures.MECHANICS))
    announce(f"Trying {len(games)} shuffled {analysis.shuffled_part}s")
    casting.fit_to_others(fitter, "boards", games, budget.fitting_to_boards)
    lineups = [casting.cast_for_other(fitter, f"board{number}", game) for number, game in enumerate(games)]
    totals = Totals.of(
        [
            Condition(game, [lineup], other_seed(settings.seed, f"board {number}"), mechanics)
            for number, (game, lineup) in enumerate(zip(games, lineups, strict=True))
        ]
    )

    def sizes(deals: int) -> Sizes:
        tables = {(TABLE, MAIN): deals} | {(TABLE, claim.tier): deals for claim in claims}
        return tables | ({(MECHANICS, MAIN): -(-deals // CHECK_PART)} if mechanics else {})

    stage = f"boards-{checksum([mechanics, sorted(sizes(0))])[-8:]}"  # more minutes may bring other headlines
    most = None if settings.minutes and not settings.games else max(FEWEST_GAMES, analysis.games // 4)
    plan = Plan(sizes, most, Clock(fitter.journal, stage, budget.boards))
    play(totals, fitter.runner.keeping(fitter.journal.chunks(stage)), plan, progress)
    return totals
