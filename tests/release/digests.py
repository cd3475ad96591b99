"""Digests of how the released agents play and of what the released envs show.

They use public names only, so they can be taken from any release: with that release on the path,
`python tests/release/digests.py > tests/release/digests-VERSION.json` notes them.
"""

import hashlib
import json

import numpy as np

import agents
import kreeda
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

ENVS = {"vediic": vediic_v0, "ranbhoomi": ranbhoomi_v0}
SCRIPTS = {
    "vediic": ("random", "greedy", "heuristic", "hoarder", "thief", "haggler"),
    "ranbhoomi": ("random", "greedy", "heuristic"),
}
VARIANTS = {
    "vediic simplified 2": {"rules": "simplified", "players": 2},
    "vediic simplified 5": {"rules": "simplified", "players": 5, "colors": "pick"},
    "vediic standard 2": {"rules": "standard", "players": 2, "board": "sri_lankan"},
    "vediic standard 4": {"rules": "standard", "players": 4},
    "vediic extended 3": {"rules": "extended", "players": 3},
    "vediic extended 7": {"rules": "extended", "players": 7, "open_hands": True},
    "ranbhoomi easy 2": {"rules": "easy", "players": 2},
    "ranbhoomi easy 5": {"rules": "easy", "players": 5, "victory": "ranking"},
    "ranbhoomi hard 2": {"rules": "hard", "players": 2, "board": "short", "area_attacks": "block"},
    "ranbhoomi hard 4": {"rules": "hard", "players": 4},
    "ranbhoomi hard 6": {"rules": "hard", "players": 6, "victory": "team", "open_hands": True},
}
SEARCH = "mcts:24"
SEED = 20
# A small search mostly follows its script, and Ranbhoomi seldom offers a close choice: these play more deeply.
LONGER_MATCHES = {
    "vediic simplified 2": {"mcts:150": 2},
    "vediic standard 4": {"mcts:100": 4},
    "ranbhoomi hard 2": {"mcts:200": 20, "heuristic": 2000},
    "ranbhoomi hard 4": {"mcts:200": 12, "heuristic": 2000},
}


def digests_of(variant):
    game, options = variant.split()[0], VARIANTS[variant]
    found = {name: _choices(game, options, name, games=40) for name in SCRIPTS[game]}
    found["mcts"] = _choices(game, options, SEARCH, games=0)
    for name, games in LONGER_MATCHES.get(variant, {}).items():
        table = [name] + ["heuristic"] * (options["players"] - 1)
        found[f"{name} in {games} games"] = _digest(_totals(game, options, table, games))
    return found | {"batch observations": _batch_observations(game, options), "views": _views(game, options)}


def _choices(game, options, name, games):
    """Hash the agent's first choices one by one, and the totals of a match, which any rarer change disturbs."""
    env = ENVS[game].env(**options)
    chosen = list(_self_play(env, name, decisions=100))
    return _digest([chosen, *_totals(game, options, [name] * options["players"], games)] if games else chosen)


def _totals(game, options, table, games):
    result = kreeda.match(game, table, games=games, seed=SEED, workers=1, **options)
    rounds = round(result.mean_rounds * result.games)
    return [result.decisions, rounds, [round(rate, 6) for rate in result.seat_win_rates]]


def _self_play(env, name, decisions):
    agent = agents.load(name, env)
    env.reset(seed=SEED)
    for _ in range(decisions):
        if env.terminations[env.agent_selection] or env.truncations[env.agent_selection]:
            env.reset()
        action = int(agent.act(env.view(env.agent_selection)))
        env.step(action)
        yield action


def _views(game, options):
    """Hash what every seat observes, on its turn and off it, in games that are played with a purpose."""
    env, digest = ENVS[game].env(**options), hashlib.sha256()
    digest.update(json.dumps([list(env.observation_names), list(env.action_names)]).encode())
    for _ in _self_play(env, "heuristic", decisions=400):
        digest.update(env.state().tobytes())
        digest.update(env.observe(env.agent_selection)["action_mask"].tobytes())
    return digest.hexdigest()[:16]


def _batch_observations(game, options):
    games, digest = ENVS[game].batch(8, seed=SEED, **options), hashlib.sha256()
    step = games.reset()
    for number in range(400):
        for array in (step.observation, step.action_mask, step.rewards, *step.final_observation.values()):
            digest.update(array.tobytes())
        counted = step.action_mask.cumsum(axis=1)
        tickets = (np.arange(8) + number * number) % 101 % counted[:, -1]
        step = games.step((counted > tickets[:, None]).argmax(axis=1))
    return digest.hexdigest()[:16]


def _digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({variant: digests_of(variant) for variant in VARIANTS}, indent=2))
