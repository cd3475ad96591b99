"""The page in Chromium, by clicks and keys."""

import re

from gamecore.records import load_record
from tests.web.clicking import (
    click,
    hand,
    has,
    in_one_instant,
    is_in_view,
    narration,
    press,
    press_twice,
    settle,
    start,
    visit,
)
from tests.web.serving import PLANETS, RECORDS, Remote, vediic_position

PEOPLE = [{"name": "Asha"}, {"name": "Ben"}]
PHONE = {"width": 390, "height": 664}
TRADE, DISPLACEMENT = "Ben accepts Asha's offer", r"(Asha|Ben) plays a red card, takes \w+ and sends"
PENALTY = r"Retrograde (\w+) strikes (Asha|Ben) on \w+\.\n\2 pays \1 an? \w+ card"


def vediic_decision(page):
    """Play for the sights: trade, displace and stand under a retrograde planet, once each."""
    if "to lose" in page.inner_text(".prompt"):
        return click(page, ".hand .playable")
    if has(page, "[data-key='Take red from the bank']") and not has(page, ".seat[aria-current] [title*=red]"):
        return click(page, "[data-key='Take red from the bank']")
    for simple in ("[data-verb=accept]", "[data-verb=decline]", "[data-verb=take]", ".layer .reach >> nth=12"):
        if has(page, simple):
            return click(page, simple)
    told = narration(page)
    if "Asha offers" not in told and "Asha" in page.inner_text(".prompt") and has(page, "text=Trade…"):
        press(page, "Trade…")
        click(page, ".hand .playable:not([data-card=red])")
        click(page, "[data-key='Ask for red']")
        return press(page, "Offer it to Ben")
    if has(page, "[data-verb=end]"):
        return press(page, "End turn")
    wishes = {DISPLACEMENT: ".reach[aria-label*='displace']", PENALTY: ".reach.free[aria-label*='penalty']"}
    for wish in [*(spot for sight, spot in wishes.items() if not re.search(sight, told)), ".reach.free"]:
        for pawn in page.locator(".layer .own").all():
            if pawn.get_attribute("aria-pressed") == "false":
                pawn.click()
            if has(page, wish):
                mode = click(page, wish)
                return click(page, ".actions :text('displace')") if "displace" in wish else mode
    return press(page, "Stay put")


def test_a_whole_game_of_vediic_on_a_shared_screen(page, client):
    house_rules = {"win_cards": 2, "colors": "blue, green, yellow"}
    mode = visit(page, Remote(client, seats=[*PEOPLE, {"agent": "greedy"}], seed=3, options=house_rules))
    while mode != "paused":
        if mode == "curtain":
            assert not has(page, ".hand")
        mode = press(page, "Show my cards") if mode == "curtain" else vediic_decision(page)

    told = narration(page)
    assert [sight for sight in (TRADE, DISPLACEMENT, PENALTY) if not re.search(sight, told)] == []
    assert page.inner_text(".result") == told.splitlines()[-1]
    assert told.endswith("wins.")


def test_a_whole_game_of_ranbhoomi_and_its_review(page):
    mode = start(page, "ranbhoomi", ["person", "level:1"], seed=2, names=["Asha"])
    while mode != "paused":
        if has(page, ".hand .playable"):
            click(page, ".hand .playable")
        mode = click(page, ".actions .primary")

    told = narration(page)
    assert "Asha counters with" in told
    assert told.endswith("wins.")
    press(page, "Review with the coach")
    page.wait_for_selector(".chart")
    assert page.locator(".chart polyline").count() == 2
    assert "estimates" in page.inner_text(".coach")
    page.click(".chart", position={"x": 60, "y": 60})
    page.wait_for_selector(".result", state="detached")
    assert len(narration(page)) < len(told) / 4


def test_a_pawn_shows_its_reach_and_costs_and_the_spots_that_will_pay(page, client):
    visit(page, Remote(client, position=vediic_position({"green": 1, "red": 1}, {})))
    click(page, "[aria-label='Your pawn on a1']")

    free = page.locator(".reach.free").evaluate_all("all => all.map(spot => spot.dataset.reach)")
    assert set(free) == {"a3", "a5", "b2", "c3", "c1", "e1"}
    assert "with green" in page.get_attribute("[data-reach=d4]", "aria-label")
    assert has(page, "[data-next=c9]")  # Venus moves to house 2, whose main tile is blue
    assert has(page, ".spot[data-spot=g3][data-justice]")
    assert not page.is_visible("#notice")
    assert "Venus pays here when the round ends" in page.text_content(".spot[data-spot=c9] > title")
    assert "Mercury trades here now" in page.text_content(".spot[data-spot=g3] > title")
    press(page, "Rules")
    assert "A red dashed ring: a planet that is retrograde" in page.inner_text("dialog")


