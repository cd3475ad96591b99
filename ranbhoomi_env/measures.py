"""Ranbhoomi's sides, deaths, fights, cards and blocks."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gamecore.compiler import Array, Record, compiled, record
from gamecore.contract import FINISHED
from kreeda.lab.analysis import measures
from kreeda.lab.listeners import Arrays, Group, Listener, Mechanic, Series, count
from ranbhoomi_env.data import MAX_KINDS, SIDE_NAMES
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.rules.basics import is_racing
from ranbhoomi_env.state import ATTACK, BLOCKS, COUNTER, DEFENCE, PLAY, SEATS, TURN

SIDE_WINS = Group(
    "side_win_rate", "Win rate by side", "the win rate of the {} side", "share", headline=True, subject="the {} side"
)
BY_DEATH = Group(
    "ended_by_death", "Games ended by a death", "the share of games ended by a death", "share", headline=True
)
DEATHS = count("deaths", "deaths")
FIGHTS = count("attacks", "attacks"), count("counters", "countered attacks"), count("defences", "countered events")
CARD_GROUPS = (*FIGHTS, measures.HELD, measures.PLAYED, measures.CARD_VALUES, measures.CARD_EDGES)

TALLY = record(
    turns=np.int32,
    turns_due=np.int32,  # every seat's, up to the latest turn
    lost_turns=np.int32,
    **{group.key: np.int32 for group in FIGHTS},
    held=(np.int32, MAX_KINDS),
    played=(np.int32, MAX_KINDS),
    visits=(np.int32, BLOCKS),
)


@compiled
def hear(state: Record, rules: Record, choice: int, tally: Record) -> None:
    if state.phase == TURN:
        _hear_of_turn(state, rules, tally)
    elif (state.phase == ATTACK or state.phase == COUNTER or state.phase == DEFENCE) and choice >= PLAY:
        tally.played[choice - PLAY] += 1
        tally.attacks += state.phase == ATTACK
        tally.counters += state.phase == COUNTER
        tally.defences += state.phase == DEFENCE


@compiled
def _hear_of_turn(state: Record, rules: Record, tally: Record) -> None:
    seat = np.int64(state.turn)
    due = (state.round_number - 1) * rules.players + seat
    for passed_over in range(tally.turns_due, due):
        tally.lost_turns += is_racing(state, passed_over % rules.players)
    tally.turns_due = due + 1
    tally.turns += 1
    tally.visits[state.block[seat]] += 1
    for card in range(rules.kinds):
        tally.held[card] += state.hand[seat, card] > 0


@compiled
def standing(state: Record, rules: Record, seat: int) -> int:
    """Count blocks. The dead are behind everyone, and finishers are ahead in the order of their places."""
    if not state.alive[seat]:
        return -1
    return int(state.block[seat]) if is_racing(state, seat) else BLOCKS + SEATS - int(state.place[seat])


class RanbhoomiListener(Listener):
    tally_dtype = TALLY
    hear = staticmethod(hear)
    standing = staticmethod(standing)
    counted = ("lost_turns", "deaths", "ended_by_death", *(group.key for group in FIGHTS))
    shuffled_option = "cards"
    small_changes = {
        "exact_finish": (True, False),
        "back_jump": ("enemy", "own"),
        "area_attacks": ("board", "block"),
        "dice_per_throw": (1, 2),
        "hand_size": (5, 7, "auto"),
    }
    gift_method = (
        "swaps a random card of its hand for a copy of that card, from another hand or the undealt pile,"
        " so that the deck stays whole"
    )
    rests_on = {
        "cards": tuple(group.key for group in CARD_GROUPS),
        "board": tuple(group.key for group in (measures.SEATS, measures.ROUNDS, SIDE_WINS, BY_DEATH, DEATHS)),
    }

    game: Ranbhoomi

    def listen(self, seed: int, deals: Array, actions: Sequence[Array], rounds: Array) -> Arrays:
        heard = super().listen(seed, deals, actions, rounds)
        heard["visits"] = heard["visits"][:, : self.game.options.board.throne]
        return heard | {key: heard[key][:, : len(self.cards())] for key in ("held", "played")}

    def read_endings(self, states: Array) -> Arrays:
        seats = slice(self.game.players)
        alive, on_throne = states["alive"][:, seats] > 0, states["block"][:, seats] == self.game.options.board.throne
        return {
            "deaths": (~alive).sum(axis=1),
            "ended_by_death": (states["actor"] == FINISHED) & ~on_throne.any(axis=1),
        }

    def series(self, games: Arrays) -> Iterator[Series]:
        yield from super().series(games)
        finished = ~games["capped"]
        members = np.array(self.game.options.seat_sides)[:, None] == np.array(SIDE_NAMES)  # [seat, side]
        yield Series(SIDE_WINS, self.wins(games) @ members, finished, SIDE_NAMES, par=members.mean(axis=0))
        yield Series(BY_DEATH, games["ended_by_death"], finished)
        for group in (DEATHS, measures.LOST_TURNS, *(FIGHTS if self.cards() else ())):
            yield Series(group, games[group.key])
        if self.cards():
            yield Series(measures.HELD, games["held"], games["turns"], self.cards())
            yield Series(measures.PLAYED, games["played"], 1, self.cards())
        blocks = [str(block) for block in range(self.game.options.board.throne)]
        yield Series(measures.VISITS, games["visits"], games["turns"], blocks)

    def words(self, games: Arrays) -> dict[str, Array]:
        endings = np.where(games["ended_by_death"], "the last rival dies", "reach the throne")
        return {
            "side": np.tile(self.game.options.seat_sides, (len(games["wins"]), 1)),
            "ending": np.where(games["capped"], "capped", endings),
        }

    def deeds(self) -> Sequence[Mechanic]:
        return [
            Mechanic("throw", ["roll"]),
            Mechanic("attack", ["play"], [ATTACK]),
            Mechanic("counter an attack", ["play"], [COUNTER]),
            Mechanic("counter an event", ["play"], [DEFENCE]),
            Mechanic("leave an event uncountered", ["pass"], [DEFENCE]),
        ]

    def mechanics(self) -> Sequence[Mechanic]:
        if not self.cards():
            return ()
        return [
            Mechanic("attacking", ["play"], [ATTACK]),
            Mechanic("countering attacks", ["play"], [COUNTER]),
            Mechanic("countering events", ["play"], [DEFENCE]),
            *(Mechanic(f"playing {card}", [f"play {card}"]) for card in self.cards()),
        ]

    def cards(self) -> tuple[str, ...]:
        return self.game.options.cards.names if self.game.options.cards_dealt else ()

    def give(self, states: Array, seats: Array, card: int, tickets: Array) -> None:
        games = np.arange(len(states))
        piles = np.concatenate([states["hand"], states["undealt"][:, None]], axis=1)  # [game, pile, card]
        copies_elsewhere = piles[:, :, card].copy()
        copies_elsewhere[games, seats] = 0
        own, source = _draw(piles[games, seats], tickets[:, 0]), _draw(copies_elsewhere, tickets[:, 1])
        swaps = copies_elsewhere.any(axis=1).astype(np.int8)
        for pile, gained, lost in ((seats, card, own), (source, own, card)):
            piles[games, pile, gained] += swaps
            piles[games, pile, lost] -= swaps
        states["hand"], states["undealt"] = piles[:, :-1], piles[:, -1]

    def reconstructions(self) -> list[str]:
        return [name for name in super().reconstructions() if name != "cards" or self.cards()]

    def heat_map(self, visits: Mapping[str, float]) -> str:
        from kreeda.reports import plots

        width = math.ceil(math.sqrt(len(visits)))
        rows_and_columns = (divmod(block, width) for block in range(len(visits)))
        path = [(width - 1 - column if row % 2 else column, row) for row, column in rows_and_columns]
        sites = {block: (*point, share) for (block, share), point in zip(visits.items(), path, strict=True)}
        return plots.heat_board(sites, list(itertools.pairwise(path)))


def _draw(counts: Array, tickets: Array) -> Array:
    """Pick a column in each row, in proportion to its count."""
    running = counts.cumsum(axis=1)
    return (running > tickets[:, None] * running[:, -1:]).argmax(axis=1)
