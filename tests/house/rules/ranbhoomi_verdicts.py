"""The moment with the number MOMENT gives VERDICT, which for a yes or a no is 0 or 1."""

MOMENT = 0
VERDICT = 0


def verdict(number, amount):
    return VERDICT if number == MOMENT else amount


def throw(table, seat, pips):
    return verdict(1, pips)


def move(table, seat, pips, steps):
    return verdict(2, steps)


def jump(table, seat, block, steps):
    return verdict(3, steps)


def setback(table, seat, block, steps):
    return verdict(4, steps)


def before_lost_turn(table):
    return verdict(5, 1)


def play(table, seat, card, cards):
    return verdict(6, cards)


def before_effect(table):
    return verdict(7, 1) or table.is_attacking


def before_hit(table):
    return verdict(8, 1)


def before_win(table):
    return verdict(9, 1)


def after_death(table, seat):
    if verdict(10, 0):
        table.revive(seat)


def after_jump(table, seat, steps):
    table.set_counter(seat, "jumped", steps)


def after_setback(table, seat, steps):
    table.set_counter(seat, "fell", steps)
