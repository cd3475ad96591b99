"""Nothing that a seat may not know reaches it, by any road."""

import gc
import random
import types
from collections import Counter

import numpy as np
import pytest

from agents.entrants import entrant
from gamecore.aec import GameEnv
from gamecore.contract import DICE
from gamecore.game import Game
from gamecore.narration import narrate
from gamecore.table import Table
from gamecore.view import Decisions
from tests.core.playing import (
    PLAYER_COUNTS,
    each_state,
    every_game,
    hidden_card_states,
    play_on,
    short_env,
    short_game,
    with_other_hidden_cards,
)

# With two seats a Vediic player can count the other's hand, and easy Ranbhoomi has no cards.
TABLES_WITH_SECRETS = [
    (name, rules, players)
    for name, rule_sets in PLAYER_COUNTS.items()
    for rules, counts in rule_sets.items()
    for players in counts
    if rules != "easy" and (name, players) != ("vediic", 2)
]


def all_it_is_shown(game, state, seat):
    env, agent = GameEnv.from_state(game, state, seed=1), f"player_{seat}"
    seen, view = env.observe(agent), env.view(agent)
    return {
        "observation": seen["observation"].tolist(),
        "mask": seen["action_mask"].tolist(),
        "info": env.infos[agent],
        "view's observation": view.observation.tolist(),
        "view's mask": view.action_mask.tolist(),
        "view's position": view.position(),
        "view's arrays": [game.position(part) for part in vars(view).values() if is_state(game, part)],
        "sampled game": view.sample_game().position(),
    }


def is_state(game, value):
    return isinstance(value, np.ndarray) and value.dtype == game.state_dtype


@pytest.mark.parametrize(("name", "rules", "players"), TABLES_WITH_SECRETS)
def test_other_hidden_cards_change_nothing_that_a_seat_is_shown(name, rules, players):
    game, rng, compared = short_game(name, rules, players), random.Random(0), 0
    for state in hidden_card_states(game, 12):
        for viewer in {int(state["actor"][0]), rng.randrange(players)}:
            shown = all_it_is_shown(game, state, viewer)
            assert shown["observation"] == shown["view's observation"]
            assert shown["mask"] == shown["view's mask"]
            for twin in with_other_hidden_cards(game, state, viewer, rng):
                assert all_it_is_shown(game, twin, viewer) == shown
                compared += 1
    assert compared >= 10


def held_by(thing):
    """Yield all that an object refers to, through closures and the bases of arrays too, but not code or games."""
    seen, waiting = {}, [thing]
    while waiting:
        one = waiting.pop()
        if id(one) not in seen and not isinstance(one, type | types.ModuleType | Game):
            seen[id(one)] = one
            yield one
            waiting += (one.__closure__ or ()) if isinstance(one, types.FunctionType) else gc.get_referents(one)
            waiting += [one.base] if isinstance(one, np.ndarray) else []


def contents_of(thing):
    held = list(held_by(thing))
    assert not any(isinstance(one, Table | GameEnv) for one in held)
    return [one.tobytes() for one in held if isinstance(one, np.ndarray)], [one for one in held if type(one) is str]


@every_game
def test_all_that_a_view_or_a_batch_holds_is_the_same_whatever_the_hidden_cards_and_the_dice_to_come(name):
    game, compared = short_game(name), 0

    def handed(state, luck):
        table, batches = Table(game, state=state), []
        table.luck += np.uint64(luck)
        seat = table.actor
        table.take_step(game.legal_actions(state)[0])
        bot = types.SimpleNamespace(act_batch=lambda batch: batches.append(batch) or batch.action_mask.argmax(axis=1))
        entrant(bot, game).compiled.choose(Decisions.single(game, state, seed=1))
        return table.view(seat), batches

    for state in hidden_card_states(game, 12):
        for twin in with_other_hidden_cards(game, state, int(state["actor"][0]), random.Random(0))[:1]:
            assert contents_of(handed(twin, 1)) == contents_of(handed(state, 2))
            compared += 1
    assert compared >= 5


@pytest.mark.parametrize(("name", "rules", "players"), TABLES_WITH_SECRETS[::3])
def test_a_view_tells_the_game_that_was_played_though_it_holds_only_guesses(name, rules, players):
    *_, table = each_state(short_game(name, rules, players), seed=players, limit=400)
    for seat in (0, players - 1):
        assert table.view(seat).narration() == [line.text for line in narrate(table, seat)]


@every_game
def test_a_history_tells_of_a_draw_exactly_when_the_seats_position_does(name):
    game, secrets = short_game(name), 0
    for seed in range(4):
        for table in each_state(game, seed, limit=250):
            outcomes = list(game.chance_weights(table.state)) if table.actor < 0 and table.actor != DICE else []
            if len(outcomes) > 1:
                first, second = (Table(game, state=table.state) for _ in range(2))
                first.take_step(outcomes[0])
                second.take_step(outcomes[-1])
                for seat in range(game.players):
                    looks_alike = game.position(first.state, seat) == game.position(second.state, seat)
                    assert (first.history(seat) == second.history(seat)) == looks_alike
                    secrets += looks_alike
    assert secrets > 0


@every_game
def test_a_sampled_game_keeps_what_the_seat_sees_varies_the_rest_and_can_be_played(name):
    game, guesses = short_game(name), Counter()
    for number, state in enumerate(hidden_card_states(game, 20)):
        for seat in range(game.players):
            view = Table(game, number, state=state).view(seat)
            samples = [view.sample_game() for _ in range(2)]
            guesses[samples[0].position() != samples[1].position()] += 1
            assert samples[0].view(f"player_{seat}").position() == view.position()
            game.load_position(samples[0].position())  # it refuses more cards than the box has
            play_on(samples[0], 5)
    assert guesses[True] > 20


@every_game
def test_playing_a_sampled_game_leaves_the_real_one_and_its_luck_alone(name):
    env, undisturbed = play_on(short_env(name), 20), play_on(short_env(name), 20)
    play_on(env.view(env.agent_selection).sample_game(), 50)
    assert play_on(env, 60).position() == play_on(undisturbed, 60).position()


@every_game
def test_a_view_is_a_snapshot(name):
    env = play_on(short_env(name), 20)
    view, same_moment = env.view("player_0"), play_on(short_env(name), 20).view("player_0")
    play_on(env, 20).view("player_0")
    assert (view.position(), view.history) == (same_moment.position(), same_moment.history)


@every_game
def test_a_history_names_every_action_played_and_its_seat(name):
    env, played = short_env(name), []
    for _ in range(30):
        action = env.observe(env.agent_selection)["action_mask"].argmax()
        played.append((env.possible_agents.index(env.agent_selection), env.action_names[action]))
        env.step(action)
    assert [tuple(event) for event in env.view("player_1").history if event.seat is not None] == played
