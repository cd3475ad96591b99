"""What must hold in every game holds under each of the common changes, and under rules that change everything."""

import functools
import json
import random
from collections import Counter

import numpy as np
import pytest

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import match_schedule
from gamecore.records import GameRecord, load_record, replay_actions
from gamecore.registry import make_game
from gamecore.table import Table
from tests.core.playing import varied_choice
from tests.house.changes import RANBHOOMI, REPLACING, RULES, TWENTY, VEDIIC
from tests.ranbhoomi import rule_book as book
from tests.ranbhoomi.test_properties import crowded_table
from tests.vediic.rule_book import Referee
from tests.vediic.test_properties import crowded_position

TIGHT = {
    "plays_per_turn": {"yellow": 1, "blue": 1, "green": 0, "red": 1, "gray": 1, "orange": 1}, "charity": "after_turn",
    "victims_per_purple": 3, "hand_limit": 2, "donation_size": 2, "donations_per_turn": 2, "players": 5,
    "planet_step": 5,
}  # fmt: skip
UPHEAVALS = {
    "vediic upheaval": ("vediic", {"house_rules": RULES / "vediic_upheaval.py", **TIGHT, "ascension": True}),
    "ranbhoomi upheaval": ("ranbhoomi", {"house_rules": RULES / "ranbhoomi_upheaval.py", "players": 5, "hand_size": 8}),
    "vediic meddling": ("vediic", {"house_rules": RULES / "vediic_meddling.py", "players": 4}),
    "tight meddling": ("vediic", {"house_rules": RULES / "vediic_meddling.py", **TIGHT, "ascension": True}),
    "ranbhoomi meddling": ("ranbhoomi", {"house_rules": RULES / "ranbhoomi_meddling.py", "players": 5, "hand_size": 8}),
}
VARIANTS = TWENTY | REPLACING | UPHEAVALS | {"tight limits": ("vediic", TIGHT)}
STEPS = 120

every_variant = pytest.mark.parametrize("variant", VARIANTS)


@functools.cache
def game_of(variant):
    name, options = VARIANTS[variant]
    return make_game(name, **{"players": 3} | options)


def eventful_table(game, seed):
    """Start Vediic with full hands and pawns close together, which reach rules that a new game seldom does."""
    if game.name != "vediic":
        return Table(game, seed)
    options = game.every_option() | {"cards_per_color": min(game.options.cards_by_color.values())}
    return Table(game, seed, state=game.load_position(crowded_position(options, random.Random(seed))))


def each_step(table, seed, steps=STEPS):
    """Yield the next choice before each step, chance's included."""
    game, rng = table.game, random.Random(seed)
    while not table.over and len(table.steps) < steps:
        if table.actor >= 0:
            choice = varied_choice(game.legal_actions(table.state), game.action_names, rng)
        else:
            weights = game.chance_weights(table.state)
            choice = rng.choices(list(weights), list(weights.values()))[0]
        yield choice
        table.take_step(choice)


def check_cards(game, state):
    now = state[0]
    if game.name == "vediic":
        piles, box = (now.hand, now.bank, now.charity), list(game.options.cards_by_color.values())
        assert (now.known <= now.hand).all()
        assert now.supply + now.enlightenment.sum() == 13
    else:
        piles, box = (now.hand, now.discard, now.undealt), [card.copies for card in game.options.cards.cards]
    assert min(pile.min() for pile in piles) >= 0
    assert np.vstack(piles).sum(axis=0)[: len(box)].tolist() == box
    assert (now.hand.sum(axis=1) == now.hand_size).all()


def check_nothing_leaks(game, state, viewer, seed):
    guess = game.resampled(state, viewer, seed)
    observation = game.observation(state, viewer)
    assert 0 <= observation.min() <= observation.max() <= game.observation_high
    assert (game.observation(guess, viewer) == observation).all()
    assert (game.action_mask(guess, viewer) == game.action_mask(state, viewer)).all()
    assert game.position(guess, viewer) == game.position(state, viewer)


def check_position(game, state):
    position = json.loads(json.dumps(game.position(state)))
    assert game.position(game.load_position(position)) == position


@every_variant
def test_cards_are_conserved_nothing_hidden_leaks_and_positions_and_records_replay(variant):
    game = game_of(variant)
    for seed in range(3 if variant in UPHEAVALS else 1):
        table = eventful_table(game, seed)
        for number, _ in enumerate(each_step(table, seed, STEPS * (1 + (variant in UPHEAVALS)))):
            check_cards(game, table.state)
            if number % 5 == 0 or game.question(table.state):
                check_nothing_leaks(
                    game, table.state, max(table.actor, 0) if number % 2 else number % game.players, number
                )
                check_position(game, table.state)
        check_position(game, table.state)
        replayed = load_record(json.loads(json.dumps(GameRecord.from_table(table).to_json())))
        assert game.position(replayed.final_state) == game.position(table.state)


