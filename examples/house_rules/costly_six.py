"""A Ranbhoomi attacker throws a die, and on a 6 loses a card: at random, or one that it picks."""

PICKS = False


def after_attack(table, seat):
    if table.throw_die() == 6:
        card = table.choose_card(seat, "Which card do you lose?") if PICKS else table.random_card(seat)
        table.discard(seat, card)
