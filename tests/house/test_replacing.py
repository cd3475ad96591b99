"""The examples that replace a rule or add an action, each in set positions that cover its edges."""

import pytest

import kreeda
from agents.planner import win_chances
from tests.house.changes import EXAMPLES
from tests.ranbhoomi import scenes as race
from tests.ranbhoomi.scenes import kaurava, pandava
from tests.vediic.scenes import Scene, after_round, scene, seat

AT_JUSTICE = {"planets": {"green": 3}}  # it then activates a7, b6 and b8
DONATE = ("donate", "pay red", "pay blue", "pay gray")


def rule(*names):
    return {"house_rules": "+".join(str(EXAMPLES / f"{name}.py") for name in names)}


def act(game, *names):
    for name in names:
        game.env.step(game.env.action_names.index(name))
    return game


def told(game):
    return " ".join(game.env.unwrapped.narration())


@pytest.mark.parametrize(("start", "throw", "block", "next_up"), [(1, 6, 7, 0), (1, 5, 6, 1), (96, 6, 96, 0)])
def test_a_six_gives_another_throw_even_if_it_is_too_many(start, throw, block, next_up):
    game = race.after_throw(throw, kaurava(start), pandava(), rules="easy", **rule("six_again"))
    assert (game.blocks[0], game.actor) == (block, next_up)


def test_a_six_that_kills_gives_no_further_throw():
    game = race.after_throw(6, kaurava(91), pandava(), kaurava(), rules="easy", **rule("six_again"))
    assert (game.each("alive")[0], game.actor) == (False, 1)
    assert "takes an extra turn" not in told(game)


def test_only_the_last_seat_may_throw_again_and_the_first_throw_has_no_effect():
    game = race.after_throw(2, kaurava(95), pandava(98), dice=[1], rules="easy", **rule("second_throw"))
    assert (game.legal(), game.blocks, game.seen()["amount"]) == ({"accept", "decline"}, [95, 98], 2 / 8)
    assert (act(game, "accept").blocks, game.each("alive"), game.actor) == ([96, 98], [True, True], 1)
    assert "Kaurava 0 throws 2. House rule, to Kaurava 0: Throw again? Kaurava 0 accepts." in told(game)
    assert "House rule: the throw is 1 in place of 2. Kaurava 0 moves to 96." in told(game)
    kept = act(race.after_throw(3, kaurava(95), pandava(98), rules="easy", **rule("second_throw")), "decline")
    assert kept.blocks == [98, 98]
    assert race.after_throw(1, kaurava(1), pandava(1), rules="easy", **rule("second_throw")).actor == 1


def test_a_pandava_returns_once_to_block_50_which_has_no_effect():
    game = race.after_throw(1, pandava(98), kaurava(), rules="easy", **rule("one_more_life"))
    assert (game.over, game.blocks, game.actor) == (False, [50, 0], 1)
    again = game.env.position() | {"turn": 0, "progress": None}
    again["seats"][0]["block"] = 98
    game = race.Scene(again, [1], players=2, rules="easy", **rule("one_more_life")).play("roll")
    assert (game.over, game.rewards) == (True, [-1, 1])
    assert race.after_throw(1, kaurava(96), pandava(), rules="easy", **rule("one_more_life")).over


def test_nagastra_takes_a_card_in_place_of_knocking_back():
    def attack(weapon, **held):
        game = race.after_throw(1, kaurava(1, **{weapon: 1}), pandava(2, **held), **rule("nagastra_steals"))
        return game.play(weapon, *["pass"] * bool(held))

    game = attack("nagastra", suparnastra=2)
    assert (game.blocks, game.each("cards")) == ([2, 2], [{"suparnastra": 1}, {"suparnastra": 1}])
    assert "falls back" not in told(game)
    assert (attack("nagastra").blocks, attack("agneyastra").blocks) == ([2, 2], [2, 0])


def costly_attack(die, seed=0, picks=False, **cards):
    seats = kaurava(1, nagastra=1, **cards), pandava(2)
    position = {"seats": list(seats)}
    return race.Scene(position, [1, die], seed, players=2, picks=picks, **rule("costly_six")).play("roll", "nagastra")


def test_on_a_six_the_attacker_loses_a_random_card():
    lost = [costly_attack(6, seed, agneyastra=2, varunastra=1)["discard"] for seed in range(60)]
    assert all(sum(cards.values()) == 2 for cards in lost)
    assert 30 <= sum("agneyastra" in cards for cards in lost) <= 50  # two in three, within 2.7 standard deviations
    assert costly_attack(5, agneyastra=1)["discard"] == costly_attack(6)["discard"] == {"nagastra": 1}


