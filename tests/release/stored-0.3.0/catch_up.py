"""Vediic: a seat with no Enlightenment gets a yellow card each round while a rival has two."""

from vediic_env.house import YELLOW

LEAD = 2


def round_ends(table):
    most = max(table.enlightenment(seat) for seat in range(table.players))
    for seat in range(table.players):
        if most >= LEAD and table.enlightenment(seat) == 0:
            table.take_from_bank(seat, YELLOW, 1)
