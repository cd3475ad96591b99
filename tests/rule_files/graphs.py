"""Vediic boards that are no rings of corners and edges."""

import math
import random

from tests.vediic.scenes import COLORS

TOWNS = [
    "Agra",
    "Bhopal",
    "Kochi",
    "Delhi",
    "Indore",
    "Jaipur",
    "Kanpur",
    "Madurai",
    "Nagpur",
    "Patna",
    "Surat",
    "Pune",
]


def graph_board(coordinates, paths, seed=0):
    """Each house activates one or two spots for each of four colours."""
    luck, spots = random.Random(seed), list(coordinates)
    houses = [
        {
            "retrograde": list(COLORS[house : house + 1]),
            "activates": {COLORS[(house + n) % 7]: luck.sample(spots, 1 + (n == 0)) for n in range(4)},
        }
        for house in range(12)
    ]
    return {"coordinates": coordinates, "paths": paths, "houses": houses}


def towns():
    """A wheel of named spots, with a path right across it that would run over the hub."""
    rim = {
        town: [70 + 9 * math.cos(n * math.tau / 12), -20 + 6 * math.sin(n * math.tau / 12)]
        for n, town in enumerate(TOWNS)
    }
    return graph_board(rim | {"hub": [70, -20]}, [[*TOWNS, TOWNS[0]], "Delhi-hub-Patna", "Agra Kanpur"])


def line(spots):
    names = [str(number) for number in range(1, spots + 1)]
    return graph_board({name: [int(name), 0] for name in names}, [names])


def scattered(spots, seed):
    """Spots at random, each joined to its two nearest among those before it."""
    luck = random.Random(seed)
    at = {f"s{number}": [luck.gauss(0, 1), luck.gauss(0, 1)] for number in range(spots)}
    names = list(at)
    nearest = [sorted(names[:n], key=lambda other: math.dist(at[other], at[name]))[:2] for n, name in enumerate(names)]
    return graph_board(
        at, [[name, other] for name, others in zip(names, nearest, strict=True) for other in others], seed
    )