def test_donating_and_exchanging_by_cards_can_be_taken_back_until_the_last(page, client):
    cards = {"yellow": 3, "blue": 1, "red": 1}
    remote = Remote(client, position=vediic_position(cards, {}, pawns=[("g3", "a1"), ("d6", "i1")]))
    visit(page, remote)
    click(page, "[data-verb=donate]")
    click(page, ".card[data-card=red]")
    press(page, "Cancel")
    assert hand(page) == cards
    assert remote.get().json()["step"] == 0

    click(page, "[data-verb=donate]")
    for color in cards:
        click(page, f".card[data-card={color}]")
    press(page, "Exchange with Mercury")
    click(page, ".card[data-card=yellow]")
    click(page, ".card[data-card=yellow]")
    page.reload()
    settle(page)
    assert hand(page) == {"green": 1}
    assert page.locator(".seat[data-seat='0'] .lotus.lit").count() == 1


def test_a_hint_can_be_played(page, client):
    position = vediic_position({"yellow": 1, "blue": 1, "red": 1}, {}, pawns=[("g3", "a1"), ("d6", "i1")])
    position["seats"][0]["enlightenment"] = 2
    visit(page, Remote(client, position=position))
    press(page, "Hint")
    assert "100.0%" in page.inner_text(".hint button >> nth=0")
    click(page, ".hint button")
    assert page.get_attribute(".table", "data-step") != "0"


def test_a_turn_by_keyboard_alone(page, client):
    visit(page, Remote(client, position=vediic_position({}, {})))
    page.keyboard.press("Tab")
    page.locator("[aria-label='Your pawn on e5']").focus()
    for key in ("ArrowLeft", "Enter", "ArrowUp", "ArrowUp", "Enter"):  # to the pawn on a1, then up by a3 to a5
        page.keyboard.press(key)
        settle(page)
    page.keyboard.press("Enter")  # the focus has moved to End turn
    settle(page)
    assert narration(page).startswith("Red moves from a1 to a5.\nRed ends the turn.")


def test_the_token_travels_block_by_block(page, client):
    position = {"seats": [{"block": 38}, {"block": 0}]}
    visit(page, Remote(client, "ranbhoomi", rules="easy", position=position, seed=1))
    page.emulate_media(reduced_motion="no-preference")
    page.get_by_label("Speed").select_option("normal")
    page.evaluate("""() => {
      const animate = Element.prototype.animate;
      Element.prototype.animate = function (frames, time) {
        if (this.matches(".token")) window.stops ??= frames.length;
        return animate.call(this, frames, time);
      };
    }""")
    press(page, "Throw the die")
    thrown = int(re.match(r"Kaurava 0 throws (\d)", narration(page))[1])
    assert thrown > 1
    assert page.evaluate("window.stops") == thrown + 1


def test_a_record_is_scrubbed_and_taken_over_and_downloaded(page):
    page.set_input_files("[type=file]", RECORDS / "vediic-standard.json")
    settle(page)
    page.get_by_label("Position in the game").fill("120")
    page.wait_for_selector(".log li >> nth=119")
    page.get_by_label("Forward").click()
    page.wait_for_selector(".log li >> nth=120")
    before = narration(page)

    press(page, "Take over here…")
    page.click("text=Play on from here")
    page.wait_for_selector(".table[data-open=false]")
    assert settle(page) == "asking"
    assert narration(page).splitlines()[110:121] == before.splitlines()[110:]

    press(page, "Game")
    with page.expect_download() as download:
        page.click("text=Download")
    assert load_record(download.value.path()).ending == "unfinished"


def test_stopping_reveals_every_hand_and_tells_the_game_once(page, client):
    remote = Remote(client, "ranbhoomi")
    remote.play_on(6)
    visit(page, remote)
    told = narration(page)
    assert not has(page, ".seat[data-seat='1'] .chip")

    press(page, "Game")
    page.click("text=Stop and reveal")
    page.keyboard.press("Enter")  # the focus is on Cancel
    assert remote.get().json()["status"] == "playing"

    press(page, "Game")
    page.click("text=Stop and reveal")
    page.click("text=Stop it and show every hand")
    page.wait_for_selector(".table[data-open=true]")
    assert has(page, ".seat[data-seat='1'] .chip")
    assert page.get_by_label("View", exact=True).input_value() == "all"
    assert narration(page).count("throws") == told.count("throws") > 0


