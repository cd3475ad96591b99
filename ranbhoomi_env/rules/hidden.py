"""What a seat cannot see: the other hands, and the cards that were not dealt."""

import numpy as np

from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.streams import random_index
from ranbhoomi_env.data import MAX_KINDS


@compiled
def cards_unseen(state: Record, rules: Record, viewer: int, card: int) -> int:
    """Every played card lies face up, so the viewer can count these but not place them."""
    if rules.open_hands:
        return np.int64(state.undealt[card])  # type: ignore[return-value]
    return rules.copies[card] - state.discard[card] - state.hand[viewer, card]


@compiled
def resample(state: Record, rules: Record, seat: int, stream: Array) -> None:
    if rules.open_hands:
        return
    unseen = local_array(MAX_KINDS, np.int64)
    for card in range(rules.kinds):
        unseen[card] = cards_unseen(state, rules, seat, card)
    for other in range(rules.players):
        if other != seat:
            for card in range(rules.kinds):
                state.hand[other, card] = 0
            for _ in range(state.hand_size[other]):
                card = random_index(stream, 0, unseen, rules.kinds)
                unseen[card] -= 1
                state.hand[other, card] += 1
    for card in range(rules.kinds):
        state.undealt[card] = unseen[card]
