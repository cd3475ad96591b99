"""In Vediic, the leader's own planet pays it one card."""


def reward(table, seat, planet, cards):
    return 1 if table.is_leading(seat) else cards
