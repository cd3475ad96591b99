import copy

import numpy as np
import pytest

from gamecore import InputError
from gamecore.batch import Batch
from gamecore.registry import make_game
from tests.core.playing import every_game, short_game
from vediic_env import vediic_v0


def last_legal(step):
    return step.action_mask.shape[1] - 1 - step.action_mask[:, ::-1].argmax(axis=1)


def endings_by_number(name, size, count):
    """Play by a fixed rule; give the final observations of a seed's first games."""
    batch, numbers, endings = Batch(short_game(name), size, seed=7), list(range(size)), {}
    step = batch.reset()
    while not endings.keys() >= set(range(count)):
        step = batch.step(last_legal(step))
        assert set(step.final_observation) == set((step.terminated | step.truncated).nonzero()[0])
        assert not step.rewards[~step.terminated].any()
        for slot, seen in step.final_observation.items():
            endings[numbers[slot]] = seen.tolist()
            numbers[slot] += size
    return [endings[number] for number in range(count)]


@every_game
def test_a_game_depends_on_its_seed_and_number_but_not_on_the_batch_size(name):
    one_by_one = endings_by_number(name, 1, 6)
    assert one_by_one == endings_by_number(name, 4, 6)
    assert all(one_by_one.count(ending) == 1 for ending in one_by_one)


@every_game
def test_a_reset_with_a_seed_repeats_its_games_and_one_without_goes_on_to_the_next(name):
    batch = Batch(short_game(name), 3, seed=1)
    first, following = batch.reset().observation, batch.reset().observation
    assert (batch.reset(seed=1).observation == first).all()
    assert (Batch(short_game(name), 6, seed=1).reset().observation == np.concatenate([first, following])).all()


@every_game
def test_if_any_action_is_bad_no_game_moves(name):
    batch = Batch(short_game(name), 3, seed=0)
    step = batch.reset()
    good, before = last_legal(step), [batch.position(slot) for slot in range(3)]
    masked = step.action_mask[2].argmin()
    bad_last = [[*good[:2].tolist(), last] for last in (masked, -1, 10**9, 2**70, 1.5, None)]
    for actions in (*bad_last, good[:2], good[None], good.astype(float), None, 0):
        with pytest.raises(InputError):
            batch.step(actions)
    step.action_mask[:] = 1
    with pytest.raises(InputError, match=r"game 2: .* is not legal"):
        batch.step(bad_last[0])
    assert [batch.position(slot) for slot in range(3)] == before


@every_game
def test_actions_may_be_a_list_or_any_integer_array(name):
    batch, results = Batch(short_game(name), 3, seed=0), []
    for form in (np.ndarray.tolist, np.uint8, np.int32, lambda actions: actions.repeat(2)[::2]):
        results.append(batch.step(form(last_legal(batch.reset(seed=0)))).observation)
    assert all((result == results[0]).all() for result in results)


@every_game
def test_returned_arrays_are_never_overwritten(name):
    batch = Batch(short_game(name), 2, seed=0)
    step, kept = batch.reset(), []
    while sum(len(step.final_observation) for step, _ in kept) < 3:
        step = batch.step(last_legal(step))
        kept.append((step, copy.deepcopy(step)))
    np.testing.assert_equal([tuple(step) for step, _ in kept], [tuple(then) for _, then in kept])


@pytest.mark.parametrize("size", [0, -1, 2.5, None, 10**12])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="num_envs"):
        Batch(short_game("vediic"), size, seed=0)


def test_a_batch_must_be_reset_first():
    with pytest.raises(InputError, match="reset"):
        Batch(short_game("vediic"), 1, seed=0).step([0])


def test_threads_do_not_change_the_games():
    one, two = vediic_v0.batch(300, seed=4, max_rounds=2), vediic_v0.batch(300, seed=4, max_rounds=2, threads=2)
    first, second = one.reset(), two.reset()
    for _ in range(150):
        actions = first.action_mask.shape[1] - 1 - first.action_mask[:, ::-1].argmax(axis=1)
        first, second = one.step(actions), two.step(actions)
        assert all((mine == theirs).all() for mine, theirs in zip(first[:6], second[:6], strict=True))


