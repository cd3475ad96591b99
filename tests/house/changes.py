"""Twenty changes that a designer might try after a play-test, each as the options that make it."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "house_rules"
RULES = Path(__file__).parent / "rules"

VEDIIC = {
    "an exchange costs three": {"exchange_cost": 3},
    "one exchange a turn": {"exchanges_per_turn": 1},
    "one's own planet pays one": {"favoritism": 1},
    "no trading": {"offers_per_turn": 0},
    "purple robs one seat": {"victims_per_purple": 1},
    "a donation needs four colours": {"donation_size": 4},
    "planets move two houses": {"planet_step": 2},
    "later seats start with an extra card": {"starting_cards": [2, 2, 3]},
    "fewer purple cards": {"cards_per_color": {"purple": 6}},
    "no charity": {"charity": "none"},
    "one donation a turn": {"donations_per_turn": 1},
    "one purple a turn": {"plays_per_turn": {"purple": 1}},
    "a catch-up bonus": {"house_rules": EXAMPLES / "catch_up.py"},
    "a hand limit of seven": {"hand_limit": 7},
    "stand your ground": {"house_rules": EXAMPLES / "stand_ground.py"},
}
RANBHOOMI = {
    "a new weapon card": {"cards": {"pashupata": {"level": 1, "steps": 6}}},
    "a death block moved": {"board": {"events": {"97": {"block": 90}}}},
    "hand size by seat": {"hand_size": [9, 10, 11]},
    "two dice": {"dice_per_throw": 2},
    "a card drawn on one's own event": {"house_rules": EXAMPLES / "draw_on_own_event.py"},
}
TWENTY = {
    name: (game, options)
    for game, some in (("vediic", VEDIIC), ("ranbhoomi", RANBHOOMI))
    for name, options in some.items()
}

REPLACING = {
    name: (game, {"house_rules": EXAMPLES / f"{name}.py", "players": 4})
    for game, names in {
        "vediic": ("modest_leader", "own_color_donation", "gray_shield", "advance", "teams"),
        "ranbhoomi": ("six_again", "second_throw", "one_more_life", "nagastra_steals", "costly_six"),
    }.items()
    for name in names
}
