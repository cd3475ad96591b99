from gamecore.table import Table
from tests.house.tally import ACCEPT, ONE, Tally

RULE = """
def after_adding(table, seat, points):
    if table.ask(1 - seat, "Throw for points?"):
        table.add(1 - seat, points + table.throw_die())

def forbids(table, seat, action):
    return action == "two"
"""


def test_a_game_that_is_not_ours_takes_house_rules_through_the_core_alone(tmp_path):
    (tmp_path / "gamble.py").write_text(RULE)
    game = Tally(house_rules=tmp_path / "gamble.py")
    table = Table(game, dice=[4])
    assert game.legal_actions(table.state) == [ONE]
    table.play(ONE)
    assert (table.actor, game.question(table.state)) == (1, "Throw for points?")
    table.play(ACCEPT)
    assert (game.position(table.state), game.rewards(table.state).tolist()) == ({"scores": [1, 5]}, [-1, 1])
