"""Vediic: a displaced seat may pay a blue card to stand its ground, and then shares the spot."""

from vediic_env.house import BLUE


def after_displacement(table, seat, victim, pawn, spot):
    # The victim is asked even if it has no blue, so that being asked tells the others nothing.
    if table.ask(victim, "Pay a blue card to stand your ground?", can_accept=table.hand(victim, BLUE) > 0):
        table.pay_to_bank(victim, BLUE, 1)
        table.move_pawn(victim, pawn, spot)
