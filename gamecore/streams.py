"""Random streams (SplitMix64). A stream is one uint64 in an array, so each game carries its own.

Every stream starts from (seed, game number, purpose). Results therefore depend on neither batch
size nor worker count, and two rule variants that share a seed share their luck.
"""

import hashlib
import operator
import secrets

import numpy as np

from gamecore.compiler import Array, compiled
from gamecore.errors import InputError, shorten

__all__ = ["random_below", "random_fraction", "random_index"]

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
MAX_SEED = 2**64 - 1


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    # The ufuncs wrap silently where NumPy's scalar operators would warn without the compiler.
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return bits ^ (bits >> np.uint64(31))


@compiled
def stream_start(seed: np.uint64, game_number: int, purpose: int) -> np.uint64:
    game_key = scramble(np.add(scramble(np.add(seed, GOLDEN_GAMMA)), np.uint64(game_number)))
    return scramble(np.add(game_key, np.multiply(GOLDEN_GAMMA, np.uint64(purpose + 1))))


@compiled
def random_bits(streams: Array, which: int) -> np.uint64:
    streams[which] = np.add(streams[which], GOLDEN_GAMMA)
    return scramble(streams[which])


@compiled
def random_below(streams: Array, which: int, bound: int) -> int:
    """Draw from 0 to `bound` - 1, where `bound` is under 2**31."""
    return (np.int64(random_bits(streams, which) >> np.uint64(32)) * bound) >> 32  # type: ignore[return-value]


@compiled
def random_fraction(streams: Array, which: int) -> float:
    """Draw from [0, 1)."""
    return np.int64(random_bits(streams, which) >> np.uint64(11)) * 2.0**-53


@compiled
def random_index(streams: Array, which: int, weights: Array, count: int) -> int:
    """Draw one of the first `count` indices, in proportion to their whole-number weights."""
    total = 0
    for index in range(count):
        total += weights[index]
    ticket, chosen = random_below(streams, which, total), 0
    for index in range(count - 1):  # to the end, since the processor could not guess where to stop
        ticket -= weights[index]
        chosen += ticket >= 0
    return chosen


def checked_seed(seed: object) -> int:
    """Return the seed as an int, or a fresh one for None."""
    if seed is None:
        return secrets.randbits(63)
    try:
        number = operator.index(seed)  # type: ignore[arg-type]
    except TypeError:
        number = -1
    if not 0 <= number <= MAX_SEED:
        raise InputError(f"a seed is a whole number from 0 to 2**64 - 1, not {shorten(seed)}")
    return number


def bot_seed(seed: int, game_number: int, seat: int) -> int:
    """Seed a bot's generator through a one-way hash, which does not give away the dice."""
    digest = hashlib.sha256(f"bot {seed} {game_number} {seat}".encode()).digest()
    return int.from_bytes(digest[:16])
