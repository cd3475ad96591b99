"""The weights of the rule-of-thumb players, roughly in cards. `heuristic` is a yardstick: it stays fixed.

Its weights were tuned by self-play, with `benchmarks/tune_heuristic.py`.
"""

GREEDY, HEURISTIC, HAGGLER = 1, 2, 3

HEURISTIC_WEIGHTS = {
    # A hand: the first card of each colour, further ones, and progress towards donations.
    "yellow": 1.1,
    "purple": 1.62,
    "blue": 0.58,
    "green": 0.53,
    "red": 0.66,
    "gray": 0.51,
    "orange": 0.67,
    "duplicate": 0.61,
    "second_color": 0.33,
    "full_set": 0.8,
    "second_set": 0.75,
    "set_at_justice": 1.89,
    "card_before_ascent": 0.2,
    # What a move can bring this turn.
    "donation": 2.11,
    "nearly_a_set": 0.34,
    "purple_loop": 3.35,
    "lacking_trade": 0.21,
    # Where a pawn stands for the rounds to come.
    "income": 1.18,
    "income_in_two": 0.42,
    "penalty": 1.12,
    "mobility": 0.04,
    "justice_next": 0.99,
    "near_justice_next": 0.51,
    "justice_in_two": 0.23,
    "justice_unprepared": 0.25,
    "purple_next": 0.93,
    "near_purple_next": 0.48,
    # The opponents.
    "block_now": 0.6,
    "block_next": 0.39,
    "displace": 0.92,
    "stolen_card": 2.58,
    "harm": 0.55,
    "harm_leader": 0.87,
    "rob_leader": 1.37,
    "rob_set": 1.12,
    "rob_near_justice": 0.35,
    "rob_lacking": 0.86,
    # How much better things must get.
    "exchange_margin": 0.22,
    "yellow_margin": 0.07,
    "offer_margin": 0.26,
    "accept_margin": 0.16,
    "accept_caution": 2.81,
    # Random tie-breaks, and the variety of openings.
    "noise": 0.1,
    "opening_noise": 1.0,
}

_HEURISTIC = {"script": HEURISTIC, **HEURISTIC_WEIGHTS}
_CARDS = ("yellow", "purple", "blue", "green", "red", "gray", "orange")

STYLES: dict[str, dict[str, float]] = {
    "greedy": {"script": GREEDY},
    "heuristic": _HEURISTIC,
    # Two other temperaments, which training never meets.
    "hoarder": _HEURISTIC | dict.fromkeys(_CARDS, 2.5) | {"duplicate": 1.0, "accept_margin": 3.0, "donation": 12.0},
    "thief": _HEURISTIC | {"purple": 2.5, "harm": 2.5, "purple_loop": 6.0, "purple_next": 4.0, "displace": 3.0},
    # One that a league needs, or its policy never learns to refuse a bad offer.
    "haggler": _HEURISTIC | {"script": HAGGLER},
}
