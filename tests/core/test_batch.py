import copy

import numpy as np
import pytest

from gamecore import InputError
from gamecore.batch import Batch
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
    batch = Batch(short_game(name), 3)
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
    batch, results = Batch(short_game(name), 3), []
    for form in (np.ndarray.tolist, np.uint8, np.int32, lambda actions: actions.repeat(2)[::2]):
        results.append(batch.step(form(last_legal(batch.reset(seed=0)))).observation)
    assert all((result == results[0]).all() for result in results)


@every_game
def test_returned_arrays_are_never_overwritten(name):
    batch = Batch(short_game(name), 2)
    step, kept = batch.reset(), []
    while sum(len(step.final_observation) for step, _ in kept) < 3:
        step = batch.step(last_legal(step))
        kept.append((step, copy.deepcopy(step)))
    np.testing.assert_equal([tuple(step) for step, _ in kept], [tuple(then) for _, then in kept])


@pytest.mark.parametrize("size", [0, -1, 2.5, None, 10**12])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="num_envs"):
        Batch(short_game("vediic"), size)


def test_a_batch_must_be_reset_first():
    with pytest.raises(InputError, match="reset"):
        Batch(short_game("vediic"), 1).step([0])


def test_threads_do_not_change_the_games():
    one, two = vediic_v0.batch(300, seed=4, max_rounds=2), vediic_v0.batch(300, seed=4, max_rounds=2, threads=2)
    first, second = one.reset(), two.reset()
    for _ in range(150):
        actions = first.action_mask.shape[1] - 1 - first.action_mask[:, ::-1].argmax(axis=1)
        first, second = one.step(actions), two.step(actions)
        assert all((mine == theirs).all() for mine, theirs in zip(first[:6], second[:6], strict=True))


def test_a_row_that_is_kept_is_not_overwritten_although_its_step_is_dropped():
    games = vediic_v0.batch(4)
    step, kept = games.reset(), []
    for number in range(30):
        if number % 3 == 0:
            kept.append((step.observation[2], step.observation[2].copy()))
        step = games.step(step.action_mask.argmax(axis=1))
    assert all((row == copy).all() for row, copy in kept)


def test_ragged_actions_and_a_slot_out_of_range_are_refused():
    games = vediic_v0.batch(3)
    games.reset()
    with pytest.raises(InputError, match="3 whole numbers"):
        games.step([1, 2, [0, 1]])
    with pytest.raises(InputError, match="slot"):
        games.position(3)
