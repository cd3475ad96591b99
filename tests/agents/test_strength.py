"""What the built-in agents must be able to do. The bounds lie well inside the measured figures."""

import pytest

import agents
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.table import Table
from vediic_env import vediic_v0

TABLES = [
    (rules, n)
    for rules in ("simplified", "standard", "extended")
    for n in range(2, 8)
    if (rules, n) != ("simplified", 7)
]


def test_the_heuristic_wins_at_least_two_in_five_against_three_greedy_players():
    assert agents.match("vediic", ["heuristic", "greedy", "greedy", "greedy"], games=400).agents[0].low > 0.4


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_tables_of_heuristics_hit_the_round_cap_in_under_one_game_in_a_hundred(rules, players):
    result = agents.match("vediic", ["heuristic"] * players, rules=rules, games=300)
    assert result.truncated < result.games / 100


@pytest.mark.parametrize("name", ["greedy", "heuristic", "hoarder", "thief", "haggler"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": "extended", "players": 6},
        {"exchange_cost": 3, "cards_per_color": 3, "move_range": 1, "colors": "pick"},
    ],
)
def test_a_script_chooses_legally_wherever_other_play_has_led(name, options):
    """Training asks a script what it would do in the middle of another player's turn."""
    game = make_game(
        "vediic", options.get("rules"), max_rounds=25, **{k: v for k, v in options.items() if k != "rules"}
    )
    script, wanderer = agents.load(name, game), agents.load("random", game)
    for deal in range(6):
        table = Table(game, seed=2, deal=deal)
        table.resolve_chance()
        while not table.over:
            action = table.ask(script)
            assert action in game.legal_actions(table.state)
            table.play(action if len(table.steps) % 3 else table.ask(wanderer))


def test_the_heuristics_openings_vary():
    env, openings = vediic_v0.env(players=2, colors=["red", "blue"], justice="green", starting_cards=0), set()
    for seed in range(40):
        env.reset(seed=seed)
        openings.add(agents.load("heuristic", env).act(env.view("player_0")))
    assert len(openings) >= 4


@pytest.mark.parametrize("name", ["heuristic", "mcts:100", "planner"])
def test_an_agent_one_donation_short_moves_to_justice_and_wins(name):
    # Justice rides green, which from house 1 activates the corner e5: two steps from c7.
    planets = {"yellow": 4, "purple": 9, "blue": 1, "green": 1, "red": 7, "gray": 2, "orange": 11}
    seats = [
        {"color": "red", "pawns": ["c7", "a1"], "cards": {"blue": 1, "red": 1, "orange": 1}, "enlightenment": 2},
        {"color": "blue", "pawns": ["c3", "i1"], "cards": {"blue": 1, "red": 1, "orange": 1}, "enlightenment": 2},
    ]
    env = vediic_v0.env(players=2, offers_per_turn=0)
    env.reset(
        seed=1, options={"position": {"round": 3, "turn": 0, "justice": "green", "planets": planets, "seats": seats}}
    )
    agent = agents.load(name, env)
    while env.agent_selection == "player_0" and not env.terminations["player_0"]:
        env.step(agent.act(env.view("player_0")))
    assert env.rewards["player_0"] == 1


def test_search_is_clearly_stronger_than_the_script_that_it_rolls_out_with():
    assert agents.match("vediic", ["mcts:40", "heuristic", "heuristic", "heuristic"], games=60).agents[0].low > 0.3


@pytest.mark.parametrize("name", ["mcts:0", "mcts:many", "mcts:-5", "expert:1000001"])
def test_a_budget_out_of_range_is_refused(name):
    with pytest.raises(InputError, match="budget"):
        agents.load(name, make_game("vediic"))


def test_the_haggler_asks_two_or_three_cards_for_one_whenever_an_opponent_has_two():
    game, offers = make_game("vediic"), []
    table, haggler = Table(game, seed=1), agents.load("haggler", game)
    table.resolve_chance()
    while not table.over:
        position = game.position(table.state)
        progress, hands = position["progress"], [sum(seat["cards"].values()) for seat in position["seats"]]
        del hands[position["turn"]]
        if progress["phase"] == "answer" and max(hands) > 1:
            offers.append((sum(progress["given"].values()), sum(progress["wanted"].values())))
        table.play(table.ask(haggler))
    assert len(offers) > 10
    assert set(offers) == {(1, 2), (1, 3)}
