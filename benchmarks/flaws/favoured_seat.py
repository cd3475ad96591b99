"""The third seat begins with an Enlightenment."""


def setup_ends(table):
    table.add_enlightenment(2, 1)
