"""A purple card cannot be played."""


def forbids(table, seat, action):
    return action == "play purple"
