"""The luck of a batch's games, which no bot may know, work out or have met before."""

import hashlib
from dataclasses import dataclass

import numpy as np

from gamecore.compiler import Array


@dataclass(frozen=True)
class Dealer:
    """Without a secret, the games of a table share one deal of `seed`. With one, each game with a bot has its own.

    The streams of chance can be run backwards, so they get only one-way hashes of the secret.
    """

    public_seed: int
    secret: int | None = None

    @property
    def seed(self) -> int:
        return self.public_seed if self.secret is None else self._hashed("seed")

    def deals(self, numbers: Array, players: int, has_bot: Array) -> Array:
        """Give the deal of each game, from its number and whether a bot sits in it."""
        deals = numbers // players
        if self.secret is not None:
            deals[has_bot] = np.array([self._hashed(f"game {number}") for number in numbers[has_bot]], np.int64)
        return deals

    def _hashed(self, purpose: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{purpose} {self.secret}".encode()).digest()[:8]) >> 1


def seed_in_words(seed: int | None) -> str:
    return "secret deals" if seed is None else f"seed {seed}"
