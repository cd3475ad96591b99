"""In Ranbhoomi, a 6 gives another throw."""


def after_throw(table, seat, pips):
    if pips == 6:
        table.grant_turn(seat)
