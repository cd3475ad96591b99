"""Who plays in a study: the agents that give the findings, those that check them, and the ladder of skill."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.entrants import Entrant, entrant
from agents.planner import Planner
from agents.planner.weights import has_shipped_planner
from agents.scripted import strongest_script, styles_of
from agents.spec import AgentSpec
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.schema import plain_name
from gamecore.storage.checksums import DamagedFile
from kreeda.lab.design.planners import PLANNER, POLICY, Fitter, announce, as_entrant
from kreeda.lab.design.settings import Settings
from kreeda.lab.design.variants import Variant

LEVELS = MAIN, CHECK, WEAK = range(3)  # of agent; only a playtest has the third
SCRIPTS = ("random", "greedy", "heuristic")  # weakest first
SMALL_SEARCH = "mcts:32"  # the second level in a game that has no scripts
NOBODY = ("none", "false", "off")


@dataclass(frozen=True)
class Lineup:
    """The agents of one variant."""

    levels: Sequence[Sequence[Entrant]]  # the second is empty if nothing is checked
    ladder: Sequence[Entrant]  # each is measured against the one before
    planner: Planner | None = None  # for restricted play
    judge: Planner | None = None  # its win chances take luck out, and tell how tense games are


def lineup_for(game: Game, agents: Sequence[Any], check_with: Any) -> Lineup:
    if len(agents) > game.players:
        raise InputError(f"agents: {len(agents)} are more than the {game.players} seats")
    main = [entrant(agent, game) for agent in agents or [strongest_script(game)]]
    scripts = [name for name in SCRIPTS if name in styles_of(game)]
    if check_with is None:
        others = [name for name in reversed(scripts) if {name} != {plain_name(one.name) for one in main}]
        check_with = next((name for name in others if name != "random"), SMALL_SEARCH)
    check = [] if (kind_of(check_with) or plain_name(check_with)) in NOBODY else [entrant(check_with, game)]
    ladder = [entrant(name, game) for name in scripts]
    own = [one for one in (*main, *check) if plain_name(one.name) not in styles_of(game)]
    return Lineup((main, check), [*ladder, *own[:1]])


def with_planner(lineup: Lineup, game: Game, settings: Settings) -> Lineup:
    """Add the planner where the settings need one: the main agent if it is one, or else the shipped planner."""
    if not (settings.remove_luck or settings.mechanic_games):
        return lineup
    planner = next((one.compiled for one in lineup.levels[MAIN] if isinstance(one.compiled, Planner)), None)
    if planner is None and not has_shipped_planner(game):
        raise InputError(
            f"remove_luck and mechanic_games need a planner, and {game.name} ships none: use --agents planner:RUN"
        )
    planner = planner or Planner(game, quiet=True)
    return replace(
        lineup, planner=planner if settings.mechanic_games else None, judge=planner if settings.remove_luck else None
    )


def needs_processes(lineups: Sequence[Lineup]) -> bool:
    """Users' bots hold the interpreter lock, so threads would not share them out."""
    return any(one.holds_interpreter for lineup in lineups for level in lineup.levels for one in level)


def kind_of(agent: Any) -> str:
    spec = agent.spec if isinstance(agent, Entrant) else agent
    return spec.kind if isinstance(spec, AgentSpec) else ""


def agent_to_adapt(settings: Settings, baseline: Game) -> Entrant | None:
    """Give the agent that `retrain` starts from: None for a game that ships no policy."""
    if len(settings.agents) > 1 or any(kind_of(one) not in (POLICY, PLANNER) for one in settings.agents):
        raise InputError("retrain adapts one trained agent: it should be ppo, ppo:RUN_DIR, planner or planner:RUN_DIR")
    return entrant(settings.agents[0], baseline) if settings.agents else _agent_if_it_fits(POLICY, baseline)


def adapted_agent(fitter: Fitter, name: str, variant: Variant, start: Entrant | None, minutes: float) -> Entrant:
    """Train for one variant, unless that is done. Weights that do not fit its board or deck start from nothing."""
    game, method = variant.game, kind_of(start) or POLICY
    fitting = _agent_if_it_fits(start.spec, game) if start else None
    init = fitting.weights if fitting else None
    announce(f"Adapting {method} to {variant.title}")
    if method == POLICY:
        return entrant(f"retrained ppo={POLICY}:{fitter.policy(name, game, init and init.name, minutes)}", game)
    return as_entrant(Planner(game, fitter.planner(name, [game], init, 60 * minutes)), "retrained planner")


def _agent_if_it_fits(name: object, game: Game) -> Entrant | None:
    try:
        return entrant(name, game)
    except DamagedFile:
        raise
    except InputError:
        return None
