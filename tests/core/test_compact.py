"""The compact observation says where everything stands, hides what it must, and loses nothing."""

import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test

from gamecore import InputError
from gamecore.aec import GameEnv
from gamecore.batch import Batch
from gamecore.envs.observer import Observer
from gamecore.registry import make_game
from ranbhoomi_env import ranbhoomi_v0
from tests.core.playing import every_game, every_table, hidden_card_states, short_game, with_other_hidden_cards
from tests.vediic.boards import necklace
from tests.web.serving import vediic_position
from vediic_env import vediic_v0

HOUSE_RULES = Path(__file__).parents[2] / "examples" / "house_rules"
COUNTING_RULE = """
def turn_ends(table, seat):
    table.set_table_counter("turns", (table.table_counter("turns") + 7) % 256)
    if table.ask(seat, "Count?") and table.ask((seat + 1) % table.players, "May it?"):
        table.set_counter(seat, "counted", table.throw_die() * 40)
        table.grant_turn((seat + 2) % table.players)
"""
UNUSUAL = [
    ("vediic", {"open_hands": True, "colors": "pick", "max_rounds": 6}),
    ("vediic", {"board": necklace(64), "cards_per_color": 99, "favoritism": 10, "starting_cards": 20, "players": 2}),
    (
        "vediic",
        {"orange": False, "win_cards": 1, "exchange_cost": 10, "exchanges_per_turn": 1, "rotate_starter": False},
    ),
    ("vediic", {"hand_limit": 3, "donations_per_turn": 1, "charity": "after_turn", "donation_size": 2}),
    ("vediic", {"plays_per_turn": {"purple": 1, "orange": 1, "red": 0}, "victims_per_purple": 4, "players": 6}),
    ("vediic", {"starting_cards": [0, 1, 2, 9], "cards_per_color": {"purple": 2, "red": 30}, "planet_step": 5}),
    ("vediic", {"house_rules": HOUSE_RULES / "stand_ground.py"}),
    (
        "ranbhoomi",
        {"house_rules": HOUSE_RULES / "draw_on_own_event.py", "dice_per_throw": 2, "hand_size": [0, 3, 5, 1]},
    ),
    ("ranbhoomi", {"open_hands": True, "players": 5, "victory": "ranking"}),
    ("ranbhoomi", {"board": "short", "victory": "team", "area_attacks": "block", "max_rounds": 5}),
]


def assert_nothing_is_lost(game, steps):
    """Half of the games are played at random and half with a purpose, and the seats are seen off their turn too."""
    size, rng = 8, np.random.default_rng(0)
    full, compact = Batch(game, size, seed=3), Batch(game, size, seed=3, observation="compact")
    whole, small, pairs = full.reset(), compact.reset(), []
    for number in range(steps):
        pairs.append((whole.observation, small.observation))
        pairs += zip(whole.final_observation.values(), small.final_observation.values(), strict=True)
        if number % 5 == 0:
            slots, seats = np.arange(size), rng.integers(game.players, size=size)
            pairs.append([one._observer.observe(one._states, slots, 0 * slots, seats) for one in (full, compact)])
        actions = (whole.action_mask * (1 + rng.random(whole.action_mask.shape))).argmax(axis=1)
        actions[::2] = full.ask("heuristic", range(0, size, 2))
        whole, small = full.step(actions), compact.step(actions)
    wanted, rows = map(np.concatenate, zip(*pairs, strict=True))
    assert rows.dtype == np.uint8
    assert (rows <= compact.single_observation_space.high).all()
    assert compact.expand(rows).tobytes() == wanted.tobytes()


@every_table
def test_expanding_gives_the_full_observation_bit_for_bit(name, rules, players):
    assert_nothing_is_lost(make_game(name, rules, players=players, max_rounds=12 if name == "vediic" else 1000), 250)


@pytest.mark.parametrize(("name", "options"), UNUSUAL)
def test_unusual_rules_lose_nothing_either(name, options):
    assert_nothing_is_lost(make_game(name, **options), 400)


def test_a_house_rules_questions_counters_and_extra_turns_are_not_lost(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING_RULE)
    game = make_game("ranbhoomi", players=3, house_rules=tmp_path / "counting.py")
    assert {"question 2", "table counter turns", "seat +2 extra_turns"} <= set(game.added_features)
    assert_nothing_is_lost(game, 200)


