import pytest

from agents import load
from agents.play.matches import match
from tests.ranbhoomi.scenes import after_throw, compiled_only, kaurava, landing, pandava
from tests.ranbhoomi.variants import largest, tiny


def choices(name, game):
    agent, view = load(name, game.env), game.env.view(game.env.agent_selection)
    return {view.action_names[agent.act(view)].split()[-1] for _ in range(20)}


def test_greedy_always_plays_one_of_its_cards():
    game = after_throw(1, pandava(90, agneyastra=1, nagastra=1), kaurava(91))
    assert choices("greedy", game) == {"agneyastra", "nagastra"}


def test_heuristic_counters_a_setback_with_the_card_that_it_needs_least():
    assert choices("heuristic", landing("kaurava", 32, suparnastra=1, brahmashira=1)) == {"suparnastra"}


def test_heuristic_never_knocks_an_enemy_onto_a_better_block():
    assert choices("heuristic", after_throw(1, pandava(90, nagastra=1), kaurava(91, indrajala=1))) == {"pass"}


def test_heuristic_does_not_counter_a_knock_back_that_helps_it():
    game = after_throw(1, pandava(90, nagastra=1), kaurava(91, suparnastra=1)).play("nagastra")
    assert choices("heuristic", game) == {"pass"}


def test_heuristic_knocks_an_enemy_back_behind_the_block_that_could_kill_it():
    game = after_throw(1, pandava(97, nagastra=1, agneyastra=1), kaurava(98))
    assert choices("heuristic", game) == {"agneyastra"}


def test_heuristic_keeps_its_only_counter_to_the_weapons_ahead():
    game = after_throw(1, kaurava(1, varunastra=1, tvashtastra=1), pandava(2))
    assert choices("heuristic", game) == {"tvashtastra"}


@compiled_only
@pytest.mark.parametrize(("opponent", "games"), [("random", 8_000), ("greedy", 60_000)])
def test_heuristic_is_above_par_against_three_of_each_weaker_agent(opponent, games):
    assert match("ranbhoomi", ["heuristic", *[opponent] * 3], games=games, workers=1).agents[0].low > 0.25


@compiled_only
@pytest.mark.parametrize("options", [tiny(), largest()], ids=["tiny", "largest"])
def test_the_agents_finish_games_on_other_boards_and_decks(options):
    result = match("ranbhoomi", ["heuristic", "greedy", "random"], games=60, workers=1, **options)
    assert (result.truncated, sum(result.seat_win_rates)) == (0, pytest.approx(1))
