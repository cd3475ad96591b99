"""Uses lists of lists and large products, and fails on request."""

from vediic_env.house import BLUE

FAILING_ROUND = 0


def round_ends(table):
    rows = [[seat, table.hand_size(seat)] for seat in range(table.players)]
    for extra in range(40):
        rows.append([extra % table.players, extra * 1_000_003 * table.round])
    rows.pop(0)
    rows.pop(1)
    table.take_from_bank(rows[0][0], BLUE, rows[7][1] % 2)
    if table.round == FAILING_ROUND:
        table.take_from_bank(-9, BLUE, 1)
