"""An early donation costs the whole hand, and the Enlightenment is lost again."""

SAFE_FROM_ROUND = 18


def after_donation(table, seat):
    if table.round < SAFE_FROM_ROUND:
        table.remove_enlightenment(seat, 1)
        for color in range(7):
            table.pay_to_bank(seat, color, table.hand(seat, color))
