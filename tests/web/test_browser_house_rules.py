"""A house rule's new actions and choices on the page."""

import pytest

from kreeda.web.catalog import Catalog
from tests.house.changes import EXAMPLES
from tests.web.clicking import hand, is_in_view, narration, press, visit
from tests.web.serving import Remote, serving, vediic_position


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    rest = tmp_path_factory.mktemp("rules") / "rest.py"
    rest.write_text('from ranbhoomi_env.house import action\n\n@action("rest")\ndef rest(table, seat):\n    pass\n')
    offered = [f"{EXAMPLES / 'advance.py'}+{EXAMPLES / 'modest_leader.py'}", EXAMPLES / "costly_six.py", rest]
    with serving(tmp_path_factory.mktemp("games"), Catalog(house_rules=offered)) as client:
        yield client


def test_a_new_action_has_a_button_for_each_option(page, client):
    options = {"house_rules": "advance.py+modest_leader.py"}
    page.set_viewport_size({"width": 390, "height": 664})
    visit(page, Remote(client, position=vediic_position({"green": 1, "red": 1}, {}), options=options))
    assert page.locator("[data-verb=house]").count() == 7
    assert is_in_view(page, ".hand")
    press(page, "Advance: Saturn")
    assert hand(page) == {"red": 1}
    assert "Saturn goes to house 10." in narration(page)


def test_the_throw_keeps_its_highlight_beside_a_new_action(page, client):
    position = {"seats": [{"block": 2}, {"block": 5}]}
    visit(page, Remote(client, "ranbhoomi", position=position, options={"house_rules": "rest.py"}))
    assert page.locator(".actions button").all_inner_texts() == ["Throw the die", "Rest"]
    assert page.locator(".actions .primary").all_inner_texts() == ["Throw the die"]


def test_a_seat_picks_the_card_that_a_rule_takes(page, client):
    call = {"moment": "after_attack", "arguments": [0, 0], "answers": [6]}
    position = {
        "seats": [{"block": 2, "cards": {"agneyastra": 1, "varunastra": 1}}, {"block": 2}],
        "progress": {"phase": "question", "weapon": "nagastra"},
        "house_rule": {"call": call},
    }
    options = {"house_rules": "costly_six.py", "picks": True}
    visit(page, Remote(client, "ranbhoomi", position=position, options=options))
    assert "Which card do you lose?" in page.inner_text(".prompt")
    press(page, "Varunastra")
    assert "discards Varunastra." in narration(page)
