"""Says what some of Vediic's options say. The constants choose which."""

NO_TRADING = False
DEAD_COLOR = -1
ONE_EXCHANGE = False
NO_CHARITY = False
SHIELDED_SEAT = -1
CLOSED_SPOT = -1


def turn_begins(table, seat):
    table.set_table_counter("exchanges", 0)


def after_exchange(table):
    table.set_table_counter("exchanges", table.table_counter("exchanges") + 1)


def after_donation(table):
    for color in range(7 if NO_CHARITY else 0):
        table.return_charity(color, table.charity(color))


def forbids(table, seat, action):
    verb = table.verb(action)
    if verb == "move":
        return table.spot_of(action) == CLOSED_SPOT
    if verb == "steal":
        return table.seat_of(action) == SHIELDED_SEAT
    if verb == "exchange":
        return ONE_EXCHANGE and table.table_counter("exchanges") > 0
    return (verb == "give" and NO_TRADING) or (verb == "play" and table.color_of(action) == DEAD_COLOR)
