"""A donation may be two cards of one's own colour."""

from vediic_env.house import action


def has_a_pair(table, seat):
    return table.may_donate(seat) and table.hand(seat, table.color(seat)) >= 2


@action("donate a pair", when=has_a_pair)
def donate_a_pair(table, seat):
    table.donate(seat, table.color(seat), 2)
