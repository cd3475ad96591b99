"""Who plays in a study: the agents that give the findings, those that check them, and the ladder of skill."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.names import Entrant, entrant, split_label
from agents.planner import Planner
from agents.planner.weights import has_shipped_planner, read_planner
from agents.scripted import strongest_script, styles_of
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.schema import plain_name
from gamecore.stored import DamagedFile
from kreeda.jobs.fingerprints import fingerprint, fingerprint_of_data, fingerprint_of_entrant, stored_edition
from kreeda.jobs.folders import read_manifest
from kreeda.lab.planners import PLANNER, POLICY, Fitter, announce, as_entrant
from kreeda.lab.settings import Settings
from kreeda.lab.variants import Variant

LEVELS = MAIN, CHECK, WEAK = range(3)  # of agent; only a playtest has the third
SCRIPTS = ("random", "greedy", "heuristic")  # weakest first
SMALL_SEARCH = "mcts:32"  # the second level in a game that has no scripts
AGENTS_DATA = "agents' data"
NOBODY = ("none", "false", "off")


@dataclass(frozen=True)
class Lineup:
    """The agents of one variant."""

    levels: Sequence[Sequence[Entrant]]  # the second is empty if nothing is checked
    ladder: Sequence[Entrant]  # each is measured against the one before
    planner: Planner | None = None  # for restricted play
    judge: Planner | None = None  # its win chances take luck out, and tell how tense games are

    def identity(self) -> list[Any]:
        """Tell these agents from others of the same names whose weights or code have changed."""
        return [[[one.label, fingerprint_of_entrant(one)] for one in level] for level in self.levels]

    def further_identity(self) -> dict[str, Any]:
        """Give what release 0.2.0 did not store: the data that bots use, and the planner's part."""
        data = [fingerprint_of_data(one) for level in self.levels for one in level]
        return {
            AGENTS_DATA: data if any(data) else None,
            "planner": fingerprint([self.planner, self.judge]) if self.planner or self.judge else None,
        }


def lineup_for(game: Game, agents: Sequence[Any], check_with: Any) -> Lineup:
    if len(agents) > game.players:
        raise InputError(f"agents: {len(agents)} are more than the {game.players} seats")
    main = [entrant(agent, game) for agent in agents or [strongest_script(game)]]
    scripts = [name for name in SCRIPTS if name in styles_of(game)]
    if check_with is None:
        others = [name for name in reversed(scripts) if {name} != {plain_name(one.name) for one in main}]
        check_with = next((name for name in others if name != "random"), SMALL_SEARCH)
    check = [] if plain_name(check_with) in NOBODY else [entrant(check_with, game)]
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


def with_stored_editions(settings: Settings, game: Game, kind: str) -> Settings:
    """A folder that an earlier release's `ppo`, `expert` or `planner` played in goes on with that one."""
    manifest = read_manifest(settings.out, kind)
    if manifest is None:
        return settings
    stored = json.dumps(manifest)

    def as_stored(agent: Any) -> Any:
        return (isinstance(agent, str) and stored_edition(agent, game, stored)) or agent

    agents = settings.agents or ((POLICY,) if settings.retrain and as_stored(POLICY) != POLICY else ())
    return settings.model_copy(
        update={"agents": tuple(map(as_stored, agents)), "check_with": as_stored(settings.check_with)}
    )


def needs_processes(lineups: Sequence[Lineup]) -> bool:
    """Users' bots hold the interpreter lock, so threads would not share them out."""
    return any(one.holds_interpreter for lineup in lineups for level in lineup.levels for one in level)


def method_of_agent(agent: Any) -> str:
    name = split_label(agent)[1] if isinstance(agent, str) else agent.name if isinstance(agent, Entrant) else ""
    return plain_name(name.partition(":")[0])


def agent_to_adapt(settings: Settings, baseline: Game) -> Entrant | None:
    """Give the agent that `retrain` starts from: None for a game that ships no policy."""
    if len(settings.agents) > 1 or any(method_of_agent(one) not in (POLICY, PLANNER) for one in settings.agents):
        raise InputError("retrain adapts one trained agent: it should be ppo, ppo:RUN_DIR, planner or planner:RUN_DIR")
    return entrant(settings.agents[0], baseline) if settings.agents else _agent_if_it_fits(POLICY, baseline)


def adapted_agent(fitter: Fitter, name: str, variant: Variant, start: Entrant | None, minutes: float) -> Entrant:
    """Train for one variant, unless that is done. Weights that do not fit its board or deck start from nothing."""
    game, method = variant.game, method_of_agent(start) or POLICY
    init = start.name if start and _agent_if_it_fits(start.name, game) else None
    announce(f"Adapting {method} to {variant.title}")
    if method == POLICY:
        return entrant(f"retrained ppo={POLICY}:{fitter.policy(name, game, init, minutes)}", game)
    weights = fitter.planner(name, [game], read_planner(game, init.partition(":")[2]) if init else None, 60 * minutes)
    return replace(as_entrant(Planner(game, weights), "retrained planner"), name=f"{PLANNER}:{weights.path}")


def _agent_if_it_fits(name: str, game: Game) -> Entrant | None:
    try:
        return entrant(name, game)
    except DamagedFile:
        raise
    except InputError:
        return None
