"""Sharing an opponent's spot, which takes a blue card, earns an Enlightenment."""


def after_move(table, seat, pawn):
    for other in range(table.players):
        for piece in range(2):
            if other != seat and table.pawn(other, piece) == table.pawn(seat, pawn):
                table.add_enlightenment(seat, 1)
                return
