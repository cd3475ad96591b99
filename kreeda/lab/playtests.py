"""`playtest`: fit the planner to each variant, let it play, and say what is wrong with the game."""

import contextlib
import itertools
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.planner import Planner
from agents.planner.levels import at_level
from agents.planner.weights import has_shipped_planner, read_planner
from agents.play.runner import Progress, Runner
from agents.weights.files import Weights
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.checksums import DamagedFile, checksum
from gamecore.storage.files import StrPath
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.headlines import claims_tried
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Batch, Totals
from kreeda.lab.design.experiments import GAINS, MECHANICS, SKILL, TABLE, Condition
from kreeda.lab.design.lineups import CHECK, MAIN, WEAK, Lineup
from kreeda.lab.design.planners import Fit, Fitter, announce, as_entrant
from kreeda.lab.design.settings import PlaytestSettings, read_settings
from kreeda.lab.design.variants import Variant, make_variants
from kreeda.lab.listeners import listener_for
from kreeda.lab.report.results import Playtest
from kreeda.lab.report.rows import GameRows
from kreeda.lab.studies import describe_variants, other_seed, publish, seed_of
from kreeda.store.folders import RunFolder

KIND = "playtest"
WEAK_LEVEL, MIDDLE_LEVEL = 2, 5
LADDER_LEVELS = (1, 3, 5, 7)  # and then the planner
START, HALFWAY = "the weights it began with", "its weights at half time"
NOT_FOR_PLAYTESTS = ("agents", "check_with", "precision", "card_games", "skill_games", "mechanic_games", "retrain")

# Parts of the minutes. The rest goes to the games.
FITTING, CHECKING_THE_FIT, FITTING_TO_BOARDS, BOARDS = 0.25, 0.08, 0.05, 0.2
LEAST_PLAYING = 0.05
# Games are played in passes, each with the same mix of experiments. These are a small pass's deals.
MAIN_DEALS, LEVEL_DEALS, SKILL_DEALS, RESTRICTED_GAMES = 20, 5, 2, 44
LARGEST_PASS = 10  # small ones

Mix = Mapping[tuple[str, int], int]  # deals, by experiment and level


def playtest(
    game: StrPath | Game,
    *,
    rules: StrPath | Sequence[StrPath] | None = None,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    minutes: float | None = None,
    fit_minutes: float | None = None,
    games: int | None = None,
    boards: int | None = None,
    planner: StrPath | None = None,
    own_luck: bool | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Playtest:
    """Find what is wrong with a game when it is played well, in about so many `minutes`: by default 10.

    Variants are given as to `study`. The planner is fitted to each, for `fit_minutes` in all, starting from the run
    that `planner` names or from the shipped weights. With `games`, each variant gets so many, however long they take.
    Each headline finding is tried on so many shuffled `boards` or decks. With `out`, the same call resumes, and one
    with more minutes adds games.
    """
    given = {"rules": rules, "vary": vary, "variants": variants, "minutes": minutes, "fit_minutes": fit_minutes}
    given |= {"games": games, "boards": boards, "planner": planner, "own_luck": own_luck, "seed": seed, "out": out}
    return run_playtest(read_settings(PlaytestSettings, game, options, **given), workers, scheduler, progress)


def run_playtest(
    settings: PlaytestSettings, workers: int | None, scheduler: str | None, progress: Progress | None
) -> Playtest:
    if refused := [name for name in NOT_FOR_PLAYTESTS if getattr(settings, name) not in (None, (), 0)]:
        raise InputError(f"{refused[0]}: is a setting of a study; a playtest chooses its own agents and sizes")
    if _playing_seconds(settings) < 60 * settings.minutes * LEAST_PLAYING and not settings.games:
        raise InputError(f"fit_minutes: should leave more of the {settings.minutes:g} minutes for games")
    variants, baseline = make_variants(settings.bases(), settings.vary, settings.variants)
    shuffled = _shuffled(variants[baseline].game, settings.boards)
    starts = [_starting_weights(one.game, settings) for one in variants]
    folder, digests = RunFolder(settings.out, KIND), [start and start.digest for start in starts]
    if not settings.planner and folder.manifest.get("planner", digests) != digests:
        folder.lose_player("planner")
        digests = folder.manifest["planner"]
    identity = {
        "version": __version__,
        **settings.model_dump(include={"seed", "games", "boards", "own_luck", "fit_minutes"}),
        **describe_variants(variants, baseline),
        "planner": digests,
    }
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(workers=workers, scheduler=scheduler))
        stack.enter_context(folder.claimed(identity))
        home = folder.path or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fitter = Fitter(home / "planners", folder, other_seed(settings.seed, "fitting"), workers)
        run = _Run(settings, runner, fitter, folder, progress)
        weights, fits = run.fit(variants, starts)
        if not any(own is start for own, start in zip(weights, starts, strict=True)):
            folder.refusal = ""  # from here on only the folder's own planners play
        conditions = [
            Condition(one.game, _lineup(one.game, own), seed_of(settings, number, baseline))
            for number, (one, own) in enumerate(zip(variants, weights, strict=True))
        ]
        rows = stack.enter_context(GameRows(folder.path, variants, conditions))
        analysis = Analysis(settings, variants, Totals(conditions, baseline, rows.write), fits)
        run.play(analysis.totals)
        if shuffled and claims_tried(analysis):
            analysis = replace(analysis, boards=run.try_boards(analysis, shuffled, weights[baseline]))
    return publish(Playtest(analysis, folder.path, rows.kept))


