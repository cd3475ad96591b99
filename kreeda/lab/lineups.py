"""Who plays in a study: the agents that give the findings, those that check them, and the ladder of skill."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.editions import shipped_policies
from agents.names import Entrant, entrant, policy_in, split_label
from agents.scripted import strongest_script, styles_of
from gamecore.errors import InputError
from gamecore.files import read_json, write_json
from gamecore.game import Game
from gamecore.schema import plain_name
from kreeda.jobs.fingerprints import fingerprint_of_entrant
from kreeda.jobs.folders import MAX_MANIFEST_BYTES
from kreeda.lab.settings import Settings
from kreeda.lab.variants import Variant

MAIN, CHECK = range(2)  # the two levels of agent
SCRIPTS = ("random", "greedy", "heuristic")  # weakest first
SMALL_SEARCH = "mcts:32"  # the second level in a game that has no scripts
NOBODY = ("none", "false", "off")
POLICY = "ppo"
BRIEF_BENCHMARK = 100  # games: the study itself measures the adapted policy


@dataclass(frozen=True)
class Lineup:
    """The agents of one variant."""

    levels: tuple[Sequence[Entrant], Sequence[Entrant]]  # the second is empty if nothing is checked
    ladder: Sequence[Entrant]  # each is measured against the one before

    def identity(self) -> list[Any]:
        """Tell these agents from others of the same names whose weights or code have changed."""
        return [[[one.label, fingerprint_of_entrant(one)] for one in level] for level in self.levels]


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


def with_stored_editions(settings: Settings, game: Game, kind: str) -> Settings:
    """A folder that an earlier release's `ppo` or `expert` played in goes on with that one."""
    manifest = Path(settings.out or "", f"{kind}.json").expanduser()
    if not settings.out or not manifest.is_file():
        return settings
    stored = json.dumps(read_json(manifest, MAX_MANIFEST_BYTES))

    def as_stored(agent: Any) -> Any:
        lead, path = (isinstance(agent, str) and policy_in(agent)) or ("", "")
        for edition in filter(None, shipped_policies(game)) if lead and not path else ():
            earlier = _policy_if_it_fits(lead + edition, game)
            if earlier and fingerprint_of_entrant(earlier) in stored:
                return replace(earlier, label=split_label(agent)[0])
        return agent

    agents = settings.agents or ((POLICY,) if settings.retrain and as_stored(POLICY) != POLICY else ())
    return settings.model_copy(
        update={"agents": tuple(map(as_stored, agents)), "check_with": as_stored(settings.check_with)}
    )


def needs_processes(lineups: Sequence[Lineup]) -> bool:
    """Users' bots hold the interpreter lock, so threads would not share them out."""
    return any(one.compiled is None for lineup in lineups for level in lineup.levels for one in level)


def policy_to_adapt(settings: Settings, baseline: Game) -> Entrant | None:
    """Give the policy that `retrain` starts from: None for a game that ships none."""
    names = [
        split_label(agent)[1] if isinstance(agent, str) else agent.name if isinstance(agent, Entrant) else ""
        for agent in settings.agents
    ]
    if len(names) > 1 or any(plain_name(name.partition(":")[0]) != POLICY for name in names):
        raise InputError("retrain adapts one trained policy: the agent should be ppo or ppo:RUN_DIR")
    return entrant(settings.agents[0], baseline) if names else _policy_if_it_fits(POLICY, baseline)


def adapted_policy(
    variant: Variant, start: Entrant | None, settings: Settings, folder: Path, workers: int | None
) -> str:
    """Train for one variant, unless that is done, and name the result. A new board starts from nothing."""
    done = folder.with_suffix(".done")
    if not done.exists():
        import training

        print(f"Adapting the policy to {variant.name!r} ...", file=sys.stderr)
        init = start.name if start and _policy_if_it_fits(start.name, variant.game) else None
        run: dict[str, Any] = {"minutes": settings.retrain, "init": init, "seed": settings.seed % 2**63}
        run |= {"curve_games": BRIEF_BENCHMARK, "benchmark_games": BRIEF_BENCHMARK}
        training.train(variant.game, out=folder, resume=True, workers=workers, **run)
        write_json(done, {"variant": variant.name, "init": init})
    return f"retrained ppo={POLICY}:{folder}"


def _policy_if_it_fits(name: str, game: Game) -> Entrant | None:
    try:
        return entrant(name, game)
    except InputError:
        return None
