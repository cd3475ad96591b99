"""Trained policies rely on every bit of `vediic_v0`'s observations and masks: a change needs a new version."""

import hashlib

import numpy as np
import pytest

from tests.vediic.boards import necklace, one_square
from vediic_env import vediic_v0

VARIANTS = {
    "standard": {},
    "simplified": {"rules": "simplified", "players": 2},
    "extended": {"rules": "extended", "players": 7, "open_hands": True},
    "largest board": {"board": necklace(64), "favoritism": 7, "colors": "pick", "max_rounds": 6},
    "smallest board": {"board": one_square(), "players": 3, "favoritism": 5, "offers_per_turn": 0},
}
DIGESTS = {
    "standard": "983f4a6c543632ff",
    "simplified": "e233448175981142",
    "extended": "7b5033b42cb9bfbd",
    "largest board": "7e5d4da8b7a18b01",
    "smallest board": "abde9ce150a9546d",
}


def digest_of(options):
    games, digest = vediic_v0.batch(16, seed=3, **options), hashlib.sha256()
    step = games.reset()
    for number in range(500):
        for array in (step.observation, step.action_mask, *step.final_observation.values()):
            digest.update(array.tobytes())
        counted = step.action_mask.cumsum(axis=1)
        tickets = (np.arange(16) + number * number) % 101 % counted[:, -1]
        step = games.step((counted > tickets[:, None]).argmax(axis=1))
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("variant", VARIANTS)
def test_observations_and_masks_are_as_released(variant):
    assert digest_of(VARIANTS[variant]) == DIGESTS[variant]