def _fitting_seconds(settings: PlaytestSettings) -> float:
    return 60 * (FITTING * settings.minutes if settings.fit_minutes is None else settings.fit_minutes)


def _playing_seconds(settings: PlaytestSettings) -> float:
    fitting, has_boards = _fitting_seconds(settings), bool(settings.boards)
    seconds = 60 * settings.minutes * (1 - CHECKING_THE_FIT * bool(fitting) - BOARDS * has_boards)
    return seconds - fitting * (1 + has_boards * FITTING_TO_BOARDS / FITTING)


def _shuffled(game: Game, count: int) -> list[Game]:
    listener = listener_for(game)
    if count and listener.shuffled_option not in listener.reconstructions():
        raise InputError("boards: these rules use no reconstructed board or deck that could be shuffled")
    return [game.with_options(**{listener.shuffled_option: f"shuffled:{number}"}) for number in range(1, count + 1)]


def _starting_weights(game: Game, settings: PlaytestSettings) -> Weights | None:
    """Where no shipped weights fit a variant's board or deck, the planner starts from nothing."""
    if settings.planner:
        return read_planner(game, str(settings.planner).removeprefix("planner:"))
    try:
        return read_planner(game)
    except InputError as error:
        if isinstance(error, DamagedFile):
            raise
    if settings.fit_minutes == 0:
        cause = "no shipped planner fits these rules" if has_shipped_planner(game) else f"{game.name} ships no planner"
        raise InputError(f"fit_minutes: {cause}, so it needs some time to learn them")
    return None


def _lineup(game: Game, weights: Weights) -> Lineup:
    planner = Planner(game, weights)
    levels = {n: as_entrant(at_level(planner, n), f"level {n}") for n in (WEAK_LEVEL, MIDDLE_LEVEL, *LADDER_LEVELS)}
    strong = as_entrant(planner)
    ladder = [*(levels[number] for number in LADDER_LEVELS), strong]
    return Lineup(([strong], [levels[MIDDLE_LEVEL]], [levels[WEAK_LEVEL]]), ladder, planner, planner)


