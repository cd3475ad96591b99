import pytest

from tests.records.playthroughs import NAMES, SAMPLES, stored, transcript


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_game_is_still_legal_and_goes_as_it_did(name):
    record = stored(name)
    assert (record.ending, f"{record.game.name}-{record.game.rule_set}") == ("finished", name)
    assert transcript(record).splitlines() == (SAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