@pytest.mark.parametrize("variant", [*VEDIIC, "vediic upheaval", "tight limits"])
def test_vediics_masks_are_the_rule_books(variant):
    game = game_of(variant)
    table, options, checked = eventful_table(game, 7), game.every_option(), 0
    for _ in each_step(table, 7):
        if table.actor >= 0 and not game.question(table.state):
            legal = {game.action_names[action] for action in game.legal_actions(table.state)}
            assert legal == Referee(game.position(table.state), options, table.actor).legal()
            checked += 1
    assert checked > 20


def by_ranbhoomis_book(position, actor):
    """The new weapon is of level 1, so that it counters every weaker one, and only itself counters it."""
    phase, weapon, seat = position["progress"]["phase"], position["progress"]["weapon"], position["seats"][actor]
    if phase == "turn":
        return {"roll"}
    if phase == "defence":
        weapon = book.EVENTS[book.ENEMY[seat["side"]]][seat["block"]]
    if phase == "attack":
        cards = {*book.WEAPONS, "pashupata"}
    elif weapon == "pashupata" or (phase, seat["block"]) == ("defence", 80):
        cards = {weapon}
    else:
        cards = book.counters(weapon) | ({"pashupata"} if book.CARDS[weapon][0] > 1 else set())
    return {"pass", *(f"play {card}" for card in cards.intersection(seat["cards"]))}


@pytest.mark.parametrize("variant", RANBHOOMI)
def test_ranbhoomis_masks_are_the_rule_books(variant):
    game, phases = game_of(variant), set()
    for seed in range(8):
        table = crowded_table(game, seed, random.Random(seed))
        for _ in each_step(table, seed):
            if table.actor >= 0:
                position = game.position(table.state)
                legal = {game.action_names[action] for action in game.legal_actions(table.state)}
                assert legal == by_ranbhoomis_book(position, table.actor)
                phases.add(position["progress"]["phase"])
    assert phases == {"turn", "defence", "attack", "counter"}


@pytest.mark.parametrize("variant", UPHEAVALS)
def test_a_rule_is_told_in_plain_python_as_it_runs_compiled(variant):
    table, told = eventful_table(game_of(variant), 4), Counter()
    sentences = []
    for choice in each_step(table, 4):
        if sentences:
            assert sentences[-1].state.tobytes() == table.state.tobytes()
        sentences = table.game.narrate(table.state, choice)
        told.update(sentence.text.startswith("House rule") for sentence in sentences)
    assert told[True] > 10


@pytest.mark.parametrize("variant", ["vediic upheaval", "ranbhoomi upheaval"])
def test_the_text_board_shows_a_seats_counters(variant):
    table = eventful_table(game_of(variant), 0)
    table.resolve_chance()
    table.state["seat_counters"][0, 1, 0] = 37
    assert "points 37" in table.game.describe(table.state)


def games_of(game, agent, deals):
    schedule = match_schedule(5, 0, deals, game.players)
    return schedule, play_games(game, [entrant(agent, game)] * game.players, schedule, 5, keep_actions=True)


@every_variant
def test_the_heuristic_plays_legally_and_finishes_its_games(variant):
    game = game_of(variant)
    schedule, outcomes = games_of(game, "heuristic", deals=4)
    assert variant not in TWENTY or not outcomes.capped.any()
    replay_actions(game, 5, schedule.deals[0], outcomes.actions[0][:1500])  # it refuses an illegal action


@pytest.mark.parametrize(
    ("constants", "options"),
    [
        ({}, {}),
        ({"no_trading": True}, {"offers_per_turn": 0}),
        ({"one_exchange": True}, {"exchanges_per_turn": 1}),
        ({"no_charity": True}, {"charity": "none"}),
        *(
            ({"dead_color": number}, {"plays_per_turn": {color: 0}})
            for number, color in ((1, "purple"), (3, "green"), (4, "red"))
        ),
    ],
)
def test_an_option_and_a_house_rule_that_say_the_same_play_the_same_games(constants, options):
    by_rule, by_option = (
        make_game("vediic", house_rules=RULES / "like_options.py", **constants),
        make_game("vediic", **options),
    )
    for agent in ("greedy", "random"):
        ruled, opted = (games_of(game, agent, deals=2)[1] for game in (by_rule, by_option))
        assert [actions.tolist() for actions in ruled.actions] == [actions.tolist() for actions in opted.actions]
        assert (ruled.rewards == opted.rewards).all()
    by_the_book = games_of(make_game("vediic"), "random", deals=2)[1]
    assert (opted.decisions != by_the_book.decisions).any() == bool(options)
