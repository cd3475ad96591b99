"""`tune`: search option values for a goal, then confirm the pick on fresh luck."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.matches import Progress
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_atomically
from gamecore.game import Game, count_within
from gamecore.stored import checksum, list_checksums, store_json
from kreeda.jobs.folders import Journal, claimed_folder, read_manifest
from kreeda.lab.estimates import FEWEST_GAMES
from kreeda.lab.experiments import Condition
from kreeda.lab.goals import Measured, read_goals, total_loss
from kreeda.lab.lineups import (
    AGENTS_DATA,
    MAIN,
    adapted_agent,
    agent_to_adapt,
    lineup_for,
    method_of_agent,
    needs_processes,
    with_planner,
    with_stored_editions,
)
from kreeda.lab.planners import PLANNER, Fitter
from kreeda.lab.results import REPORT_FILE, RESULTS_FILE
from kreeda.lab.search import Changes, check_space, search
from kreeda.lab.settings import MAX_GAMES, Settings, read_settings
from kreeda.lab.sizes import play_study
from kreeda.lab.studies import other_seed, run_study
from kreeda.lab.totals import Totals
from kreeda.lab.tuned import CONFIRMATION_FOLDER, RULES_FILE, TUNING_FORMAT, Trial, Tuning
from kreeda.lab.variants import Variant, describe_real_changes, describe_value
from kreeda.rule_tools.writing import rule_file_text
from kreeda.runner import Runner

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
    settings = read_settings(game, options, **given, retrain=retrain, out=out)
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
    if [method_of_agent(agent) for agent in settings.agents] == [PLANNER]:
        settings = settings.model_copy(update={"retrain": settings.retrain or PLANNER_MINUTES, "remove_luck": True})
    trials, games = count_within("trials", trials, MAX_TRIALS), settings.games or DEFAULT_TRIAL_GAMES
    (base,) = settings.bases()
    baseline = base.changed({})
    check_space(base, settings.vary)
    settings = with_stored_editions(settings, baseline, KIND)
    start = agent_to_adapt(settings, baseline) if settings.retrain else None
    agents = settings.agents or ((start.name,) if start else ())
    lineup = lineup_for(baseline, agents, settings.check_with)
    with Runner(workers=1) as runner:  # a glimpse tells which measures this game has
        goals = read_goals(goal_texts, _measure(runner, baseline, agents, settings, settings.seed, FEWEST_GAMES))
    stored = read_manifest(settings.out, KIND)
    has_final = stored is None or "final" in stored  # a tuning that 0.2.0 began keeps its pick
    identity = {
        "version": __version__,
        "game": baseline.name,
        "options": baseline.resolved_options(),
        "vary": {key: list(map(describe_value, values)) for key, values in settings.vary.items()},
        "goals": [goal.text for goal in goals],
        "agents": lineup.identity(),
        "trials": trials,
        "games": games,
        "seed": settings.seed,
        "retrain": settings.retrain,
        **lineup.further_identity(),
        **({"final": True} if has_final else {}),
    }
    tried: list[Trial] = []
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(workers=workers, scheduler=scheduler, processes=needs_processes([lineup])))
        folder = stack.enter_context(claimed_folder(settings.out, KIND, identity, TUNING_FORMAT, (AGENTS_DATA,)))
        home = folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fitter = Fitter(home / "policies", Journal(folder, KIND), settings.seed % 2**63, workers)

        def play(changes: Changes, game: Game, players: Sequence[Any], seed: int, count: int, name: str) -> Trial:
            runner.folder, runner.owner = (
                folder and folder / "chunks" / name,
                checksum([name, seed, identity["agents"]]),
            )
            measured = _measure(runner, game, players, settings, seed, count)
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
    only_the_pick = {"vary": {}, "variants": {PICK: pick.changes}, "out": folder and folder / CONFIRMATION_FOLDER}
    study = run_study(settings.model_copy(update=fresh | only_the_pick), workers, scheduler, progress)
    result = Tuning(settings, games, goals, tried, pick, study.analysis, study, folder, finalists)
    if folder:
        _save(result, base.changed(pick.changes), folder)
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
