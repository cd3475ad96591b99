"""Nagastra takes a random card from its target, in place of knocking it back."""


def knockback(table, seat, target, card, steps):
    if card == "nagastra":
        table.hand_over(target, seat, table.random_card(target))
        return 0
    return steps
