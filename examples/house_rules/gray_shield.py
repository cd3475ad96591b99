"""Gray is a shield against a steal, and no teleport."""


def forbids(table, seat, action):
    return action == "play gray"


def before_steal(table, thief, victim):
    if table.ask(victim, "Shield with a gray card?", can_accept=table.hand(victim, "gray") > 0):
        table.pay_to_bank(victim, "gray")
        return False
    return None
