"""Every moment changes something, with every method in turn: nothing that a rule can do may leave a game unsound."""

from vediic_env import house

STRIDE = 37
HOME = "e5"


def upset(table, seat):
    dial = (table.table_counter("dial") + STRIDE + table.round) % 251
    table.set_table_counter("dial", dial)
    other, color, kind = dial % table.players, dial % house.COLORS, dial % 23
    if kind < 2:
        table.take_from_bank(seat, color, 3)
    elif kind == 2:
        table.pay_to_bank(other, color, 2)
    elif kind == 3:
        table.pay_to_charity(seat, color, table.take_from_charity(other, color) + 1)
    elif kind == 4:
        table.fund_charity(color, 2 + table.return_charity(house.RED, 9))
    elif kind == 5:
        for each in range(house.COLORS):
            table.hand_over(other, seat, each, 9)
    elif kind == 6:
        table.add_enlightenment(other, 1)
    elif kind == 7:
        table.remove_enlightenment(seat, 2)
    elif kind == 8:
        table.move_pawn(other, dial % 2, HOME)
    elif kind == 9:
        table.move_planet(color, table.throw_die() + table.throw_die())
    elif kind == 10:
        table.move_justice(color)
        table.set_color(seat, dial % 6)
    elif kind == 11:
        table.skip_turn(other)
    elif kind == 12:
        table.restore_turn(seat)
        table.grant_turn(other)
    elif kind == 13:
        table.end_turn()
    elif kind == 14:
        for asked in range(table.players):
            if table.ask(asked, "Pay a red card for a point?", table.hand(asked, "red") > 0):
                table.set_counter(asked, "points", table.counter(asked, "points") + table.pay_to_bank(asked, "red"))
                table.say("{seat} scores", asked)
    elif kind == 15 and dial < 60:
        table.skip_rounds(1)


def setup_ends(table):
    upset(table, 0)


def turn_begins(table, seat):
    upset(table, seat)


def turn_ends(table, seat):
    upset(table, seat)


def round_ends(table):
    upset(table, 1)


def after_move(table, seat):
    upset(table, seat)


def after_displacement(table, seat, victim):
    upset(table, victim)


def after_steal(table, thief):
    upset(table, thief)


def after_donation(table, seat):
    upset(table, seat)


def after_exchange(table, seat):
    upset(table, seat)


def after_trade(table, seat, partner):
    upset(table, partner)


def after_reward(table, seat):
    upset(table, seat)


def after_penalty(table, seat):
    upset(table, seat)


def winner(table):
    for seat in range(table.players):
        if table.counter(seat, "points") >= 3:
            return seat
    return None
