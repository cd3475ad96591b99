"""Each round, the sole leader in Enlightenment takes a card of four colours, and the others lose a turn."""


def round_ends(table):
    for seat in range(table.players):
        is_ahead = True
        for other in range(table.players):
            if other != seat and table.enlightenment(other) >= table.enlightenment(seat):
                is_ahead = False
        if is_ahead:
            for color in range(4):
                table.take_from_bank(seat, color, 1)
            for other in range(table.players):
                if other != seat:
                    table.skip_turn(other)
