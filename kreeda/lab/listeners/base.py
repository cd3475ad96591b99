"""What the lab knows of any game. A game's own listener adds what only that game has."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gamecore.compiler import Array, supply
from gamecore.errors import unknown
from gamecore.game import Game, copy_states
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.measures import Series
from kreeda.lab.listeners import house, replay

Arrays = dict[str, Array]


class Mechanic(NamedTuple):
    """Some of a game's actions under one name.

    Each of `actions` is an action's whole name, or its first words: "take" stands for "take red" and
    "take blue". With `phases`, the actions count only while the state's field `phase` is one of them.
    """

    name: str
    actions: Sequence[str]
    phases: Sequence[int] = ()

    def table(self, game: Game) -> Array:
        """Mark these actions in a table of flags, [phase, action]."""
        marked = np.zeros((replay.MAX_PHASES, len(game.action_names)), np.bool_)
        for words in [self.actions] if isinstance(self.actions, str) else self.actions:
            is_whole = words in game.action_numbers
            named = np.array(
                [name == words if is_whole else name.startswith(f"{words} ") for name in game.action_names]
            )
            if not named.any():
                raise unknown(f"action of the mechanic {self.name!r}", words, game.action_names)
            marked[list(self.phases) or slice(None)] |= named
        return marked


class Listener:
    """A game's own measures. Subclass it, and name the subclass in the game's pack.

    Every finished game is replayed past the listener. Three members make a measure:

    - `tally_dtype`: the counters of one game, from `tally_record`.
    - `hear(state, rules, choice, tally)`: a compiled function, called before each action and each
      outcome of chance. It must count `tally.turns`, which `hear_turns` can do for it.
    - `series(games)`: turns the counters of a batch of games into measures.

    All else is optional, and each member adds a part to the report: `standing` the lead, comebacks
    and one-turn wins; `deeds` the ways to win; `mechanics` restricted play; `cards` and `give` the
    value of each card; `heat_map` a picture of the board.
    """

    by_game: ClassVar[dict[str, type["Listener"]]] = {}
    game_name: ClassVar[str]  # registers the listener of a game that has no pack

    tally_dtype: ClassVar[np.dtype[Any]] = replay.tally_record()
    hear = staticmethod(replay.hear_turns)
    standing = staticmethod(replay.no_standing)  # compiled (state, rules, seat): how near a seat is to winning
    counted: ClassVar[tuple[str, ...]] = ()  # the tally's fields that get a column in the table of games
    scoring_deeds: ClassVar[tuple[str, ...]] = ()  # those that raise a seat's standing; declining one is holding back
    draws: ClassVar[str] = "draws"  # what the game's DRAW steps are, as a source of luck
    gift_method: ClassVar[str] = ""  # what `give` does, to follow "After setup, one seat ..."
    rests_on: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # by data option, the groups that follow from it directly
    shuffled_option: ClassVar[str] = ""  # the data option that takes "shuffled:N"
    small_changes: ClassVar[Mapping[str, Sequence[Any]]] = {}  # by option, the values that `tune` tries by itself

    def __init_subclass__(cls) -> None:
        if "game_name" in vars(cls):
            Listener.by_game[cls.game_name] = cls

    def __init__(self, game: Game) -> None:
        self.game = game
        self.seats = [str(seat) for seat in range(game.players)]
        self.knows_standings = self.standing is not replay.no_standing
        supply(replay.hear, game.state_dtype, self.hear)
        supply(replay.standing, game.state_dtype, self.standing)

    def series(self, games: Arrays) -> Iterator[Series]:
        """Turn a batch of games into measures. A subclass yields these first, and then its own.

        `games` has an array for each field of the tally and each key of `read_endings`, with a row for
        each game, and also "wins" ([game, seat]), "rounds" and "capped".
        """
        finished, rounds = ~games["capped"], games["rounds"].astype(float)
        yield Series(measures.SEATS, self.wins(games), finished, self.seats, par=1 / self.game.players)
        yield Series(measures.ROUNDS, rounds)
        yield Series(measures.SPREAD, rounds, rounds**2)
        yield Series(measures.CAPPED, games["capped"])
        yield Series(measures.DECISIONS, games["real_decisions"], games["turns"])
        yield Series(measures.BRANCHING, games["choices"], games["real_decisions"])
        if self.knows_standings:
            behind = games["behind_at_half_time"][:, : self.game.players]
            yield Series(measures.LEAD_CHANGES, games["lead_changes"])
            yield Series(measures.COMEBACKS, (games["wins"] * behind).sum(axis=1), finished)
        if "last_mover" in games:  # games that 0.2.0 stored lack it
            yield from self._ways_to_win(games)
        yield from house.series(self.game, games)

    def wins(self, games: Arrays, given_setup: bool = False) -> Array:
        """Give the wins to use in a win rate, [game, seat]: less their luck, if the study takes luck out.

        For a rate by something that SETUP draws, such as a colour, `given_setup` leaves that luck in.
        """
        return games.get("wins_given_setup" if given_setup else "wins_without_luck", games["wins"])

    def read_endings(self, states: Array) -> Arrays:
        """Give what the final states tell of each game."""
        return {}

    def words(self, games: Arrays) -> dict[str, Array]:
        """Give further columns of text for the table of games: [game], or [game, seat].

        A column "ending" is also told as the last deed of each game.
        """
        return {}

    def deeds(self) -> Sequence[Mechanic]:
        """Name the deeds in which a game's last turn is told. By default each is an action's first word."""
        verbs = dict.fromkeys(name.partition(" ")[0] for name in self.game.action_names)
        return [Mechanic(verb, [verb]) for verb in verbs]

    def mechanics(self) -> Sequence[Mechanic]:
        """Name what restricted play takes from one seat, a mechanic at a time: "trading", "playing purple"."""
        return ()

    def all_deeds(self) -> Sequence[Mechanic]:
        """Add a house rule's new actions. One that does a deed of the book, such as `table.donate`, counts as that."""
        rule, names = self.game.house_rules, self.game.action_names
        if rule is None:
            return self.deeds()
        deeds = {deed.name: deed for deed in self.deeds()}
        for script, new in rule.sources.actions:
            name = next((deed for deed in deeds if deed in script.used_by(new.function)), new.name)
            known = deeds.get(name, Mechanic(name, []))
            actions = [known.actions] if isinstance(known.actions, str) else known.actions
            deeds[name] = known._replace(actions=[*actions, *(names[n] for n in rule.menu.actions_of(new.name))])
        return list(deeds.values())

    def all_mechanics(self) -> Sequence[Mechanic]:
        rule, names = self.game.house_rules, self.game.action_names
        added = {name: rule.menu.actions_of(name) for name in rule.new_actions} if rule else {}
        return [*self.mechanics(), *(Mechanic(f"using {name}", [names[n] for n in own]) for name, own in added.items())]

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

    def listen(self, seed: int, deals: Array, actions: Sequence[Array], rounds: Array) -> Arrays:
        """Replay finished games, and give what was heard in each."""
        states = copy_states(self.game.opening_state, len(deals))
        courses, tallies = np.zeros(len(deals), replay.COURSE), np.zeros(len(deals), self.tally_dtype)
        starts = np.cumsum([0, *map(len, actions)])
        played = replay.Played(deals, np.concatenate(actions).astype(np.int16), starts, rounds.astype(np.int64))
        replay.replay(states, self.game.rules, np.uint64(seed), played, self._deed_tables(), courses, tallies)
        heard = {name: part[name] for part in (courses, tallies) for name in part.dtype.names or ()}
        return (
            heard | self.read_endings(states) | (house.listen(self.game, seed, played) if self.game.house_rules else {})
        )

    def _deed_tables(self) -> replay.Deeds:
        numbers = np.full((replay.MAX_PHASES, len(self.game.action_names)), replay.NO_DEED, np.int16)
        scoring = np.zeros(numbers.shape, np.bool_)
        for number, deed in enumerate(self.all_deeds(), 1):
            marked = deed.table(self.game)
            numbers[marked] = number
            scoring[marked] = deed.name in self.scoring_deeds
        return replay.Deeds(numbers, scoring)

    def _ways_to_win(self, games: Arrays) -> Iterator[Series]:
        finished, rows = ~games["capped"], np.arange(len(games["capped"]))
        yield Series(measures.EARLY_WINS, finished & (games["seats_moved"] != 2**self.game.players - 1), finished)
        if self.knows_standings:
            mover_won = games["wins"][rows, games["last_mover"]] > 0
            yield Series(measures.ONE_TURN_WINS, mover_won & (games["began_with_nothing"] > 0), finished)
            had_leader = finished & (games["first_leader"] != replay.NOBODY)
            leader_won = games["wins"][rows, games["first_leader"]]
            yield Series(measures.FIRST_LEADER_WINS, had_leader * leader_won, had_leader)
            yield Series(measures.STALLED, games["longest_standstill"] >= measures.STANDSTILL_ROUNDS)
        if self.scoring_deeds:
            yield Series(measures.HELD_BACK, games["could_score"] - games["did_score"], games["could_score"])
