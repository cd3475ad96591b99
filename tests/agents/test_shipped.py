import pytest

import agents
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from tests.core.playing import PLAYER_COUNTS


@pytest.mark.parametrize(("name", "rules"), [(name, rules) for name in PLAYER_COUNTS for rules in PLAYER_COUNTS[name]])
def test_the_shipped_and_searching_agents_play_legally_at_every_table(name, rules):
    for players in PLAYER_COUNTS[name][rules]:
        game = make_game(name, rules, players=players, max_rounds=6)
        turns = [agents.load(agent, game) for agent in ("ppo", "expert:2", "ppo", "mcts:2", "ppo")]
        table, step = Table(game, players), 0
        table.resolve_chance()
        while legal := game.legal_actions(table.state):
            action = int(turns[step % len(turns)].choose(Decisions.single(game, table.state, step))[0])
            assert action in legal
            table.play(action)
            table.resolve_chance()
            step += 1
        assert step >= players
