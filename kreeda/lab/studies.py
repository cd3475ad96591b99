"""`study`: profile a rule set, or compare variants of it on the same luck."""

import contextlib
import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from agents.play.runner import Progress, Runner
from gamecore import __version__
from gamecore.game import Game
from gamecore.storage.checksums import list_checksums, store_json
from gamecore.storage.files import StrPath
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.lineups import adapted_agent, agent_to_adapt, lineup_for, needs_processes, with_planner
from kreeda.lab.design.planners import Fitter
from kreeda.lab.design.settings import Settings, read_settings
from kreeda.lab.design.sizes import play_study
from kreeda.lab.design.stored_agents import hash_of, identity_of, with_stand_ins
from kreeda.lab.design.variants import Variant, make_variants
from kreeda.lab.report.results import REPORT_FILE, RESULTS_FILE, Study
from kreeda.lab.report.rows import GAMES_STEM, GameRows
from kreeda.store.folders import RunFolder

KIND = "study"

Result = TypeVar("Result", bound=Study)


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
    mechanic_games: int | None = None,
    remove_luck: bool | None = None,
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
        Settings, game, options, rules=rules, vary=vary, variants=variants, agents=agents, check_with=check_with,
        games=games, precision=precision, card_games=card_games, skill_games=skill_games,
        mechanic_games=mechanic_games, remove_luck=remove_luck, retrain=retrain, own_luck=own_luck, seed=seed, out=out,
    )  # fmt: skip
    return run_study(settings, workers, scheduler, progress)


def run_study(settings: Settings, workers: int | None, scheduler: str | None, progress: Progress | None) -> Study:
    """Check everything, and only then play."""
    variants, baseline = make_variants(settings.bases(), settings.vary, settings.variants)
    folder, game = RunFolder(settings.out, KIND), variants[baseline].game
    settings = with_stand_ins(settings, game, folder)
    start = agent_to_adapt(settings, game) if settings.retrain else None
    agents = () if settings.retrain else settings.agents
    lineups = [lineup_for(one.game, agents, settings.check_with) for one in variants]
    if not settings.retrain:
        lineups = [with_planner(lineup, one.game, settings) for one, lineup in zip(variants, lineups, strict=True)]
    identity = {
        "version": __version__,
        **settings.model_dump(
            include={"seed", "games", "precision", "card_games", "skill_games", "retrain", "own_luck"}
        ),
        **describe_variants(variants, baseline),
        **identity_of(lineups[0], variants[0].game, folder),
        "policy": start and hash_of(start, game, folder, folder.manifest.get("policy")),
        "mechanic_games": settings.mechanic_games or None,
        "remove_luck": settings.remove_luck or None,
    }
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(workers=workers, scheduler=scheduler, processes=needs_processes(lineups)))
        stack.enter_context(folder.claimed(identity))
        if settings.retrain:
            home = folder.path or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            fitter = Fitter(home / "policies", folder, settings.seed % 2**63, workers)
            for number, variant in enumerate(variants):
                agent = adapted_agent(fitter, f"variant{number}", variant, start, settings.retrain)
                lineups[number] = with_planner(
                    lineup_for(variant.game, [agent], settings.check_with), variant.game, settings
                )
        conditions = [
            Condition(variant.game, lineup, seed_of(settings, number, baseline))
            for number, (variant, lineup) in enumerate(zip(variants, lineups, strict=True))
        ]
        rows = stack.enter_context(GameRows(folder.path, variants, conditions))
        analysis = Analysis(settings, variants, Totals(conditions, baseline, rows.write))
        play_study(analysis.totals, runner.keeping(folder.chunks()), settings, progress)
    return publish(Study(analysis, folder.path, rows.kept))


def publish(result: Result) -> Result:
    if result.report:
        from kreeda.lab.report.page import report_page  # matplotlib is slow to import

        folder = result.report.parent
        for name, record in result.examples.items():
            record.save(folder / name)
        store_json(folder / RESULTS_FILE, result.to_json())
        report_page(result.analysis).save(result.report)
        list_checksums(folder, [REPORT_FILE, f"{GAMES_STEM}.csv", f"{GAMES_STEM}.parquet"])
    return result


def describe_variants(variants: Sequence[Variant], baseline: int) -> dict[str, Any]:
    return {
        "game": variants[0].game.name,
        "baseline": variants[baseline].name,
        "variants": [{"name": one.name, "options": one.game.resolved_options()} for one in variants],
    }


def seed_of(settings: Settings, variant: int, baseline: int) -> int:
    return other_seed(settings.seed, variant) if settings.own_luck and variant != baseline else settings.seed


def other_seed(seed: int, purpose: object) -> int:
    """Derive a seed that shares no luck with this one, nor with its neighbours."""
    return int.from_bytes(hashlib.sha256(f"lab {seed} {purpose}".encode()).digest()[:6])
