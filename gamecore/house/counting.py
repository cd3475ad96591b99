"""Counting how often each function of a house rule is called in a game, and how often it has an effect."""

import ctypes
import functools
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from gamecore import kernels
from gamecore.bits import bit
from gamecore.compiler import Array, Record
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game
from gamecore.house import calls, entry_points
from gamecore.states import copy_states
from gamecore.table import Step

C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
STAND_IN_BIT = 1 << 60  # no rule's own key has it


class CallCounter:
    """Replays games under a copy of the rules whose key leads to a stand-in, which counts and passes each call on."""

    def __init__(self, game: Game) -> None:
        assert game.house_rules is not None
        self.game, self._moments = game, game.house_rules.all_moments
        self.calls: Counter[str] = Counter()
        self.effects: Counter[str] = Counter()
        self._rules = copy_states(game.rules)
        self._rules["house_key"] |= STAND_IN_BIT
        self._rules["house_moments"] &= ~bit(calls.FORBIDS)
        self._legal = np.empty(MAX_ACTIONS, np.int64)

    def replay(self, steps: Iterable[Step]) -> list[tuple[str, int]]:
        """Count one game from its start. List each effect as (function, the step that set it off, from 0)."""
        game, state = self.game, np.zeros(1, self.game.state_dtype)
        stand_in = _stand_in_for(int(game.rules["house_key"][0]), game.state_dtype.itemsize)
        effects: list[tuple[str, int]] = []
        number = 0

        def note(moment: int, had_effect: bool) -> None:
            name = self._moments[moment - 1]
            self.calls[name] += 1
            if had_effect:
                self.effects[name] += 1
                effects.append((name, number))

        stand_in.note = note
        kernels.start(state, self._rules)
        forbids = game.house_rules and "forbids" in game.house_rules.moments
        for number, step in enumerate(steps):  # noqa: B007  `note` reads it
            if forbids and step.actor >= 0:
                note(calls.FORBIDS, bool(self.forbidden(state)))
            kernels.apply(state, self._rules, step.choice)
        return effects

    def forbidden(self, state: Array) -> set[int]:
        """Give the actions that the book allows here and the house rule does not."""
        by_the_book = self._legal[: kernels.legal_actions(state, self._rules, self._legal)].tolist()
        return set(by_the_book) - set(self.game.legal_actions(state))


class _StandIn:
    def __init__(self, key: int, state_size: int) -> None:
        self.note: Any = None
        self._size, self._rule = state_size, entry_points.entry_point_of(key)
        self._compiled_rule = C_FUNCTION(self._rule.address)
        callback = C_FUNCTION(self._from_compiled)
        address = ctypes.cast(callback, ctypes.c_void_p).value or 0
        entry_points.register(
            key | STAND_IN_BIT, self._rule._replace(address=address, plain=self._plain, machine_code=callback)
        )

    def _from_compiled(self, state: int, rules: int, call: int) -> int:
        before = ctypes.string_at(state, self._size)
        self._compiled_rule(state, rules, call)
        ended = np.frombuffer(ctypes.string_at(call, calls.CALL.itemsize), calls.CALL)[0]
        self._count(ended, ctypes.string_at(state, self._size) != before)
        return 0

    def _plain(self, state: Record, rules: Record, call: Record) -> None:
        before = state.tobytes()
        self._rule.plain(state, rules, call)
        self._count(call, state.tobytes() != before)

    def _count(self, call: Record, has_changed: bool) -> None:
        """A call that waits for an answer counts once, when it has run to its end."""
        if call["status"] == calls.RUNNING:
            self.note(int(call["moment"]), has_changed or call["answers_used"] > 0 or call["result"] >= 0)


_stand_in_for = functools.cache(_StandIn)