def test_or_one_that_it_picks():
    game = costly_attack(6, picks=True, agneyastra=2, varunastra=1)
    assert game.waits_for == (0, {"choose agneyastra", "choose varunastra"})
    assert (act(game, "choose varunastra").each("cards")[0], game.blocks) == ({"agneyastra": 2}, [2, 1])
    assert "Kaurava 0 chooses Varunastra." in told(game)
    assert costly_attack(6, picks=True).legal() == {"decline"}


@pytest.mark.parametrize(("own", "rivals", "cards"), [(1, 0, 1), (1, 1, 2), (0, 0, 2)])
def test_the_leaders_own_planet_pays_it_one(own, rivals, cards):
    seats = seat("b6 g1", color="green", enlightenment=own), seat("c1 i3", enlightenment=rivals), seat("i7 g9")
    game = after_round(*seats, planets={"green": 2}, **rule("modest_leader"))
    assert game.cards() == {"green": cards}


def test_a_donation_of_ones_own_colour_counts_toward_the_books_limits():
    def donor(pawns="b6 g1", red=5, **keys):
        held = {"enlightenment": keys.pop("enlightenment", 0), "red": red, "blue": 1, "gray": 1, "yellow": 1}
        return scene(seat(pawns, **held), **AT_JUSTICE, **rule("own_color_donation"), **keys)

    assert "donate a pair" not in donor("a3 g1").legal() | donor(red=1).legal()
    game = donor().play("donate a pair")
    assert (game.each("enlightenment")[0], game["charity"], game.legal("donate")) == (1, {"red": 2}, set())
    assert game.play("play yellow").legal("donate") == set()  # which only stood for the move
    assert not donor().play(*DONATE).legal("donate")
    limited = donor(donations_per_sequence=2, donations_per_turn=1).play("donate a pair")
    assert not limited.legal("donate")
    without_charity = Scene(donor().env.position(), players=3, charity="none", **rule("own_color_donation"))
    assert without_charity.play("donate a pair")["charity"] == {}
    assert donor(enlightenment=2).play("donate a pair").rewards == [1, -0.5, -0.5]


def test_gray_is_a_shield_and_no_teleport():
    def robbery():
        seats = seat(purple=1, gray=1), seat(gray=1, red=1), seat(blue=1)
        return scene(*seats, **rule("gray_shield"))

    assert "play gray" not in robbery().legal()
    game = robbery().play("play purple", "seat +1")
    assert (game.actor, game.legal()) == (1, {"accept", "decline"})
    assert (game.play("accept").cards(1), game.legal()) == ({"red": 1}, {"seat +2"})
    assert (game.play("seat +2").actor, game.legal()) == (2, {"decline"})
    assert game.play("decline").each("cards") == [{"gray": 1, "blue": 1}, {"red": 1}, {}]


def test_a_seat_pays_a_card_to_move_the_planet_of_its_choice():
    game = scene(seat(green=2), charity={"red": 1}, **rule("advance"))
    assert len(game.legal("advance")) == 7
    assert (game.play("advance sun")["planets"]["orange"], game.legal("take")) == (1, set())
    assert (game.play("advance mars")["planets"]["red"], game.cards(), game.legal("advance")) == (3, {}, set())
    assert "Red uses advance: Mars." in told(game)


def test_the_planner_uses_a_new_action_and_a_playtest_says_what_it_is_worth():
    result = kreeda.playtest("vediic", **rule("advance"), players=2, win_cards=1, games=24, fit_minutes=0, workers=1)
    variant = result.to_json()["variants"][0]
    assert variant["measures"]["house_action[advance]"]["low"] > 0
    assert "using advance" in [one["name"] for one in variant["mechanics"]]


@pytest.mark.parametrize(("own", "partners", "wins"), [(2, 0, True), (1, 2, True), (1, 1, False)])
def test_partners_win_together(own, partners, wins):
    donor = seat("b6 g1", enlightenment=own, red=1, blue=1, gray=1)
    game = scene(donor, seat(), seat(enlightenment=partners), players=4, **AT_JUSTICE, **rule("teams"))
    chances = win_chances(game.env)
    assert chances[0] == pytest.approx(chances[2]) != pytest.approx(chances[1])
    assert game.play(*DONATE).rewards == ([0.5, -0.5, 0.5, -0.5] if wins else [0] * 4)
    assert ("Red and Yellow win." in told(game)) == wins


def test_a_study_shares_a_teams_win_between_its_seats():
    result = kreeda.study("vediic", **rule("teams"), agents="heuristic", games=40, card_games=0, skill_games=0)
    rates = result.to_json()["variants"][0]["measures"]
    first, second, third = (rates[f"seat_win_rate[{seat}]"]["value"] for seat in range(3))
    assert first == third == pytest.approx(0.5 - second)
