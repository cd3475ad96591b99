"""Setting a scene through a position, and playing it by action names."""

import functools

import pytest

from gamecore.aec import GameEnv
from gamecore.compiler import JIT_ENABLED
from ranbhoomi_env.game import Ranbhoomi

compiled_only = pytest.mark.skipif(not JIT_ENABLED, reason="too many games for plain Python")


@functools.cache
def _shared_game(**options):
    return Ranbhoomi(**options)


def game_with(**options):
    has_table = any(isinstance(value, dict | list) for value in options.values())
    return Ranbhoomi(**options) if has_table else _shared_game(**options)


class Scene:
    def __init__(self, position=None, dice=(), seed=0, **options):
        self.env = GameEnv(game_with(**options))
        self.env.reset(seed=seed, options={"position": position, "dice": dice})

    def play(self, *names):
        """Play `roll`, `pass`, or a card by its name."""
        for name in names:
            self.env.step(self.env.action_names.index(name if name in ("roll", "pass") else f"play {name}"))
        return self

    def legal(self):
        mask = self.env.observe(self.env.agent_selection)["action_mask"]
        return {name.removeprefix("play ") for name, on in zip(self.env.action_names, mask, strict=True) if on}

    def seen(self, seat=None):
        """Give a seat's observation by name; by default the acting seat's."""
        observation = self.env.observe(f"player_{self.actor if seat is None else seat}")["observation"]
        return dict(zip(self.env.observation_names, observation.tolist(), strict=True))

    @property
    def actor(self):
        return self.env.possible_agents.index(self.env.agent_selection)

    @property
    def waits_for(self):
        return self.actor, self.legal()

    @property
    def rewards(self):
        return list(self.env.rewards.values())

    @property
    def over(self):
        return all(self.env.terminations.values())

    @property
    def blocks(self):
        return self.each("block")

    def __getitem__(self, key):
        return self.env.position()[key]

    def each(self, key):
        return [seat[key] for seat in self["seats"]]


def soldier(side, block=0, *, alive=True, skip=False, place=None, **cards):
    described = {"side": side, "block": block, "alive": alive, "skip": skip, "cards": cards}
    return described | ({"place": place} if place else {})


kaurava = functools.partial(soldier, "kaurava")
pandava = functools.partial(soldier, "pandava")


def scene(*seats, dice=(), round=1, turn=0, discard=None, **options):
    position = {"round": round, "turn": turn, "discard": discard or {}, "seats": list(seats)}
    return Scene(position, dice, players=len(seats), **options)


def after_throw(throw, *seats, dice=(), **keys):
    return scene(*seats, dice=[throw, *dice], **keys).play("roll")


def landing(side, block, options=None, **cards):
    """Seat 0 has just thrown a 1 to get to this block. Its only enemy is on Start."""
    enemy = pandava() if side == "kaurava" else kaurava()
    return after_throw(1, soldier(side, block - 1, **cards), enemy, **(options or {}))
