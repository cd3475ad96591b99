"""Vediic's colours, Justice, cards, trades, steals and spots."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gamecore.compiler import Array, Record, compiled, kernel, record
from kreeda.lab.analysis import measures
from kreeda.lab.listeners import Arrays, Group, Listener, Mechanic, Series, count
from vediic_env.data import COLOR_NAMES, MAX_SPOTS
from vediic_env.game import Vediic
from vediic_env.rules.basics import draw_from_bank, starter_of
from vediic_env.rules.moves import opposing_pawns_on
from vediic_env.state import (
    ACCEPT,
    ANSWER,
    ARRIVAL,
    ASCENSION_COST,
    BLUE,
    COLORS,
    NONE,
    OFFER,
    PAWNS,
    PENALTY,
    PLAY,
    PURPLE,
    RED,
    STEAL,
    TRADE,
    TURN,
)

LONG_LOOP = 3

COLOR_WINS = Group(
    "color_win_rate", "Win rate by colour", "the win rate of {}", "share", headline=True, subject="the {} player"
)
HOST_ROUNDS = Group("rounds_by_host", "Rounds by Justice's host", "the rounds with Justice on {}", compared=False)
HOST_SEATS = Group(
    "seat_win_rate_by_host",
    "Win rate by Justice's host and seat",
    "the win rate of {}",
    "share",
    compared=False,
)
HOST_COLORS = Group(
    "color_win_rate_by_host",
    "Win rate by Justice's host and colour",
    "the win rate of {}",
    "share",
    compared=False,
)
LOOPS = Group(
    "purple_loops",
    f"Games with {LONG_LOOP} purples bought in one turn",
    f"the share of games in which a turn buys {LONG_LOOP} purples or more",
    "share",
)
COUNTS = (
    count("offers", "offers"),
    count("trades", "accepted offers"),
    count("exchanges", "exchanges with planets"),
    count("steals", "stolen cards"),
    count("penalties", "penalties paid"),
    measures.LOST_TURNS,
)

TALLY = record(
    turns=np.int32,
    turns_due=np.int32,  # up to the latest turn, lost ones included
    **{group.key: np.int32 for group in COUNTS},
    purples_bought=np.int32,  # in this turn
    longest_loop=np.int32,
    held=(np.int32, COLORS),
    played=(np.int32, COLORS),
    visits=(np.int32, MAX_SPOTS),
)


@compiled
def hear(state: Record, rules: Record, choice: int, tally: Record) -> None:
    if state.actor < 0:
        tally.steals += state.phase == STEAL
        return
    verb = rules.verb[choice]
    detail = choice - rules.first_action[verb]
    if state.phase == TURN:
        _hear_of_turn(state, rules, tally)
    tally.penalties += state.phase == PENALTY
    if state.phase == ANSWER:
        tally.offers += 1
        tally.trades += verb == ACCEPT
    elif verb == TRADE:
        tally.exchanges += 1
        tally.purples_bought += detail == PURPLE
        tally.longest_loop = max(tally.longest_loop, tally.purples_bought)
    elif state.phase == ARRIVAL and detail == RED:  # one red for each pawn, and a blue for one's own
        tally.played[RED] += opposing_pawns_on(state, rules, state.turn, state.destination)
        tally.played[BLUE] += state.pawn[state.turn, 1 - state.moving_pawn] == state.destination
    elif verb == PLAY:
        tally.played[detail] += 1


@compiled
def _hear_of_turn(state: Record, rules: Record, tally: Record) -> None:
    seat = state.turn
    place = (seat - starter_of(rules, state.round_number) + rules.players) % rules.players
    due = (state.round_number - 1) * rules.players + place + 1
    if due == tally.turns_due:
        return
    tally.turns += 1
    tally.turns_due = due
    tally.lost_turns = due - tally.turns
    tally.purples_bought = 0
    for color in range(COLORS):
        tally.held[color] += state.hand[seat, color] > 0
    for pawn in range(PAWNS):
        if state.pawn[seat, pawn] != NONE:
            tally.visits[state.pawn[seat, pawn]] += 1


@compiled
def standing(state: Record, rules: Record, seat: int) -> int:
    """Count Enlightenment cards. An ascended pawn is worth one more than it cost."""
    cards = np.int64(state.enlightenment[seat])
    for pawn in range(PAWNS):
        cards += (ASCENSION_COST + 1) * (state.pawn[seat, pawn] == NONE)
    return cards  # type: ignore[return-value]


@kernel
def _give_from_bank(states: Array, seats: Array, color: int) -> None:
    for game in range(len(states)):
        draw_from_bank(states[game], seats[game], color, 1)


class VediicListener(Listener):
    tally_dtype = TALLY
    hear = staticmethod(hear)
    standing = staticmethod(standing)
    counted = (*(group.key for group in COUNTS), "longest_loop")
    scoring_deeds = ("donate", "ascend")
    draws = "steals"
    shuffled_option = "board"
    small_changes = {
        "win_cards": (2, 3, 4),
        "donation_size": (2, 3, 4),
        "donations_per_turn": (1, 2, None),
        "starting_cards": (0, 1, 2, 3),
        "favoritism": (0, 1, 2),
        "victims_per_purple": (1, 2),
        "plays_per_turn": ({}, {"purple": 1}, {"yellow": 1}),
        "exchange_cost": (2, 3),
        "exchanges_per_turn": (1, 2, None),
        "hand_limit": (5, 7, None),
        "charity": ("open", "after_turn", "none"),
        "move_range": (1, 2, 3),
        "planet_step": (1, 2),
        "retrograde": (True, False),
        "rotate_starter": (True, False),
    }
    gift_method = "is handed one more card of that colour from the bank, in everyone's sight"
    rests_on = {
        "board": tuple(
            group.key
            for group in (
                COLOR_WINS,
                LOOPS,
                measures.HELD,
                measures.PLAYED,
                measures.CARD_VALUES,
                measures.CARD_EDGES,
                measures.VISITS,
            )
        )
    }

    game: Vediic

    def read_endings(self, states: Array) -> Arrays:
        return {"colors": states["color"][:, : self.game.players], "justice": states["justice"]}

    def series(self, games: Arrays) -> Iterator[Series]:
        yield from super().series(games)
        colors, finished = self.cards(), ~games["capped"][:, None]
        seated = games["colors"][:, :, None] == np.arange(len(colors))  # [game, seat, colour]
        seat_wins = self.wins(games, given_setup=True)
        color_wins, color_games = (seat_wins[:, :, None] * seated).sum(axis=1), seated.any(axis=1) & finished
        yield Series(COLOR_WINS, color_wins, color_games, colors, par=1 / self.game.players)
        hosts = games["justice"][:, None] == np.arange(COLORS)
        yield Series(HOST_ROUNDS, hosts * games["rounds"][:, None], hosts, COLOR_NAMES)
        seat_games = finished.repeat(self.game.players, axis=1)
        for group, names, wins, played in (
            (HOST_SEATS, self.seats, seat_wins, seat_games),
            (HOST_COLORS, colors, color_wins, color_games),
        ):
            pairs = [f"{host}, {name}" for host in COLOR_NAMES for name in names]
            yield Series(group, hosts[:, :, None] * wins[:, None], hosts[:, :, None] * played[:, None], pairs)
        for group in COUNTS:
            yield Series(group, games[group.key])
        yield Series(LOOPS, games["longest_loop"] >= LONG_LOOP)
        yield Series(measures.HELD, games["held"][:, : len(colors)], games["turns"], colors)
        yield Series(measures.PLAYED, games["played"][:, : len(colors)], 1, colors)
        spots = self.game.options.board.spots
        yield Series(measures.VISITS, games["visits"][:, : len(spots)], games["visits"].sum(axis=1), spots)

    def words(self, games: Arrays) -> dict[str, Array]:
        return {"justice": np.array(COLOR_NAMES)[games["justice"]], "color": np.array(COLOR_NAMES)[games["colors"]]}

    def deeds(self) -> Sequence[Mechanic]:
        """Plain moves are left out, since every turn has one."""
        return [
            *(Mechanic(f"play {color}", [f"play {color}"]) for color in self.cards()),
            Mechanic("take from charity", ["take"], [TURN]),
            Mechanic("trade", ["accept"], [ANSWER]),
            *(Mechanic(verb, [verb]) for verb in ("exchange", "donate", "ascend")),
        ]

    def mechanics(self) -> Sequence[Mechanic]:
        return [
            *(Mechanic(f"playing {color}", [f"play {color}"]) for color in self.cards()),
            Mechanic("trading", ["give", "accept"], [TURN, OFFER, ANSWER]),
            Mechanic("exchanging", ["exchange"]),
            Mechanic("taking from charity", ["take"], [TURN]),
        ]

    def cards(self) -> tuple[str, ...]:
        return self.game.options.colors_in_play

    def give(self, states: Array, seats: Array, card: int, tickets: Array) -> None:
        _give_from_bank(states, seats, card)

    def heat_map(self, visits: Mapping[str, float]) -> str:
        from kreeda.reports import plots

        board = self.game.options.board
        steps = [(board.point(one), board.point(other)) for one, other in board.steps]
        return plots.heat_board({spot: (*board.point(spot), share) for spot, share in visits.items()}, steps)
