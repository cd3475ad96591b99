"""Every moment changes something, with every method in turn: nothing that a rule can do may leave a game unsound."""

from ranbhoomi_env.house import Table

STRIDE = 37
GOAL = 3


def upset(table: Table, seat):
    dial = (table.table_counter("dial") + STRIDE + table.round) % 251
    table.set_table_counter("dial", dial)
    other, card, kind = dial % table.players, dial % table.kinds, dial % 23
    if kind < 4:
        table.move_to(other, max(0, table.block(seat) - kind))
    elif kind == 4:
        table.move_by(other, table.throw_die() * 9 - 20)
    elif kind == 5:
        table.draw_cards(other, 2)
    elif kind == 6 and not table.take_from_deck(seat, card):
        table.take_from_discards(seat, card)
    elif kind == 7 and not table.discard(other, card):
        table.hand_over(seat, other, "nagastra")
    elif kind == 8 and table.round > 1:
        table.kill(other)
    elif kind in (9, 10):
        table.revive(other)
    elif kind == 11:
        table.set_side(other, 1 - table.side(other))
    elif kind == 12:
        table.skip_turn(other)
    elif kind == 13:
        table.grant_turn(other)
    elif kind == 14:
        table.end_turn()
    elif kind == 15 and table.ask(other, "Discard a Manavastra for a point?", table.hand(other, "manavastra") > 0):
        table.discard(other, "manavastra")
        table.set_counter(other, "points", table.counter(other, "points") + 1)


def setup_ends(table):
    upset(table, 0)


def turn_begins(table, seat):
    upset(table, seat)


def turn_ends(table, seat):
    upset(table, seat)


def round_ends(table):
    upset(table, 1)


def after_landing(table, seat):
    upset(table, seat)


def after_attack(table, seat):
    upset(table, seat)


def after_counter(table, seat):
    upset(table, seat)


def after_hit(table, seat, target):
    upset(table, target)


def forbids(table, seat, action):
    return action == "play brahmastra" and table.is_attacking


def winner(table):
    for seat in range(table.players):
        if table.counter(seat, "points") >= GOAL and table.is_alive(seat):
            return seat
    return None
