"""Each moment before an effect changes or cancels it, and with the book's verdict changes nothing."""

import pytest

from gamecore import InputError
from gamecore.game import ONLOOKER
from gamecore.registry import make_game
from tests.house.changes import RULES
from tests.house.test_properties import games_of
from tests.ranbhoomi import scenes as race
from tests.ranbhoomi.scenes import kaurava, pandava
from tests.vediic.rule_book import R_HOUSE, SPOTS, everywhere
from tests.vediic.scenes import IDLE_PLANETS, after_round, scene, seat

AT_JUSTICE = {"planets": {"green": 3}}  # it then activates a7, b6 and b8
DONATE = ("donate", "pay red", "pay blue", "pay gray")
BOARD = {
    "throne": 30,
    "events": [
        {"block": 5, "side": "kaurava"}, {"block": 15, "side": "kaurava"},
        {"block": 20, "side": "pandava", "special": "skip"}, {"block": 22, "side": "pandava", "special": "death"},
    ],
}  # fmt: skip


def vediic(moment, verdict):
    return {"house_rules": RULES / "vediic_verdicts.py", "moment": moment, "verdict": verdict}


def ranbhoomi(moment, verdict):
    return {"house_rules": RULES / "ranbhoomi_verdicts.py", "moment": moment, "verdict": verdict}


def counter(game, name):
    return game["house_rule"]["counters"][name]


@pytest.mark.parametrize(("name", "options"), [("vediic", {"plays_per_turn": {"purple": 0}}), ("ranbhoomi", {})])
def test_a_rule_that_leaves_every_effect_alone_plays_the_books_games(name, options):
    ruled = make_game(name, house_rules=RULES / f"{name}_verdicts.py", **options)
    for agent in ("heuristic", "random"):
        ours, theirs = (games_of(game, agent, deals=2)[1] for game in (ruled, make_game(name, **options)))
        assert [one.tolist() for one in ours.actions] == [one.tolist() for one in theirs.actions]
        assert (ours.rewards == theirs.rewards).all()


@pytest.mark.parametrize(("cost", "left", "ends"), [(0, {"yellow": 3}, True), (2, {"yellow": 1}, True), (9, {}, False)])
def test_a_card_costs_what_the_rule_says_and_fails_if_that_is_too_much(cost, left, ends):
    game = scene(seat(yellow=3), **vediic(1, cost)).play("play yellow")
    assert (game.cards(), bool(game.legal("end")), counter(game, "played")) == (left, ends, [1, 0, 0])


def test_the_blue_that_goes_with_a_red_is_played_like_any_card():
    game = scene(seat("b6 a7", red=1, blue=1), **vediic(1, 0)).play("move 0 a7", "play red")
    assert (game.cards(), game.pawns(0), game.pawns(1)[0]) == ({"red": 1, "blue": 1}, ["a7", "a7"], "b6")


def test_a_card_without_its_effect_is_spent():
    game = scene(seat(purple=1, green=1), seat(red=1), **vediic(2, 0)).play("play purple", "play green")
    assert (game.each("cards"), game["progress"]["phase"], game.legal("end")) == ([{}, {"red": 1}, {}], "turn", set())


def test_a_cancelled_move_is_used_up():
    game = scene(seat("b6 g1"), **vediic(3, 0))
    assert (game.play(min(game.legal("move"))).pawns(), game.legal("end")) == (["b6", "g1"], {"end"})


@pytest.mark.parametrize(("verdict", "victim"), [(0, "a7"), (1, "b6")])
def test_a_pawn_that_is_not_displaced_shares_its_spot(verdict, victim):
    game = scene(seat("b6 g1", red=1), **vediic(4, verdict)).play("move 0 a7", "play red")
    assert (game.pawns(0)[0], game.pawns(1)[0], game.cards()) == ("a7", victim, {})


def donor(enlightenment=0):
    return seat("b6 g1", enlightenment=enlightenment, red=2, blue=1, gray=1)