@dataclass(frozen=True)
class _Run:
    """The stages of a playtest. Each notes in the folder how far it got, and goes on from there."""

    settings: PlaytestSettings
    runner: Runner
    fitter: Fitter
    folder: RunFolder
    progress: Progress | None

    @property
    def fit_seconds(self) -> float:
        return _fitting_seconds(self.settings)

    def fit(self, variants: Sequence[Variant], starts: Sequence[Weights | None]) -> tuple[list[Weights], list[Fit]]:
        """Fit in two stages, and play the result against the weights before each. Keep the start if it is better."""
        chosen, fits = [], []
        for number, (variant, start) in enumerate(zip(variants, starts, strict=True)):
            game = variant.game
            fit = Fit(1 / game.players, start.untrained_for(game) if start else ["rules"])
            if start and not self.fit_seconds:
                chosen.append(start)
                fits.append(fit)
                continue
            announce(f"Fitting the planner to {variant.title}")
            seconds = self.fit_seconds / len(variants) / 2
            halfway = self.fitter.planner(f"variant{number}-halfway", [game], start, seconds)
            final = self.fitter.reseeded(1).planner(f"variant{number}", [game], halfway, seconds)
            gains = self._gains(f"fit{number}", game, {START: start, HALFWAY: halfway}, final, len(variants))
            over_start = gains.get(START)
            is_worse = bool(over_start and (over_start.interval()[1] if fit.untrained_for else over_start.value) < 0)
            games = sum(int(stage.facts["training"]["games"]) for stage in (halfway, final))
            chosen.append(start if start and is_worse else final)
            fits.append(Fit(fit.par, fit.untrained_for, games, over_start, gains.get(HALFWAY), is_worse))
        return chosen, fits

    def play(self, totals: Totals) -> None:
        mix = {(TABLE, MAIN): MAIN_DEALS, (TABLE, CHECK): LEVEL_DEALS, (TABLE, WEAK): LEVEL_DEALS}
        mix |= {(SKILL, MAIN): SKILL_DEALS} | _restricted_deals(totals)
        announce("Playing")
        self._play_passes("games", totals, mix, _playing_seconds(self.settings), self.settings.games)

    def try_boards(self, analysis: Analysis, games: Sequence[Game], weights: Weights) -> Totals:
        """Play on each shuffled board what the baseline's headlines rest on, with one planner fitted to them all."""
        claims = claims_tried(analysis)
        mechanics = tuple(sorted(claim.name for claim in claims if claim.group is measures.MECHANICS))
        announce(f"Trying {len(games)} shuffled {analysis.shuffled_part}s")
        if self.fit_seconds:
            weights = self.fitter.planner("boards", games, weights, self.fit_seconds * FITTING_TO_BOARDS / FITTING)
        seeds = [other_seed(self.settings.seed, f"board {number}") for number in range(len(games))]
        conditions = [
            Condition(one, _lineup(one, weights), seed, mechanics) for one, seed in zip(games, seeds, strict=True)
        ]
        totals = Totals(conditions, baseline=0)
        mix = {(TABLE, MAIN): MAIN_DEALS} | {(TABLE, claim.level): MAIN_DEALS for claim in claims}
        mix |= {(MECHANICS, MAIN): LEVEL_DEALS} if mechanics else {}
        stage = f"boards-{checksum([mechanics, sorted(mix)])[-8:]}"  # more minutes may bring other headlines
        most = self.settings.games and max(FEWEST_GAMES, self.settings.games // 4)
        self._play_passes(stage, totals, mix, 60 * self.settings.minutes * BOARDS, most)
        return totals

    def _gains(
        self, stage: str, game: Game, earlier: Mapping[str, Weights | None], final: Weights, variants: int
    ) -> dict[str, Any]:
        planner = Planner(game, final)
        ladder = [as_entrant(Planner(game, weights), label) for label, weights in earlier.items() if weights]
        lineup = Lineup(([], []), [*ladder, as_entrant(planner)], judge=planner)
        totals = Totals([Condition(game, lineup, other_seed(self.settings.seed, "gains"))], baseline=0)
        # Frozen at the first run, or more minutes could change which weights play.
        seconds = self.folder.noted("seconds for each fit") or 60 * self.settings.minutes * CHECKING_THE_FIT / variants
        self.folder.note("seconds for each fit", seconds)
        most = self.settings.games and max(FEWEST_GAMES, self.settings.games // 4)
        self._play_passes(stage, totals, {(GAINS, MAIN): MAIN_DEALS}, seconds, most)
        return totals.sums[MAIN][0][measures.FIT_GAIN.key].estimates()

    def _play_passes(self, stage: str, totals: Totals, mix: Mix, seconds: float, most_deals: int | None) -> None:
        """Play passes until the seconds are spent, or else until the mix's first experiment has `most_deals`."""
        runner = self.runner.keeping(self.folder.chunks(stage))
        passes_before, spent = self.folder.noted(stage, (0, 0.0))
        passes, first, last = 0, next(iter(mix)), list(mix)[-1]
        clock = time.monotonic()
        with contextlib.closing(totals.play(runner, _passes(mix, most_deals))) as batches:
            for batch in batches:
                if batch[:2] != last:
                    continue
                passes, now = passes + 1, time.monotonic()
                if passes > passes_before:
                    spent += (now - clock) * (passes > 1)  # the first pass also compiles
                    self.folder.note(stage, (passes, spent))
                clock = now
                if self.progress:
                    self.progress(
                        *((totals.games[first], most_deals) if most_deals else (int(min(spent, seconds)), int(seconds)))
                    )
                if not most_deals and passes >= passes_before and spent >= seconds:
                    return


def _restricted_deals(totals: Totals) -> dict[tuple[str, int], int]:
    mechanics = max(len(condition.mechanics()) for condition in totals.conditions)
    return {(MECHANICS, MAIN): max(FEWEST_GAMES, RESTRICTED_GAMES // (mechanics + 1))} if mechanics else {}


def _passes(mix: Mix, most_deals: int | None) -> Iterator[Batch]:
    """Passes grow, so that a short playtest ends on time and a long one has few files."""
    unit = next(iter(mix.values()))
    done = 0  # deals of the first experiment; the others keep in step with it
    for number in itertools.count():
        end = done + unit * min(LARGEST_PASS, 1 + number // 2)
        end = min(end, most_deals or end)
        for (experiment, level), deals in mix.items():
            yield Batch(experiment, level, done * deals // unit, -(-end * deals // unit))
        if (done := end) == most_deals:
            return
