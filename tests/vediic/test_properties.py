"""Seeded random games, checked at every step against the rule book."""

import copy
import json
import random
from collections import Counter

import pytest

from gamecore import InputError
from tests.core.playing import PLAYER_COUNTS, varied_action
from tests.vediic.boards import necklace, one_square
from tests.vediic.rule_book import SPOTS, Referee
from tests.vediic.scenes import COLORS, position_of, seat
from vediic_env import vediic_v0
from vediic_env.state import OVER, PHASE_NAMES

RULE_SETS = [{"rules": rules, "players": n} for rules, counts in PLAYER_COUNTS["vediic"].items() for n in counts]
VARIANTS = [
    {"colors": "pick", "open_hands": True, "rotate_starter": False, "gray_from_gray": True, "starting_cards": 5},
    {"move_range": 3, "green_range": 2, "exchange_cost": 3, "exchanges_per_turn": 1, "offers_per_turn": 1},
    {"ascension": True, "retrograde": False, "favoritism": 0, "donations_per_sequence": 2, "move_range": 1},
    {"orange": False, "cards_per_color": 2, "win_cards": 1, "favoritism": 5},
]
OTHER_BOARDS = [{"board": necklace(64), "rules": "extended", "players": 7}, {"board": one_square()}]
CHANCE_PHASES = {"color_draw", "justice_draw", "planet_placement", "steal", "planet_throw"}


def label(options):
    return " ".join(f"{key}={value}" for key, value in options.items() if key != "board") or "small board"


def crowded_position(options, rng):
    """Full hands and pawns close together reach rules that a game from the start seldom does."""
    in_play = COLORS if options["orange"] else COLORS[:-1]
    deck = [color for color in in_play for _ in range(options["cards_per_color"])]
    rng.shuffle(deck)
    near, supply, seats = rng.sample(SPOTS, 9), 13, []
    for color in rng.sample(in_play, options["players"]):
        pawns = [rng.choice(near), "-" if options["ascension"] and rng.random() < 0.4 else rng.choice(near)]
        enlightenment = min(supply, rng.randrange(5 if options["ascension"] else options["win_cards"]))
        supply -= enlightenment
        cards = Counter(deck.pop() for _ in range(min(len(deck), rng.choice([0, 2, 5, 9]))))
        seats.append(seat(" ".join(rng.sample(pawns, 2)), color=color, enlightenment=enlightenment, **cards))
    return position_of(
        *seats,
        players=options["players"],
        planets={color: rng.randint(1, 12) for color in COLORS},
        justice=rng.choice(COLORS) if options["orange"] else "orange",
        charity=Counter(deck[:2]),
    )


def random_play(options, seed, crowded_games=4):
    """Yield the env at each step of one short game from the start, and of some from crowded positions."""
    env, rng = vediic_v0.env(max_rounds=2, **options), random.Random(seed)
    for number in range(1 + crowded_games):
        position = crowded_position(env.game.every_option(), rng) if number else None
        env.reset(seed=seed + number, options={"position": position})
        yield env
        while (action := varied_action(env, rng)) is not None:
            env.step(action)
            yield env


def check_the_cards(position, options):
    seats = position["seats"]
    everywhere = sum((Counter(one["cards"]) for one in seats), Counter(position["bank"]) + Counter(position["charity"]))
    assert everywhere == dict.fromkeys(COLORS if options["orange"] else COLORS[:-1], options["cards_per_color"])
    in_box = max(13, options["players"] * (options["win_cards"] - 1) + 1)
    assert position["supply"] + sum(one["enlightenment"] for one in seats) == in_box
    assert all(Counter(one["known"]) <= Counter(one["cards"]) for one in seats)
    piles = [position["bank"], position["charity"], *(one[key] for one in seats for key in ("cards", "known"))]
    assert position["supply"] >= 0
    assert all(count > 0 for pile in piles for count in pile.values())


@pytest.mark.parametrize("options", RULE_SETS + VARIANTS, ids=label)
def test_masks_are_the_rule_books_and_cards_are_conserved_and_never_overcounted(options):
    resolved = vediic_v0.env(**options).game.every_option()
    for env in random_play(options, seed=1):
        position, actor = env.position(), env.possible_agents.index(env.agent_selection)
        check_the_cards(position, resolved)
        if position["round"] > 0 and position["progress"]["phase"] != "over":
            legal = {
                env.action_names[action] for action in env.observe(env.agent_selection)["action_mask"].nonzero()[0]
            }
            assert legal == Referee(position, resolved, actor).legal(), position


@pytest.mark.parametrize("options", OTHER_BOARDS, ids=label)
def test_cards_are_conserved_on_other_boards(options):
    resolved = vediic_v0.env(**options).game.every_option()
    for seed in range(4):
        for env in random_play(options, seed, crowded_games=0):
            check_the_cards(env.position(), resolved)


def test_a_position_round_trips_through_json_in_every_phase():
    phases = set()
    for options in [{"rules": "extended", "players": 3}, {"rules": "simplified", "players": 2}, VARIANTS[0]]:
        twin = vediic_v0.env(max_rounds=2, **options)
        for env in random_play(options, seed=2, crowded_games=6):
            position = env.position()
            twin.reset(seed=0, options={"position": json.loads(json.dumps(position))})
            assert (twin.position(), twin.agent_selection) == (position, env.agent_selection)
            assert (twin.state() == env.state()).all()
            phases.add(position["progress"]["phase"])
    assert phases == set(PHASE_NAMES[: OVER + 1]) - CHANCE_PHASES


def mutated(position, others, rng):
    """Change one to three values, to a nearby one or to that of another position."""
    position = copy.deepcopy(position)
    del position["bank"], position["supply"]
    for _ in range(rng.randint(1, 3)):
        other = rng.choice(others)
        pairs = [(position[key], other[key]) for key in ("progress", "progress", "planets")]
        part, donor = rng.choice(
            [*pairs, (rng.choice(position["seats"]), rng.choice(other["seats"])), (position, other)]
        )
        key = rng.choice([key for key in part if key not in ("seats", "progress", "planets")])
        if key == "phase":
            part[key] = rng.choice(PHASE_NAMES)
        elif type(part[key]) is int and rng.random() < 0.5:
            part[key] += rng.choice([-1, 1])
        else:
            part[key] = copy.deepcopy(donor[key])
    return position


@pytest.mark.parametrize("rules", ["simplified", "extended"])
def test_whatever_loads_can_be_played_on(rules):
    options, rng = {"rules": rules, "players": 3, "colors": "pick"}, random.Random(3)
    by_phase = {}
    for env in random_play(options, seed=3, crowded_games=8):
        by_phase.setdefault(env.position()["progress"]["phase"], []).append(env.position())
    positions = [rng.choice(alike) for alike in by_phase.values() for _ in range(40)]
    env, loaded = vediic_v0.env(max_rounds=2, **options), 0
    resolved = env.game.every_option()
    for position in positions:
        try:
            env.reset(seed=0, options={"position": mutated(position, positions, rng)})
        except InputError:
            continue
        loaded += 1
        for _ in range(8):
            for agent in env.agents:
                assert env.observation_space(agent).contains(env.observe(agent))
            if (action := varied_action(env, rng)) is not None:
                env.step(action)
        check_the_cards(env.position(), resolved)
        env.view("player_0").sample_game()
        env.reset(seed=0, options={"position": env.position()})
    assert 0.2 < loaded / len(positions) < 0.9
