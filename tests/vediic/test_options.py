import pytest

from gamecore import InputError
from tests.vediic.rule_book import SPOTS
from tests.vediic.scenes import COLORS, Scene
from vediic_env import vediic_v0

DEFAULTS = {
    "players": 4, "colors": "random", "justice": "random", "win_cards": 3, "cards_per_color": 11,
    "starting_cards": 2, "move_range": 2, "green_range": 4, "favoritism": 2, "exchange_cost": 2,
    "exchanges_per_turn": None, "offers_per_turn": 2, "donations_per_sequence": 1, "rotate_starter": True,
    "gray_from_gray": False, "open_hands": False, "max_rounds": 100,
}  # fmt: skip


def options_of(**options):
    return vediic_v0.env(**options).game.resolved_options()


@pytest.mark.parametrize(
    ("rules", "orange", "retrograde", "ascension"),
    [
        ("simplified", False, False, False),
        ("standard", True, True, False),
        (None, True, True, False),
        ("extended", True, True, True),
    ],
)
def test_the_rule_sets_and_the_defaults(rules, orange, retrograde, ascension):
    options = options_of(rules=rules)
    del options["board"]
    assert options == DEFAULTS | {"orange": orange, "retrograde": retrograde, "ascension": ascension}


def test_the_136_actions():
    names = vediic_v0.env().action_names
    verbs = ("color", "take", "play", "pay", "exchange", "give", "want")
    assert list(names[:49]) == [f"{verb} {color}" for verb in verbs for color in COLORS]
    assert list(names[49:123]) == [f"move {pawn} {spot}" for pawn in (0, 1) for spot in SPOTS]
    last = ["ascend 0", "ascend 1", "donate", "accept", "decline", "pass", "end"]
    assert list(names[123:]) == [f"seat +{places}" for places in range(1, 7)] + last


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 1}, "players"),
        ({"players": 8}, "players"),
        ({"players": 2.5}, "players"),
        ({"players": True}, "players"),
        ({"players": 7, "rules": "simplified"}, "players"),
        ({"players": 7, "orange": False}, "players"),
        ({"rules": "standart"}, "did you mean 'standard'"),
        ({"win_card": 4}, "did you mean 'win_cards'"),
        ({"win_cards": 0}, "win_cards"),
        ({"win_cards": 10**30}, "win_cards"),
        ({"exchange_cost": 1}, "endless turn"),
        ({"exchange_cost": 0}, "endless turn"),
        ({"cards_per_color": 1}, "bank too small"),
        ({"players": 7, "starting_cards": 10}, "bank too small"),
        ({"cards_per_color": 0}, "cards_per_color"),
        ({"move_range": 0}, "move_range"),
        ({"offers_per_turn": -1}, "offers_per_turn"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"retrograde": "sometimes"}, "retrograde"),
        ({"justice": "black"}, "black"),
        ({"justice": "red", "orange": False}, "Justice rides orange"),
        ({"colors": ["red", "blue"]}, "4 different colours"),
        ({"colors": ["red", "red"], "players": 2}, "2 different colours"),
        ({"colors": ["red", "pink"], "players": 2}, "pink"),
        ({"colors": ["red", "orange"], "players": 2, "orange": False}, "orange is not in play"),
        ({"colors": 3}, "colors"),
        ({"board": "atlantis"}, "atlantis"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause_in_one_line(options, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        vediic_v0.env(**options)
    assert "\n" not in str(refusal.value)


def test_the_smallest_bank_allowed_serves_the_last_seat_whatever_the_others_take():
    game = Scene(players=3, colors=["gray", "orange", "yellow"], cards_per_color=1)
    game.play("take purple", "take blue", "take green", "take red", "take gray")
    assert game.legal() == {"take orange"}


def test_options_may_be_typed_as_people_type_them():
    typed = options_of(rules=" Extended", players="2", colors="Grey, MARS", justice="white", **{"Win-Cards": 4.0})
    assert typed == options_of(rules="extended", players=2, colors=["gray", "red"], justice="gray", win_cards=4)
