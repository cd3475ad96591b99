"""The moment with the number MOMENT gives VERDICT, which for a yes or a no is 0 or 1."""

MOMENT = 0
VERDICT = 0


def verdict(number, amount):
    return VERDICT if number == MOMENT else amount


def play(table, seat, color, cards):
    return verdict(1, cards)


def before_effect(table):
    return verdict(2, 1)


def before_move(table):
    return verdict(3, 1)


def before_displacement(table):
    return verdict(4, 1)


def before_donation(table):
    return verdict(5, 1)


def donation(table, seat, enlightenment):
    return verdict(6, enlightenment)


def exchange(table, seat, planet, cards):
    return verdict(7, cards)


def before_trade(table):
    return verdict(8, 1)


def planet_move(table, planet, houses):
    return verdict(9, houses)


def penalty(table, seat, planet, cards):
    return verdict(10, cards)


def before_win(table):
    return verdict(11, 1)


def after_play(table, seat, color):
    table.set_counter(seat, "played", color + 1)


def after_steal(table, thief, victim, card):
    if table.ask(victim, "Complain?"):
        table.set_counter(victim, "lost", card + 1)


def after_win(table, seat):
    table.set_counter(seat, "won", 1)
