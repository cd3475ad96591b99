"""A Pandava who dies at block 99 returns once, to block 50."""


def before_death(table, seat):
    if table.side(seat) == "pandava" and table.block(seat) == 99 and table.counter(seat, "returns") == 0:
        table.set_counter(seat, "returns", 1)
        table.move_to(seat, 50)
        return False
    return None
