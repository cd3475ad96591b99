"""The page in Chromium, by clicks and keys."""

import re

from gamecore.records import load_record
from tests.web.clicking import click, hand, has, narration, press, settle, start, visit
from tests.web.serving import PLANETS, RECORDS, Remote, vediic_position

TRADE, DISPLACEMENT = "Ben accepts Asha's offer", r"(Asha|Ben) plays a red card, takes \w+ and sends"
PENALTY = r"Retrograde (\w+) strikes (Asha|Ben) on \w+\.\n\2 pays \1 an? \w+ card"


def vediic_decision(page):
    """Play for the sights: trade, displace and stand under a retrograde planet, once each."""
    if "to lose" in page.inner_text(".prompt"):
        return click(page, ".hand .playable")
    if has(page, "[data-key='Take red from the bank']") and "red" not in hand(page):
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


def test_a_whole_game_of_vediic_on_a_shared_screen(page):
    house_rules = {"win_cards": 2, "colors": "blue, green, yellow"}
    mode = start(page, "vediic", ["person", "person", "greedy"], seed=3, names=["Asha", "Ben"], **house_rules)
    while mode != "paused":
        if mode == "curtain":
            assert not has(page, ".hand")
        mode = press(page, "Show my cards") if mode == "curtain" else vediic_decision(page)

    told = narration(page)
    assert [sight for sight in (TRADE, DISPLACEMENT, PENALTY) if not re.search(sight, told)] == []
    assert page.inner_text(".result") == told.splitlines()[-1]
    assert told.endswith("wins.")


def test_a_whole_game_of_ranbhoomi_and_its_review(page):
    mode = start(page, "ranbhoomi", ["person", "greedy"], seed=2, names=["Asha"])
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


def test_a_hint_can_be_played(page, client, scripted_judge):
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
    assert start(page, "ranbhoomi", ["greedy", "random"], seed=1, max_rounds=3) == "paused"
    assert page.inner_text(".result") == "The round limit ends the game."


def test_names_stay_text_and_a_phone_needs_no_sideways_scrolling(page):
    name = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
    page.set_viewport_size({"width": 360, "height": 740})
    for game in ("vediic", "ranbhoomi"):
        page.goto("/#")
        page.wait_for_selector(".kept h2")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        start(page, game, ["person", "random"], seed=1, names=[name])
        assert name in page.text_content(".seats")
        assert name in narration(page)
        assert not has(page, "img")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_mistake_in_the_house_rules_is_shown_and_the_form_is_kept(page):
    page.click("summary")
    page.get_by_label("Win cards").fill("0")
    page.click("text=Start the game")
    page.wait_for_selector("#notice:has-text('win_cards')")
    assert page.get_by_label("Win cards").input_value() == "0"
