"""`tune`: search option values for a goal, then confirm the pick on fresh luck."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.play.runner import Progress, Runner
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game, count_within
from gamecore.storage.checksums import list_checksums, store_json
from gamecore.storage.files import StrPath, write_atomically
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.goals import Measured, read_goals, total_loss
from kreeda.lab.design.lineups import (
    MAIN,
    adapted_agent,
    agent_to_adapt,
    kind_of,
    lineup_for,
    needs_processes,
    with_planner,
)
from kreeda.lab.design.planners import PLANNER, Fitter
from kreeda.lab.design.search import Changes, check_space, search
from kreeda.lab.design.settings import MAX_GAMES, Settings, read_settings
from kreeda.lab.design.sizes import play_study
from kreeda.lab.design.stored_agents import identity_of, with_stand_ins
from kreeda.lab.design.variants import Variant, describe_real_changes, describe_value
from kreeda.lab.report.results import REPORT_FILE, RESULTS_FILE
from kreeda.lab.report.tuned import CONFIRMATION_FOLDER, RULES_FILE, Trial, Tuning
from kreeda.lab.studies import other_seed, run_study
from kreeda.rule_tools.writing import rule_file_text
from kreeda.store.folders import RunFolder

KIND = "tuning"
MAX_TRIALS = 2000
DEFAULT_TRIALS = 30
DEFAULT_TRIAL_GAMES = 2000
FINALIST_PART, MOST_FINALISTS = 5, 8  # the best fifth of the trials play again
FINAL_FACTOR, CONFIRMATION_FACTOR = 3, 5  # times a trial's games
PLANNER_MINUTES = 0.5  # to adapt to each finalist
PICK = "the pick"


def tune(
    game: StrPath | Game,
    *,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    goal: str | Sequence[str] = (),
    rules: StrPath | None = None,
    agents: Any = None,
    check_with: Any = None,
    trials: int = DEFAULT_TRIALS,
    games: int | None = None,
    retrain: float | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tuning:
    """Try `trials` combinations of the values in `vary`, each for `games` on the same luck.

    The most promising play three times as many new deals, after `retrain` minutes in which a trained agent adapts to
    each; the planner always does. The one then nearest the `goal`, by default fair seats, is compared with the
    unchanged rules in a study of five times as many new deals. With `out`, the same call resumes.
    """
    given = {"rules": rules, "vary": vary, "agents": agents, "check_with": check_with, "games": games, "seed": seed}
    settings = read_settings(Settings, game, options, **given, retrain=retrain, out=out)
    return run_tuning(settings, [goal] if isinstance(goal, str) else goal, trials, workers, scheduler, progress)


def run_tuning(
    settings: Settings,
    goal_texts: Sequence[str],
    trials: int,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Tuning:
    if len(settings.rules) > 1 or settings.variants or settings.precision:
        raise InputError("tune starts from one rule set, and takes no named variants or precision")
    if [kind_of(agent) for agent in settings.agents] == [PLANNER]:
        settings = settings.model_copy(update={"retrain": settings.retrain or PLANNER_MINUTES, "remove_luck": True})
    trials, games = count_within("trials", trials, MAX_TRIALS), settings.games or DEFAULT_TRIAL_GAMES
    (base,) = settings.bases()
    baseline = base.changed({})
    check_space(base, settings.vary)
    folder = RunFolder(settings.out, KIND)
    settings = with_stand_ins(settings, baseline, folder)
    start = agent_to_adapt(settings, baseline) if settings.retrain else None
    agents = settings.agents or ((start.spec,) if start else ())
    lineup = lineup_for(baseline, agents, settings.check_with)
    with Runner(workers=1) as runner:  # a glimpse tells which measures this game has
        goals = read_goals(goal_texts, _measure(runner, baseline, agents, settings, settings.seed, FEWEST_GAMES))
    has_final = folder.manifest.get("final", True)
    identity = {
        "version": __version__,
        "game": baseline.name,
        "options": baseline.resolved_options(),
        "vary": {key: list(map(describe_value, values)) for key, values in settings.vary.items()},
        "goals": [goal.text for goal in goals],
        **identity_of(lineup, baseline, folder),
        "trials": trials,
        "games": games,
        "seed": settings.seed,
        "retrain": settings.retrain,
        "final": has_final,
    }
    tried: list[Trial] = []
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(workers=workers, scheduler=scheduler, processes=needs_processes([lineup])))
        stack.enter_context(folder.claimed(identity))
        home = folder.path or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fitter = Fitter(home / "policies", folder, settings.seed % 2**63, workers)

        def play(changes: Changes, game: Game, players: Sequence[Any], seed: int, count: int, name: str) -> Trial:
            measured = _measure(runner.keeping(folder.chunks(name)), game, players, settings, seed, count)
            title = ", ".join(describe_real_changes(changes, game, baseline)) or "no change"
            return Trial(changes, total_loss(goals, measured), [goal.reading(measured) for goal in goals], title, count)

        def loss_of(changes: Changes, game: Game) -> float:
            tried.append(play(changes, game, agents, settings.seed, games, _digest(game)))
            if progress:
                progress(len(tried), trials)
            return tried[-1].loss

        def play_final(trial: Trial) -> Trial:
            game, players = base.changed(trial.changes), agents
            if settings.retrain:
                players = (
                    adapted_agent(fitter, _digest(game), Variant("", game, trial.title), start, settings.retrain),
                )
            count, seed = min(MAX_GAMES, FINAL_FACTOR * games), other_seed(settings.seed, "final")
            return play(trial.changes, game, players, seed, count, f"final-{_digest(game)}")

        search(base, settings.vary, trials, settings.seed, loss_of)
        if not tried:
            raise InputError("vary: the game refuses every combination of these values that was tried")
        ranked = sorted(tried, key=lambda trial: trial.loss)
        promising = ranked[: min(MOST_FINALISTS, max(2, len(ranked) // FINALIST_PART))]
        finalists = [play_final(trial) for trial in promising] if has_final and len(ranked) > 1 else []
    pick = min(finalists or tried, key=lambda trial: trial.loss)
    fresh = {"seed": other_seed(settings.seed, "confirmation"), "games": min(MAX_GAMES, CONFIRMATION_FACTOR * games)}
    only_the_pick = {
        "vary": {},
        "variants": {PICK: pick.changes},
        "out": folder.path and folder.path / CONFIRMATION_FOLDER,
    }
    study = run_study(settings.model_copy(update=fresh | only_the_pick), workers, scheduler, progress)
    result = Tuning(settings, games, goals, tried, pick, study.analysis, study, folder.path, finalists)
    if folder.path:
        _save(result, base.changed(pick.changes), folder.path)
    return result


def _measure(runner: Runner, game: Game, agents: Sequence[Any], settings: Settings, seed: int, games: int) -> Measured:
    only_games = settings.model_copy(update={"games": games, "card_games": 0, "skill_games": 0, "mechanic_games": 0})
    totals = Totals(
        [Condition(game, with_planner(lineup_for(game, agents, "none"), game, only_games), seed)], baseline=0
    )
    play_study(totals, runner, only_games)
    return totals.sums[MAIN][0]


def _digest(game: Game) -> str:
    return hashlib.sha256(json.dumps(game.resolved_options()).encode()).hexdigest()[:16]


def _save(result: Tuning, picked: Game, folder: Path) -> None:
    write_atomically(folder / RULES_FILE, rule_file_text(picked))
    store_json(folder / RESULTS_FILE, result.to_json())
    result.page().save(folder / REPORT_FILE)
    list_checksums(folder, [RULES_FILE, REPORT_FILE])
