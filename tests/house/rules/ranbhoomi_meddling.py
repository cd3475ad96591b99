"""Every effect is meddled with half way through, by every kind of choice: no game may become unsound."""

from ranbhoomi_env.house import CARDS, action


def meddle(table, seat, amount):
    dial = (table.table_counter("dial") + 37 + table.round) % 251
    table.set_table_counter("dial", dial)
    other, kind = dial % table.players, dial % 29
    if kind == 0:
        table.hand_over(seat, other, table.random_card(seat))
    elif kind == 1:
        table.discard(other, table.choose_card(other, "Discard which?", may_decline=True))
    elif kind == 2:
        table.take_from_discards(seat, table.choose_kind(seat, "Take which?", range(5)))
    elif kind < 7:
        table.move_to(table.choose_seat(seat, "Who joins?"), max(table.block(seat) - 1, 0))
    elif kind == 7:
        table.draw_cards(other, 2)
    elif kind == 8:
        table.end_turn()
    elif kind == 9 and dial < 40:
        table.kill(other)
    elif kind == 10:
        table.revive(other)
    elif kind == 11:
        table.move_by(seat, 30)
    elif kind < 18:
        table.ask(other, "Go on?")
    return amount if dial % 5 else dial % 3


@action(options=CARDS, when=lambda table, seat, card: table.hand(seat, card) > 1)
def burn(table, seat, card):
    table.discard(seat, card)
    meddle(table, seat, 0)


def winner(table):
    return [
        seat for seat in range(table.players) if table.block(seat) > 90 and table.round > 12 and table.is_alive(seat)
    ]


def throw(table, seat, pips):
    return meddle(table, seat, pips)


def after_throw(table, seat):
    return meddle(table, seat, 1)


def move(table, seat, pips, steps):
    return meddle(table, seat, steps)


def jump(table, seat, block, steps):
    return meddle(table, seat, steps)


def after_jump(table, seat):
    return meddle(table, seat, 1)


def setback(table, seat, block, steps):
    return meddle(table, seat, steps)


def before_lost_turn(table, seat):
    return meddle(table, seat, 1)


def play(table, seat, card, cards):
    return meddle(table, seat, cards)


def before_effect(table, seat):
    return meddle(table, seat, 1)


def before_hit(table, seat, target):
    return meddle(table, target, 1)


def knockback(table, seat, target, card, steps):
    return meddle(table, target, steps)


def after_hit(table, seat):
    return meddle(table, seat, 1)


def before_death(table, seat):
    return meddle(table, seat, 1)


def after_death(table, seat):
    return meddle(table, seat, 1)


def before_win(table, seat):
    return meddle(table, seat, 1)