def test_a_donation_is_cancelled_before_its_cards_are_paid_and_earns_what_the_rule_says():
    game = scene(donor(), **AT_JUSTICE, **vediic(5, 0)).play("donate")
    assert (game.cards(), game.legal("donate")) == (donor()["cards"], set())
    assert scene(donor(), **AT_JUSTICE, **vediic(6, 2)).play(*DONATE).each("enlightenment") == [2, 0, 0]
    game = scene(donor(), **AT_JUSTICE, **vediic(6, 50)).play(*DONATE)
    assert (game.each("enlightenment"), game.over, counter(game, "won")) == ([3, 0, 0], True, [1, 0, 0])


def test_a_cancelled_win_loses_its_last_step():
    game = scene(donor(2), **AT_JUSTICE, **vediic(11, 0)).play(*DONATE)
    assert (game.over, game.each("enlightenment")[0], game.cards()) == (False, 2, {"red": 1})
    for verdict, pawn in ((0, "b6"), (1, None)):
        game = scene(seat("b6 -", enlightenment=2), ascension=True, **AT_JUSTICE, **vediic(11, verdict))
        assert (game.play("ascend 0").pawns()[0], game.each("enlightenment")[0], game.over) == (pawn, 0, bool(verdict))


def test_an_exchange_brings_what_the_rule_says_and_a_trade_can_be_cancelled():
    game = scene(donor(), **AT_JUSTICE, **vediic(7, 3)).play("exchange green", "pay red", "pay red")
    assert game.cards() == {"green": 3, "blue": 1, "gray": 1}
    game = scene(seat(red=1), seat(blue=1), **vediic(8, 0)).play("give red", "want blue", "seat +1", "accept")
    assert (game.each("cards")[:2], game.actor) == ([{"red": 1}, {"blue": 1}], 0)


def test_planets_move_as_far_as_the_rule_says():
    assert after_round(**vediic(9, 0))["planets"] == IDLE_PLANETS
    moved = after_round(retrograde=False, **vediic(9, 11))["planets"]
    assert moved == {color: (house - 2) % 12 + 1 for color, house in IDLE_PLANETS.items()}


@pytest.mark.parametrize(("cards", "held", "payments"), [(0, 3, 0), (2, 3, 2), (5, 2, 2)])
def test_a_penalty_takes_so_many_cards_or_all(cards, held, payments):
    """Mercury turns retrograde, and strikes one pawn."""
    struck, safe = min(everywhere("green")), max(set(SPOTS) - everywhere("green"))
    seats = seat(f"{struck} {safe}", blue=held), seat(f"{safe} {safe}"), seat(f"{safe} {safe}")
    game = after_round(*seats, planets={"green": (R_HOUSE["green"] - 2) % 12 + 1}, **vediic(10, cards))
    paid = 0
    while game["progress"]["phase"] == "penalty":
        paid += game.play("pay blue").cards().get("blue", 0) < held
    assert (paid, game.each("skip")[0]) == (payments, False)


def test_after_steal_names_the_card_which_onlookers_do_not_learn():
    seats = seat(purple=1), seat(red=1, blue=1), seat(green=2), seat(yellow=2)
    game = scene(*seats, players=4, **vediic(0, 0)).play("play purple", "seat +1")
    (card,), rules, state = game.cards(), game.env.unwrapped.game, game.env.unwrapped.table().state
    number = {"blue": 2, "red": 4}[card]
    seen = [rules.position(state, one)["house_rule"]["call"]["arguments"][2] for one in (0, 1, 2, ONLOOKER)]
    assert seen == [number, number, 0, 0]
    assert len({int(rules.resampled(state, 2, seed)["arguments"][0, 2]) for seed in range(30)}) > 1
    assert counter(game.play("accept"), "lost") == [0, number + 1, 0, 0]


def landing(block, moment, verdict, side=kaurava):
    enemy = pandava() if side is kaurava else kaurava()
    return race.after_throw(1, side(block - 1), enemy, rules="easy", board=BOARD, **ranbhoomi(moment, verdict))


@pytest.mark.parametrize(
    ("block", "moment", "verdict", "reached"),
    [(2, 1, 0, 1), (2, 1, 9, 10), (2, 1, 40, 1), (8, 2, -2, 15), (8, 2, -90, 0), (5, 3, 0, 5), (5, 3, 3, 8)],
)
def test_a_throw_a_move_and_a_jump_go_as_far_as_the_rule_says(block, moment, verdict, reached):
    game = landing(block, moment, verdict)
    assert (game.blocks[0], game.actor) == (reached, 1)


