"""What holds in every game, rule set and player count."""

import copy
import json
import random

import numpy as np
import pytest

import agents
from gamecore import InputError
from gamecore.aec import GameEnv
from gamecore.batch import Batch
from gamecore.registry import make_game
from tests.core.playing import (
    each_state,
    each_step,
    every_game,
    every_table,
    has_ended,
    legal_actions,
    short_env,
    short_game,
    varied_action,
    varied_choice,
)
from tests.ranbhoomi.rule_book import Referee as RanbhoomiReferee
from tests.vediic.rule_book import Referee as VediicReferee

LONGEST_TURN = 400  # decisions; a turn that could go on for ever would pass it under the stalling play below


@every_table
def test_the_acting_seat_alone_has_legal_actions_and_every_observation_is_in_its_space(name, rules, players):
    env = short_env(name, rules, players)
    for step in each_step(env, limit=200):
        for agent in env.agents if step % 10 == 0 else [env.agent_selection]:
            seen = env.observe(agent)
            assert env.observation_space(agent).contains(seen)
            assert (seen["observation"].dtype, seen["action_mask"].dtype) == (np.float32, np.int8)
            assert seen["action_mask"].any() == (agent == env.agent_selection)


def positions_and_what_the_book_allows(game):
    """Yield the decisions of a random game after its setup, each with the actions that our own referee allows."""
    options, referee, allowed = game.every_option(), None, None
    for table in each_state(game, seed=1, limit=250):
        position = game.position(table.state)
        if game.name == "vediic":
            if table.actor >= 0 and position["round"] > 0:
                yield position, VediicReferee(position, options, table.actor).legal()
            continue
        if referee:
            last = table.steps[-1]
            _, allowed = referee.send(table.name_of(last).removeprefix("play ") if last.actor >= 0 else last.choice + 1)
        elif table.actor >= 0:
            referee = RanbhoomiReferee(position["seats"], options).play()
            _, allowed = next(referee)
        if table.actor >= 0:
            yield position, {word if word in ("roll", "pass") else f"play {word}" for word in allowed}


@every_table
def test_every_action_that_the_book_allows_has_a_1_and_works_and_every_other_is_refused(name, rules, players):
    env = short_env(name, rules, players)
    decisions = list(positions_and_what_the_book_allows(env.game))[::25]
    assert decisions
    for position, allowed in decisions:
        for action, action_name in enumerate(env.action_names):
            if action == 0 or env.position() != position:
                env.reset(seed=0, options={"position": position})
            assert (action in legal_actions(env)) == (action_name in allowed)
            if action_name in allowed:
                env.step(action)
                assert env.position() != position
                assert has_ended(env) or legal_actions(env)
                env.game.load_position(env.position())  # it refuses a state that no game could be in
            else:
                with pytest.raises(ValueError, match="not legal"):
                    env.step(action)
                assert env.position() == position


@every_table
def test_every_turn_ends_even_if_its_seat_stalls(name, rules, players):
    env, rng = short_env(name, rules, players, seed=2), random.Random(2)
    turn, length = None, 0
    while not has_ended(env):
        position, legal = env.position(), legal_actions(env)
        now = position["round"], position["turn"]
        turn, length = now, length + 1 if now == turn else 0
        assert length < LONGEST_TURN
        stalling = [action for action in legal if env.action_names[action] != "end"]
        env.step(varied_choice(stalling or legal, env.action_names, rng))


def handed_out(env, choose):
    """Play a game as PettingZoo's loop does; give the sum of what `last()` handed each seat, and the endings."""
    totals, endings = dict.fromkeys(env.possible_agents, 0.0), []
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        if terminated or truncated:
            endings.append((terminated, truncated))
        env.step(None if terminated or truncated else choose(env))
    return list(totals.values()), endings


def winner_of(position):
    if "block" in position["seats"][0]:
        alive = [seat for seat, one in enumerate(position["seats"]) if one["alive"]]
        return max(alive, key=lambda seat: position["seats"][seat]["block"])
    has_won = [one["enlightenment"] == 3 and any(one["pawns"]) for one in position["seats"]]
    gone = [not any(one["pawns"]) for one in position["seats"]]
    return (gone if any(gone) else has_won).index(True)


