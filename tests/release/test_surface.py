from pathlib import Path

from tests.release.surface import surface


def test_all_that_a_release_offered_is_still_there():
    now = surface()
    lines = [line for file in Path(__file__).parent.glob("*.txt") for line in file.read_text().splitlines()]
    released = [(name, set(words.split())) for name, _, words in (line.partition(":") for line in lines)]
    assert released
    assert [name for name, _ in released if name not in now] == []
    assert {name: lost for name, words in released if (lost := words - set(now[name]))} == {}
