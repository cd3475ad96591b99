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
    """Replays games under a copy of the rules whose key leads to a stand-in, which counts and passes each call on.

    A new action counts as called wherever it is legal, and `forbids` at each decision.
    """

    def __init__(self, game: Game) -> None:
        assert game.house_rules is not None
        self.game, self._rule = game, game.house_rules
        self.calls: Counter[str] = Counter()
        self.effects: Counter[str] = Counter()
        self._rules, self._without_bans = copy_states(game.rules), copy_states(game.rules)
        self._rules["house_key"] |= STAND_IN_BIT
        self._without_bans["house_moments"] &= ~bit(calls.FORBIDS)
        self._legal = np.empty(MAX_ACTIONS, np.int64)
        self._stand_in = _stand_in_for(int(game.rules["house_key"][0]), game.state_dtype.itemsize)

    def replay(self, steps: Iterable[Step]) -> list[tuple[str, int]]:
        """Count one game from its start. List each effect as (function, the step that set it off, from 0)."""
        game, rule, state = self.game, self._rule, np.zeros(1, self.game.state_dtype)
        new_actions = {name: set(rule.menu.actions_of(name)) for name in rule.new_actions}
        effects: list[tuple[str, int]] = []
        number = 0

        def note(name: str, had_effect: bool) -> None:
            self.calls[name] += 1
            if had_effect:
                self.effects[name] += 1
                effects.append((name, number))

        self._stand_in.note = lambda moment, had_effect: note(rule.all_moments[moment - 1], had_effect)
        kernels.start(state, self._rules)
        for number, step in enumerate(steps):  # noqa: B007  `note` reads it
            if "forbids" in rule.moments and step.actor >= 0:
                note("forbids", bool(self.forbidden(state)))
            for name, actions in new_actions.items():
                if not actions.isdisjoint(game.legal_actions(state)):
                    note(name, step.choice in actions)
            kernels.apply(state, self._rules, step.choice)
        return effects

    def forbidden(self, state: Array) -> set[int]:
        """Give the actions that would be legal here, but for `forbids`."""
        unbanned = self._legal[: kernels.legal_actions(state, self._without_bans, self._legal)].tolist()
        return set(unbanned) - set(self.game.legal_actions(state))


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
        if drop_forbidden := entry_points.entry_point_of(key + 1):
            entry_points.register(key + 1 | STAND_IN_BIT, drop_forbidden)

    def _from_compiled(self, state: int, rules: int, call: int) -> int:
        record = np.frombuffer(memoryview((ctypes.c_char * calls.CALL.itemsize).from_address(call)), calls.CALL)[0]
        before = ctypes.string_at(state, self._size), int(record.amount)
        self._compiled_rule(state, rules, call)
        self._count(record, (ctypes.string_at(state, self._size), record.amount) != before)
        return 0

    def _plain(self, state: Record, rules: Record, call: Record) -> None:
        before = state.tobytes(), int(call.amount)
        self._rule.plain(state, rules, call)
        self._count(call, (state.tobytes(), call.amount) != before)

    def _count(self, call: Record, has_changed: bool) -> None:
        """A call that waits for an answer counts once, when it has run to its end."""
        if call.status == calls.RUNNING and call.moment not in (calls.FORBIDS, calls.ACTION, calls.WHEN):
            self.note(int(call.moment), has_changed or call.result != 0)


_stand_in_for = functools.cache(_StandIn)