@every_table
def test_last_hands_each_seat_its_result_and_the_results_sum_to_zero(name, rules, players):
    env = GameEnv(make_game(name, rules, players=players))
    env.reset(seed=3)
    heuristic = agents.load("heuristic", env)
    totals, endings = handed_out(env, lambda env: env.table().ask(heuristic))
    assert endings == [(True, False)] * players
    assert all(type(flag) is bool for ending in endings for flag in ending)
    winner = winner_of(env.position())
    assert totals == pytest.approx([1 if seat == winner else -1 / (players - 1) for seat in range(players)])
    assert sum(totals) == pytest.approx(0)


@every_game
def test_a_capped_game_is_truncated_for_all_and_pays_nothing(name):
    env, rng = GameEnv(make_game(name, players=3, max_rounds=1)), random.Random(0)
    env.reset(seed=0)
    totals, endings = handed_out(env, lambda env: varied_action(env, rng))
    assert (totals, endings) == ([0, 0, 0], [(False, True)] * 3)
    assert all(type(flag) is bool for ending in endings for flag in ending)


@every_table
def test_a_position_is_json_and_reset_takes_it_back(name, rules, players):
    env, twin = short_env(name, rules, players, seed=4), short_env(name, rules, players)
    for step in each_step(env, seed=4, limit=200):
        if step % 13 == 0:
            twin.reset(options={"position": json.loads(json.dumps(env.position()))})
            assert (twin.position(), twin.agent_selection) == (env.position(), env.agent_selection)
            assert (twin.state() == env.state()).all()


@every_table
def test_the_aec_env_and_the_batch_play_the_same_games(name, rules, players):
    env, batch = short_env(name, rules, players, seed=5), Batch(short_game(name, rules, players), 1, seed=5)
    step, rng = batch.reset(), random.Random(5)
    for _ in range(2):
        while not has_ended(env):
            seen = env.observe(env.agent_selection)
            assert env.agent_selection == f"player_{step.seat[0]}"
            assert (seen["observation"] == step.observation[0]).all()
            assert (seen["action_mask"] == step.action_mask[0]).all()
            action = varied_action(env, rng)
            env.step(action)
            step = batch.step([action])
            assert bool(step.final_observation) == has_ended(env)
        assert (step.terminated[0], step.truncated[0]) == (env.terminations["player_0"], env.truncations["player_0"])
        assert step.rewards[0] == pytest.approx(list(env.rewards.values()))
        assert (step.final_observation[0] == [env.observe(agent)["observation"] for agent in env.agents]).all()
        env.reset()


@every_table
def test_one_policy_fits_every_rule_set_and_player_count(name, rules, players):
    game, default = short_game(name, rules, players), short_game(name)
    assert (game.action_names, game.observation_names) == (default.action_names, default.observation_names)
    assert len(set(game.observation_names)) == len(game.observation_names)


@every_game
def test_an_observation_is_from_its_own_seats_side(name):
    """With the seats moved round by one, each sees from its new chair what it saw from its old one."""
    env, twin = short_env(name, seed=6), short_env(name)
    for _ in each_step(env, seed=6):
        position = env.position()
        if position["round"] == 3:
            break
    plain = {key: position[key] for key in position.keys() - {"progress", "bank", "supply"}}
    for one in plain["seats"]:
        one["skip"] = False
    env.reset(options={"position": plain})
    moved = copy.deepcopy(plain) | {"seats": plain["seats"][1:] + plain["seats"][:1], "turn": (plain["turn"] - 1) % 3}
    twin.reset(options={"position": moved})
    # What depends on the round's order of play does change with the chairs.
    by_order = ("seats_", "moves_this_round", "on_justice", "near_justice", "near_purple", "may_donate", "may_win")
    fixed = np.array([not feature.split()[-1].startswith(by_order) for feature in env.observation_names])
    views = [env.observe(agent)["observation"][fixed] for agent in env.agents]
    for seat in range(3):
        assert (twin.observe(f"player_{(seat - 1) % 3}")["observation"][fixed] == views[seat]).all()
        assert (views[seat] != views[seat - 1]).any()


@every_game
def test_a_state_is_at_most_a_kilobyte(name):
    assert short_game(name).state_dtype.itemsize <= 1024


@every_game
def test_the_fields_of_the_records_are_aligned(name):
    game = short_game(name)
    for dtype in (game.state_dtype, game.rules.dtype):
        assert all(offset % field.base.alignment == 0 for field, offset in dtype.fields.values())


@every_game
def test_a_player_count_out_of_range_is_refused(name):
    for players in (0, 1, 8):
        with pytest.raises(InputError, match="players"):
            make_game(name, players=players)
