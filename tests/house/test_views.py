"""A view is true to the game under a rule that looks at hidden cards."""

import pytest

from gamecore.narration import narrate
from gamecore.registry import make_game
from tests.core.playing import each_state

PEEKING = """
def turn_begins(table, seat):
    if table.hand(seat, "nagastra") > 0:
        table.say("{seat} hisses", seat)


def forbids(table, seat, action):
    return table.is_attacking and table.card_of(action) >= 0 and table.hand((seat + 1) % 2, table.card_of(action)) > 0
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "peeking.py").write_text(PEEKING)
    return make_game("ranbhoomi", players=2, house_rules=tmp_path / "peeking.py")


def test_a_view_has_the_true_legal_actions_and_hears_what_the_rule_says(game):
    misled, told = 0, []
    for seed in range(6):
        for table in each_state(game, seed, limit=120):
            if table.actor >= 0:
                legal = game.legal_actions(table.state)
                assert table.view(table.actor).action_mask.nonzero()[0].tolist() == legal
                misled += game.legal_actions(game.resampled(table.state, table.actor, 0)) != legal
        assert table.view(0).narration() == [line.text for line in narrate(table, 0)]
        told += table.view(0).narration()
    assert misled > 0
    assert any("hisses" in sentence for sentence in told)
