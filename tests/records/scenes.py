"""Small positions, and a way to play named steps from them."""

from gamecore.narration import narrate
from gamecore.registry import make_game
from gamecore.table import Table

PLANETS = {"yellow": 3, "purple": 3, "blue": 3, "green": 3, "red": 3, "gray": 3, "orange": 3}


def vediic(red=None, blue=None, green=None, planets=None, rules="standard", turn=0, **options):
    """Red, Blue and Green, with Justice on Mercury. Each keyword changes a seat."""
    seats = [
        {"color": "red", "pawns": ["c7", "a1"]} | (red or {}),
        {"color": "blue", "pawns": ["i1", "i3"]} | (blue or {}),
        {"color": "green", "pawns": ["g1", "h2"]} | (green or {}),
    ]
    game = make_game("vediic", rules, players=3, **options)
    position = {"turn": turn, "justice": "green", "planets": PLANETS | (planets or {}), "seats": seats}
    return Table(game, state=game.load_position(position))


def ranbhoomi(*seats, **options):
    game = make_game("ranbhoomi", players=len(seats), **options)
    return Table(game, state=game.load_position({"seats": list(seats)}))


def play(table, *steps):
    game = table.game
    for name in steps:
        if table.actor >= 0:
            choice, allowed = game.action_numbers[name], game.legal_actions(table.state)
        else:
            choice, allowed = game.outcome_numbers[name], game.chance_weights(table.state)
        assert choice in allowed, name
        table.take_step(choice)
    return table


def told(table, *steps, viewer=None):
    return [line.text for line in narrate(play(table, *steps), viewer)]
