"""In its turn, a seat may pay a green card to move a planet of its choice one house on."""

from vediic_env.house import PLANETS, action


@action("advance", options=PLANETS, when=lambda table, seat: table.hand(seat, "green") > 0)
def advance(table, seat, planet):
    table.pay_to_bank(seat, "green")
    table.move_planet(planet, table.house(planet) % 12 + 1)
