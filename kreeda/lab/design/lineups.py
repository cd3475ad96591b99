"""Who plays one variant. Its agents come in tiers: those that give the findings, a second opinion, and beginners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from agents.entrants import Entrant, entrant
from agents.planner import Planner
from agents.planner.levels import PLANNER_LEVEL, at_level
from agents.planner.weights import METHOD as PLANNER
from agents.scripted import ScriptedAgent, styles_of
from agents.spec import AgentSpec
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.schema import plain_name
from gamecore.storage.checksums import DamagedFile

TIERS = MAIN, CHECK, WEAK = range(3)
WEAK_LEVEL, MIDDLE_LEVEL = 2, 5
LADDER_LEVELS = (1, 3, 5, 7)  # and then the planner
SCRIPTS = ("random", "greedy", "heuristic")  # weakest first
SMALL_SEARCH = "mcts:32"  # the second opinion in a game that has nothing better
NOBODY = ("none", "false", "off")

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Lineup:
    tiers: Sequence[Sequence[Entrant]]  # the second is empty if nothing is checked
    ladder: Sequence[Entrant] = ()  # each is measured against the one before
    planner: Planner | None = None  # for restricted play
    judge: Planner | None = None  # its win chances take luck out, and tell how tense games are


def lineup_of_planners(planner: Planner, check_with: Any, beginners: bool, level: int = PLANNER_LEVEL) -> Lineup:
    """Every tier plays on one network, at its own level."""

    def at(number: int) -> Entrant:
        return as_entrant(at_level(planner, number), PLANNER if number == PLANNER_LEVEL else f"level {number}")

    check = [at(MIDDLE_LEVEL)] if check_with is None else second_opinion(check_with, planner.game)
    tiers = [at(level)], check, [at(WEAK_LEVEL)] if beginners else []
    return Lineup(tiers, [*map(at, LADDER_LEVELS), at(level)], planner, planner)


def lineup_of_agents(game: Game, agents: Sequence[Any], check_with: Any, among_scripts: bool = False) -> Lineup:
    """Scripts are checked and ranked by scripts. Other agents are by the planner's levels, where those can play."""
    if len(agents) > game.players:
        raise InputError(f"agents: {len(agents)} are more than the {game.players} seats")
    main = [entrant(agent, game) for agent in agents]
    if not (among_scripts or any(map(is_script, main))) and (planner := shipped_planner(game)):
        levels = lineup_of_planners(planner, check_with, beginners=False, level=MIDDLE_LEVEL)
        return Lineup((main, levels.tiers[CHECK]), [levels.ladder[0], *levels.tiers[MAIN], main[0]])
    scripts = [name for name in SCRIPTS if name in styles_of(game)]
    if check_with is None:
        others = [name for name in reversed(scripts) if {name} != {plain_name(one.name) for one in main}]
        check_with = next((name for name in others if name != "random"), SMALL_SEARCH)
    check = second_opinion(check_with, game)
    own = [one for one in (*main, *check) if plain_name(one.name) not in styles_of(game)]
    return Lineup((main, check), [*(entrant(name, game) for name in scripts), *own[:1]])


def second_opinion(given: Any, game: Game) -> list[Entrant]:
    return [] if (kind_of(given) or plain_name(given)) in NOBODY else [entrant(given, game)]


def shipped_planner(game: Game) -> Planner | None:
    return if_it_fits(lambda: Planner(game, quiet=True))


def if_it_fits(load: Callable[[], Loaded]) -> Loaded | None:
    """Give None for trained weights that are not shipped, or were made for other rules. Damage is still an error."""
    try:
        return load()
    except DamagedFile:
        raise
    except InputError:
        return None


def is_script(one: Entrant) -> bool:
    return isinstance(one.compiled, ScriptedAgent)


def kind_of(agent: Any) -> str:
    spec = agent.spec if isinstance(agent, Entrant) else agent
    return spec.kind if isinstance(spec, AgentSpec) else ""


def as_entrant(planner: Planner, label: str = PLANNER) -> Entrant:
    return Entrant(label, PLANNER, compiled=planner)
