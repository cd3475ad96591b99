"""Every effect is meddled with half way through, by every kind of choice: no game may become unsound."""

from vediic_env.house import COLORS, PLANETS, SEATS, action


def meddle(table, seat, amount):
    dial = (table.table_counter("dial") + 37 + table.round) % 251
    table.set_table_counter("dial", dial)
    other, kind = dial % table.players, dial % 29
    if kind == 0:
        for color in range(COLORS):
            table.pay_to_bank(other, color, 9)
    elif kind == 1:
        table.hand_over(seat, other, table.random_card(seat))
    elif kind == 2:
        table.pay_to_charity(other, table.choose_card(other, "Give which?", may_decline=True))
    elif kind == 3:
        table.move_pawn(other, dial % 2, table.choose_spot(seat, "Where to?", ["e5", "a3", "b6"]))
    elif kind == 4:
        table.move_planet(table.choose_planet(other, "Which planet?"), table.throw_die())
    elif kind == 5:
        table.take_from_bank(table.choose_seat(seat, "For whom?"), table.choose_color(other, "What?"), 3)
    elif kind == 6:
        table.end_turn()
    elif kind == 7:
        table.donate(seat, dial % COLORS, 0)
    elif kind == 8:
        table.remove_enlightenment(other)
    elif kind < 16:
        table.ask(other, "Go on?")
    return amount if dial % 5 else dial % 3


@action(options=SEATS, when=lambda table, seat, other: other != seat and table.hand(seat, "red") > 0)
def bribe(table, seat, other):
    table.hand_over(seat, other, "red")
    meddle(table, seat, 0)


@action(options=PLANETS, when=lambda table, seat, planet: table.hand(seat, planet) > 1)
def pray(table, seat, planet):
    table.pay_to_bank(seat, planet, 2)
    table.move_justice(planet)


def forbids(table, seat, action):
    return action == "play red" and table.round % 2 == 0


def winner(table):
    return [seat for seat in range(table.players) if table.enlightenment(seat) >= 2 and table.round > 6]


def play(table, seat, color, cards):
    return meddle(table, seat, cards)


def before_effect(table, seat):
    return meddle(table, seat, 1)


def after_play(table, seat):
    return meddle(table, seat, 1)


def before_move(table, seat):
    return meddle(table, seat, 1)


def before_displacement(table, seat):
    return meddle(table, seat, 1)


def after_displacement(table, seat):
    return meddle(table, seat, 1)


def before_steal(table, thief, victim):
    return meddle(table, victim, 1)


def after_steal(table, thief, victim, card):
    return meddle(table, thief, card)


def before_donation(table, seat):
    return meddle(table, seat, 1)


def donation(table, seat, enlightenment):
    return meddle(table, seat, enlightenment)


def after_donation(table, seat):
    return meddle(table, seat, 1)


def exchange(table, seat, planet, cards):
    return meddle(table, seat, cards)


def before_trade(table, seat, partner):
    return meddle(table, partner, 1)


def planet_move(table, planet, houses):
    return meddle(table, 0, houses)


def after_planet_move(table, planet):
    return meddle(table, 1, 1)


def reward(table, seat, planet, cards):
    return meddle(table, seat, cards)


def penalty(table, seat, planet, cards):
    return meddle(table, seat, cards)


def before_win(table, seat):
    return meddle(table, seat, 1)
