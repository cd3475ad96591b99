"""Choosing a study's players, and fitting them to its variants.

A fitted network has quirks of its own. So each variant gets two fits, which play its deals in turn.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agents.entrants import Entrant, entrant
from agents.planner import Planner
from agents.planner.features import features_of
from agents.planner.layout import fits
from agents.planner.levels import PLANNER_LEVEL
from agents.planner.network import Network
from agents.planner.weights import METHOD as PLANNER
from agents.planner.weights import has_shipped_planner, read_planner, suits
from agents.play.arena import is_choiceless
from agents.scripted import strongest_script
from agents.spec import AgentSpec
from agents.stats.estimate import Estimate
from agents.weights.files import Weights
from gamecore.errors import InputError
from gamecore.game import Game
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.experiments import GAINS, Condition
from kreeda.lab.design.fitting import POLICY, Fit, Fitter, Request, announce
from kreeda.lab.design.lineups import (
    MAIN,
    Lineup,
    as_entrant,
    if_it_fits,
    kind_of,
    lineup_of_agents,
    lineup_of_planners,
    second_opinion,
)
from kreeda.lab.design.schedule import PLANNER_GAMES, Budget, Clock, Plan, play
from kreeda.lab.design.settings import Settings, other_seed
from kreeda.lab.design.stored_agents import hash_of, identity_of, with_stand_ins
from kreeda.lab.design.variants import Variant, is_by_the_book
from kreeda.store.folders import RunFolder

FITS = 2
FITTING_GAMES, MOST_FITTING_GAMES = 3, 30_000  # of self-play, for each game of the study and in all
START, HALFWAY = "the weights it began with", "its weights at half time"
# As a folder notes its cast. Studies up to 0.3.0 had scripts, unless others were named.
PLANNERS, NAMED, SCRIPTS = "planners", "named", "scripts"

Cast = list[list[Lineup]]  # for each variant, a lineup for each fit


def casting_for(
    settings: Settings, variants: Sequence[Variant], folder: RunFolder, level: int = PLANNER_LEVEL
) -> "Casting":
    """Load all the agents, so that a mistake shows before any work."""
    kinds = [kind_of(agent) for agent in settings.agents]
    if folder.manifest.get("cast") != SCRIPTS and (kinds == [PLANNER] or not (kinds or settings.retrain)):
        return _Planners(settings, variants, folder, level)
    return _Named(with_stand_ins(settings, variants[0].game, folder), variants, folder)


class Casting(ABC):
    identity: dict[str, Any]  # what tells these players from others
    entrants: Sequence[Entrant]  # those that were named
    home: str  # the folder of its fits

    def __init__(self, settings: Settings, variants: Sequence[Variant], folder: RunFolder) -> None:
        self.settings, self.variants, self.folder = settings, variants, folder
        self.fits: list[Fit] = []  # by variant, where the planner plays
        self._names = ["", "-second"][: folder.manifest.get("fits", FITS)]

    @property
    def needs_processes(self) -> bool:
        """Users' bots hold the interpreter lock, so threads would not share them out."""
        return any(one.holds_interpreter for one in self.entrants)

    @abstractmethod
    def cast(self, fitter: Fitter) -> Cast: ...

    def fit_to_others(self, fitter: Fitter, name: str, games: Sequence[Game], seconds: float) -> None:  # noqa: B027
        """Let the baseline's players learn rules that are near its own, with one fit to them all."""

    @abstractmethod
    def cast_for_other(self, fitter: Fitter, name: str, game: Game) -> Lineup:
        """Give the baseline's players, with what they have learnt since `cast`, for rules that are near its own."""


