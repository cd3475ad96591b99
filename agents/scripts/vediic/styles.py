"""The weights of the rule-of-thumb players, roughly in cards. `heuristic` is a yardstick: it stays fixed."""

GREEDY, HEURISTIC = 1, 2

HEURISTIC_WEIGHTS = {
    # A hand: the first card of each colour, further ones, and progress towards donations.
    "yellow": 1.2,
    "purple": 1.3,
    "blue": 0.8,
    "green": 1.0,
    "red": 0.8,
    "gray": 0.9,
    "orange": 0.7,
    "duplicate": 0.7,
    "second_color": 0.4,
    "full_set": 1.2,
    "second_set": 0.2,
    "set_at_justice": 3.0,
    "card_before_ascent": 0.2,
    # What a move can bring this turn.
    "donation": 6.0,
    "nearly_a_set": 0.3,
    "purple_loop": 2.0,
    "lacking_trade": 0.3,
    # Where a pawn stands for the rounds to come.
    "income": 1.0,
    "income_in_two": 0.3,
    "penalty": 1.0,
    "mobility": 0.03,
    "justice_next": 2.5,
    "near_justice_next": 0.7,
    "justice_in_two": 0.3,
    "justice_unprepared": 0.4,
    "purple_next": 1.0,
    "near_purple_next": 0.5,
    # The opponents.
    "block_now": 0.5,
    "block_next": 0.5,
    "displace": 1.0,
    "stolen_card": 1.2,
    "harm": 0.3,
    "harm_leader": 0.6,
    "rob_leader": 1.5,
    "rob_set": 0.7,
    "rob_near_justice": 0.4,
    "rob_lacking": 1.0,
    # How much better things must get.
    "exchange_margin": 0.1,
    "yellow_margin": 0.1,
    "offer_margin": 0.2,
    "accept_margin": 0.2,
    "accept_caution": 1.5,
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
}
