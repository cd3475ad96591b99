"""`tune`: race changes of the rules towards a goal, then confirm the pick on fresh luck."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agents.planner.weights import METHOD as PLANNER
from agents.play.runner import Progress, Runner
from agents.scripted import strongest_script
from agents.spec import AgentSpec
from agents.weights.files import shipped_weights
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.reading.values import describe_value
from gamecore.schema import plain_name
from gamecore.storage import upgrades
from gamecore.storage.checksums import list_checksums, store_json
from gamecore.storage.files import StrPath, write_atomically
from kreeda.lab import engine
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.casting import Casting, agent_to_adapt, casting_for
from kreeda.lab.design.experiments import TABLE, Condition
from kreeda.lab.design.fitting import POLICY, Fitter, announce
from kreeda.lab.design.goals import NO_FLAWS, Goals
from kreeda.lab.design.lineups import MAIN, kind_of, lineup_of_agents, shipped_planner
from kreeda.lab.design.race import GROWTH, Candidate, Race
from kreeda.lab.design.schedule import Clock, Plan, play
from kreeda.lab.design.settings import MAX_GAMES, MAX_TRIALS, Settings, TuningSettings, other_seed, read_settings
from kreeda.lab.design.space import Space
from kreeda.lab.design.variants import Variant, make_variants, plain_value
from kreeda.lab.report.results import REPORT_FILE, RESULTS_FILE
from kreeda.lab.report.tuned import CONFIRMATION_FOLDER, RULES_FILE, Search, Trial, Tuning
from kreeda.rule_tools.writing import rule_file_text
from kreeda.store.folders import RunFolder

RACING_LEVEL = 8  # it looks one deed ahead, and so plays about five times as fast as the planner
PICK = "the pick"

# By the clock: when each stage should end, as a part of the minutes, and the games of the race's rungs.
MINUTES = 10
HEAT_ENDS, FINAL_ENDS, CONFIRMATION_ENDS = 0.3, 0.54, 0.95
LEAST_RACING, LEAST_CONFIRMING, MOST_PART, REFITTING_PART = 0.15, 0.25, 0.45, 0.04
FITTING_PART = 0.35  # of the confirmation
RUNGS, FIRST_RUNG, FEWEST_RACING_GAMES = 3, 200, 30
MOST_TRIED_IN_FULL = 64
# By games.
TRIALS, UNGUIDED_TRIALS, TRIAL_GAMES = 30, 100, 2000
CONFIRMATION_FACTOR = 5


def tune(
    game: StrPath | Game,
    *,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    goal: str | Sequence[str] = (),
    rules: StrPath | None = None,
    minutes: float | None = None,
    agents: Any = None,
    check_with: Any = None,
    trials: int | None = None,
    games: int | None = None,
    retrain: float | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tuning:
    """Find the fewest changes that reach the `goal`: by default a game without flaws, at a similar length.

    It tries the values in `vary`, or else the game's own small changes, for about so many `minutes`: by default 10.
    With `trials` or `games` instead, so many combinations play so many games each. The pick is then compared with the
    unchanged rules on new deals, by planners that are fitted to each. With `out`, the same call resumes.
    """
    settings = read_settings(
        TuningSettings, game, options, rules=rules, vary=vary, goal=goal or None, minutes=minutes, agents=agents,
        check_with=check_with, trials=trials, games=games, retrain=retrain, seed=seed, out=out,
    )  # fmt: skip
    return run_tuning(settings, workers, scheduler, progress)


def run_tuning(
    settings: TuningSettings, workers: int | None, scheduler: str | None, progress: Progress | None
) -> Tuning:
    result = _Tuner(settings, workers, scheduler, progress).run()
    if result.report:
        folder = result.report.parent
        write_atomically(folder / RULES_FILE, rule_file_text(result.game))
        store_json(folder / RESULTS_FILE, result.to_json())
        result.page().save(result.report)
        list_checksums(folder, [RULES_FILE, REPORT_FILE])
    return result


class _Tuner:
    def __init__(
        self, settings: TuningSettings, workers: int | None, scheduler: str | None, progress: Progress | None
    ) -> None:
        self.folder = RunFolder(settings.out, settings.kind)
        self.confirmation = RunFolder(self.folder.path and self.folder.path / CONFIRMATION_FOLDER, Settings.kind)
        self.settings = settings = _sized(settings, self.folder)
        self.workers, self.scheduler, self.progress = workers, scheduler, progress
        (base,) = engine.bases_of(settings, self.folder)
        self.space = Space.of(base, settings.vary)
        # Only a goal of tension is worth a judge, who costs more than the games that it saves.
        self._is_judged = any(group.key in plain_name(goal) for group in measures.JUDGED for goal in settings.goal)
        (self.baseline,) = make_variants([base], {}, {})
        self._began, self._minutes_before = time.monotonic(), self.folder.noted("minutes spent", 0.0)

    def run(self) -> Tuning:
        settings, folder = self.settings, self.folder
        casting = casting_for(self._racing_settings(), [self.baseline], folder, RACING_LEVEL)
        identity = {
            "options": self.baseline.game.resolved_options(),
            "vary": {key: list(map(describe_value, values)) for key, values in settings.vary.items()},
            "goals": self._checked_goals(casting),
            **settings.model_dump(include={"trials", "games", "minutes", "seed", "retrain"}),
        }
        with engine.working_in(folder, identity, casting, self.workers, self.scheduler) as fitter:
            is_stored = self.confirmation.is_from_format_1
            search, confirming = self._as_stored() if is_stored else self._search(casting, fitter)
        announce(f"Confirming {search.title}")
        variants = [self.baseline]
        if search.changes or is_stored:
            variants.append(Variant(PICK, self.space.base.changed(search.changes), PICK, column=PICK))
        study = engine.publish(engine.run(confirming, self.workers, self.scheduler, self.progress, variants))
        return Tuning(settings, search, study, folder.path)

    def _racing_settings(self) -> Settings:
        """Only the confirmation retrains: in the race, that agent plays as it is."""
        settings = self.settings
        agents, games = settings.agents, min(settings.games or TRIAL_GAMES, TRIAL_GAMES) // 2  # these size a fit
        if settings.retrain and not agents:
            has_policy = shipped_weights(self.baseline.game, POLICY) is not None
            agents = (AgentSpec.parse(POLICY if has_policy else strongest_script(self.baseline.game)),)
        elif settings.retrain:
            agent_to_adapt(settings, self.baseline.game)  # or a wrong one is refused only after the race
        return self._study_settings(agents=agents, retrain=None, minutes=None, games=games, out=None)

    def _checked_goals(self, casting: Casting) -> list[str]:
        """A glimpse of play tells which measures there are, so that a mistake shows before any work."""
        game, agents = self.baseline.game, casting.settings.agents
        lineup = lineup_of_agents(game, agents if agents[1:] else ["random"], "none")
        if self._is_judged and all(kind_of(one) == PLANNER for one in agents):
            lineup = replace(lineup, judge=shipped_planner(game))
        totals = Totals.of([Condition(game, [lineup], self.settings.seed)])
        with Runner(workers=1) as runner:
            play(totals, runner, Plan(lambda games: {(TABLE, MAIN): games}, FEWEST_GAMES))
        return [
            goal.text for goal in Goals.read(self.settings.goal, totals.tallies[0].sums, game.players).by_tier[MAIN]
        ]

    def _search(self, casting: Casting, fitter: Fitter) -> tuple[Search, Settings]:
        race, settings = self._race(casting, fitter), self.settings
        pick, left_out = race.pick()
        trials = [_trial(race.goals, one) for one in race.all_tried()]
        without = {option: one.tally.sums for option, one in left_out.items()}
        search = Search(pick.changes, self.space.title(pick.changes, pick.game), trials, pick.tally.sums, without)
        size: dict[str, Any]
        if settings.minutes:
            minutes = self._minutes_for("confirmation", CONFIRMATION_ENDS, LEAST_CONFIRMING)
            size = {"minutes": minutes, "games": None}
            if casting.fits and settings.fit_minutes is None:  # the planner plays
                size["fit_minutes"] = FITTING_PART * minutes
        else:
            size = {"games": min(MAX_GAMES, CONFIRMATION_FACTOR * (settings.games or TRIAL_GAMES))}
        seed = other_seed(settings.seed, "confirmation")
        if self.folder.is_from_format_1 and not settings.retrain:  # it goes on with the agents that it began with
            size["agents"] = settings.agents or (strongest_script(self.baseline.game),)
        return search, self._study_settings(**size, card_games=0, skill_games=0, seed=seed)

    def _race(self, casting: Casting, fitter: Fitter) -> Race:
        """By the clock it has a final, since players who have learnt the leaders' rules find new edges."""
        settings, runner = self.settings, fitter.runner.keeping(self.folder.chunks())
        first = settings.games or max(
            FEWEST_RACING_GAMES, round(FIRST_RUNG * min(1, math.sqrt((settings.minutes or 0) / 20)))
        )

        def race_from(first: int, seed: int, heat: Race | None = None) -> Race:
            def condition_for(name: str, game: Game) -> Condition:
                lineup = casting.cast_for_other(fitter, name, game)
                judged = lineup if self._is_judged else replace(lineup, judge=None)
                return Condition(game, [judged], seed, is_brief=not self._is_judged)

            rungs = [min(MAX_GAMES, first * GROWTH**rung) for rung in range(RUNGS if settings.minutes else 2)]
            return Race(self.space, settings.goal, rungs, condition_for, runner, heat)

        casting.cast(fitter)
        announce("Racing the changes")
        heat = race_from(first, settings.seed)
        self._run(heat, "race", HEAT_ENDS, is_exhaustive=self.space.size <= (settings.trials or MOST_TRIED_IN_FULL))
        if not settings.minutes:
            return heat
        announce("Racing on from the leaders")
        finalists = [one.game for one in heat.finalists()]
        casting.fit_to_others(fitter, "finalists", finalists, 60 * REFITTING_PART * settings.minutes)
        final = race_from(GROWTH * first, other_seed(settings.seed, "final"), heat)
        self._run(final, "final", FINAL_ENDS, is_exhaustive=False)
        return final

    def _run(self, race: Race, stage: str, ends: float, is_exhaustive: bool) -> None:
        most, clock = self.settings.trials or MAX_TRIALS, None
        for _ in race.run(most, is_exhaustive):
            if self.settings.minutes:  # set after the first step, which a clock does not count
                clock = clock or Clock(self.folder, stage, 60 * self._minutes_for(stage, ends, LEAST_RACING))
            self._note_time()
            if clock and clock.is_up():
                race.close_entries()
                break
            if self.progress:
                self.progress(
                    *((int(clock.spent), int(clock.seconds)) if clock else (min(len(race.candidates), most), most))
                )

    def _minutes_for(self, stage: str, ends: float, least: float) -> float:
        """Give a stage the time until it should end, which makes up for whatever ran late. A resumed one keeps it."""
        whole, key = self.settings.minutes or 0, f"minutes for the {stage}"
        left = ends * whole - self._note_time()
        self.folder.note(key, minutes := self.folder.noted(key, min(max(left, least * whole), MOST_PART * whole)))
        return minutes

    def _note_time(self) -> float:
        """Count the minutes so far, those before a stop included."""
        spent = self._minutes_before + (time.monotonic() - self._began) / 60
        if self.settings.minutes and self.folder.noted("minutes for the confirmation") is None:
            self.folder.note("minutes spent", spent)
        return spent

    def _as_stored(self) -> tuple[Search, Settings]:
        """A tuning that an earlier release has taken as far as its confirmation keeps its pick."""
        baseline, study = self.baseline.game, self.confirmation.manifest
        picked = type(baseline)(baseline.rule_set, **study["variants"][-1]["options"])
        changes = self.space.changes_that_give(picked)
        assert self.folder.path
        trials = [Trial(**row) for row in upgrades.trials(self.folder.path / RESULTS_FILE)]
        kept = {key: study[key] for key in engine.SETTINGS_KEPT if key in study}
        search = Search(changes, self.space.title(changes, picked), trials)
        return search, self._study_settings(**kept)

    def _study_settings(self, **changed: Any) -> Settings:
        kept = {key: getattr(self.settings, key) for key in Settings.model_fields}
        return Settings.model_construct(**kept).model_copy(update={"out": self.confirmation.path, **changed})