class _Planners(Casting):
    home = "planners"
    _common: Weights  # of those who play other rules than the variants'
    _common_network: Network  # one copy for them all

    def __init__(self, settings: Settings, variants: Sequence[Variant], folder: RunFolder, level: int) -> None:
        if settings.retrain:
            settings = settings.model_copy(update={"fit_minutes": settings.retrain * len(variants)})
        super().__init__(settings, variants, folder)
        if level != PLANNER_LEVEL:  # a race, which has no intervals
            self._names = self._names[: folder.manifest.get("fits", 1)]
        self._level, self._budget, game = level, Budget.of(settings), variants[0].game
        self._run = str(settings.planner).removeprefix("planner:") or next((one.weights for one in settings.agents), "")
        self._read: Weights | None = None
        self._starts = [self._starting_weights(one.game) for one in variants]
        digests = [start and start.digest for start in self._starts]
        if not self._run and folder.manifest.get("starts", digests) != digests:
            folder.lose_player(PLANNER)
            digests = folder.manifest["starts"]
        self.entrants = [] if settings.check_with is None else second_opinion(settings.check_with, game)
        named = identity_of(Lineup(([], self.entrants)), game, folder) if settings.check_with is not None else {}
        self.identity = {"agents": None, **named, "cast": PLANNERS, "fits": len(self._names), "starts": digests}

    def cast(self, fitter: Fitter) -> Cast:
        new = [number for number in range(len(self.variants)) if self._needs_fitting(number)]
        if new:
            announce(
                f"Fitting the planner to {len(new)} variants"
                if new[1:]
                else f"Fitting the planner to {self.variants[new[0]].title}"
            )
        seconds, halfway = self._budget.fitting, {}
        if self._budget.checking:  # in two stages, to see whether the second still gains
            seconds = (seconds or 0) / 2
            halfway = self._fitted(
                fitter, {number: [self._starts[number]] * FITS for number in new}, "-halfway", seconds
            )
        final = self._fitted(fitter, halfway or {number: [self._starts[number]] * FITS for number in new}, "", seconds)
        chosen = [self._chosen(fitter, n, halfway.get(n, ()), final.get(n, ())) for n in range(len(self.variants))]
        if not any(weights[0] is start for weights, start in zip(chosen, self._starts, strict=True)):
            self.folder.refusal = ""  # only the folder's own planners play
        reference = self.variants[0].reference
        self._share(self.variants[reference].game, chosen[reference][0])
        return [[self._lineup(one.game, fit) for fit in own] for one, own in zip(self.variants, chosen, strict=True)]

    def fit_to_others(self, fitter: Fitter, name: str, games: Sequence[Game], seconds: float) -> None:
        if seconds and (learnable := [game for game in games if suits(self._common, game)]):
            self._share(learnable[0], *fitter.fit([Request(name, learnable, self._common)], seconds))

    def cast_for_other(self, fitter: Fitter, name: str, game: Game) -> Lineup:
        if fits(self._common_network, features_of(game)):
            return self._lineup(game, self._common_network)
        weights = self._starting_weights(game) or fitter.fit([Request(name, [game], None)], None, self._games)[0]
        return self._lineup(game, Planner(game, weights).network)

    def _share(self, game: Game, weights: Weights) -> None:
        self._common, self._common_network = weights, Planner(game, weights).network

    @property
    def _games(self) -> int:
        """Of self-play, for a fit that has no clock."""
        return min(MOST_FITTING_GAMES, FITTING_GAMES * (self.settings.games or PLANNER_GAMES))

    def _starting_weights(self, game: Game) -> Weights | None:
        """Where no shipped weights fit a variant's board or deck, the planner starts from nothing."""
        if self._read and suits(self._read, game):  # one copy serves all variants
            return self._read
        weights = read_planner(game, self._run) if self._run else if_it_fits(lambda: read_planner(game))
        if weights is None and self.settings.fit_minutes == 0:
            is_shipped = has_shipped_planner(game)
            cause = "no shipped planner fits these rules" if is_shipped else f"{game.name} ships no planner"
            raise InputError(f"fit_minutes: {cause}, so it needs some time to learn them")
        self._read = self._read or weights
        return weights

    def _needs_fitting(self, number: int) -> bool:
        """Given time, it is fitted to every variant. Otherwise it is to those that are new to it."""
        game, start = self.variants[number].game, self._starts[number]
        if start is None or self._budget.fitting is not None:
            return start is None or bool(self._budget.fitting)
        is_known = not start.untrained_for(game) and (bool(self._run) or is_by_the_book(game))
        return not is_known and not is_choiceless([game])

    def _fitted(
        self, fitter: Fitter, starts: dict[int, Sequence[Weights | None]], stage: str, seconds: float | None
    ) -> dict[int, Sequence[Weights | None]]:
        requests = [
            Request(f"variant{number}{name}{stage}", [self.variants[number].game], start)
            for number, of_variant in starts.items()
            for name, start in zip(self._names, of_variant, strict=False)
        ]
        fitted = iter(fitter.fit(requests, seconds, self._games))
        return {number: [next(fitted) for _ in self._names] for number in starts}

    def _chosen(self, fitter: Fitter, number: int, halfway: Sequence[Any], final: Sequence[Any]) -> Sequence[Weights]:
        """Note how a variant's fit went. Keep the starting weights if they are shown to be better."""
        game, start = self.variants[number].game, self._starts[number]
        new = [] if is_choiceless([game]) else start.untrained_for(game) if start else ["rules"]
        games = sum(int(stage[0].facts["training"]["games"]) for stage in (halfway, final) if stage)
        gains = self._gains(fitter, number, {START: start, HALFWAY: halfway[0]}, final[0]) if halfway else {}
        over_start = gains.get(START)
        is_worse = bool(over_start and over_start.interval()[1] < 0)
        self.fits.append(Fit(1 / game.players, new, games, over_start, gains.get(HALFWAY), is_worse))
        return [start] if start and (is_worse or not final) else final

    def _gains(
        self, fitter: Fitter, number: int, earlier: dict[str, Weights | None], final: Weights
    ) -> dict[str, Estimate]:
        game, folder, settings = self.variants[number].game, self.folder, self.settings
        planner = Planner(game, final)
        ladder = [as_entrant(Planner(game, weights), label) for label, weights in earlier.items() if weights]
        lineup = Lineup(([], []), [*ladder, as_entrant(planner)], judge=planner)
        totals = Totals.of([Condition(game, [lineup], other_seed(settings.seed, "gains"))])
        # Frozen at the first run, or more minutes could change which weights play.
        seconds = folder.noted("seconds for each fit") or self._budget.checking / len(self.variants)
        folder.note("seconds for each fit", seconds)
        most, stage = settings.games and max(FEWEST_GAMES, settings.games // 4), f"fit{number}"
        plan = Plan(lambda deals: {(GAINS, MAIN): deals}, most, Clock(folder, stage, seconds))
        play(totals, fitter.runner.keeping(folder.chunks(stage)), plan)
        return totals.sums[MAIN][0][measures.FIT_GAIN.key].estimates()

    def _lineup(self, game: Game, weights: Any) -> Lineup:
        settings = self.settings
        planner = Planner(game, (self._run or "") if weights is self._read else weights, quiet=True)
        lineup = lineup_of_planners(planner, settings.check_with, settings.is_playtest, self._level)
        return replace(lineup, judge=None) if settings.remove_luck is False else lineup


class _Named(Casting):
    """The user's own choice of agents. With `retrain`, that is a policy, which is adapted to each variant."""

    home = "policies"

    def __init__(self, settings: Settings, variants: Sequence[Variant], folder: RunFolder) -> None:
        super().__init__(settings, variants, folder)
        if settings.fit_minutes:
            raise InputError("fit_minutes: is for the planner, and other agents were named; for ppo, give retrain")
        self._among_scripts = folder.manifest.get("cast") == SCRIPTS
        game = variants[variants[0].reference].game
        self._start = agent_to_adapt(settings, game) if settings.retrain else None
        if settings.retrain:  # only the second opinion is known yet
            self._lineups = [
                self._lineup(one.game, [strongest_script(one.game)], adds_planner=False) for one in variants
            ]
        else:
            self._lineups = [self._lineup(one.game, settings.agents or [strongest_script(game)]) for one in variants]
        self.entrants = [one for lineup in self._lineups for tier in lineup.tiers for one in tier]
        self.identity = identity_of(self._lineups[0], variants[0].game, folder) | {
            "cast": SCRIPTS if self._among_scripts else NAMED,
            "fits": len(self._names),
            "policy": self._start and hash_of(self._start, game, folder, folder.manifest.get("policy")),
        }

    def cast(self, fitter: Fitter) -> Cast:
        if not self.settings.retrain:
            return [[lineup] for lineup in self._lineups]
        method = kind_of(self._start) or POLICY
        network = self._start.spec.network if self._start and self._start.spec else ""
        adapted = replace(AgentSpec.parse(method), network=network)
        announce(f"Adapting {method}")
        starts = [self._start and _agent_if_it_fits(self._start.spec, one.game) for one in self.variants]
        requests = [
            Request(f"variant{number}{name}", [one.game], start.weights if start else None, method, network)
            for number, (one, start) in enumerate(zip(self.variants, starts, strict=True))
            for name in self._names
        ]
        fitted = iter(fitter.fit(requests, 60 * self.settings.retrain * len(self.variants)))
        names = [
            [f"retrained {method}={adapted.with_weights(next(fitted).path)}" for _ in self._names]
            for _ in self.variants
        ]
        return [[self._lineup(one.game, [name]) for name in own] for one, own in zip(self.variants, names, strict=True)]

    def cast_for_other(self, fitter: Fitter, name: str, game: Game) -> Lineup:
        return self._lineup(game, self.settings.agents or [self._start.spec if self._start else strongest_script(game)])

    def _lineup(self, game: Game, agents: Sequence[Any], adds_planner: bool = True) -> Lineup:
        """Add a planner where the settings need one: the main agent if it is one, or else the shipped planner."""
        settings = self.settings
        lineup = lineup_of_agents(game, agents, settings.check_with, self._among_scripts)
        if not adds_planner or not (settings.remove_luck or settings.mechanic_games):
            return lineup
        planner = next((one.compiled for one in lineup.tiers[MAIN] if isinstance(one.compiled, Planner)), None)
        if planner is None and not has_shipped_planner(game):
            raise InputError(f"remove_luck and mechanic_games need a planner, and {game.name} ships none")
        planner = planner or Planner(game, quiet=True)
        return replace(
            lineup,
            planner=planner if settings.mechanic_games else None,
            judge=planner if settings.remove_luck else None,
        )


def agent_to_adapt(settings: Settings, game: Game) -> Entrant | None:
    """Give the agent that `retrain` starts from, or None for a game that ships no policy."""
    agents = settings.agents
    if len(agents) > 1 or any(kind_of(one) not in (POLICY, PLANNER) for one in agents):
        raise InputError("retrain adapts one trained agent: it should be ppo, ppo:RUN_DIR, planner or planner:RUN_DIR")
    return entrant(agents[0], game) if agents else _agent_if_it_fits(POLICY, game)


def _agent_if_it_fits(name: object, game: Game) -> Entrant | None:
    return if_it_fits(lambda: entrant(name, game))
