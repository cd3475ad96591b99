"""What one seat has seen of a game, in a form that can be put into words later and holds no hidden card."""

from collections.abc import Callable, Sequence
from functools import partial

from gamecore.compiler import Array
from gamecore.contract import DICE
from gamecore.game import Game, actor_of, copy_states

Entry = list[str] | tuple[Array, int]  # a step's sentences, or a guess and the choice that will give them


class Diary:
    """Follows the true game for one seat. Only what `narrator` gives may be handed to that seat.

    Wording a step is slow, and few bots ask. So a step is kept as the seat's guess at the state before it,
    and is worded at once only if it would not go the same way from that guess.
    """

    def __init__(self, game: Game, first_state: Array, seat: int) -> None:
        self._game, self._seat = game, seat
        self._state = copy_states(first_state)
        self._guess = game.resampled(first_state, seat, seed=0)
        self._entries: list[Entry] = []

    def __len__(self) -> int:
        return len(self._entries)

    def note(self, choice: int, is_seen: bool) -> None:
        game, before, guess = self._game, copy_states(self._state), self._guess
        game.apply(self._state, choice)
        self._guess = game.resampled(self._state, self._seat, seed=0)
        # A house rule may speak of a hidden card and change nothing.
        if is_seen and not game.house_rules and (guess.tobytes() == before.tobytes() or self._leads_on(guess, choice)):
            self._entries.append((guess, choice))
        else:
            self._entries.append(_sentences(game, self._seat, before, choice))

    def narrator(self) -> Callable[[], Sequence[str]]:
        return partial(_narration, self._game, self._seat, self._entries, len(self._entries))

    def _leads_on(self, guess: Array, choice: int) -> bool:
        """Whether this choice takes the last guess to a state that the seat cannot tell from the true one."""
        game, actor, after = self._game, actor_of(guess), copy_states(guess)
        if actor != DICE and choice not in (game.legal_actions(guess) if actor >= 0 else game.chance_weights(guess)):
            return False
        game.apply(after, choice)
        return game.resampled(after, self._seat, seed=0).tobytes() == self._guess.tobytes()


def _sentences(game: Game, seat: int, state: Array, choice: int) -> list[str]:
    return [sentence.text for sentence in game.narrate(state, choice, seat)]


def _narration(game: Game, seat: int, entries: list[Entry], steps: int) -> list[str]:
    told = []
    for number, entry in enumerate(entries[:steps]):
        if isinstance(entry, tuple):
            entries[number] = entry = _sentences(game, seat, *entry)
        told += entry
    return told
