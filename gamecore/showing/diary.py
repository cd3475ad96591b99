"""What one seat has seen of a game, in a form that can be put into words later and holds no hidden card."""

import contextlib
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gamecore import contract
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import DICE, MAX_ACTIONS
from gamecore.game import Game, copy_states
from gamecore.house import HouseRuleError
from gamecore.house.entry_points import overwrite

Entry = list[str] | tuple[Array, int]  # a step's sentences, or a guess and the choice that will give them

GUESSES_TRIED = 64
NONE_FOUND = -1


class Diary:
    """Follows the true game for one seat. Only what `narrator` gives may be handed to that seat.

    Wording a step is slow, and few bots ask. So a step is kept as a stand-in: a guess at the state before it and a
    choice, which look the same to the seat. Only a step that has no stand-in is worded at once.
    """

    def __init__(self, game: Game, first_state: Array, seat: int) -> None:
        self._game, self._seat = game, seat
        self._state = copy_states(first_state)
        self._entries: list[Entry] = []
        spare = copy_states(first_state, 3)
        self._spare = spare, spare.view(np.uint8)

    def __len__(self) -> int:
        return len(self._entries)

    def note(self, choices: Sequence[int], are_seen: Sequence[bool]) -> None:
        game, count = self._game, len(choices)
        truths, guesses = copy_states(self._state, count + 1), np.zeros(count, game.state_dtype)
        stand_ins, peeks = np.full(count, NONE_FOUND), game.house_rules and game.house_rules.peeks
        steps = np.array(choices, np.int64), np.array(are_seen, np.bool_)
        with contextlib.suppress(HouseRuleError):  # a rule may fail on a guess, and not in the true game
            _follow(truths, game.rules, self._seat, *steps, guesses, stand_ins, *self._spare)
        self._state = truths[count:]
        for step, (choice, stand_in) in enumerate(zip(choices, stand_ins.tolist(), strict=True)):
            if stand_in == NONE_FOUND or (peeks and _calls_house_rule(game, truths[step : step + 1], choice)):
                self._entries.append(_sentences(game, self._seat, truths[step : step + 1], choice))
            else:
                self._entries.append((guesses[step : step + 1], stand_in))

    def narrator(self) -> Callable[[], Sequence[str]]:
        return partial(_narration, self._game, self._seat, self._entries, len(self._entries))


def _calls_house_rule(game: Game, state: Array, choice: int) -> bool:
    """A rule may speak of a hidden card and change nothing. But each call overwrites the state's `arguments`."""
    if state["moment"][0]:
        return True
    after = copy_states(state)
    arguments = after["arguments"]
    arguments[0, 0] = -1
    game.apply(after, choice)
    return bool(arguments[0, 0] != -1 or after["moment"][0])


def _sentences(game: Game, seat: int, state: Array, choice: int) -> list[str]:
    return [sentence.text for sentence in game.narrate(state, choice, seat)]


def _narration(game: Game, seat: int, entries: list[Entry], steps: int) -> list[str]:
    told = []
    for number, entry in enumerate(entries[:steps]):
        if isinstance(entry, tuple):
            entries[number] = entry = _sentences(game, seat, *entry)
        told += entry
    return told


@kernel
def _follow(
    truths: Array, rules: Array, seat: int, choices: Array, are_seen: Array, guesses: Array, stand_ins: Array,
    spare: Array, spare_bytes: Array,
) -> None:  # fmt: skip
    """Play on from `truths[0]`, and look for each step's stand-in among guesses that rest on no hidden card."""
    for step in range(len(choices)):
        overwrite(truths[step + 1], truths[step])
        contract.apply(truths[step + 1], rules[0], choices[step])
    reached, wanted, known, size = spare[0], spare[1], spare[2], len(spare_bytes) // len(spare)
    _guess(wanted, truths[0], rules[0], seat, 0)
    for step in range(len(choices)):
        overwrite(known, wanted)
        _guess(wanted, truths[step + 1], rules[0], seat, 0)
        for attempt in range(GUESSES_TRIED):
            overwrite(guesses[step], known)
            if attempt > 0:
                _redraw(guesses[step], rules[0], seat, attempt)
            choice = _possible_choice(guesses[step], rules[0], choices[step], are_seen[step], attempt)
            if choice != NONE_FOUND:
                overwrite(reached, guesses[step])
                contract.apply(reached, rules[0], choice)
                if not _begins_twice(spare_bytes, size):
                    _redraw(reached, rules[0], seat, 0)
                if _begins_twice(spare_bytes, size):
                    stand_ins[step] = choice
                    break


@compiled
def _guess(guess: Record, state: Record, rules: Record, seat: int, seed: int) -> None:
    overwrite(guess, state)
    _redraw(guess, rules, seat, seed)


@compiled
def _redraw(state: Record, rules: Record, seat: int, seed: int) -> None:
    stream = local_array(1, np.uint64)
    stream[0] = seed
    contract.resample(state, rules, seat, stream)


@compiled
def _possible_choice(guess: Record, rules: Record, choice: int, is_seen: bool, attempt: int) -> int:
    """Give the choice if the guess allows it. In place of an outcome that the seat did not see, give any."""
    if guess.actor == DICE:
        return choice
    listed, weights = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.int64)
    if guess.actor >= 0:
        count = contract.legal_actions(guess, rules, listed)
    else:
        count = contract.chance_weights(guess, rules, listed, weights)
    for turn in range(count):
        at = (attempt + turn) % count
        if (guess.actor >= 0 or weights[at] > 0) and (listed[at] == choice or not is_seen):
            return listed[at]
    return NONE_FOUND


@compiled
def _begins_twice(data: Array, size: int) -> bool:
    differences = 0
    for at in range(size):
        differences += int(data[at] != data[size + at])
    return differences == 0
