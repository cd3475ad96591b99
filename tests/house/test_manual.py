import pytest

from kreeda.house_rules import check_house_rules, game_of_rule
from tests.docs.pages import blocks_of
from tests.house.changes import EXAMPLES
from tests.house.reference import PAGE, SECTIONS

RULES = {block.title: block.text for block in blocks_of(PAGE) if block.title}


@pytest.mark.parametrize("section", SECTIONS)
def test_the_tables_are_those_of_the_code(section):
    assert f"<!-- {section} -->\n{SECTIONS[section]()}\n<!-- end -->" in PAGE.read_text()


@pytest.mark.parametrize("name", RULES)
def test_every_rule_in_the_manual_passes_the_check(tmp_path, name):
    (tmp_path / name).write_text(RULES[name])
    check = check_house_rules(tmp_path / name, games=12)
    assert [warning for warning in check.warnings if "never fired" not in warning] == []
    assert all(function.calls for function in check.functions)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_is_short_and_tells_its_game(path):
    assert len(path.read_text().splitlines()) <= 15
    assert game_of_rule(path) in ("vediic", "ranbhoomi")
