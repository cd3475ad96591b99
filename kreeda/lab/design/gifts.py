"""The experiment that values cards: a deal is played as it is, and again with each card handed to one seat."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from agents.entrants import Entrant
from agents.play.arena import OVER, Arena
from agents.play.games import Outcomes, play_with_bots
from agents.play.schedule import SEATING_STREAMS, Schedule
from gamecore.compiler import Array
from gamecore.contract import MAX_SEATS
from gamecore.game import Game, copy_states
from gamecore.streams import stream_start
from gamecore.table import Table
from kreeda.lab.listeners import listener_for

GIFT_STREAMS = SEATING_STREAMS + MAX_SEATS

Gift = Callable[[Array, Array], None]  # changes these states, which are these games of the schedule


def play_with_gifts(
    game: Game, entrants: Sequence[Entrant], schedule: Schedule, seed: int
) -> tuple[Array, Iterator[Outcomes]]:
    """Give the seat that gets the card in each deal, and the outcomes with no gift and then with each card."""
    listener = listener_for(game)
    bits = [stream_start(np.uint64(seed), schedule.deals, GIFT_STREAMS + draw) for draw in range(3)]  # type: ignore[arg-type]
    tickets = (np.column_stack(bits) >> np.uint64(11)) * 2.0**-53
    seats = (tickets[:, 0] * game.players).astype(np.int64)

    def gift_of(card: int) -> Gift:
        return lambda states, games: listener.give(states, seats[games], card, tickets[games, 1:])

    gifts: list[Gift] = [lambda states, games: None, *map(gift_of, range(len(listener.cards())))]
    play = _in_arena if all(one.compiled for one in entrants) else _at_tables
    return seats, play(game, entrants, schedule, seed, gifts)


def _in_arena(
    game: Game, entrants: Sequence[Entrant], schedule: Schedule, seed: int, gifts: list[Gift]
) -> Iterator[Outcomes]:
    slots, agents = np.arange(len(schedule)), [one.compiled for one in entrants if one.compiled]
    arena = Arena([game], [*agents, None], len(slots), seed)
    arena.begin(slots, schedule.deals, schedule.game_numbers, np.full_like(schedule.seatings, len(agents)))
    # Setup is played once, with every decision passing through here, so that it stops when round 1 begins.
    arena.play(slots[arena.states["round_number"] == 0])
    while len(waiting := slots[(arena.states["round_number"] == 0) & (arena.slots["waits_for"] != OVER)]):
        deciders = schedule.seatings[waiting, arena.states["actor"][waiting]]
        for number in np.unique(deciders):
            asked = waiting[deciders == number]
            arena.play(asked, agents[number].choose(arena.decisions(asked)))
    arena.slots["seating"][:, : game.players] = schedule.seatings
    states_after_setup, slots_after_setup = arena.states, arena.slots
    for gift in gifts:
        arena.states, arena.slots = copy_states(states_after_setup), copy_states(slots_after_setup)
        gift(arena.states, slots)
        arena.play(slots)
        yield Outcomes(arena.rewards(slots)[:, : game.players], arena.states, arena.slots["decisions"], [])


def _at_tables(
    game: Game, entrants: Sequence[Entrant], schedule: Schedule, seed: int, gifts: list[Gift]
) -> Iterator[Outcomes]:
    for gift in gifts:
        tables = [_GiftTable(game, seed, int(deal), index, gift) for index, deal in enumerate(schedule.deals)]
        for table, seating in zip(tables, schedule.seatings, strict=True):
            play_with_bots(table, [entrants[number] for number in seating])
        rewards = np.array([game.rewards(table.state) for table in tables])
        yield Outcomes(rewards, np.concatenate([table.state for table in tables]), np.zeros(len(tables)), [])


class _GiftTable(Table):
    def __init__(self, game: Game, seed: int, deal: int, index: int, gift: Gift) -> None:
        super().__init__(game, seed, deal)
        self._gifts, self._index = [gift], index

    def resolve_chance(self) -> None:
        super().resolve_chance()
        if self._gifts and self.state["round_number"][0] > 0:
            self._gifts.pop()(self.state, np.array([self._index]))
            self._begin_log(copy_states(self.state))  # no step leads to the gift, so no diary could follow