def test_the_moments_after_a_jump_and_a_setback_say_how_far_it_went():
    assert counter(landing(5, 0, 0), "jumped") == [10, 0]
    game = landing(15, 4, 4, pandava)
    assert (game.blocks[0], counter(game, "fell")) == (11, [4, 0])


def test_a_lost_turn_a_death_and_a_win_can_be_averted():
    assert [landing(20, 5, verdict).each("skip")[0] for verdict in (0, 1)] == [False, True]
    assert [landing(22, 10, verdict).over for verdict in (0, 1)] == [True, False]
    assert (landing(30, 9, 0).blocks, landing(30, 9, 1).over, landing(5, 3, 400).over) == ([29, 0], True, True)


def test_cards_cost_what_the_rule_says_and_a_counter_or_a_hit_can_fail():
    def fight(moment, verdict, answer):
        seats = kaurava(1, nagastra=2), pandava(2, nagastra=1)
        game = race.after_throw(1, *seats, **ranbhoomi(moment, verdict)).play("nagastra", answer)
        return game["discard"].get("nagastra", 0), game.blocks[1]

    assert fight(0, 0, "nagastra") == (2, 2)
    assert (fight(6, 0, "nagastra"), fight(6, 2, "nagastra")) == ((0, 2), (3, 1))
    assert (fight(7, 0, "nagastra"), fight(8, 0, "pass")) == ((2, 1), (1, 2))


def test_an_amount_out_of_range_names_its_line():
    with pytest.raises(InputError, match=r"ranbhoomi_verdicts\.py, line \d+: -1 cannot be this moment's amount"):
        landing(2, 1, -1)


def test_a_function_that_the_file_calls_itself_stays_a_helper(tmp_path):
    text = "def reward(table, seat):\n    table.take_from_bank(seat, 'red')\n\n"
    (tmp_path / "old.py").write_text(text + "def turn_begins(table, seat):\n    reward(table, seat)\n")
    game = after_round(seat("b6 g1", color="green"), round=3, planets={"green": 2}, house_rules=tmp_path / "old.py")
    assert game.cards() == {"green": 2, "red": 1}


DEEDS = """WHERE = 0

def turn_begins(table, seat):
    if WHERE == 1:
        table.donate(seat, "red", 1)

def before_donation(table, seat):
    return not (WHERE == 2 and table.donate(seat, "red", 1))

def donation(table):
    return 0 if WHERE == 3 else None

@action("buy", options=COLORS)
def buy(table, seat, color):
    table.donate(seat, color, 1)

def forbids(table, seat, action):
    return table.verb(action) == "buy" and table.color_of(action) != "red"
"""


def test_a_rules_own_donation_counts_once_wherever_it_is_made(tmp_path):
    (tmp_path / "deeds.py").write_text(DEEDS)

    def game(where, **options):
        return scene(donor(), **AT_JUSTICE, house_rules=tmp_path / "deeds.py", where=where, **options)

    first = game(1)
    assert (first.each("enlightenment")[0], first.legal("donate"), first.legal("buy")) == (1, set(), {"buy red"})
    first.env.reset(options={"position": first.env.position()})
    replaced = game(2, donations_per_sequence=2).play("donate")
    assert (replaced["progress"]["donations"], replaced.legal("donate")) == (1, {"donate"})
    assert "House rule: the Enlightenment is 0 in place of 1." in game(3).play("buy red").env.unwrapped.narration()


REVENGE = """
def before_death(table, seat):
    return seat != 3

def after_death(table, seat):
    table.set_table_counter("deaths", table.table_counter("deaths") + 1)
    table.kill(seat + 1)
"""


def test_a_death_that_a_death_causes_has_its_own_moments(tmp_path):
    (tmp_path / "revenge.py").write_text(REVENGE)
    seats = kaurava(96), pandava(), kaurava(), pandava(), kaurava(), pandava()
    game = race.after_throw(1, *seats, rules="easy", house_rules=tmp_path / "revenge.py")
    assert (game.each("alive"), game["house_rule"]["table_counters"]) == ([False] * 3 + [True] * 3, {"deaths": 3})
