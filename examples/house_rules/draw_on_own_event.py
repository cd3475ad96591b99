"""Ranbhoomi: a seat that lands on one of its own side's events draws a card."""

from ranbhoomi_env.house import Table


def after_landing(table: Table, seat, block):
    if table.favoured(block) == table.side(seat):
        table.draw_cards(seat, 1)
