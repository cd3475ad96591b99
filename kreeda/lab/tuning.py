"""`tune`: search option values for a goal, then confirm the pick on fresh luck."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.matches import Progress
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_atomically
from gamecore.game import Game, count_within
from gamecore.stored import store_json
from kreeda.jobs.folders import claimed_folder
from kreeda.lab.estimates import FEWEST_GAMES
from kreeda.lab.experiments import Condition
from kreeda.lab.goals import Measured, read_goals, total_loss
from kreeda.lab.lineups import MAIN, lineup_for, needs_processes, with_stored_editions
from kreeda.lab.results import REPORT_FILE, RESULTS_FILE
from kreeda.lab.search import Changes, check_space, search
from kreeda.lab.settings import MAX_GAMES, Settings, read_settings
from kreeda.lab.studies import analyse, other_seed, publish
from kreeda.lab.totals import Totals
from kreeda.lab.tuned import CONFIRMATION_FOLDER, RULES_FILE, TUNING_FORMAT, Trial, Tuning
from kreeda.lab.variants import describe_value
from kreeda.rule_tools.writing import rule_file_text
from kreeda.runner import Runner

MAX_TRIALS = 2000
DEFAULT_TRIALS = 30
DEFAULT_TRIAL_GAMES = 2000
CONFIRMATION_FACTOR = 5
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
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tuning:
    """Try `trials` combinations of the values in `vary`, each for `games` on the same luck.

    The one nearest the `goal`, by default fair seats, is then compared with the unchanged rules in a
    study of five times as many new deals. With `out`, the same call resumes.
    """
    given = {"rules": rules, "vary": vary, "agents": agents, "check_with": check_with, "games": games, "seed": seed}
    settings = read_settings(game, options, **given, out=out)
    return run_tuning(settings, [goal] if isinstance(goal, str) else goal, trials, workers, scheduler, progress)


def run_tuning(
    settings: Settings,
    goal_texts: Sequence[str],
    trials: int,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Tuning:
    if len(settings.rules) > 1 or settings.variants or settings.retrain or settings.precision:
        raise InputError("tune starts from one rule set, and takes no named variants, retrain or precision")
    trials, games = count_within("trials", trials, MAX_TRIALS), settings.games or DEFAULT_TRIAL_GAMES
    (base,) = settings.bases()
    baseline = base.changed({})
    check_space(base, settings.vary)
    settings = with_stored_editions(settings, baseline, "tuning")
    lineup = lineup_for(baseline, settings.agents, settings.check_with)
    with Runner(workers=1) as runner:  # a glimpse tells which measures this game has
        goals = read_goals(goal_texts, _measure(runner, baseline, settings, FEWEST_GAMES))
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
    }
    tried: list[Trial] = []
    with (
        Runner(workers=workers, scheduler=scheduler, processes=needs_processes([lineup])) as runner,
        claimed_folder(settings.out, "tuning", identity, TUNING_FORMAT) as folder,
    ):

        def loss_of(changes: Changes, game: Game) -> float:
            runner.folder = folder and folder / "chunks" / _digest(game)
            measured = _measure(runner, game, settings, games)
            tried.append(Trial(changes, total_loss(goals, measured), [goal.reading(measured) for goal in goals]))
            if progress:
                progress(len(tried), trials)
            return tried[-1].loss

        search(base, settings.vary, trials, settings.seed, loss_of)
    if not tried:
        raise InputError("vary: the game refuses every combination of these values that was tried")
    pick = min(tried, key=lambda trial: trial.loss)
    fresh = {"seed": other_seed(settings.seed, "confirmation"), "games": min(MAX_GAMES, CONFIRMATION_FACTOR * games)}
    only_the_pick = {"vary": {}, "variants": {PICK: pick.changes}, "out": folder and folder / CONFIRMATION_FOLDER}
    analysed = analyse(settings.model_copy(update=fresh | only_the_pick), workers, scheduler, progress)
    result = Tuning(settings, games, goals, tried, pick, analysed.analysis, publish(analysed), folder)
    if folder:
        _save(result, base.changed(pick.changes), folder)
    return result


def _measure(runner: Runner, game: Game, settings: Settings, games: int) -> Measured:
    totals = Totals([Condition(game, lineup_for(game, settings.agents, "none"), settings.seed)], baseline=0)
    totals.fill(runner, settings.model_copy(update={"games": games, "card_games": 0, "skill_games": 0}), None, None)
    return totals.sums[MAIN][0]


def _digest(game: Game) -> str:
    return hashlib.sha256(json.dumps(game.resolved_options()).encode()).hexdigest()[:16]


def _save(result: Tuning, picked: Game, folder: Path) -> None:
    write_atomically(folder / RULES_FILE, rule_file_text(picked))
    store_json(folder / RESULTS_FILE, result.to_json())
    result.page().save(folder / REPORT_FILE)
