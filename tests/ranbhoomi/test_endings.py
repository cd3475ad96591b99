import pytest

from tests.ranbhoomi.scenes import after_throw, kaurava, pandava, scene


def test_ruling_the_throne_is_block_100_and_the_first_seat_there_wins_alone():
    game = after_throw(2, kaurava(98), pandava(), kaurava(), pandava(99, alive=False))
    assert (game.over, game.blocks[0], game.each("place")) == (True, 100, [1, None, None, 4])
    assert game.rewards == pytest.approx([1, -1 / 3, -1 / 3, -1 / 3])


def test_ruling_the_last_seat_alive_wins_at_once():
    game = after_throw(1, kaurava(96), pandava(99, alive=False), pandava(3))
    assert (game.over, game.rewards, game.each("place")) == (True, [-0.5, -0.5, 1], [2, 3, 1])


def test_allies_race_on_when_their_enemies_are_dead():
    game = after_throw(1, pandava(98), kaurava(), kaurava())
    assert (game.over, game.actor) == (False, 1)


def test_in_a_team_game_the_winners_side_shares_the_win_with_its_dead():
    seats = kaurava(99), pandava(), kaurava(97, alive=False), pandava(), pandava()
    assert after_throw(1, *seats, victory="team").rewards == pytest.approx([1 / 2, -1 / 3, 1 / 2, -1 / 3, -1 / 3])


def test_in_a_team_game_a_side_wins_when_all_its_enemies_are_dead():
    assert after_throw(1, pandava(98), kaurava(), kaurava(), victory="team").rewards == [-1, 0.5, 0.5]


def test_a_team_game_goes_on_while_both_sides_live():
    assert not after_throw(1, pandava(98), kaurava(), pandava(), victory="team").over


def test_in_a_ranking_a_finisher_takes_no_more_turns_and_is_paid_only_at_the_end():
    game = after_throw(1, kaurava(99), pandava(), kaurava(), dice=[1, 1], victory="ranking")
    assert (game.over, game.rewards, game.each("place")) == (False, [0, 0, 0], [1, None, None])
    assert game.play("roll", "roll").actor == 1


def test_in_a_ranking_finishers_take_the_top_the_dead_the_bottom_and_the_last_seat_the_place_between():
    seats = kaurava(96), kaurava(99), pandava(98), pandava(98), kaurava(5)
    game = scene(*seats, dice=[1, 1, 1, 2], victory="ranking").play(*["roll"] * 4)
    assert (game.over, game.each("place"), game.rewards) == (True, [5, 1, 4, 2, 3], [-1, 1, -0.5, 0.5, 0])


def test_a_truncated_ranking_pays_nothing_even_to_a_finisher():
    game = after_throw(1, kaurava(100), pandava(), kaurava(), turn=2, victory="ranking", max_rounds=1)
    assert (all(game.env.truncations.values()), game.rewards) == (True, [0, 0, 0])


def test_a_dead_seat_is_handed_its_result_with_everyone_else():
    env = after_throw(1, kaurava(96), pandava(98), kaurava(), dice=[2]).play("roll").env
    handed = {}
    for agent in env.agent_iter():
        handed[agent] = env.last()[1:3]
        env.step(None)
    assert handed == {"player_0": (-0.5, True), "player_1": (1, True), "player_2": (-0.5, True)}