def test_the_forecast_covers_no_planet(page, client):
    planets = PLANETS | {"red": 12, "orange": 12}  # two in a house stand close to f8, which Mars pays next
    visit(page, Remote(client, position=vediic_position({}, {}, planets=planets)))
    cards = page.locator("[data-next=f8]").bounding_box()
    mars = page.locator(".planet[data-planet=red]").bounding_box()
    assert cards["x"] + cards["width"] <= mars["x"]


def test_agents_are_watched_to_the_end(page):
    assert start(page, "ranbhoomi", ["level:1", "level:2"], seed=1, max_rounds=3) == "paused"
    assert page.inner_text(".result") == "The round limit ends the game."


def test_names_stay_text_and_a_phone_needs_no_sideways_scrolling(page):
    name = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
    page.set_viewport_size({"width": 360, "height": 740})
    for game in ("vediic", "ranbhoomi"):
        page.goto("/#")
        page.wait_for_selector(".kept h2")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        start(page, game, ["person", "level:1"], seed=1, names=[name])
        assert name in page.text_content(".seats")
        assert name in narration(page)
        assert not has(page, "img")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_mistake_in_the_house_rules_marks_its_field_and_the_form_is_kept(page):
    page.click("summary")
    page.get_by_label("Win cards").fill("0")
    page.get_by_label("Justice", exact=True).select_option("gray")
    page.click("summary")
    page.get_by_label("Rules", exact=True).select_option("extended")
    for game in ("vediic", "ranbhoomi", "vediic"):
        page.click(f".tile[data-key={game}]")
    page.click("text=Start the game")
    page.wait_for_selector("[data-option=win_cards] .error:has-text('not 0')")
    assert page.input_value("[aria-invalid]:focus") == "0"
    assert page.get_by_label("Justice", exact=True).input_value() == "gray"
    assert page.get_by_label("Rules", exact=True).input_value() == "extended"


# A shared screen


def shared_game(page, client, *hands, third=None, **position):
    """Asha, who is red, has shown her cards."""
    seats = PEOPLE if third is None else [PEOPLE[0], {"agent": third}, PEOPLE[1]]
    remote = Remote(client, seats=seats, position=vediic_position(*hands, **position))
    page.set_viewport_size(PHONE)
    assert visit(page, remote) == "curtain"
    press(page, "Show my cards")
    return remote


def move_a_pawn(page):
    click(page, "[aria-label='Your pawn on a1']")
    click(page, "[data-reach=a3]")


def shows_a_hand(page):
    return has(page, ".hand") or has(page, ".seat .chip.planet")


