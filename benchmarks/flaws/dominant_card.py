"""Displacing a pawn with a red card earns an Enlightenment."""


def after_displacement(table, seat):
    table.add_enlightenment(seat, 1)
