"""A released script's play and a released env's observations are fixed. Never note the digests anew."""

import json
from pathlib import Path

import pytest

from tests.release.digests import digests_of

RELEASED = json.loads((Path(__file__).parent / "digests-0.2.0.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("variant", RELEASED)
def test_agents_choose_and_seats_observe_as_released(variant):
    assert digests_of(variant) == RELEASED[variant]