def test_each_feature_says_what_its_name_says_from_the_seats_side():
    env = vediic_v0.env(players=3, max_rounds=1000, observation="compact")
    position = vediic_position({"red": 2}, {"yellow": 1, "gray": 3}, {}, round=300, turn=0)
    env.reset(seed=0, options={"position": position})
    seen = dict(zip(env.observation_names, env.observe("player_1")["observation"].tolist(), strict=True))
    spots = env.game.options.board.spots
    wanted = {"round": 300 - 256, "round x256": 1, "turn": 2, "actor": 1 + 2, "target": 0, "players": 3, "seat": 1}
    wanted |= {"gray held": 3, "red held": 0, "purple house": 9, "seat +0 hand_size": 4, "seat +2 hand_size": 2}
    wanted |= {"seat +0 pawn_0": 1 + spots.index("d6"), "seat +2 pawn_1": 1 + spots.index("a1"), "seat +3 color": 0}
    assert {name: seen[name] for name in wanted} == wanted
    assert (env.expand(list(seen.values())) == env.view("player_1").observation).all()


@every_game
def test_other_hidden_cards_change_no_byte(name):
    game, rng, compared = short_game(name, players=4), random.Random(0), 0
    observer = Observer([game], "compact")
    for state in hidden_card_states(game, 12):
        for viewer in range(game.players):
            for twin in with_other_hidden_cards(game, state, viewer, rng):
                assert (observer.observe_one(twin, viewer) == observer.observe_one(state, viewer)).all()
                compared += 1
    assert compared > 20


@pytest.mark.parametrize("entry", [vediic_v0, ranbhoomi_v0])
def test_it_is_under_a_tenth_of_the_size_and_the_same_space_for_any_players(entry):
    two, six = (entry.gym_env("random", players=players, observation="compact") for players in (2, 6))
    assert two.observation_space == six.observation_space
    assert len(set(two.observation_names)) == len(two.observation_names)
    compact, full = two.reset(seed=1)[0], entry.gym_env("random", players=2).reset(seed=1)[0]
    assert 10 * compact.astype(np.uint8).nbytes <= full.nbytes
    assert (entry.expand(compact[None, None].astype(np.float32), players=2) == full[None, None]).all()


@every_game
@pytest.mark.filterwarnings("ignore")
def test_the_aec_env_passes_pettingzoos_test_and_survives_pickling(name):
    env = GameEnv(short_game(name), observation="compact")
    api_test(env, num_cycles=30)
    env.reset(seed=1)
    assert env.state_space.contains(env.state())
    assert (pickle.loads(pickle.dumps(env)).last()[0]["observation"] == env.last()[0]["observation"]).all()


@every_game
def test_whatever_bytes_are_given_they_are_expanded_or_refused(name):
    games, rng = Batch(short_game(name), 1, observation="compact", seed=0), np.random.default_rng(0)
    sound, highs, refused = games.reset().observation[0], games.single_observation_space.high, 0
    for _ in range(400):
        row, changed = sound.copy(), rng.integers(len(sound), size=4)
        row[changed] = rng.integers(highs[changed].astype(int) + 2).clip(0, 255)
        try:
            games.expand(row)
        except InputError:
            refused += 1
        else:
            assert (row <= highs).all()
    assert 0 < refused < 400


def test_rows_of_other_rules_or_of_another_form_are_refused():
    rows = vediic_v0.batch(2, players=3, observation="compact", seed=0).reset().observation
    for given, options, cause in [
        (rows, {}, "players = 3"),
        (rows, {"players": 3, "rules": "extended"}, "ascension = 0"),
        (rows / 255, {"players": 3}, "whole numbers"),
        (rows[:, 1:], {"players": 3}, "shape"),
        ("text", {}, "shape"),
    ]:
        with pytest.raises(InputError, match=cause):
            vediic_v0.expand(given, **options)
    with pytest.raises(InputError, match="did you mean 'compact'"):
        vediic_v0.env(observation="compat")


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        (ranbhoomi_v0, {"board": "short"}),
        (ranbhoomi_v0, {"max_rounds": 30}),
        (vediic_v0, {"board": "shuffled:1"}),
        (vediic_v0, {"cards_per_color": 12}),
    ],
)
def test_rows_expand_only_under_the_options_that_they_were_made_under(entry, options):
    usual, changed = (entry.batch(4, seed=0, observation="compact", **one).reset()[0] for one in ({}, options))
    assert (entry.expand(changed, **options) == entry.batch(4, seed=0, **options).reset()[0]).all()
    assert not usual[:, -2].any()
    for rows, others in ((changed, {}), (usual, options)):
        with pytest.raises(InputError, match="another board or with other options"):
            entry.expand(rows, **others)


def test_rows_that_an_earlier_release_left_unmarked_expand_once_they_have_the_variant_that_the_refusal_names():
    rows = ranbhoomi_v0.batch(4, seed=0, board="short", observation="compact").reset().observation
    rows[:, -2] = 0
    with pytest.raises(InputError, match="variant = 0 and not") as refusal:
        ranbhoomi_v0.expand(rows, board="short")
    rows[:, -2] = int(re.search(r"and not (\d+)", str(refusal.value))[1])
    assert (ranbhoomi_v0.expand(rows, board="short") == ranbhoomi_v0.batch(4, 0, board="short").reset()[0]).all()