def test_a_row_that_is_kept_is_not_overwritten_although_its_step_is_dropped():
    games = vediic_v0.batch(4, seed=0)
    step, kept = games.reset(), []
    for number in range(30):
        if number % 3 == 0:
            kept.append((step.observation[2], step.observation[2].copy()))
        step = games.step(step.action_mask.argmax(axis=1))
    assert all((row == copy).all() for row, copy in kept)


def test_ragged_actions_and_a_slot_out_of_range_are_refused():
    games = vediic_v0.batch(3, seed=0)
    games.reset()
    with pytest.raises(InputError, match="3 whole numbers"):
        games.step([1, 2, [0, 1]])
    with pytest.raises(InputError, match="slot"):
        games.position(3)


@pytest.mark.parametrize("observation", ["full", "compact"])
def test_steps_are_written_straight_into_the_callers_buffers(observation):
    plain, direct = (vediic_v0.batch(3, players=2, max_rounds=1, observation=observation, seed=0) for _ in range(2))
    step = plain.reset()
    storage = {
        name: np.ones((40, *array.shape), array.dtype) for name, array in zip(step._fields[:6], step, strict=False)
    }
    direct.reset()
    for time in range(40):
        direct.set_buffers({name: array[time] for name, array in storage.items()})
        actions = last_legal(step)
        step, written = plain.step(actions), direct.step(actions)
        for name, array in storage.items():
            assert np.shares_memory(getattr(written, name), array[time])
            assert (array[time] == getattr(step, name)).all()
    assert storage["truncated"].any()


def test_a_buffer_that_compiled_code_could_overrun_or_would_miss_is_refused():
    sound, locked = np.zeros((2, 1066), np.float32), np.zeros((2, 1066), np.float32)
    locked.flags.writeable = False
    flags = np.zeros(2, bool)
    for buffers, cause in [
        ({"observation": sound[:1]}, r"float32 of shape \(2, 1066\)"),
        ({"observation": sound.astype(float)}, "not float64"),
        ({"observation": np.asfortranarray(sound)}, "contiguous"),
        ({"observation": locked}, "writable"),
        ({"observation": sound.tolist()}, "NumPy array"),
        ({"observations": sound}, "did you mean 'observation'"),
        ({"terminated": flags, "truncated": flags}, "share memory"),
        (sound, "dict"),
    ]:
        with pytest.raises(InputError, match=cause):
            vediic_v0.batch(2, buffers=buffers, seed=0)


@every_game
def test_a_built_in_agent_acts_on_a_step_and_beats_random_play(name):
    games = Batch(make_game(name, players=2), 200, seed=0)
    step, playing, own_seats, wins = games.reset(), np.ones(200, bool), np.arange(200) % 2, 0
    while playing.any():
        actions, ours = games.ask("random"), step.seat == own_seats
        actions[ours] = games.ask("heuristic", ours)
        step = games.step(actions)
        wins += (step.rewards[np.arange(200), own_seats][playing] > 0).sum()
        playing &= ~(step.terminated | step.truncated)
    assert wins > 110


def test_an_agents_choice_depends_on_the_game_but_not_on_the_size_of_the_batch():
    def second_game(size):
        games = vediic_v0.batch(size, seed=5)
        games.reset()
        if size == 1:
            games.step(games.ask("random"))
            games.reset()
        for _ in range(60):
            games.step(games.ask("random"))
        return games.position(size - 1)

    assert second_game(1) == second_game(2)


def test_a_bot_that_decides_one_game_at_a_time_is_refused():
    class OneAtATime:
        def act(self, view):
            return 0

    games = vediic_v0.batch(2, seed=0)
    games.reset()
    with pytest.raises(InputError, match="act_batch"):
        games.ask(OneAtATime)
    with pytest.raises(InputError, match="games: "):
        games.ask("random", [2])
