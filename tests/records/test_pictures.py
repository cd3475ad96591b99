import io
import itertools
import math
import re
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest

from gamecore import InputError
from gamecore.game import ONLOOKER, Game
from gamecore.narration import narrate
from gamecore.pictures import svg_to_array, svg_to_png
from gamecore.registry import make_game
from gamecore.showing import svg
from tests.records.playthroughs import random_game, stored
from tests.records.scenes import PLANETS, play, ranbhoomi, vediic

VARIANTS = [
    ("vediic", "simplified", {"players": 2, "colors": "pick", "max_rounds": 4}),
    ("vediic", "extended", {"players": 7, "board": "sri_lankan", "max_rounds": 2}),
    ("ranbhoomi", "easy", {"players": 2, "board": "short"}),
    ("ranbhoomi", "hard", {"players": 6, "victory": "ranking", "board": "short"}),
]


def parts(picture, kind):
    return [part for part in ElementTree.fromstring(picture).iter() if part.get("class") == kind]


def place(part):
    x, y = re.match(r"translate\((\S+) (\S+)\)", part.get("transform")).groups()
    return float(x), float(y)


def size(part):
    return float(re.search(r"scale\((\S+)\)|$", part.get("transform"))[1] or 1)


@pytest.mark.parametrize(("name", "rules", "options"), VARIANTS)
def test_every_moment_can_be_drawn_and_shows_no_hidden_card(name, rules, options):
    game = make_game(name, rules, **options)
    record = random_game(game, seed=2)
    lines = list(narrate(record))
    by_phase = {int(line.state["phase"][0]): line.state for line in lines}
    for number, state in enumerate([record.first_state, *by_phase.values(), record.final_state]):
        assert ElementTree.fromstring(game.draw(state)).get("viewBox") == "0 0 1320 920"
        assert game.describe(state).startswith(name.capitalize())
        middle = record.table(len(record.steps) * number // (len(by_phase) + 1)).state
        guess = game.resampled(middle, 1, seed=number)
        for show, viewer in itertools.product((game.draw, game.describe), (1, ONLOOKER)):
            assert show(middle, viewer) == show(guess, viewer)


@pytest.mark.parametrize("viewer", [None, 0, 1])
def test_a_hand_shows_to_its_owner_and_the_whole_table(viewer):
    for table, card in (
        (vediic(red={"cards": {"gray": 2}}), "gray"),
        (ranbhoomi({"cards": {"nagastra": 2}}, {}), "nagastra"),
    ):
        seat = parts(table.game.draw(table.state, viewer), "seat")[0]
        shown = [part.get("data-card") for part in seat.iter() if part.get("data-card")]
        assert shown == ([] if viewer == 1 else [card])


def test_spots_say_what_the_planets_do_there():
    # From the board's table: Mars in house 1, Mercury with Justice in 3, and the Sun in its R house.
    table = vediic(planets=dict.fromkeys(PLANETS, 12) | {"red": 1, "green": 3, "orange": 7})
    spots = parts(table.game.draw(table.state), "spot")

    def having(attribute, word):
        return {spot.get("data-spot") for spot in spots if word in spot.get(attribute, "").split()}

    assert len(spots) == 37
    assert having("data-pays", "red") == {"d8", "d6", "f6", "f8"}
    assert having("data-justice", "true") == {"a7", "b6", "b8"}
    assert having("data-pays-next", "green") == {"c3"}
    assert having("data-retrograde", "orange") == {"c7", "a9", "a5", "a3", "b2", "b4", "e1", "i1", "g3", "i5"}


def test_pawns_and_tokens_stand_where_the_position_says():
    table = vediic()
    picture = table.game.draw(table.state)
    spots = {spot.get("data-spot"): place(spot) for spot in parts(picture, "spot")}
    pawns = {(pawn.get("data-seat"), pawn.get("data-pawn")): place(pawn) for pawn in parts(picture, "pawn")}
    assert (pawns["0", "0"], pawns["2", "1"]) == (spots["c7"], spots["h2"])
    assert spots["a1"][0] < spots["i1"][0]
    assert spots["a9"][1] < spots["a1"][1]

    table = ranbhoomi({"block": 41}, {"block": 90})
    picture = table.game.draw(table.state)
    blocks = [(float(block.get("data-x")), float(block.get("data-y"))) for block in parts(picture, "block")]
    nearest = [min(range(101), key=lambda n: math.dist(blocks[n], place(token))) for token in parts(picture, "token")]
    assert nearest == [41, 90]
    assert ("8", "15") in [(jump.get("data-from"), jump.get("data-to")) for jump in parts(picture, "jump")]


@pytest.mark.parametrize("board", ["north_indian", "sri_lankan"])
def test_seven_planets_in_one_house_cover_neither_each_other_nor_a_spot(board):
    game = make_game("vediic", players=2, board=board)
    seats = [{"color": color, "pawns": ["a1", "a1"]} for color in ("red", "blue")]
    for house in range(1, 13):
        state = game.load_position({"justice": "red", "planets": dict.fromkeys(PLANETS, house), "seats": seats})
        picture = game.draw(state)
        discs = [(place(part), 26 * size(part)) for kind in ("planet", "spot") for part in parts(picture, kind)]
        assert min(radius for _, radius in discs[:7]) >= 11
        for (one, radius), (other, other_radius) in itertools.combinations(discs, 2):
            assert math.dist(one, other) >= radius + other_radius


@pytest.mark.parametrize("throne", [2, 3, 9, 10, 17, 33, 64, 101, 250, 500])
def test_a_track_of_any_length_fits_the_board(throne):
    game = make_game("ranbhoomi", "easy", board={"throne": throne, "events": [{"block": 1, "side": "pandava"}]})
    blocks = parts(game.draw(game.opening_state, panel=False), "block")
    centres = [(float(block.get("data-x")), float(block.get("data-y"))) for block in blocks]
    assert len(centres) == throne + 1
    assert np.abs(np.array(centres) - 460).max() < 430
    assert min(itertools.starmap(math.dist, itertools.combinations(centres, 2))) > 600 / math.sqrt(throne + 40)


def test_a_board_whose_spots_all_lie_in_a_row_is_still_drawn():
    ring = {"corners": ["a1 red", "c1 blue", "e1 gray"], "edges": ["b1", "d1", "f1"]}
    houses = [{"tile": "red", "retrograde": list(PLANETS) if n == 0 else [], **ring} for n in range(12)]
    game = make_game("vediic", players=2, board={"houses": houses}, max_rounds=1)
    state = random_game(game, seed=0).final_state
    assert len(parts(game.draw(state), "planet")) == 7
    assert not re.search(r"\b(nan|inf)\b", game.draw(state))
    assert "f1" in game.describe(state)


def test_users_words_stay_text():
    words = '<script>&"\x00\ud800'
    board = {"throne": 9, "events": [{"block": 4, "side": "pandava", "text": '<script>&"\x00'}]}
    for table in (vediic(), ranbhoomi({}, {}, board=board, hand_size=0)):
        names = [words, *["W" * 10_000] * (table.game.players - 1)]
        picture = ElementTree.fromstring(table.game.draw(table.state, names=names).encode())
        texts = [part.text for part in picture.iter() if part.tag.endswith("text")]
        assert not any("script" in part.tag for part in picture.iter())
        assert '<script>&"\ufffd\ufffd' in texts
        assert max(text.count("W") for text in texts) < 20
        assert "\x00" not in table.game.describe(table.state, names=names)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"viewer": 3}, "seat from 0 to 2"), ({"viewer": "red"}, "not 'red'"), ({"names": ["a"]}, "3 players need 3")],
)
def test_a_wrong_viewer_or_number_of_names_is_refused(arguments, cause):
    table = vediic()
    with pytest.raises(InputError, match=cause):
        table.game.draw(table.state, **arguments)


