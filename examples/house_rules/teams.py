"""Partners sit opposite each other, and win together with four Enlightenment cards, or three in one hand."""


def winner(table):
    for seat in (0, 1):
        own, partners = table.enlightenment(seat), table.enlightenment(seat + 2)
        if own + partners >= 4 or max(own, partners) >= 3:
            return seat, seat + 2
    return None
