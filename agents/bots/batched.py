"""A user's bot with `act_batch`, as an agent that decides whole batches."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from agents.bots.loading import describe_error
from agents.bots.printing import prints_to_stderr
from gamecore import driver
from gamecore.compiler import Array, kernel
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number
from gamecore.view import CompiledAgent, DecisionBatch, Decisions, action_of, compact_observer


class BatchFault(InputError):
    """A batched bot raised an error, or answered with anything but a legal action for each row."""

    def __init__(self, label: str, game: str, number: int, cause: str) -> None:
        super().__init__(f"{label} failed in game {number} of {game}: {cause}")
        self.label, self.game, self.number, self.cause = label, game, number, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchFault, (self.label, self.game, self.number, self.cause)


class BatchedBot(CompiledAgent):
    """One instance of the bot plays every seat and game that it is asked about. It is made at first need."""

    holds_interpreter = True

    def __init__(self, game: Game, label: str, make: Callable[[], Any]) -> None:
        self.game, self.label, self.make = game, label, make
        self._bot: Any = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchedBot, (self.game, self.label, self.make)

    def choose(self, decisions: Decisions) -> Array:
        batch, legal = batch_of(self.game, decisions, hashed_seeds(decisions.seeds))
        if not len(batch):
            return np.empty(0, np.int64)
        try:
            with self._lock, prints_to_stderr():
                if self._bot is None:
                    self._bot = self.make()
                answer = self._bot.act_batch(batch)
            actions = read_actions(self.game, answer, len(batch))
        except (Exception, SystemExit) as error:
            raise BatchFault(self.label, self.game.name, int(decisions.slots[0]), describe_error(error)) from error
        for row, cause in illegal_rows(self.game, actions, legal).items():
            raise BatchFault(self.label, self.game.name, int(decisions.slots[row]), cause)
        return actions


def batch_of(game: Game, decisions: Decisions, seeds: Array) -> tuple[DecisionBatch, Array]:
    """Give what the acting seats see, and a copy of their masks that the bot cannot change."""
    observations, masks, seats = observe_decisions(game, decisions)
    return DecisionBatch(game, observations, masks.copy(), seats, seeds, _compact_rows(game, decisions, seats)), masks


def observe_decisions(game: Game, decisions: Decisions) -> tuple[Array, Array, Array]:
    """Give the acting seats' observations and masks, and those seats."""
    size = len(decisions.slots)
    observations = np.empty((size, len(game.observation_names)), np.float32)
    masks, seats = np.empty((size, len(game.action_names)), np.int8), np.empty(size, np.int64)
    _observe(decisions.states, decisions.rules, decisions.slots, decisions.variants, observations, masks, seats)
    return observations, masks, seats


def _compact_rows(game: Game, decisions: Decisions, seats: Array) -> Array | str:
    """They cost little, and made now they spare the batch from holding any state."""
    variants = set(decisions.variants.tolist()) if len(decisions.rules) > 1 else ()
    if any(decisions.rules[variant : variant + 1] != game.rules for variant in variants):
        return "there is no compact_observation where one bot plays several variants at once"
    try:
        return compact_observer(game).observe(decisions.states, decisions.slots, 0 * decisions.slots, seats)
    except InputError as error:
        return str(error)


def hashed_seeds(seeds: Array) -> Array:
    """A decision's own seed could be traced back to the dice, so a bot gets a one-way hash of it."""
    data = seeds.astype("<u8").tobytes()
    digests = (hashlib.blake2s(data[at : at + 8], digest_size=8).digest() for at in range(0, len(data), 8))
    return np.frombuffer(b"".join(digests), "<u8")


def read_actions(game: Game, answer: Any, size: int) -> Array:
    """Read an array, a list or a tensor of `size` actions, by number or by name."""
    wanted = f"act_batch should return {size:,} whole numbers, one for each row"
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu()
    elif isinstance(answer, list | tuple):
        answer = [action_of(game, one) for one in answer]
        if strays := [one for one in answer if action_number(one) is None]:
            raise InputError(f"{wanted}, not a list that holds {' '.join(shorten(strays[0]).split())}")
        answer = [min(max(action_number(one) or 0, -(2**62)), 2**62) for one in answer]
    if not isinstance(answer, list) and not hasattr(answer, "__array__"):
        raise InputError(f"{wanted}, not {shorten(answer)}")
    actions = np.asarray(answer)
    if actions.shape != (size,):
        raise InputError(f"{wanted}, not an array of shape {actions.shape}")
    if actions.dtype.kind not in "iu":
        raise InputError(f"{wanted}, not an array of {actions.dtype}")
    return actions.astype(np.int64)


def illegal_rows(game: Game, actions: Array, masks: Array) -> dict[int, str]:
    """Give each row whose action may not be played, with the reason."""
    in_range = (actions >= 0) & (actions < masks.shape[1])
    is_legal = in_range & (masks[np.arange(len(actions)), np.where(in_range, actions, 0)] != 0)
    return {
        row: str(game.illegal_action(actions[row], masks[row].nonzero()[0].tolist()))
        for row in np.flatnonzero(~is_legal).tolist()
    }


@kernel
def _observe(
    states: Array, rules: Array, slots: Array, variants: Array, observations: Array, masks: Array, seats: Array
) -> None:
    for row in range(len(slots)):
        state, variant = states[slots[row]], rules[variants[row]]
        seats[row] = state.actor
        driver.write_observation(state, variant, seats[row], observations[row])
        driver.write_mask(state, variant, seats[row], masks[row])