@pytest.mark.parametrize("name", ["vediic-standard", "ranbhoomi-hard"])
def test_the_board_alone_is_square_and_has_no_hand(name):
    record = stored(name)
    picture = record.game.draw(record.final_state, panel=False)
    assert not parts(picture, "seat")
    assert PIL.Image.open(io.BytesIO(svg_to_png(picture, 200))).size == (200, 200)


@pytest.mark.parametrize("font", [svg.SANS, svg.SERIF])
def test_text_is_rasterised_without_the_systems_fonts(font):
    pixels = svg_to_array(svg.document(120, 40, "test", svg.text("Moon", (5, 20), 30, "white", font_family=font)))
    assert (pixels == 255).all(axis=2).sum() > 100


def test_a_game_with_no_artwork_gets_a_plain_board_picture_and_sentences():
    table = play(vediic(red={"cards": {"purple": 1}}, blue={"cards": {"gray": 1}}), "play purple", "seat +1")
    game, stolen = table.game, table.game.outcome_numbers["steal gray"]
    assert '"hand_size": 1' in Game.describe(game, table.state, 0)
    assert svg_to_array(Game.draw(game, table.state), 80).shape == (64, 80, 3)
    heard = [Game.narrate(game, table.state, stolen, viewer)[0].text for viewer in (1, 2)]
    assert heard == ["Chance: steal gray.", "Chance: steal (unseen)."]
