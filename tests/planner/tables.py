"""Positions and games that the planner's tests share."""

import functools

import numpy as np

from gamecore.game import join_records
from gamecore.registry import make_game
from gamecore.table import Table

# Justice rides green, which from house 1 activates the corner e5: two steps from c7.
PLANETS = {"yellow": 4, "purple": 9, "blue": 1, "green": 1, "red": 7, "gray": 2, "orange": 11}
FAR_PAWNS = ["i1", "g1"], ["a1", "c1"], ["i9", "g9"]


def position(cards, pawns=("c7", "a9"), enlightenment=0, rivals=({"red": 1},), **more):
    """Seat 0 is to start its turn. Its rivals' pawns are far away, and everyone has counted their cards."""
    seats = [{"color": "red", "pawns": list(pawns), "cards": cards, "enlightenment": enlightenment}]
    for color, spots, held in zip(("blue", "gray", "orange"), FAR_PAWNS, rivals, strict=False):
        seats.append({"color": color, "pawns": spots, "cards": held, "known": held})
    return {"round": 1, "turn": 0, "justice": "green", "planets": PLANETS, "seats": seats, **more}


def play_turn(game, agent, start, seed=0):
    """Play until the turn passes; give the table and seat 0's actions."""
    table, names = Table(game, seed, state=game.load_position(start)), []
    while not table.over and table.state["turn"][0] == 0 and table.state["round_number"][0] == 1:
        action = table.ask(agent)
        names += [game.action_names[action]] * (table.actor == 0)
        table.play(action)
    return table, names


@functools.cache
def every_state(name, rules=None, seed=0, **options):
    """Give a game, and each state of one game of random play: those of chance and the last too."""
    game, rng = make_game(name, rules, max_rounds=6, **options), np.random.default_rng(seed)
    state, states = game.new_state(), []
    while True:
        states.append(join_records([state]))
        actor = state["actor"][0]
        if actor < -3:
            return game, join_records(states)
        game.apply(state, rng.choice(game.legal_actions(state) if actor >= 0 else list(game.chance_weights(state))))
