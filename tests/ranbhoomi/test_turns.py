import pytest

from tests.ranbhoomi.scenes import after_throw, kaurava, pandava, scene


@pytest.mark.parametrize("throw", range(1, 7))
def test_a_token_moves_as_many_blocks_as_the_die_shows(throw):
    assert after_throw(throw, kaurava(58), pandava(), board={"events": []}).blocks == [58 + throw, 0]


def test_a_six_gives_no_second_throw():
    assert after_throw(6, kaurava(), pandava()).waits_for == (1, {"roll"})


def test_seats_play_in_order_and_rounds_count_from_one():
    game = scene(kaurava(), pandava(), kaurava(), dice=[1] * 6)
    order = [(game["round"], game.actor, game.play("roll"))[:2] for _ in range(6)]
    assert order == [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)]


def test_a_seat_with_the_skip_flag_clears_it_and_loses_its_turn():
    game = after_throw(1, kaurava(), pandava(skip=True), kaurava())
    assert (game.actor, game.each("skip"), game.blocks) == (2, [False] * 3, [1, 0, 0])


def test_a_round_in_which_every_seat_skips_still_counts():
    game = scene(kaurava(skip=True), pandava(skip=True), round=5)
    assert (game["round"], game.actor) == (6, 0)


def test_a_dead_seat_is_not_selected_but_stays_among_the_agents():
    game = after_throw(1, kaurava(), pandava(99, alive=False), pandava())
    assert game.actor == 2
    assert game.env.agents == ["player_0", "player_1", "player_2"]
    assert not any(game.env.terminations.values())


def test_after_an_overshoot_nothing_at_all_happens():
    game = after_throw(5, kaurava(96, nagastra=1), pandava(96))
    assert (game.blocks, game.waits_for) == ([96, 96], (1, {"roll"}))


def test_an_overshoot_from_a_deadly_block_does_not_kill():
    game = after_throw(6, kaurava(97), pandava())
    assert (game.each("alive"), game.over) == ([True, True], False)


def test_without_exact_finish_an_overshoot_wins():
    game = after_throw(6, kaurava(98), pandava(), exact_finish=False)
    assert (game.blocks, game.rewards) == ([100, 0], [1, -1])


def test_the_game_is_truncated_after_max_rounds_and_pays_nothing():
    game = after_throw(1, kaurava(), pandava(), round=7, max_rounds=7)
    assert not any(game.env.truncations.values())
    game.play("roll")
    assert all(game.env.truncations.values())
    assert (game.over, game.rewards, game["round"]) == (False, [0, 0], 7)


def test_a_win_by_the_last_throw_of_the_last_round_counts():
    assert after_throw(2, kaurava(), pandava(98), turn=1, round=7, max_rounds=7).rewards == [-1, 1]
