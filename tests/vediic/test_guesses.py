"""A guess at the hidden cards agrees with all that the seat saw."""

import random
from collections import Counter

import pytest

import agents
from gamecore.aec import GameEnv
from gamecore.registry import make_game
from gamecore.table import Table

PLANETS = dict.fromkeys(("yellow", "purple", "blue", "green", "red", "gray", "orange"), 2)
PAWNS = (["a1", "c1"], ["e1", "g1"], ["i1", "i3"], ["i5", "i7"])


def hands_of(game, state):
    return tuple(map(tuple, state["hand"][0, : game.players].tolist()))


def possible_hands(table, viewer):
    """Follow the game as the viewer saw it, branching at each unseen steal: every set of hands that is possible."""
    game = table.game
    replay, worlds = Table(game), None
    for step, event in zip(table.steps, table.history(viewer), strict=True):
        before = hands_of(game, replay.state)
        thief, victim = int(replay.state["turn"][0]), int(replay.state["target"][0])
        replay.take_step(step.choice)
        after, shown = hands_of(game, replay.state), replay.state["given"][0].tolist()
        if event.name == "steal ?":
            cards = [[int(color == stolen) for color in range(7)] for stolen in range(7)]
            changes = [
                [[(seat == thief) * n - (seat == victim) * n for n in card] for seat in range(game.players)]
                for card in cards
            ]
        else:
            changes = [[[b - a for a, b in zip(*pair, strict=True)] for pair in zip(before, after, strict=True)]]
        worlds = {
            tuple(tuple(map(sum, zip(*pair, strict=True))) for pair in zip(world, change, strict=True))
            for world in worlds or {before}
            for change in changes
        }
        mover = int(replay.state["turn"][0])
        worlds = {w for w in worlds if min(map(min, w)) >= 0 and all(map(int.__ge__, w[mover], shown))}
    return worlds


def after_a_steal(victim_cards):
    """Seat 0 has robbed seat 1 and then seat 2, who held one yellow. Every card was counted before."""
    hands = [{"purple": 1}, victim_cards, {"yellow": 1}, {"green": 1}]
    seats = [
        {"color": color, "pawns": pawns, "cards": cards, "known": cards}
        for color, pawns, cards in zip(("red", "blue", "green", "gray"), PAWNS, hands, strict=True)
    ]
    env = GameEnv(make_game("vediic"))
    env.reset(seed=0, options={"position": {"justice": "orange", "planets": PLANETS, "seats": seats}})
    for action in ("play purple", "seat +1", "seat +2"):
        env.step(env.action_names.index(action))
    return env


def sampled_hands(env, seat, count):
    view = env.view(f"player_{seat}")
    return [[one["cards"] for one in view.sample_game().position()["seats"]] for _ in range(count)]


def test_a_victim_remembers_what_the_thief_took():
    env = after_a_steal({"orange": 1, "red": 1})
    truth = [one["cards"] for one in env.position()["seats"]]
    assert all(hands == truth for hands in sampled_hands(env, 1, 50))


def test_an_onlooker_guesses_a_stolen_card_from_the_victims_hand_in_its_proportions():
    samples = sampled_hands(after_a_steal({"orange": 3, "red": 1}), 3, 400)
    taken = Counter(tuple(sorted(hands[0])) for hands in samples)
    assert set(taken) == {("orange", "yellow"), ("red", "yellow")}
    assert taken["red", "yellow"] / 400 == pytest.approx(1 / 4, abs=0.07)


def moments_among_thieves(players):
    """Yield the table, every few steps, whenever a seat could end its turn."""
    game = make_game("vediic", players=players, max_rounds=9)
    thief, end = agents.load("thief", game), game.action_names.index("end")
    for seed in range(4):
        table = Table(game, seed)
        table.resolve_chance()
        while not table.over:
            if len(table.steps) % 5 == 0 and end in game.legal_actions(table.state):
                yield game, table
            table.play(table.ask(thief))


@pytest.mark.parametrize("players", [3, 4, 6])
def test_the_guesses_are_exactly_the_hands_that_the_seats_history_allows(players):
    rng, doubts = random.Random(0), 0
    for game, table in moments_among_thieves(players):
        viewer = rng.randrange(players)
        possible = possible_hands(table, viewer)
        guesses = {hands_of(game, game.resampled(table.state, viewer, seed)) for seed in range(300)}
        assert guesses <= possible
        assert len(possible) > 4 or guesses == possible
        doubts += len(possible) > 1
    assert doubts > 0


def test_a_guess_holds_no_trace_of_the_true_steals():
    varied = 0
    for game, table in moments_among_thieves(6):
        for viewer in range(6):
            twin = game.resampled(table.state, viewer, 1)
            varied += hands_of(game, twin) != hands_of(game, table.state)
            from_truth, from_twin = (game.resampled(state, viewer, 2) for state in (table.state, twin))
            assert from_truth.tobytes() == from_twin.tobytes()
    assert varied > 5
