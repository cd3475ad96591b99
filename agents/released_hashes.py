"""The hashes by which folders of 0.3.0 and before know a built-in agent, by its pickle, and a bot's data.

They are only ever compared, to tell whether a stored entrant is today's. The names below are part of them.
"""

import hashlib
import os
from collections import namedtuple
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields

from agents.bots.data import BotData, digest_of
from agents.bots.folders import files_below
from agents.bots.home import home_of
from agents.bots.sources import is_python
from agents.bots.submissions import is_javascript, is_program
from agents.identity import fingerprint
from agents.mcts.agent import SearchAgent
from agents.planner.agent import Planner
from agents.planner.rollouts import RolloutPlanner
from agents.policy.agent import PolicyAgent
from agents.policy.network import BLOCK, LAYER, QUERY, SHAPE, Network
from agents.scripted import ScriptedAgent, strongest_script
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game

GUIDE = np.dtype("i8, i8, f8, i8, f8, f8, f8, ?, f8", align=True)
PlannerNetwork = namedtuple("Network", "table dense")  # type: ignore[name-match]


def released_hash(game: Game, *agents: object) -> str:
    if isinstance(script := agents[0], ScriptedAgent):
        return fingerprint([int(script.style["script"][0]), sorted(script.identity().parameters.items())])
    return fingerprint([_as_it_was(agent, game) for agent in agents])


def is_released_data(data: BotData, stored: str | None) -> bool:
    """That hash was of a bot's modules, and of the files that their code seemed to name. Before it there was none."""
    read = {Path(os.path.normpath(data.folder / name)) for name in data.files}
    code = {file for file in read if is_python(file) or is_javascript(file) or is_program(file)}
    home = home_of(code, data.folder, data.folder)
    named = {file for file in files_below(data.folder) if home.mentions(file) and not is_python(file)}
    named |= {file for file in read if home.mentions(file)}
    hashes = [_hash_of_files(files, data.folder) for files in (read, read | named, code | named, code)]
    return stored in (None, *hashes, *(fingerprint([one, list(data.arrays)]) for one in (*hashes, "")))


def _hash_of_files(files: set[Path], folder: Path) -> str:
    named = [
        (file.relative_to(folder).as_posix() if file.is_relative_to(folder) else "", digest_of(file)) for file in files
    ]
    return hashlib.sha256(repr(sorted(named)).encode()).hexdigest()


def _as_it_was(agent: object, game: Game) -> object:
    script = ScriptedAgent(game, strongest_script(game))
    if isinstance(agent, Planner):
        network = PlannerNetwork(agent.network.table, agent.network.dense)
        state = {"game": game, "weights": None, "network": network, "planning": agent.planning, "barred": agent.barred}
        if isinstance(agent, RolloutPlanner):
            return _instance("RolloutPlanner", **state, _script=script, trial=agent.trial)
        return _instance("Planner", **state)
    if isinstance(agent, PolicyAgent):
        return _instance("PolicyAgent", game=game, network=_row_by_row(agent.network), sample=agent.sample)
    if isinstance(agent, SearchAgent):
        guide = np.zeros(1, GUIDE)
        guide[0] = agent.budget, MAX_ACTIONS, 0, 2, 1.0, 0.008, 0.07, False, 0
        parts = np.zeros(1, np.float32), np.zeros(1, LAYER), np.zeros(1, SHAPE), np.zeros(0, QUERY), np.zeros(0, int)
        return _instance("SearchAgent", network=_row_by_row(Network(*parts)), guide=guide, _script=script)
    return None


def _instance(class_name: str, **state: Any) -> object:
    instance = type(class_name, (), {})()
    vars(instance).update(state)
    return instance


def _row_by_row(network: Network) -> Network:
    layers, shapes, parts = network.layers.copy(), network.shapes.copy(), []
    ends = [*layers["start"][1:], shapes["embedding_start"][0]]
    for (start, inputs, outputs), end in zip(layers.tolist(), ends, strict=True):
        numbers = network.numbers[start:end]
        if len(numbers) > (1 + inputs) * outputs or outputs > BLOCK:
            numbers = np.hstack(list(numbers.reshape(-1, 1 + inputs, BLOCK)))[:, :outputs]
        parts.append(numbers.ravel())
    *layers["start"], shapes["embedding_start"] = np.cumsum([0, *map(len, parts)])
    numbers = np.concatenate([*parts, network.numbers[ends[-1] :]])
    queries = repack_fields(network.queries[["in_head", "in_observation", "length"]])
    return Network(numbers, layers, shapes, queries, network.surroundings)
