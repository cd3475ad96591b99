"""One fault for each value of FAULT, so that all share one compile. A test finds each by its comment."""

from ranbhoomi_env.house import Table

FAULT = 0
PRIZES = (1, 2)


def turn_ends(table: Table, seat):
    if FAULT == 1:
        table.move_by(seat + 7, 1)  # seat
    elif FAULT == 2:
        table.discard(seat, 99)  # card
    elif FAULT == 3:
        table.draw_cards(seat, -1)  # count
    elif FAULT == 4:
        while table.round > 0:  # loop
            table.move_by(seat, 0)
    elif FAULT == 5:
        table.move_by(seat, 6 // (table.round - 1))  # division
    elif FAULT == 6:
        table.move_by(seat, PRIZES[table.round + 1])  # index
    elif FAULT == 7:
        table.move_to(seat, 0)
        table.grant_turn(seat)
    elif FAULT == 8:
        while table.throw_die() > 0:  # dice
            pass


def forbids(table, seat, action):  # everything
    return FAULT == 9


def winner(table):
    if FAULT == 10:
        return table.players  # winner
    return 0 if FAULT == 11 else None
