"""The Ranbhoomi seat that is furthest behind may throw again, and must keep the second throw."""


def throw(table, seat, pips):
    rivals = [other for other in range(table.players) if other != seat and table.is_racing(other)]
    is_last = all(table.block(other) > table.block(seat) for other in rivals)
    if is_last and table.ask(seat, "Throw again?"):
        return sum(table.throw_die() for _ in range(table.dice(seat)))
    return None
