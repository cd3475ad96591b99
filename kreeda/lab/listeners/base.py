"""What the lab knows of any game. A game's own listener adds its colours, cards and board."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from gamecore.compiler import Array, supply
from gamecore.game import Game, copy_states
from kreeda.lab import measures
from kreeda.lab.listeners import replay
from kreeda.lab.measures import Series
from kreeda.runner import Arrays


class Listener:
    """A subclass overrides what it can add. A game's pack names it, or else it sets `game_name`."""

    by_game: ClassVar[dict[str, type["Listener"]]] = {}

    game_name: ClassVar[str]
    tally_dtype: ClassVar[np.dtype[Any]] = replay.TURNS
    hear = staticmethod(replay.hear_turns)
    standing = staticmethod(replay.no_standing)
    counted: ClassVar[tuple[str, ...]] = ()  # the tally's fields that get a column in the table of games
    gift_method: ClassVar[str] = ""
    # For each data option, the groups that follow from it most directly.
    rests_on: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def __init_subclass__(cls) -> None:
        if "game_name" in vars(cls):
            Listener.by_game[cls.game_name] = cls

    def __init__(self, game: Game) -> None:
        self.game = game
        self.seats = [str(seat) for seat in range(game.players)]
        self.knows_standings = self.standing is not replay.no_standing
        supply(replay.hear, game.state_dtype, self.hear)
        supply(replay.standing, game.state_dtype, self.standing)

    def listen(self, seed: int, deals: Array, actions: Sequence[Array], rounds: Array) -> Arrays:
        """Replay finished games, and give what was heard in each."""
        states = copy_states(self.game.opening_state, len(deals))
        courses, tallies = np.zeros(len(deals), replay.COURSE), np.zeros(len(deals), self.tally_dtype)
        starts = np.cumsum([0, *map(len, actions)])
        joined = np.concatenate(actions).astype(np.int16)
        rounds = rounds.astype(np.int64)
        replay.replay(states, self.game.rules, np.uint64(seed), deals, joined, starts, rounds, courses, tallies)
        heard = {name: part[name] for part in (courses, tallies) for name in part.dtype.names or ()}
        return heard | self.read_endings(states)

    def read_endings(self, states: Array) -> Arrays:
        """Give what the final states tell of each game."""
        return {}

    def series(self, games: Arrays) -> Iterator[Series]:
        """Turn games into measures. Beside what `listen` gave, they have "wins", "rounds" and "capped"."""
        finished, rounds = ~games["capped"], games["rounds"].astype(float)
        yield Series(measures.SEATS, games["wins"], finished, self.seats, par=1 / self.game.players)
        yield Series(measures.ROUNDS, rounds)
        yield Series(measures.SPREAD, rounds, rounds**2)
        yield Series(measures.CAPPED, games["capped"])
        yield Series(measures.DECISIONS, games["real_decisions"], games["turns"])
        yield Series(measures.BRANCHING, games["choices"], games["real_decisions"])
        if self.knows_standings:
            behind = games["behind_at_half_time"][:, : self.game.players]
            yield Series(measures.LEAD_CHANGES, games["lead_changes"])
            yield Series(measures.COMEBACKS, (games["wins"] * behind).sum(axis=1), finished)

    def words(self, games: Arrays) -> dict[str, Array]:
        """Give further columns for the table of games: [game], or [game, seat], of text."""
        return {}

    def cards(self) -> tuple[str, ...]:
        """Name the cards that `give` can hand out."""
        return ()

    def give(self, states: Array, seats: Array, card: int, tickets: Array) -> None:
        """Hand a card to one seat in each state. Any randomness comes from `tickets`: [game, 2], in [0, 1)."""
        raise NotImplementedError

    def reconstructions(self) -> list[str]:
        """Name the data options in use that are our reconstruction, not the published game's."""
        options = self.game.options
        return [name for name in self.game.data_options if getattr(getattr(options, name), "reconstructed", False)]

    def heat_map(self, visits: Mapping[str, float]) -> str | None:
        """Draw the shares of `measures.VISITS` on the board, as SVG."""
        return None