def _sized(settings: TuningSettings, folder: RunFolder) -> TuningSettings:
    """Settle whether it goes by the clock or by games. A folder of an earlier release goes on as it began."""
    if len(settings.rules) > 1 or settings.variants or settings.precision or settings.player_counts[1:]:
        raise InputError("tune starts from one rule set at one table, and takes no named variants or precision")
    if settings.minutes and settings.retrain:
        raise InputError("retrain: with minutes, tune shares out the time for fitting itself; give one or the other")
    is_former = folder.is_from_format_1
    changed: dict[str, Any] = {"goal": settings.goal or ("fair_seats" if is_former else NO_FLAWS,)}
    if is_former:
        changed["retrain"] = settings.retrain or folder.manifest.get("retrain")
    if not settings.minutes and (settings.games or settings.trials or settings.retrain or is_former):
        changed |= {
            "games": settings.games or TRIAL_GAMES,
            "trials": settings.trials or (TRIALS if settings.vary else UNGUIDED_TRIALS),
        }
    else:
        changed["minutes"] = settings.minutes or MINUTES
    return settings.model_copy(update=changed)


def _trial(goals: Goals, one: Candidate) -> Trial:
    readings = {goal.text: goal.reading(one.tally.sums[MAIN]) for goal in goals.by_tier[MAIN]}
    options = {key: plain_value(value) for key, value in one.changes.items()}
    return Trial(options, {text: reading and reading[0] for text, reading in readings.items()}, one.loss, one.games)
