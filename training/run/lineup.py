"""The agents that a run names: its opponents, its teacher, and the weights that it starts from."""

import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agents.entrants import entrant
from agents.policy.modules import name_for, network_named
from agents.scripted import strongest_script
from agents.spec import AgentSpec
from agents.weights.files import Weights, weights_path
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.files import StrPath
from gamecore.view import CompiledAgent
from training.run.method import Setup, learner_class
from training.run.settings import RunSettings

NETWORK = "network"  # among the objects

Objects = Mapping[str, object]  # agents that were given from Python, by the names that the settings have for them


def name_objects(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Objects]:
    """Settings hold only text, so a bot's class or instance goes by a name such as "<MyNet 1>"."""
    objects: dict[str, object] = {}

    def name(agent: object) -> object:
        if isinstance(agent, list | tuple):
            return [name(one) for one in agent]
        if not (hasattr(agent, "act") or hasattr(agent, "act_batch")):
            return agent
        known = [text for text, other in objects.items() if other is agent]
        text = known[0] if known else f"<{getattr(agent, '__name__', type(agent).__name__)} {len(objects) + 1}>"
        objects[text] = agent
        return text

    named = {key: name(keywords[key]) for key in ("opponents", "teacher") if key in keywords}
    network = keywords.get("network")
    if isinstance(network, os.PathLike):
        named["network"] = os.fspath(network)
    elif not isinstance(network, str | None):
        named["network"], objects[NETWORK] = name_for(network), network
    return {**keywords, **named}, objects


def names_an_object(name: str) -> bool:
    return bool(re.fullmatch(r"<\w+ \d+>", name))


def opponent_names(settings: RunSettings, game: Game) -> list[str]:
    return list(settings.opponents or [strongest_script(game)])


def set_up(settings: RunSettings, objects: Objects) -> Setup:
    """Make the run's games and agents. A fault in any of them shows here."""
    games = settings.games()

    @functools.cache
    def agent(name: str) -> CompiledAgent:
        if names_an_object(name) and name not in objects:
            raise InputError(f"{name} was given as a Python object: pass it again, from Python")
        found = entrant(objects.get(name, name), games[0]).compiled
        if found is None:
            raise InputError(f"{name}: training asks its agents in batches, so a bot needs act_batch(self, batch)")
        return found

    teacher = settings.teacher_for(games[0])
    opponents = [agent(name) for name in opponent_names(settings, games[0])]
    network: Any = objects.get(NETWORK) or ((name := settings.network_name()) and network_named(name))
    return Setup(games, opponents, agent(teacher) if teacher else None, _start(settings, games[0]), network)


def agent_name(settings: RunSettings, objects: Objects, weights: StrPath) -> str:
    """Name a run's agent, for a match."""
    network = settings.network_name()
    if network and names_an_object(network) and NETWORK in objects:  # in this process it may have another number
        network = name_for(objects[NETWORK])
    return AgentSpec.parse(settings.method).with_weights(weights, network)


def _start(settings: RunSettings, game: Game) -> Weights | None:
    return learner_class(settings.method).read_start(game, settings.init.partition(":")[2]) if settings.init else None


def weights_of(agent: AgentSpec, game: Game) -> Path | None:
    return weights_path(game, agent.method, agent.weights or "") if agent.method else None


def yardstick_label(name: str) -> str:
    """Name an opponent without the path of the run's own copy."""
    if names_an_object(name) or not (spec := AgentSpec.parse(name)).weights:
        return os.path.basename(name)
    return f"a frozen {spec.kind}:{spec.strength}" if spec.strength else f"a frozen {spec.kind}"