def test_a_double_tap_does_not_open_the_curtain(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    move_a_pawn(page)
    assert press_twice(page, "End turn", landing_on="text=Show my cards") == "curtain"
    assert not shows_a_hand(page)
    press(page, "Game")
    assert page.locator("dialog a").all_inner_texts() == ["All games"]  # a download would hold Ben's hand


def test_enter_twice_does_not_open_the_curtain(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    move_a_pawn(page)
    page.focus("[data-verb=end]")
    for _ in range(2):
        page.keyboard.press("Enter")
        assert settle(page) == "curtain"
    assert page.inner_text(".prompt") == "Pass the screen to Ben."
    assert not shows_a_hand(page)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    settle(page)
    assert hand(page) == {"gray": 2}


def test_after_a_failed_request_no_hand_lies_under_the_curtain(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    move_a_pawn(page)
    page.route("**/api/games/**", lambda route: (route.fetch(), route.abort()))  # the answers are lost
    for label in ("End turn", "Try again"):
        page.click(f"text={label}")
        page.wait_for_selector(".table[data-mode=failed]")
        assert not shows_a_hand(page)
    page.unroute_all()
    press(page, "Try again")
    assert page.inner_text(".prompt") == "Pass the screen to Ben."
    assert not shows_a_hand(page)


def test_a_hand_and_a_stolen_card_are_covered_while_an_agent_plays(page, client):
    shared_game(page, client, {"purple": 1}, {"gray": 1, "blue": 1}, {}, third="greedy")
    press(page, "Play purple to steal")
    press(page, "Steal from Blue")
    assert re.search("Asha steals a (gray|blue) card from Blue", page.inner_text(".recap"))
    move_a_pawn(page)
    page.route("**/advance*", lambda route: None)  # the agent thinks for ever
    page.click("text=End turn")
    page.wait_for_selector(".table[data-mode=thinking]")
    assert not shows_a_hand(page)
    assert "Asha steals a card from Blue" in narration(page)


def test_a_half_built_offer_survives_h_and_hiding_and_its_answer_stays_in_view(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    press(page, "Trade…")
    click(page, ".hand .playable")
    page.keyboard.press("h")
    assert press(page, "Hide my cards") == "curtain"
    assert not shows_a_hand(page)
    assert not has(page, ".offer")
    press(page, "Show my cards")
    click(page, "[data-key='Ask for gray']")
    press(page, "Offer it to Ben")
    press(page, "Show my cards")
    press(page, "Decline")
    press(page, "Show my cards")
    assert page.inner_text(".recap").endswith("Ben declines Asha's offer.")


def test_a_double_click_on_the_die_gives_up_no_counter(page, client):
    position = {"seats": [{"block": 17, "cards": {"varunastra": 1}}, {"block": 0}]}
    board = {"events": [{"block": block, "side": "pandava", "weapon": "agneyastra"} for block in range(18, 24)]}
    remote = Remote(client, "ranbhoomi", position=position, options={"board": board})
    visit(page, remote)
    press_twice(page, "Throw the die", landing_on="text=Don't counter")
    assert remote.get().json()["legal"] == ["pass", "play varunastra"]


def test_a_double_click_pays_one_card(page, client):
    remote = Remote(client, position=vediic_position({"yellow": 2}, {}, pawns=[("g3", "a1"), ("d6", "i1")]))
    visit(page, remote)
    press(page, "Exchange with Mercury")
    with in_one_instant(page):
        click(page, ".card[data-card=yellow]")
        click(page, ".card[data-card=yellow]")
    assert (hand(page), remote.get().json()["step"]) == ({"yellow": 1}, 0)


def test_the_prompt_and_the_board_are_in_view_on_small_screens(page, client):
    pawns = [("e5", "a1"), ("d6", "i1"), ("i9", None)]
    position = vediic_position({"red": 1}, {}, {}, pawns=pawns)
    visit(page, Remote(client, players=("person", "greedy", "greedy"), rules="extended", position=position))
    assert "1 pawn ascended" in page.inner_text(".seat[data-seat='2']")
    for width, height in ((360, 640), (640, 360), (844, 340), (1366, 650)):
        page.set_viewport_size({"width": width, "height": height})
        assert is_in_view(page, ".prompt")
        assert is_in_view(page, ".board-box")


def test_taking_over_offers_the_seat_in_view_and_none_that_is_out(page, client):
    position = {"seats": [{"block": 97, "alive": False}, {"block": 5}, {"block": 9}]}
    remote = Remote(client, "ranbhoomi", ("person", "greedy", "greedy"), rules="easy", position=position)
    remote.post("/stop")
    visit(page, remote)
    assert "3rd place" in page.inner_text(".seat[data-seat='0']")
    with page.expect_response("**/api/games/*viewer=2*"):
        page.get_by_label("View", exact=True).select_option("2")
    press(page, "Go on from here…")
    assert page.locator("dialog select").evaluate_all("all => all.map(one => one.value)") == ["greedy", "person"]


def test_a_mistake_is_shown_on_the_board_with_the_hand_and_the_review_can_be_closed(page, client):
    cards = {"yellow": 1, "blue": 1, "orange": 1}
    position = vediic_position(cards, cards, pawns=[("a1", "h4"), ("f4", "i9")])
    for seat in position["seats"]:
        seat["enlightenment"] = 2
    remote = Remote(client, position=position)
    remote.move("move 1 i5")  # a step the other way, to g3, wins
    remote.move("end")
    remote.post("/stop")
    visit(page, remote)
    press(page, "Review with the coach")
    page.click(".mistakes :text('Show')")
    page.wait_for_selector(".layer .better")
    marked = [page.get_attribute(f".layer .{kind}", "data-part") for kind in ("played", "better")]
    assert marked == ['.spot[data-spot="i5"]', '.spot[data-spot="g3"]']
    assert page.is_visible(".hand")
    assert hand(page) == cards
    page.get_by_label("Close the coach").click()
    assert not page.is_visible(".coach")


def test_the_review_of_a_game_that_goes_on_is_refreshed(page, client):
    visit(page, Remote(client, "ranbhoomi", ("greedy", "greedy"), rules="easy", options={"max_rounds": 3}))
    page.get_by_label("Forward").click()
    page.click("text=Review with the coach")
    before = page.get_attribute(".chart polyline", "points")
    page.get_by_label("Play", exact=True).click()
    page.wait_for_selector(f".chart polyline:first-of-type:not([points='{before}'])", state="attached")
